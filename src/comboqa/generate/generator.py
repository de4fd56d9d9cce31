"""The stage that writes passages from a model's own memory."""

from collections.abc import Sequence
from typing import Protocol


class Generator(Protocol):
    def generate(self, questions: Sequence[str], samples: int) -> list[list[str]]:
        """Up to `samples` passages for each question: a refusal or an empty reply is no passage.

        Raises GenerationError when the model cannot be reached, and ComboQAError when trying again is
        pointless, as with a bad key.
        """
        ...
