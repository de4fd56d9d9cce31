"""The form in which a question's words are compared with headers and cells."""

import re
import unicodedata
from functools import lru_cache

_ACCENT = re.compile("[\u0300-\u036f]")
_UNSEEN = re.compile(r"['’]s\b|\(s\)|['’]|(?<=\b[^\W\d])\.(?=[^\W\d]\b)")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:[+#]+(?!\w)|(?<=\b[a-z])-(?!\S))?|[%#]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_PLURAL = re.compile(
    r"(?<=\w\w)ies$|(?:(?<=ss|ch|sh)|(?<=x)|(?<=tus|nus|pus))es$|(?<=[a-z][a-z])(?<![sui])s$"
)
_DERIVED = re.compile(r"(?<=\w{3})(?:ment|ation|ure|ing|ied|ed|er|ely|y|e)$")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "þ": "th", "ð": "d"})
_IRREGULAR = {
    "people": "person",
    "movies": "movie",
    "won": "win",
    "lost": "loss",
    "lose": "loss",
    "skus": "sku",
}


def keys(text: str) -> tuple[str, ...]:
    """The text's words without case, accents or plural endings."""
    plain = text.casefold()
    if not plain.isascii():
        plain = _ACCENT.sub("", unicodedata.normalize("NFKD", plain)).translate(_LETTERS)
    words = _WORD.findall(_UNSEEN.sub("", plain))
    return tuple([_singular(word) if word[-1] == "s" else _IRREGULAR.get(word, word) for word in words])


def key(text: str) -> str:
    return " ".join(keys(text))


def header_keys(name: str) -> tuple[str, ...]:
    """As `keys`, with "OrderDate" as two words."""
    return keys(_CAMEL_HUMP.sub(" ", name))


def is_plural(text: str) -> bool:
    """Of its last word."""
    return any(
        _singular(word) != word and word not in ("won", "lost") for word in text.casefold().split()[-1:]
    )


def key_set(text: str) -> frozenset[str]:
    """The keys of the words in a text. An underscore joins the words of a phrase."""
    return frozenset(map(key, text.split()))


@lru_cache(maxsize=4096)
def root(word: str) -> str:
    """What "hired" shares with "Hire date", and "managed" with "Manager". Too loose for cells."""
    return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", _DERIVED.sub("", word))


@lru_cache(maxsize=65_536)
def _singular(word: str) -> str:
    return _IRREGULAR.get(word) or _PLURAL.sub(lambda found: "y" if found[0] == "ies" else "", word)
