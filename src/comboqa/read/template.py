"""How a unit is put to a reader. The wording belongs to the checkpoint."""

from dataclasses import dataclass

from comboqa.records import Passage


@dataclass(frozen=True)
class Template:
    """A unit reads: opening, each half behind its prefix, closing."""

    opening: str
    generated_prefix: str
    retrieved_prefix: str
    closing: str
    passage_tokens: int = 300
    """The budget of each half. With one budget for both, a long first half would push the second out."""


# The best of the wordings tried on instruction-tuned T5: passage first, question last.
INSTRUCTION = Template("", "", "", "Answer this question based on the article: {question}")
PAPER = Template("question: {question}", "generated passage:", "retrieved passage:", "", passage_tokens=200)


def with_question_mark(question: str) -> str:
    return question.strip().rstrip("?. ") + "?"


def with_title(passage: Passage) -> str:
    return f"({passage.title}) {passage.text}" if passage.title else passage.text
