"""A question as a row of mentions, which the grammar's rules use up one pattern at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from comboqa.read.exact.conditions import Condition, DeclinedError
from comboqa.read.exact.mentions import Mention
from comboqa.read.exact.table import Column, Table
from comboqa.read.exact.vocabulary import AUXILIARIES

ABSENT = Mention("", "")
"""Stands for an optional part of a pattern that is not there."""


class Phrase:
    """A pattern is a row of roles, such as "column? compare|side number". Fillers are already gone."""

    def __init__(self, mentions: Sequence[Mention], table: Table) -> None:
        self.mentions, self.table = list(mentions), table
        opening = mentions[0].lead[:1] if mentions else ()
        self.is_yes_no = not AUXILIARIES.isdisjoint(opening) and not self.has("ask")

    def all(self, roles: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.role in roles.split("|")]

    def has(self, pattern: str) -> bool:
        return next(self._matches(pattern), None) is not None

    def find(self, pattern: str) -> list[Mention]:
        """The first match, with a mention for each role of the pattern; empty if there is none."""
        return next(self._matches(pattern), [])

    def take(self, pattern: str) -> list[Mention]:
        """As `find`, and the mentions are used up."""
        found = self.find(pattern)
        self.remove(*found)
        return found

    def remove(self, *used: Mention) -> None:
        self.mentions = [mention for mention in self.mentions if not any(mention is each for each in used)]

    def swap(self, old: Mention, new: Mention) -> None:
        self.mentions = [new if mention is old else mention for mention in self.mentions]

    def beside(self, mention: Mention, step: int) -> Mention:
        at = next(at for at, each in enumerate(self.mentions) if each is mention) + step
        return self.mentions[at] if 0 <= at < len(self.mentions) else ABSENT

    def rewrite(self, pattern: str, rule: Callable[..., Condition | None]) -> None:
        """Replace each match for which the rule gives a condition."""
        while made := next(((found, each) for found in self._matches(pattern) if (each := rule(*found))), None):
            first, *rest = said = [mention for mention in made[0] if mention is not ABSENT]
            text = " ".join(mention.text for mention in said)
            self.swap(first, replace(first, role="condition", text=text, condition=made[1]))
            self.remove(*rest)

    def _matches(self, pattern: str) -> Iterator[list[Mention]]:
        for start in range(len(self.mentions)):
            found, at = [], start
            for part in pattern.split():
                if at < len(self.mentions) and self.mentions[at].role in part.rstrip("?").split("|"):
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
