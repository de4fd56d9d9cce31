"""The shapes of requests, which are enforced, and of replies, which describe the records' `to_json`."""

from typing import Annotated, Literal, cast

from pydantic import BaseModel, ConfigDict, Field

from comboqa.batch import parse_question
from comboqa.options import (
    MAX_PASSAGES,
    MAX_QUESTION_CHARACTERS,
    MAX_RESULTS,
    MAX_SAMPLES,
    Choices,
    Method,
    When,
)
from comboqa.records import Basis, Generation, Kind, Question, Relation

MAX_BODY_BYTES = 1_000_000
MAX_FILTERS = 50
_MAX_PATH_CHARACTERS = 4_096

Words = Annotated[str, Field(description=f"In plain words; at most {MAX_QUESTION_CHARACTERS:,} characters.")]
Count = Annotated[int, Field(ge=1, le=MAX_RESULTS, description="How many passages.")]
Kinds = Annotated[
    tuple[Kind, ...], Field(max_length=MAX_FILTERS, description="Use only these kinds of passage.")
]
Within = Annotated[
    tuple[Annotated[str, Field(max_length=_MAX_PATH_CHARACTERS)], ...],
    Field(
        max_length=MAX_FILTERS,
        description="Use only these indexed files or folders, spelled as in a citation's source.",
    ),
]


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Context(Shape):
    text: str
    title: str | None = None


class AskRequest(Shape, extra="forbid"):
    """A choice that is left out takes the value that the server was started with."""

    question: Words
    within: Within = ()
    kinds: Kinds = ()
    generate: When | None = None
    """When to ask the language model; auto asks only if the sources leave doubt."""
    explain: bool | None = None
    """Generate always, and add the scored pairs."""
    allow_model: bool | None = None
    """Accept a confident answer that only the model supports."""
    method: Method | None = None
    passages: int | None = Field(None, ge=1, le=MAX_PASSAGES)
    samples: int | None = Field(None, ge=1, le=MAX_SAMPLES)
    hops: Literal[1, 2] | None = None
    """1 reads single passages, 2 only chains of two. By default, a second hop is taken where it is needed."""
    ctxs: list[Context] | None = Field(None, max_length=MAX_PASSAGES)
    """Your own passages, read instead of the index."""
    generated: list[str] | None = Field(None, max_length=MAX_SAMPLES)
    """Your own generated texts, read instead of the language model's."""

    def to_question(self) -> Question:
        return parse_question(self.model_dump(include={"question", "ctxs", "generated"}))

    def choices(self) -> Choices:
        return cast(Choices, self.model_dump(include=set(Choices.__annotations__), exclude_none=True))


class SearchRequest(Shape, extra="forbid"):
    query: Words
    k: Count = 10
    within: Within = ()
    kinds: Kinds = ()


class Passage(Shape):
    source: str
    location: str
    kind: Kind
    text: str
    score: float


class Passages(Shape):
    passages: list[Passage]
    """The best first."""


class Citation(Shape):
    source: str
    location: str
    kind: Kind
    quote: str


class Conflict(Shape):
    claim: str
    origin: Literal["model", "sources"]
    quote: str
    source: str = ""
    location: str = ""


class Pair(Shape):
    generated: int
    retrieved: int
    compatibility: float
    relation: Relation


class Explanation(Shape):
    generated: list[str]
    retrieved: list[Passage]
    evidentiality: list[float]
    consistency: list[list[float]]
    """A row for each generated passage, a column for each retrieved one."""
    pairs: list[Pair]
    candidates: dict[str, float]


class Answer(Shape):
    question: str
    answer: str | None
    """Null when the sources do not state an answer, or disagree."""
    best_guess: str
    """The top candidate, even when it is not good enough to be the answer."""
    confidence: float
    """The estimated probability that the best guess is right."""
    basis: Basis
    generation: Generation
    """Only when this is used was the answer cross-checked against the language model."""
    citations: list[Citation]
    conflicts: list[Conflict]
    notes: list[str] = []
    explanation: Explanation | None = None


class LeftOut(Shape):
    source: str
    cause: str
    supported: bool
    """False when the only trouble is the file's type."""


class FileWarning(Shape):
    source: str
    warning: str


class Status(Shape):
    location: str
    files: int
    passages: dict[Kind, int]
    embedded: int
    embedder: str
    format_version: int
    disk_bytes: int
    left_out: list[LeftOut]
    warnings: list[FileWarning]
    """About files that are indexed only in part."""


class File(Shape):
    source: str
    passages: dict[Kind, int]


class Files(Shape):
    total: int
    """How many files match; only the first are listed."""
    files: list[File]


class Health(Shape):
    status: Literal["ok"]
    requests: int
    """Questions and searches that are being worked on, or are waiting."""


class Problem(Shape):
    detail: str
    """What went wrong, and what to do."""
