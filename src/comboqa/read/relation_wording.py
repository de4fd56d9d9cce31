"""Whether a question asks for a whole relation, and which of its words a given relation accounts for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import mean
from typing import Literal, NamedTuple

from comboqa.passages.facts import name_keys, words
from comboqa.retrieve.linking import stems
from comboqa.retrieve.tense import is_in_the_present

Wanted = Literal["count", "list", "any"]
"""With "any" the graph decides how many there are: "Who wrote Love Me Do?", "What is Ada's language?"."""

TYPES = ("type", "instance of", "notable types")
"""The predicates that say what sort of thing their subject is."""

_AUXILIARIES = "do|does|did|is|are|was|were|has|have|had"
_PLURAL = r"(?:(?!(?:does|this|series|news)\b)\w{2,}[^\Wsui]s|people|children|men|women|alumni|staff)"
_DESCRIBED_PLURAL = rf"(?:(?!(?:of|{_AUXILIARIES})\b)\w+ ){{1,2}}{_PLURAL}"
_OPENINGS: tuple[tuple[Wanted, str], ...] = (
    ("count", r"(?:\w+ )?how many|(?:what (?:is|was|s) )?(?:the )?(?:total )?number of|count"),
    ("list", r"(?:who|what|which) (?:are|were)|list|enumerate"),
    ("list", rf"(?:name|show|give|tell)(?= (?:\w+ ){{0,3}}(?:all|every|{_PLURAL})\b)"),
    (
        "list",
        rf"(?:\w+ )?(?:what|which)(?= (?:\d+ )?{_PLURAL}\b| {_DESCRIBED_PLURAL} (?:of|{_AUXILIARIES})\b)",
    ),
    ("list", r"who (?:is|was|s)(?= [io]n\b)"),
    ("any", r"whom?|what|which|where"),
)
_FILLERS = re.compile(
    rf"{_AUXILIARIES}|a|an|the|s|of|in|on|at|to|for|by|with|as|from|that|who|which|there|be|been|me|us|our|we"
    r"|please|some|all|every|each|ever|total|altogether|different|list|listed|(name|kind|type|sort)s|people|persons"
)
_SORTS = ("kind", "type", "sort", "form")
_DOING = ("do", "does", "did", "has", "have")
_IRREGULAR = {
    # One relation, seen from its two ends.
    "child": "parent",
    "children": "parent",
    "born": "birth",
    "died": "death",
    "wrote": "write",
    "written": "write",
    "spoke": "speak",
    "spoken": "speak",
    "won": "win",
    "led": "lead",
    "made": "make",
    "built": "build",
    "held": "hold",
    "sold": "sell",
    "taught": "teach",
}
_MUTUAL = re.compile(
    r"\b(married|marries|adjacent|adjoins?|borders?|next|near|related|similar|connect\w*|with)\b"
)
_RESTRICTING = re.compile(
    r"not?|t|never|without|except|but|and|or|both|only|other|also|still|first|last|most|least|best|top|main"
    r"|more|less|before|after|since|until|\w+est|\w+ly|\d.*"
)


class Relation(NamedTuple):
    """The facts with one main predicate that name the anchor, and the field in which each gives its item.

    A role is the predicate of a field, and is empty for the subject.
    """

    anchor: str
    predicate: str
    anchor_role: str
    item_role: str


@dataclass(frozen=True)
class Request:
    wanted: Wanted
    said: tuple[str, ...]
    """The question's words after its opening."""
    capitalised: frozenset[str]
    is_in_the_present: bool


@dataclass(frozen=True)
class Fit:
    """A question laid over a relation. Numbers are positions in `Request.said`."""

    said: tuple[str, ...]
    anchor: frozenset[int]
    predicate: frozenset[int]
    head: int | None
    """The noun for what is to be listed: "albums" in "Which albums did they release?"."""
    rest: frozenset[int]
    """Words that say something else. Each is a condition until shown otherwise."""
    unsaid: int
    """How many of the predicate's words the question lacks."""


def request_of(question: str) -> Request | None:
    text = re.sub(r"^(please |(can|could) you )+", "", " ".join(words(question)))
    for wanted, opening in _OPENINGS:
        if match := re.match(rf"(?:{opening})\b", text):
            capitalised = words(" ".join(word for word in question.split()[1:] if word.istitle()))
            said = tuple(text[match.end() :].split())
            return Request(wanted, said, frozenset(capitalised), is_in_the_present(question))
    return None


def root(word: str) -> str:
    """What "supplies", "supplied" and "suppliers" share."""
    stem = re.sub(r"(?<=...)(?:ing|[eo]rs?|ed|es|e|(?<!s)s)$", "", _IRREGULAR.get(word, word))
    return re.sub(r"([^\ds])\1$", r"\1", stem).replace("y", "i")


def roots(text: str) -> set[str]:
    return {root(word) for word in _telling(words(text))}


@lru_cache(maxsize=1024)
def naming(request: Request, name: str) -> float:
    """The share of a name that the question says. It must say the last word, or the first with a capital."""
    asked = stems(" ".join(request.said))
    forms = [_telling(key.split()) for key in name_keys(name)]
    found = [form for form in forms if stems(form[-1]) <= asked or form[0] in request.capitalised]
    return max((mean(stems(word) <= asked for word in form) for form in found), default=0.0)


def fit(request: Request, relation: Relation) -> Fit:
    said, own = request.said, stems(relation.anchor)
    telling = [at for at, word in enumerate(said) if not _FILLERS.fullmatch(word)]
    anchor = {at for at in telling if stems(said[at]) <= own}
    if relation.anchor_role not in TYPES:
        # "Albums" is no part of the name "Bob Dylan (album)".
        anchor -= {
            at for at in anchor if said[at].removesuffix("s") in set(words(relation.anchor)) - {said[at]}
        }
    anchor = anchor or {at for at, word in enumerate(said) if stems(word) <= own}
    stated = roots(" ".join(relation[1:]))
    others = [at for at in telling if at not in anchor]
    predicate = {at for at in others if root(said[at]) in stated}
    head = _head(request, others, predicate)
    rest = set(others) - predicate - {head} - ({0} if _asks_for_a_sort(said) else set())
    unsaid = len(stated - {root(said[at]) for at in predicate})
    return Fit(said, frozenset(anchor), frozenset(predicate), head, frozenset(rest), unsaid)


def _head(request: Request, others: Sequence[int], predicate: set[int]) -> int | None:
    said = request.said
    if request.wanted == "any":
        # A singular noun that the predicate lacks may choose among its values, as "son" does among children.
        nouns = [at for at in others if "".join(said[at + 1 : at + 2]) in _DOING]
        return next((at for at in nouns if at in predicate or _asks_for_a_sort(said)), None)
    # "Which people report to Ada?" has no noun of its own.
    if {"people", "persons"} & set(said[:2]):
        return None
    return next(
        (at for at in others if re.fullmatch(_PLURAL, said[at]) or said[at - 1] in ("every", "each")), None
    )


def _asks_for_a_sort(said: Sequence[str]) -> bool:
    return len(said) > 1 and said[0] in _SORTS and said[1] == "of"


def points_the_right_way(laid: Fit, relation: Relation) -> bool:
    """False for Ada's children when her parents were asked for, though both facts say "parent" and "Ada"."""
    if not laid.predicate or {relation.anchor_role, relation.item_role} != {"", relation.predicate}:
        return True
    said, start, stated = laid.said, min(laid.anchor), words(relation.predicate)
    anchor_is_subject = not relation.anchor_role
    if laid.head in laid.predicate and laid.head is not None and _before_anchor(laid) != laid.head:
        if any(_alike(word, said[laid.head]) for word in stated):
            return anchor_is_subject != (stated[-1] == "of")
        anchor_acts = False  # "Acme's suppliers", where the graph says who supplies whom.
    elif _is_owned(laid, stated):
        return anchor_is_subject != (stated[-1] == "of")
    else:
        anchor_acts = (start < min(laid.predicate)) != ("by" in said)
    object_acts = "by" in stated or bool(re.search(r"(?<!ord)[eo]rs?$", stated[-1]))
    return anchor_is_subject == (anchor_acts != object_acts)


def is_backwards(request: Request, subject: str, predicate: str) -> bool:
    """Whether "Ada reports to: Bo" is being taken to answer "Who reports to Ada?"."""
    stated = words(predicate)
    after = replace(request, said=request.said[len(stated) :])
    is_repeated = request.wanted == "any" and list(request.said[: len(stated)]) == stated
    return is_repeated and not _MUTUAL.search(predicate) and naming(after, subject) >= 0.5


def may_be_the_verb(request: Request, laid: Fit, at: int) -> bool:
    """Whether a word stands where the relation's own verb would: "What films did Ada star in?"

    In "Which members of the band died?" and "Which members left the band?" it is a condition.
    """
    word = laid.said[at]
    if laid.predicate - {laid.head} or word in request.capitalised or _RESTRICTING.fullmatch(word):
        return False
    if request.wanted == "any":
        return (
            laid.said[_before_anchor(laid)] in _DOING
            if at > min(laid.anchor)
            else at == 0 and word.endswith(("s", "ed"))
        )
    if laid.head is None or laid.head > min(at, *laid.anchor):
        return False
    if at < min(laid.anchor):
        return laid.head not in laid.predicate
    return bool(re.fullmatch(_AUXILIARIES, laid.said[_before_anchor(laid)]))


def _is_owned(laid: Fit, stated: Sequence[str]) -> bool:
    """Whether the question has a word of the predicate as a noun: "Acme's board", "the board of Acme"."""
    said, end, before = laid.said, max(laid.anchor) + 1, _before_anchor(laid)
    nouns = {end + 1} if said[end : end + 1] == ("s",) else {before - 1} if said[before] == "of" else set()
    return any(said[at] in stated for at in nouns & laid.predicate)


def _before_anchor(laid: Fit) -> int:
    earlier = [at for at in range(min(laid.anchor)) if laid.said[at] not in ("a", "an", "the")]
    return earlier[-1] if earlier else 0


def _alike(one: str, other: str) -> bool:
    """The same noun, in either number."""
    return len({re.sub(r"(ies|y|e?s|e|ren)$", "", word) for word in (one, other)}) == 1


def _telling(said: Iterable[str]) -> list[str]:
    said = list(said)
    return [word for word in said if not _FILLERS.fullmatch(word)] or said
