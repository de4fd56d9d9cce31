"""The language model that needs no key and no server."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from math import exp
from typing import TYPE_CHECKING

from comboqa.errors import DownloadError, GenerationError
from comboqa.generate.model import Completion, Request
from comboqa.models import hub

if TYPE_CHECKING:
    from comboqa.models.causal import CausalModel
    from comboqa.models.writing import Writing


class EmbeddedModel:
    embedded = True

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._model: CausalModel | None = None
        self._fetch_was_tried = False

    @cached_property
    def identity(self) -> str:
        return f"{self._name}@{self._revision()}"

    def fetch(self) -> None:
        if not self._fetch_was_tried:
            with suppress(GenerationError):
                self._revision()
            self._fetch_was_tried = True

    def complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Completion]]:
        if not requests:
            return
        from comboqa.models.writing import Job, Writing

        model = self._load()
        prompts = {chat: model.prompt(chat) for chat in {request.chat for request in requests}}
        jobs = [
            Job(*prompts[asked.chat], asked.max_tokens, asked.temperature, asked.sample, asked.scored)
            for asked in requests
        ]
        needs = [len(job.prompt) + job.max_tokens for job in jobs]
        fitting = [position for position, need in enumerate(needs) if need <= model.context]
        writings = [Writing(jobs[position], model.ends) for position in fitting]
        for finished in model.network.write(writings):
            yield fitting[finished], _completion(model, writings[finished])
        if len(fitting) < len(jobs):
            raise GenerationError(
                f"The prompt needs {max(needs)} tokens, and {self._name} holds {model.context}. "
                "Shorten it, use fewer passages, or pass --llm-url."
            )

    def _revision(self) -> str:
        with _downloading():
            return hub.local_revision(self._name) or hub.fetch(self._name).name

    def _load(self) -> "CausalModel":
        with self._lock, _downloading():
            if self._model is None:
                from comboqa.models.causal import load_causal

                self._model = load_causal(self._name)
            return self._model


@contextmanager
def _downloading() -> Iterator[None]:
    """Without a network, questions can still be answered from the sources."""
    try:
        yield
    except DownloadError as error:
        raise GenerationError(str(error)) from error


def _completion(model: "CausalModel", writing: "Writing") -> Completion:
    return Completion(
        model.tokenizer.decode(writing.tokens).strip(),
        truncated=not writing.ended,
        probability=exp(writing.log_probability) if writing.job.scored else None,
        openings={model.tokenizer.decode([token]): share for token, share in writing.openings.items()},
    )
