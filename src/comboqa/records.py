"""The frozen types that stages exchange."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args

Kind = Literal["text", "list", "table", "fact"]
Basis = Literal["both", "sources", "model", "none"]
Generation = Literal["used", "skipped", "failed"]
Relation = Literal["compatible", "conflicting", "non-evidential"]

KINDS: tuple[Kind, ...] = get_args(Kind)


def shown_path(source: str) -> str:
    """A source as it is printed: relative to the current folder if it lies beneath it."""
    # A worker is told the folder of the process that it works for, which it may not have.
    path, here = Path(source), Path(os.environ.get("COMBOQA_SHOWN_FROM") or Path.cwd())
    return str(path.relative_to(here)) if path.is_relative_to(here) else source


@dataclass(frozen=True, slots=True)
class Part:
    """A table row or a fact: the piece of a passage that a citation can point at."""

    text: str
    """As the reader is shown it: a row with its headers, or a fact as a sentence."""
    location: str
    fields: tuple[tuple[str, str], ...] = ()
    """A row's (header, cell) pairs; or a fact's ("", subject), then its (predicate, object) pairs."""


@dataclass(frozen=True, slots=True)
class Passage:
    """About a hundred words of a source, and where they stand."""

    text: str
    title: str = ""
    """The document's title and the path of headings, joined by " > "."""
    source: str = ""
    """The file's absolute path."""
    location: str = ""
    """The place in the file, for a person: "lines 4-9", "page 2", "Sites!A7:F9"."""
    kind: Kind = "text"
    id: str = ""
    """The id that a corpus file gave the passage; empty for other sources."""
    parts: tuple[Part, ...] = ()
    table: str = ""
    """Shared by the chunks of one table: the table's place in its file."""
    score: float = 0.0
    """Relevance, as judged by the last stage that ranked it."""
    hops: tuple["Passage", ...] = ()
    """For a chain, the two passages whose texts it joins."""

    def to_json(self) -> dict[str, Any]:
        place = {"source": shown_path(self.source), "location": self.location}
        return {**place, "kind": self.kind, "text": self.text, "score": round(self.score, 4)}


def unchained(passages: Iterable[Passage]) -> list[Passage]:
    """The passages, with each chain replaced by its hops."""
    return [hop for passage in passages for hop in passage.hops or [passage]]


@dataclass(frozen=True, slots=True)
class Scope:
    """The part of the index that a search may see. An empty field allows everything."""

    kinds: tuple[Kind, ...] = ()
    paths: tuple[str, ...] = ()
    """Absolute paths of files or folders."""


@dataclass(frozen=True, slots=True)
class Question:
    """A question, with whichever passages the caller already has."""

    text: str
    retrieved: tuple[Passage, ...] | None = None
    """None: search the index."""
    generated: tuple[str, ...] | None = None
    """None: ask the language model."""


@dataclass(frozen=True, slots=True)
class Unit:
    """What Fusion-in-Decoder encodes in one piece: a generated passage, a retrieved one, or both."""

    generated: str | None = None
    retrieved: Passage | None = None
    retrieved_first: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reader made of some units."""

    answer: str
    probability: float
    refusal: float = 0.0
    """The probability that the reader would rather have said that the units hold no answer."""


@dataclass(frozen=True, slots=True)
class Pair:
    """An edge of COMBO's matching, by position among the generated and the retrieved passages."""

    generated: int
    retrieved: int
    compatibility: float
    relation: Relation


@dataclass(frozen=True, slots=True)
class Explanation:
    """Everything that COMBO saw and scored for one question."""

    generated: tuple[str, ...]
    retrieved: tuple[Passage, ...]
    evidentiality: tuple[float, ...]
    consistency: tuple[tuple[float, ...], ...]
    """A row for each generated passage, a column for each retrieved one."""
    pairs: tuple[Pair, ...]
    candidates: Mapping[str, float]
    """Each answer that was considered, with its probability."""

    def to_json(self) -> dict[str, Any]:
        return {
            "generated": list(self.generated),
            "retrieved": [passage.to_json() for passage in self.retrieved],
            "evidentiality": [round(value, 4) for value in self.evidentiality],
            "consistency": [[round(value, 4) for value in row] for row in self.consistency],
            "pairs": [asdict(pair) | {"compatibility": round(pair.compatibility, 4)} for pair in self.pairs],
            "candidates": {text: round(value, 4) for text, value in self.candidates.items()},
        }


@dataclass(frozen=True, slots=True)
class Citation:
    """A quotation that states the answer."""

    source: str
    location: str
    kind: Kind
    quote: str
    fields: tuple[tuple[str, str], ...] = ()
    """The quoted row or fact, as in `Part`, for drawing it."""
    hop: int = 0
    """In an answer that took two steps, 1 for the bridge and 2 for where it leads."""

    def to_json(self) -> dict[str, Any]:
        place = {"source": shown_path(self.source), "location": self.location}
        return {**place, "kind": self.kind, "quote": self.quote}


@dataclass(frozen=True, slots=True)
class Conflict:
    """Another answer, claimed by the model or by a second source."""

    claim: str
    origin: Literal["model", "sources"]
    quote: str
    source: str = ""
    location: str = ""

    def to_json(self) -> dict[str, Any]:
        place = {"source": shown_path(self.source), "location": self.location} if self.source else {}
        return {"claim": self.claim, "origin": self.origin, "quote": self.quote, **place}


@dataclass(frozen=True, slots=True)
class Answer:
    """The verdict on one question."""

    question: str
    answer: str | None
    """None when ComboQA would not stand behind its best guess."""
    best_guess: str
    confidence: float
    """The estimated probability that the best guess is right."""
    basis: Basis
    generation: Generation = "skipped"
    citations: tuple[Citation, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    notes: tuple[str, ...] = ()
    """What the person asking should also know, such as why the model was not heard."""
    nearest: tuple[Passage, ...] = ()
    """With no answer, the passages that came closest."""
    explanation: Explanation | None = None

    def to_json(self) -> dict[str, Any]:
        """The record that the command line prints. `notes` and `explanation` appear when there are any."""
        record: dict[str, Any] = {
            "question": self.question,
            "answer": self.answer,
            "best_guess": self.best_guess,
            "confidence": round(self.confidence, 3),
            "basis": self.basis,
            "generation": self.generation,
            "citations": [citation.to_json() for citation in self.citations],
            "conflicts": [conflict.to_json() for conflict in self.conflicts],
        }
        if self.notes:
            record["notes"] = list(self.notes)
        if self.explanation:
            record["explanation"] = self.explanation.to_json()
        return record
