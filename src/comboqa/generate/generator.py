"""The stage that writes passages from a model's own memory."""

from collections.abc import Sequence
from typing import Protocol

from comboqa.errors import GenerationError


class Generator(Protocol):
    def generate(self, questions: Sequence[str], samples: int) -> list[list[str]]:
        """Up to `samples` passages for each question: a refusal or an empty reply is no passage.

        Raises GenerationError when the model cannot be reached (a PartialGenerationError holds what did
        arrive), and ComboQAError when trying again is pointless, as with a bad key.
        """
        ...


class PartialGenerationError(GenerationError):
    """Some requests of a batch failed."""

    def __init__(self, message: str, texts: Sequence[list[str] | None] = ()) -> None:
        super().__init__(message)
        self.texts = texts
        """Each question's passages, or None where the model was not heard at all."""
