"""Short, cited answers from your documents, tables and knowledge graphs."""

from typing import TYPE_CHECKING

from comboqa.errors import ComboQAError, UsageError
from comboqa.records import Answer, Citation, Conflict, Passage, Question

if TYPE_CHECKING:
    from comboqa.api import ComboQA

__all__ = ["Answer", "Citation", "ComboQA", "ComboQAError", "Conflict", "Passage", "Question", "UsageError"]


def __getattr__(name: str) -> "type[ComboQA]":
    # The API brings in the inference runtime, which `comboqa --help` must not wait for.
    if name == "ComboQA":
        from comboqa.api import ComboQA

        return ComboQA
    raise AttributeError(f"module 'comboqa' has no attribute {name!r}")
