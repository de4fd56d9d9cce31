"""A question on its way through the pipeline."""

from dataclasses import dataclass

from comboqa.read.inquiry import Inquiry
from comboqa.records import Answer, Generation, Question


@dataclass(eq=False)
class Case:
    question: Question
    inquiry: Inquiry
    generation: Generation = "skipped"
    notes: tuple[str, ...] = ()
    computed: Answer | None = None
    """What a whole table says, if the question takes one."""
