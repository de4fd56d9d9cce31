"""Everything that the verdict is drawn from."""

from dataclasses import dataclass

from comboqa.models.kinds import Extraction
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
    merged: Reading = _NOTHING

    def of_sources(self) -> "Evidence":
        """As if the language model had not been asked."""
        return Evidence(self.question, self.retrieved, self.readings, self.extractions, self.fused)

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
