"""What keyword search sees of a passage and of a query.

Every word is indexed. Common words are dropped from the query alone, where it can be told whether they are
part of a name.
"""

import re
import unicodedata

_COMMON = """
    a about after all also am an and any are as at be been before being between both but by can could did do
    does doing during each for from had has have having he her here hers him his how i if in into is it its
    many me much my no nor not of on or our ours s she should so some such t than that the their theirs them
    then there these they this those through to too us very was we were what when where which while who whom
    whose why will with would you your yours
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"[.?!:]\s+|\n")


def searchable(text: str) -> str:
    """One spelling for ligatures, full-width letters and accents that were typed as separate marks."""
    return unicodedata.normalize("NFKC", storable(text))


def storable(text: str) -> str:
    """Without lone surrogates, which JSON escapes and command lines can hold but UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def keywords(query: str) -> str:
    """The query without its common words, unless they are written as a name or nothing else is left.

    "Who founded The Who?" keeps its last two words, and "the who" stays whole. Repeats stay too, since
    Query2doc weighs terms by repeating them.
    """
    query = searchable(query)
    sentences = [_telling_words(sentence) for sentence in _SENTENCE_END.split(query)]
    telling = " ".join(sentences)
    return telling if _WORD.search(telling) else query


def _telling_words(sentence: str) -> str:
    opening = _WORD.search(sentence)
    has_case = not sentence.isupper()

    def kept(match: re.Match[str]) -> str:
        word = match[0]
        opens = opening is not None and match.start() == opening.start()
        is_name = (word.istitle() and not opens) or (word.isupper() and len(word) > 1)
        return word if word.lower() not in _COMMON_WORDS or (has_case and is_name) else ""

    return _WORD.sub(kept, sentence)
