"""Everything that the verdict is drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from comboqa.merge.aliases import keys
from comboqa.models.kinds import Extraction
from comboqa.read.completion import offers
from comboqa.read.question import analyse
from comboqa.records import Passage, Reading

_NOTHING = Reading("", 0.0)


@dataclass(frozen=True)
class Evidence:
    question: str
    retrieved: tuple[Passage, ...]
    readings: tuple[Reading, ...]
    """The reader's answer from each retrieved passage alone."""
    extractions: tuple[Extraction, ...]
    """The extractive model's second opinion on each retrieved passage."""
    fused: Reading
    """The reader's answer from all retrieved passages together."""
    generated: tuple[str, ...] = ()
    claims: tuple[Reading, ...] = ()
    """The reader's answer from each generated passage alone."""
    paired: Reading = _NOTHING
    """The reader's answer from COMBO's best pairs."""
    likelihoods: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The log-probability of each proposal when all retrieved passages are read together."""

    def proposals(self) -> list[str]:
        """Every answer that was put forward, each in its first spelling."""
        texts = [reading.answer for reading in (*self.readings, self.fused, self.paired, *self.claims)]
        if analyse(self.question).form != "yes-no":
            texts += [span for extraction in self.extractions for span, _ in extraction.spans[:1]]
            offered = offers(self.question, self.retrieved[0]) if self.retrieved else {}
            texts += [text for text, fit in offered.items() if fit == 1][:2]
        distinct: dict[tuple[str, ...], str] = {}
        for text in texts:
            distinct.setdefault(keys(text), text)
        return [text for key, text in distinct.items() if key]

    def of_sources(self) -> "Evidence":
        """As if the language model had not been asked."""
        return replace(self, generated=(), claims=(), paired=_NOTHING)

    def of_passage(self, position: int) -> "Evidence":
        """As if this were the only passage that had been found."""
        only = slice(position, position + 1)
        return Evidence(
            self.question,
            self.retrieved[only],
            self.readings[only],
            self.extractions[only],
            self.readings[position],
        )
