"""Answers scored as SQuAD's and DPR's scripts score them, so that figures compare with the field's."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

import regex

from comboqa.errors import ComboQAError

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")
_TOKEN = regex.compile(r"[\p{L}\p{N}\p{M}]+|[^\p{Z}\p{C}]")
_VERDICTS = ("yes", "no", "noanswer")
_PATTERN_SECONDS = 5


def normalize(text: str) -> str:
    """Lower case, without ASCII punctuation, articles or extra spaces. Accents stay."""
    return " ".join(_ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split())


def exact_match(prediction: str, answers: Sequence[str]) -> bool:
    """Saying nothing is never right, though an answer such as "A" or "The The" normalises to nothing."""
    return bool(prediction.strip()) and normalize(prediction) in map(normalize, answers)


def token_f1(prediction: str, answers: Sequence[str]) -> float:
    """The best overlap of words with any answer. As in HotpotQA, "yes" and "no" earn all or nothing."""
    if exact_match(prediction, answers):
        return 1.0
    return max((_f1(normalize(prediction), normalize(answer)) for answer in answers), default=0.0)


def has_answer(text: str, answers: Sequence[str]) -> bool:
    """Whether an answer's tokens stand in the text in a row. Punctuation and articles count."""
    tokens = _spaced_tokens(text)
    return any(wanted.strip() and wanted in tokens for wanted in map(_spaced_tokens, answers))


def has_pattern(text: str, patterns: Sequence[str]) -> bool:
    """CuratedTREC's rule: a regular expression matches anywhere, in any case. A broken one is a miss."""
    text = _decomposed(text)
    for pattern in filter(None, patterns):
        try:
            if regex.search(_decomposed(pattern), text, regex.I | regex.M, timeout=_PATTERN_SECONDS):
                return True
        except regex.error:
            continue
        except TimeoutError:
            raise ComboQAError(
                f"The answer pattern {pattern!r} took over {_PATTERN_SECONDS} s on one text. Simplify it."
            ) from None
    return False


def _f1(prediction: str, answer: str) -> float:
    if prediction in _VERDICTS or answer in _VERDICTS:
        return 0.0
    predicted, wanted = prediction.split(), answer.split()
    shared = (Counter(predicted) & Counter(wanted)).total()
    return 2 * shared / (len(predicted) + len(wanted)) if shared else 0.0


def _spaced_tokens(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(_decomposed(text))).lower()} "


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)
