"""The words that ask for an operation or make a condition. An underscore joins the words of a phrase."""

import re
from typing import NamedTuple

from comboqa.read.exact.english.vocabulary import AGE, HEIGHT, LENGTH, MONEY, PRICE, QUANTITY
from comboqa.read.exact.english.words import key, key_set, keys


class Degree(NamedTuple):
    """What an adjective such as "oldest" or "cheaper" asks for."""

    is_high: bool
    columns: frozenset[str] = frozenset()
    """Words of the headers that it may be about."""
    is_later: bool | None = None
    """Its direction on a column of dates, if it can be about one."""
    is_merit: bool = False
    """On a column of ranks, the direction is the other one."""

    @property
    def is_bare(self) -> bool:
        """Whether it only says how many, as "most" and "fewer" do."""
        return not self.columns and self.is_later is None and not self.is_merit


_SIZE = key_set("area size capacity population enrollment amount total value revenue employees")
# Superlatives and comparatives.
_DEGREES = {
    ("most maximum max greatest", "more greater"): Degree(True),
    ("least minimum min fewest", "less fewer"): Degree(False),
    ("highest", "higher"): Degree(True, HEIGHT, is_merit=True),
    ("lowest", "lower"): Degree(False, HEIGHT, is_merit=True),
    ("best", "better"): Degree(True, is_merit=True),
    ("worst", "worse"): Degree(False, is_merit=True),
    ("largest biggest", "larger bigger"): Degree(True, _SIZE),
    ("smallest", "smaller"): Degree(False, _SIZE),
    ("tallest", "taller"): Degree(True, HEIGHT),
    ("shortest", "shorter"): Degree(False, HEIGHT | LENGTH),
    ("longest", "longer"): Degree(True, LENGTH),
    ("deepest", "deeper"): Degree(True, key_set("depth")),
    ("widest", "wider"): Degree(True, key_set("width")),
    ("heaviest", "heavier"): Degree(True, key_set("weight mass")),
    ("lightest", "lighter"): Degree(False, key_set("weight mass")),
    ("fastest quickest", "faster quicker"): Degree(False, key_set("time")),
    ("slowest", "slower"): Degree(True, key_set("time")),
    ("most_populous most_populated", "more_populous"): Degree(True, key_set("population")),
    ("least_populous least_populated", "less_populous"): Degree(False, key_set("population")),
    ("most_expensive priciest costliest", "more_expensive"): Degree(True, PRICE | MONEY),
    ("cheapest least_expensive", "cheaper less_expensive"): Degree(False, PRICE | MONEY),
    ("best_selling top_selling", "outsold"): Degree(True, QUANTITY),
    ("oldest eldest", "older"): Degree(True, AGE, is_later=False),
    ("youngest", "younger"): Degree(False, AGE, is_later=True),
    ("latest newest most_recent most_recently", "later newer more_recent more_recently"): Degree(
        True, is_later=True
    ),
    ("earliest", "earlier"): Degree(False, is_later=False),
}

# Role: {meaning: phrases}.
_CUES = {
    "count": {"": "how_many number_of count count_of headcount how_often no_of", "amount": "amount_of"},
    "much": {"": "how_much"},
    "function": {
        "sum": "total sum sum_of total_of combined altogether overall in_total in_all together add_up sum_up "
        "grand_total cumulative",
        "mean": "average mean avg on_average",
        "median": "median",
    },
    "share": {"": "percentage_of percent_of share_of proportion_of fraction_of %_of"},
    "difference": {"": "difference difference_between difference_in difference_of gap_between"},
    "distinct": {"": "different distinct unique"},
    "often": {"": "often frequently frequent common commonly popular"},
    "each": {"": "per each every for_each by_each broken_down_by grouped_by"},
    "compare": {
        ">": "over exceeding exceed exceeded in_excess_of >",
        "<": "under <",
        ">=": "at_least no_less_than no_fewer_than not_less_than a_minimum_of >= ≥",
        "<=": "at_most no_more_than not_more_than up_to a_maximum_of <= ≤",
        "=": "exactly equal_to equals equal =",
    },
    "onward": {
        ">=": "or_more or_higher or_greater or_above or_over or_later or_after and_above and_up and_over "
        "or_older or_taller or_longer or_larger onwards",
        "<=": "or_less or_fewer or_lower or_below or_under or_earlier or_before and_below and_under "
        "or_younger",
    },
    "side": {
        "after": "after following next_after followed succeeded",
        "before": "before prior_to previous_to preceding preceded ahead_of",
        "above": "above",
        "below": "below beneath",
        "since": "since on_or_after",
        "until": "until till through on_or_before",
    },
    "next": {"after": "next", "before": "previous previously"},
    "end": {"first": "first", "last": "last", "top": "top", "bottom": "bottom"},
    "sign": {">": "positive", "<": "negative"},
    "between": {"": "between"},
    "than": {"": "than compared_to compared_with versus vs"},
    "same": {"": "same equal_number_of"},
    "and": {"": "and &"},
    "or": {"": "or nor"},
    "not": {
        "not": "not never didnt doesnt dont isnt arent wasnt werent hasnt havent non neither outside",
        "no": "no without missing blank empty lack lacking",
        "other": "other_than besides except excluding apart_from aside_from not_including not_counting",
    },
    "only": {"": "only"},
    "ask": {"what": "what which whats", "who": "who whom", "when": "when", "where": "where"},
    "list": {"": "list list_of show name give tell find display get_me enumerate all"},
    "table": {"": "table chart sheet spreadsheet file listed data dataset the_list this_list appear appears"},
}

_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth"
_OPERATIONS = frozenset(
    {"count", "much", "function", "share", "difference", "distinct", "often", "each", "compare", "onward"}
    | {"side", "next", "end", "between", "same", "not", "only", "most", "more", "sign"}
)
_ASKS_FOR_SEVERAL = re.compile(
    r"\b(list|all|every(one|body)|(which|what|who) (are|were)"
    r"|(which|what|name|show)( me)?( the)?( \w+)? (?!was|has|does)\w\w+s)\b",
    re.IGNORECASE,
)

CUES = {
    key(phrase) or phrase: (role, meaning)
    for role, meanings in _CUES.items()
    for meaning, phrases in meanings.items()
    for phrase in phrases.split()
}
DEGREES = {
    phrase: (role, degree)
    for forms, degree in _DEGREES.items()
    for role, phrases in zip(("most", "more"), forms, strict=True)
    for phrase in key_set(phrases)
}
NUMBER_WORDS = {word: number for number, word in enumerate(_SMALL_NUMBERS.split())}
ORDINALS = {word: number for number, word in enumerate(_ORDINALS.split(), 2)}


def roles_in(question: str) -> set[str]:
    """Of all the cues that its words could be. This needs no table."""
    words = keys(question)
    phrases = {" ".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3)}
    return {found[0] for phrase in phrases if (found := DEGREES.get(phrase) or CUES.get(phrase))}


def operations_in(question: str) -> set[str]:
    """The roles of the cues that may ask for more than a look-up."""
    signs = {"compare"} if set(question) & set("<>≤≥") else set()
    return (
        roles_in(question) & _OPERATIONS | signs | ({"list"} if _ASKS_FOR_SEVERAL.search(question) else set())
    )
