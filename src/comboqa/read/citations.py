"""The words of a passage that state an answer."""

from dataclasses import replace

from comboqa.merge.aliases import find_answer
from comboqa.merge.phrasing import with_title
from comboqa.passages.sentences import sentence_spans
from comboqa.read.question import analyse, coverage
from comboqa.records import Citation, Passage
from comboqa.retrieve.bridges import names, subjects


def cite_all(question: str, answer: str, passage: Passage) -> tuple[Citation, ...]:
    """One citation, or for a chain two: the bridge, then the passage that states the answer."""
    if not passage.hops:
        return (cite(question, answer, passage),)
    first, last = _in_answering_order(answer, passage)
    bridges = [name for key, name in names(last).items() if key in subjects(last) or key in names(first)]
    quotes = [cite(question, name, first) for name in bridges if find_answer(name, first.text)]
    bridge = max(quotes, key=lambda each: coverage(analyse(question), each.quote), default=None)
    return replace(bridge or cite(question, "", first), hop=1), replace(cite(question, answer, last), hop=2)


def _in_answering_order(answer: str, chain: Passage) -> tuple[Passage, Passage]:
    first, second = chain.hops
    only_in_first = find_answer(answer, with_title(first)) and not find_answer(answer, with_title(second))
    return (second, first) if only_in_first else (first, second)


def cite(question: str, answer: str, passage: Passage) -> Citation:
    """The row, fact or sentence that holds the answer; of several, the one nearest to the question."""
    if passage.hops:
        return cite(question, answer, _in_answering_order(answer, passage)[1])
    if analyse(question).is_yes_or_no(answer):
        answer = ""
    if passage.parts:
        part = max(passage.parts, key=lambda part: _aptness(question, answer, part.text))
        quote, location, fields = part.text, part.location, part.fields
    else:
        quote, location, fields = (
            stating_sentence(question, answer, passage.text, passage.title),
            passage.location,
            (),
        )
    if not find_answer(answer, quote) and find_answer(answer, passage.title):
        quote = f"{passage.title}: {quote}"
    return Citation(passage.source, location, passage.kind, quote, fields)


def stating_sentence(question: str, answer: str, text: str, title: str = "") -> str:
    spans = sentence_spans(text) or [(0, len(text))]
    found = find_answer(answer, text)
    if found and not any(find_answer(answer, text[start:end]) for start, end in spans):
        # The answer runs over the end of a sentence or of a list item.
        touched = [(start, end) for start, end in spans if start < found[1] and end > found[0]]
        return text[touched[0][0] : touched[-1][1]]
    sentences = [text[start:end] for start, end in spans]
    return max(sentences, key=lambda sentence: _aptness(question, answer, sentence, title))


def _aptness(question: str, answer: str, text: str, title: str = "") -> tuple[bool, float, float]:
    """What the title says holds for every sentence, so the rest of the question decides first."""
    asked = analyse(question)
    return bool(find_answer(answer, text)), coverage(asked, f"{title} {text}"), coverage(asked, text)
