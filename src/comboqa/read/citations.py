"""The words of a passage that state an answer."""

from comboqa.merge.aliases import find_answer
from comboqa.passages.sentences import sentence_spans
from comboqa.read.question import analyse, coverage
from comboqa.records import Citation, Passage


def cite(question: str, answer: str, passage: Passage) -> Citation:
    """The row, fact or sentence that holds the answer; of several, the one nearest to the question."""
    if passage.parts:
        part = max(passage.parts, key=lambda part: _aptness(question, answer, part.text))
        quote, location, fields = part.text, part.location, part.fields
    else:
        quote, location, fields = stating_sentence(question, answer, passage.text), passage.location, ()
    if not find_answer(answer, quote) and find_answer(answer, passage.title):
        quote = f"{passage.title}: {quote}"
    return Citation(passage.source, location, passage.kind, quote, fields)


def stating_sentence(question: str, answer: str, text: str) -> str:
    spans = sentence_spans(text) or [(0, len(text))]
    found = find_answer(answer, text)
    if found and not any(find_answer(answer, text[start:end]) for start, end in spans):
        # The answer runs over the end of a sentence or of a list item.
        touched = [(start, end) for start, end in spans if start < found[1] and end > found[0]]
        return text[touched[0][0] : touched[-1][1]]
    sentences = [text[start:end] for start, end in spans]
    return max(sentences, key=lambda sentence: _aptness(question, answer, sentence))


def _aptness(question: str, answer: str, text: str) -> tuple[bool, float]:
    return bool(find_answer(answer, text)), coverage(analyse(question), text)
