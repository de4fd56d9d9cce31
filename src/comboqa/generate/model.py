"""What the product asks of a language model, whether embedded or behind a server."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

Chat = tuple[tuple[str, str], ...]
"""(role, content) for each message."""


@dataclass(frozen=True)
class Request:
    chat: Chat
    max_tokens: int
    temperature: float = 0.0
    sample: int = 0
    """Which draw this is. Requests that differ only here get different texts."""
    scored: bool = False
    """Whether probabilities are wanted."""


@dataclass(frozen=True)
class Completion:
    text: str
    """Without the model's reasoning."""
    truncated: bool = False
    probability: float | None = None
    """Of the whole text, if that was asked for and the model tells."""
    openings: Mapping[str, float] = field(default_factory=dict)
    """Likewise, the likeliest first tokens with their probabilities."""


class LanguageModel(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever the texts might: the model with its revision, or with its server."""
        ...

    @property
    def embedded(self) -> bool:
        """Whether it runs in this process, where every token is time that the user waits."""
        ...

    def fetch(self) -> None:
        """Bring the weights to this machine if they can be had, so that a later run needs no network."""
        ...

    def complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Completion]]:
        """Each request's position and completion, as they arrive.

        If some requests fail, the others are yielded first and GenerationError is raised last. A failure that
        would hit them all for good, such as a bad key, raises ComboQAError at once.
        """
        ...


def complete_all(model: LanguageModel, requests: Sequence[Request]) -> list[Completion]:
    """The completions in the order of the requests."""
    arrived = dict(model.complete(requests))
    return [arrived[position] for position in range(len(requests))]
