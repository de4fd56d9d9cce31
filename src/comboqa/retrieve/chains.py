"""The second hop: search again with what the first passage names, and join the two into a chain."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from comboqa.models.kinds import PairScorer
from comboqa.records import Passage
from comboqa.retrieve.bridges import all_terms, mentions, names, subjects
from comboqa.retrieve.rerank import rerank
from comboqa.retrieve.row_terms import family, terms

KeywordSearch = Callable[[str, int], Sequence[Passage]]

_COMPARING = re.compile(r"\b(or|and|both|than|same|between|versus|vs)\b", re.IGNORECASE)
_NESTING = re.compile(r"['’]s\b|s['’] |\s(that|what|where|which|whom?|whose)\s|\sof\s.*\sof\s", re.IGNORECASE)
_FIRST_HOPS = 3
_HITS = 10
_JUDGED = 6
"""How many chains the cross-encoder reads, at the least."""
# Log-odds that a chain is the right one, rounded from a fit on the HotpotQA questions kept for development.
_WORTH = {
    "leads": 3.0,
    "leads back": 0.5,
    "shares a name": 1.5,
    "both asked": 3.0,
    "covered": 6.0,
    "adds": 1.5,
    "rank": -1.0,
}


@dataclass(frozen=True)
class Link:
    first: Passage
    second: Passage
    signs: dict[str, float]

    @property
    def holds(self) -> bool:
        """Whether a name joins the two, and together they say more of what was asked than either."""
        signs = self.signs
        if signs["siblings"] and not signs["bridged"]:
            # Last year's report shares many names with this year's, and leads nowhere.
            return False
        if signs["stray"]:
            return False
        return bool(signs["both asked"] or (signs["adds"] and (signs["bridged"] or signs["shares a name"])))

    @property
    def worth(self) -> float:
        return sum(worth * self.signs[sign] for sign, worth in _WORTH.items())


def best_chains(
    question: str, found: Sequence[Passage], search: KeywordSearch, scorer: PairScorer, k: int, strict: bool
) -> list[Passage]:
    """Chains that start from the best of `found`. If `strict`, only those that hold together."""
    ranked = sorted(links(question, found, search), key=lambda link: -link.worth)
    distinct: dict[frozenset[str], Link] = {}
    for link in ranked:
        if link.holds or not strict:
            distinct.setdefault(frozenset((link.first.text, link.second.text)), link)
    judged = list(distinct.values())[: max(_JUDGED, k + k // 2)]
    worth = {(link.first, link.second): link.worth for link in judged}
    chains = rerank(question, [chain(link.first, link.second) for link in judged], scorer)
    return sorted(chains, key=lambda each: -each.score - worth[each.hops[0], each.hops[1]])[:k]


def chain(first: Passage, second: Passage) -> Passage:
    text = "\n".join(filter(None, (first.title, first.text, second.title, second.text)))
    return Passage(text, "", second.source, second.location, second.kind, second.id, hops=(first, second))


def links(question: str, found: Sequence[Passage], search: KeywordSearch) -> Iterator[Link]:
    asked = terms(question)
    for rank, passage in enumerate(found[:_FIRST_HOPS]):
        first = max(_pieces(passage), key=lambda piece: len(set(asked).intersection(all_terms(piece))))
        hits = search(_onward_query(question, first), _HITS)
        for other in (*found, *hits):
            for second in _pieces(other):
                if second.text != first.text:
                    yield Link(first, second, _signs(question, first, second) | {"rank": rank})


def _pieces(passage: Passage) -> list[Passage]:
    """A hop is a single row or fact, not all that share its passage."""
    rows = [replace(passage, text=part.text, location=part.location, parts=(part,)) for part in passage.parts]
    return rows or [passage]


def _onward_query(question: str, first: Passage) -> str:
    """What the first passage leaves open, and the names that it brings in."""
    asked, said = terms(question), set(all_terms(first))
    still_open = [word for word in question.split() if not said.issuperset(terms(word))]
    return " ".join([*still_open, *(name for key, name in names(first).items() if not mentions(asked, key))])


def _signs(question: str, first: Passage, second: Passage) -> dict[str, float]:
    asked = terms(question)
    wanted, ours, theirs = set(asked), all_terms(first), all_terms(second)
    own, other = subjects(first).keys() - subjects(second), subjects(second).keys() - subjects(first)
    shared = [name for name in names(first).keys() & names(second) if not wanted.intersection(name)]
    onward = [name for name in other if mentions(ours, name)]
    back = [name for name in own if mentions(theirs, name)]
    covered = wanted.intersection(ours + theirs)
    added = len(covered) - max(len(wanted.intersection(side)) for side in (ours, theirs))
    is_plain = not (first.parts or second.parts or _NESTING.search(question) or _COMPARING.search(question))
    leads_beyond = any(not wanted.issuperset(name) for name in onward)
    return {
        "leads": bool(onward),
        "leads back": bool(back),
        "bridged": any(not wanted.issuperset(name) for name in onward + back),
        "siblings": bool(first.title) and family(_document(first)) == family(_document(second)),
        "shares a name": any(len(name) > 1 or name in subjects(second) for name in shared),
        "both asked": bool(_COMPARING.search(question))
        and all(any(mentions(asked, name) for name in side) for side in (own, other)),
        "covered": len(covered) / max(len(wanted), 1),
        "adds": added > 0,
        # Some related prose nearly always has the one word of a plain question that the best passage lacks.
        "stray": is_plain and added < 2 and not leads_beyond,
    }


def _document(passage: Passage) -> str:
    return passage.title.partition(" > ")[0]
