"""A question as a row of mentions, which the grammar's rules use up one pattern at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from comboqa.read.exact.english.vocabulary import AUXILIARIES
from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.grammar.mentions import ABSENT, Mention
from comboqa.read.exact.plans.conditions import Condition, Where
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.table import Table

NOUNS = "column|rows|noun"


class Phrase:
    """A pattern is a row of roles, such as "column? compare|side number". Fillers are already gone."""

    def __init__(self, mentions: Sequence[Mention], table: Table) -> None:
        self.mentions, self.table = list(mentions), table
        self.used: set[Column] = set()
        """The columns that the plan shows or measures. Naming one again adds nothing."""
        opening = mentions[0].lead[:1] if mentions else ()
        self.is_yes_no = not AUXILIARIES.isdisjoint(opening) and not self.has("ask")

    @property
    def conditions(self) -> Where:
        return tuple(mention.condition for mention in self.mentions if mention.condition)

    def all(self, roles: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.is_a(roles)]

    def first(self, roles: str) -> Mention:
        return next(iter(self.all(roles)), ABSENT)

    def has(self, pattern: str) -> bool:
        return bool(self.find(pattern))

    def find(self, pattern: str) -> list[Mention]:
        """The first match, with a mention for each role of the pattern; empty if there is none."""
        return next(self._matches(pattern), [])

    def take(self, pattern: str) -> list[Mention]:
        """As `find`, and the mentions are used up."""
        found = self.find(pattern)
        self.remove(*found)
        return found

    def remove(self, *used: Mention) -> None:
        self.mentions = [mention for mention in self.mentions if mention not in used]

    def swap(self, old: Mention, new: Mention) -> None:
        self.mentions[self.mentions.index(old)] = new

    def before(self, mention: Mention) -> Mention:
        return self._beside(mention, -1)

    def after(self, mention: Mention) -> Mention:
        return self._beside(mention, 1)

    def head_after(self, cue: Mention) -> Mention:
        """The noun that a cue is about: "orders" in "the most late East orders"."""
        head = self.after(cue)
        while head.is_a("count|function|distinct|often|only"):
            head = self.after(head)
        while head.is_a("condition|and") and self.after(head).is_attached:
            if not self.after(head).is_a(f"condition|and|{NOUNS}"):
                break
            head = self.after(head)
        following = self.after(head)
        return following if head.is_a("rows") and following.is_a("column") and following.is_attached else head

    def rewrite(self, pattern: str, rule: Callable[..., Condition | None]) -> None:
        """Replace each match for which the rule, given this phrase and the match, gives a condition."""
        for found in self._matches(pattern):
            if condition := rule(self, *found):
                self.condense(found, condition)
                return self.rewrite(pattern, rule)
        return None

    def condense(self, found: Sequence[Mention], condition: Condition) -> None:
        first, *rest = said = [mention for mention in found if mention]
        text = " ".join(mention.text for mention in said)
        self.swap(first, replace(first, role="condition", text=text, columns=(), condition=condition))
        self.remove(*rest)

    def _beside(self, mention: Mention, step: int) -> Mention:
        at = self.mentions.index(mention) + step if mention else -1
        return self.mentions[at] if 0 <= at < len(self.mentions) else ABSENT

    def _matches(self, pattern: str) -> Iterator[list[Mention]]:
        for start in range(len(self.mentions)):
            found, at = [], start
            for part in pattern.split():
                if at < len(self.mentions) and self.mentions[at].is_a(part.rstrip("?")):
                    found.append(self.mentions[at])
                    at += 1
                elif part.endswith("?"):
                    found.append(ABSENT)
                else:
                    break
            else:
                yield found


def the_one(columns: Sequence[Column], words: str) -> Column:
    """The column that the words mean, if only one can be meant."""
    if not columns:
        raise DeclinedError(f"no column says what “{words}” refers to")
    if len(columns) > 1:
        names = " or ".join(column.name for column in columns[:4])
        raise DeclinedError(f"“{words}” could refer to {names}. Name the column")
    return columns[0]
