"""A language model behind any OpenAI-compatible server."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from queue import SimpleQueue
from typing import TYPE_CHECKING

from comboqa.errors import GenerationError, UsageError
from comboqa.generate.dialect import Choice, choices, refused_option, request_body
from comboqa.generate.endpoint import Endpoint
from comboqa.generate.model import Completion, Request

if TYPE_CHECKING:
    from comboqa.generate.connection import Connection

_CONCURRENT_REQUESTS = 8

_Result = tuple[int, Completion | Exception]


class ServedModel:
    """Learns from the first replies what the server refuses, and whether the model reasons."""

    embedded = False

    def __init__(self, endpoint: Endpoint, name: str | None) -> None:
        self._endpoint, self._given_name = endpoint, name
        self._refused: set[str] = set()
        self._reasons = False

    @property
    def identity(self) -> str:
        return f"{self._name}@{self._endpoint.url}"

    def fetch(self) -> None:
        """The server has the weights."""

    def complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Completion]]:
        if not requests:
            return
        groups: dict[Request, list[int]] = {}
        for position, request in enumerate(requests):
            groups.setdefault(replace(request, sample=0), []).append(position)
        batch = _Batch(self._connection, self._name, requests, deque(groups.values()))
        # Daemons, so that a bad key or Ctrl-C ends the program without waiting for replies under way.
        for _ in range(min(len(requests), _CONCURRENT_REQUESTS)):
            threading.Thread(target=self._work, args=(batch,), name="comboqa-llm", daemon=True).start()
        failure = None
        try:
            for _ in requests:
                position, result = batch.results.get()
                if isinstance(result, Completion):
                    yield position, result
                elif isinstance(result, GenerationError):
                    failure = failure or result
                else:
                    raise result
        finally:
            batch.close()
        if failure:
            raise failure

    @cached_property
    def _connection(self) -> "Connection":
        # The SDK takes most of a second to import, which a cached text should not cost.
        from comboqa.generate.connection import Connection

        return Connection(self._endpoint)

    @cached_property
    def _name(self) -> str:
        if self._given_name:
            return self._given_name
        names = self._connection.model_names()
        if len(names) == 1:
            return names[0]
        listed = self._endpoint.quote(", ".join(names))
        offer = f"has {len(names)} models ({listed})" if names else "lists no models"
        raise UsageError(f"The model server at {self._endpoint.url} {offer}. Name one with --llm.")

    def _work(self, batch: "_Batch") -> None:
        while positions := batch.take():
            if "n" in self._refused:
                batch.give_back(positions[1:])
                positions = positions[:1]
            try:
                results = self._ask(batch, batch.requests[positions[0]], len(positions))
            except Exception as error:  # Raised again on the caller's thread.
                for position in positions:
                    batch.results.put((position, error))
                if not isinstance(error, GenerationError):
                    batch.close()
                continue
            if len(results) < len(positions):
                self._refused.add("n")
                batch.give_back(positions[len(results) :])
            for result in zip(positions, results, strict=False):
                batch.results.put(result)

    def _ask(self, batch: "_Batch", request: Request, count: int) -> list[Completion]:
        reasoning = self._reasons
        found = self._send(batch, request, count, reasoning)
        starved = (one.unfinished_thought or (one.reasoned and one.completion.truncated) for one in found)
        if not reasoning and any(starved):
            found = self._send(batch, request, count, reasoning=True)
        self._reasons |= any(choice.reasoned for choice in found)
        texts = ["" if choice.unfinished_thought else choice.completion.text for choice in found]
        return [
            replace(choice.completion, text=self._endpoint.without_key(text))
            for choice, text in zip(found, texts, strict=True)
        ]

    def _send(self, batch: "_Batch", request: Request, count: int, reasoning: bool) -> list[Choice]:
        from comboqa.generate.connection import RejectedError

        refused = set(self._refused)
        while True:
            body = request_body(request, count, reasoning, refused)
            try:
                reply = batch.connection.chat({"model": batch.model, **body}, batch.stop)
                break
            except RejectedError as error:
                option = refused_option(error.complaint, body)
                if option is None or option in refused:
                    raise
                refused.add(option)
        # Only now that it has helped: the complaint might have been about this one question.
        self._refused |= refused
        try:
            return choices(reply)
        except ValueError:
            raise GenerationError(
                f"The model server at {self._endpoint.url} sent no chat completion, but "
                f"{self._endpoint.quote(str(reply))}. Check --llm-url."
            ) from None


class _Batch:
    """The work that the threads share. A task is the positions of samples that one request can fetch."""

    def __init__(
        self, connection: "Connection", model: str, requests: Sequence[Request], tasks: deque[list[int]]
    ) -> None:
        self.connection, self.model, self.requests = connection, model, requests
        self.results: SimpleQueue[_Result] = SimpleQueue()
        self.stop = threading.Event()
        self._tasks, self._changed = tasks, threading.Condition()

    def take(self) -> list[int]:
        """The next task; none once the batch is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._tasks or self.stop.is_set())
            return [] if self.stop.is_set() else self._tasks.popleft()

    def give_back(self, positions: list[int]) -> None:
        """Samples that must be fetched one by one. They go first, so that questions finish in order."""
        with self._changed:
            self._tasks.extendleft([position] for position in reversed(positions))
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self.stop.set()
            self._changed.notify_all()
