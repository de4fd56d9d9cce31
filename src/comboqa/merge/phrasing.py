"""How a question and a passage are written out for any model that reads them together."""

from comboqa.records import Passage


def with_question_mark(question: str) -> str:
    return question.strip().rstrip("?. ") + "?"


def with_title(passage: Passage) -> str:
    if passage.hops:
        return " ".join(map(with_title, passage.hops))
    return f"({passage.title}) {passage.text}" if passage.title else passage.text
