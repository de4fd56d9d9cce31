"""A reading made whole: the full cell or entity that it names, or the rest of the sentence that it begins."""

import re

from comboqa.merge.aliases import find_answer, keys
from comboqa.passages.facts import whole_name
from comboqa.passages.sentences import sentence_spans
from comboqa.read.question import analyse
from comboqa.records import Passage
from comboqa.retrieve.linking import offered_answers
from comboqa.retrieve.row_columns import column_fit

# An answer this long is a clause, and may have run into the reader's limit.
_CLAUSE_WORDS = 16
_FRAGMENT_WORDS = 3
_DASH = re.compile(r"^[-*•]\s+")
_QUOTED = re.compile(r'["“‘]+([^"“”]+?)[,.]?["”’]+[,.]?')


def completed(question: str, answer: str, passage: Passage) -> str:
    """The answer as this passage has it. One that the passage does not state is left alone."""
    for hop in reversed(passage.hops):
        if find_answer(answer, hop.text):
            return completed(question, answer, hop)
    fields = [field for part in passage.parts for field in part.fields]
    if passage.kind == "fact":
        return whole_name(answer, fields, question)
    if fields:
        cells = [cell for _, cell in fields]
        same = (cell for cell in cells if keys(cell) == keys(answer))
        return answer if answer in cells else next(same, answer)
    if quoted := _QUOTED.fullmatch(answer):
        answer = quoted[1]
    explains = analyse(question).form == "explanation"
    found = find_answer(answer, passage.text)
    if not found or not (explains or len(answer.split()) >= _CLAUSE_WORDS):
        return answer
    touched = [span for span in sentence_spans(passage.text) if span[0] < found[1] and span[1] > found[0]]
    if not touched:
        return answer
    start = touched[0][0] if len(answer.split()) <= _FRAGMENT_WORDS else found[0]
    copied = passage.text.find(answer, touched[0][0])
    start = min(start, copied) if copied >= 0 else start
    return _DASH.sub("", " ".join(passage.text[start : touched[-1][1]].split())).removesuffix(".")


def offers(question: str, passage: Passage) -> dict[str, float]:
    """The cells of a row or the entities of facts, each with how well its place fits the question."""
    if passage.kind == "fact":
        return offered_answers(question, passage)
    return column_fit(question, passage.parts[0].fields) if passage.parts else {}
