"""One question's work. What is read once is shared by the scorers, the paper's methods and the verdict."""

import math
from collections.abc import Sequence
from dataclasses import replace

from comboqa.merge.agreement import AgreementScorer
from comboqa.merge.arrange import Arrangement, arrange
from comboqa.merge.matching import Scores
from comboqa.merge.phrasing import with_question_mark, with_title
from comboqa.merge.scorer import Scorer, score_all
from comboqa.models.kinds import Extraction, Extractor
from comboqa.parallel import meanwhile
from comboqa.read.evidence import Evidence
from comboqa.read.reader import Reader
from comboqa.records import Passage, Reading, Unit

# Reading only the two most compatible pairs loses little against reading all, at a fraction of the cost.
_PAIRS_READ = 2
_READ_WITHIN = 6.0
"""Prose that trails the best passage by more log-odds than this would get under a twentieth of its vote."""


class Inquiry:
    def __init__(self, question: str, reader: Reader, scorer: Scorer | None = None) -> None:
        self.question = question
        self.retrieved: tuple[Passage, ...] = ()
        self.generated: tuple[str, ...] = ()
        self._session = reader.open(question)
        self._scorer = scorer or AgreementScorer(self.read)
        self._readings: dict[tuple[Unit, ...], Reading] = {(): Reading("", 0.0)}
        self._extractions: dict[Passage, Extraction] = {}
        self._likelihoods: dict[tuple[Unit, ...], dict[str, float]] = {}
        self._scores: dict[object, Scores] = {}

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        wanted = [tuple(view) for view in views]
        if new := [view for view in dict.fromkeys(wanted) if view not in self._readings]:
            self._readings.update(zip(new, self._session.read(new), strict=True))
        return [self._readings[view] for view in wanted]

    def scores(self, *, evidential_only: bool = True) -> Scores:
        key = (self.generated, self.retrieved, evidential_only)
        if key not in self._scores:
            self._scores[key] = score_all(
                self._scorer, self.question, self.generated, self.retrieved, evidential_only=evidential_only
            )
        return self._scores[key]

    def units(self, arrangement: Arrangement, seed: int = 0, max_pairs: int | None = None) -> list[Unit]:
        """What the reader is given under one of the paper's methods or ablations."""

        def scores() -> Scores:
            return self.scores(evidential_only=arrangement not in ("no-evidentiality", "no-cutoff"))

        return arrange(
            arrangement, self.generated, self.retrieved, scores, f"{seed} {self.question}", max_pairs
        )

    def evidence(self, extractor: Extractor) -> Evidence:
        """Read each passage alone, the retrieved ones together, and COMBO's best pairs."""
        passages = _worth_reading(self.retrieved)
        retrieved, generated = [Unit(retrieved=each) for each in passages], self.units("generated")
        with meanwhile(lambda: self._extract(extractor, passages)):
            fused, *alone = self.read([retrieved, *([unit] for unit in retrieved + generated)])
        pairs = self.units("combo", max_pairs=_PAIRS_READ) if generated and retrieved else []
        evidence = Evidence(
            question=self.question,
            retrieved=passages,
            readings=tuple(alone[: len(retrieved)]),
            extractions=tuple(self._extractions[passage] for passage in passages),
            fused=fused,
            generated=self.generated,
            claims=tuple(alone[len(retrieved) :]),
            paired=self.read([pairs])[0],
        )
        return replace(evidence, likelihoods=self._likelihoods_of(evidence.proposals(), retrieved))

    def _extract(self, extractor: Extractor, passages: Sequence[Passage]) -> None:
        if new := [passage for passage in passages if passage not in self._extractions]:
            found = extractor.extract(with_question_mark(self.question), list(map(with_title, new)))
            self._extractions.update(zip(new, found, strict=True))

    def _likelihoods_of(self, answers: Sequence[str], view: Sequence[Unit]) -> dict[str, float]:
        if not view:
            return {}
        known = self._likelihoods.setdefault(tuple(view), {})
        if new := [answer for answer in answers if answer not in known]:
            known.update(zip(new, self._session.likelihoods([view] * len(new), new), strict=False))
        return {answer: known[answer] for answer in answers if answer in known}


def _worth_reading(retrieved: Sequence[Passage]) -> tuple[Passage, ...]:
    """Rows and facts are all read: they are short, and their neighbours show how to take them."""
    best = max((passage.score for passage in retrieved if not passage.hops), default=-math.inf)
    return tuple(each for each in retrieved if each.parts or each.score >= best - _READ_WITHIN)
