"""The frozen types that stages exchange."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

Kind = Literal["text", "list", "table", "fact"]
Basis = Literal["both", "sources", "model", "none"]
Generation = Literal["used", "skipped", "failed"]
Relation = Literal["compatible", "conflicting", "non-evidential"]

KINDS: tuple[Kind, ...] = get_args(Kind)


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


@dataclass(frozen=True, slots=True)
class Citation:
    """A quotation that states the answer."""

    source: str
    location: str
    kind: Kind
    quote: str
    fields: tuple[tuple[str, str], ...] = ()
    """The quoted row or fact, as in `Part`, for drawing it."""

    def to_json(self) -> dict[str, Any]:
        return {"source": self.source, "location": self.location, "kind": self.kind, "quote": self.quote}


@dataclass(frozen=True, slots=True)
class Conflict:
    """Another answer, claimed by the model or by a second source."""

    claim: str
    origin: Literal["model", "sources"]
    quote: str
    source: str = ""
    location: str = ""

    def to_json(self) -> dict[str, Any]:
        place = {"source": self.source, "location": self.location} if self.origin == "sources" else {}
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
    explanation: Explanation | None = None
