"""What a caller may choose about one question, and the limits on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from comboqa.errors import UsageError
from comboqa.records import KINDS, Kind

PaperMethod = Literal["retrieved", "generated", "direct", "random", "combo"]
Method = Literal["checked", PaperMethod]
When = Literal["auto", "always", "never"]

DEFAULT_INDEX = ".comboqa"
MAX_QUESTION_CHARACTERS = 20_000
MAX_PASSAGES = 200
MAX_SAMPLES = 50
MAX_RESULTS = 1_000


class Choices(TypedDict, total=False):
    """The fields of `Options`, as keyword arguments."""

    method: Method
    generate: When
    passages: int
    samples: int
    hops: int | None
    kinds: Sequence[Kind]
    allow_model: bool
    explain: bool


@dataclass(frozen=True)
class Options:
    method: Method = "checked"
    generate: When = "auto"
    passages: int = 5
    samples: int = 3
    hops: int | None = None
    """1: single passages. 2: chains of two alone, as in the paper. None: a second hop where it is needed."""
    kinds: Sequence[Kind] = ()
    allow_model: bool = False
    explain: bool = False

    def __post_init__(self) -> None:
        check_choice("method", self.method, get_args(Method))
        check_choice("generate", self.generate, get_args(When))
        if isinstance(self.kinds, str):
            raise UsageError(f"kinds was given one string. Give a list, such as [{self.kinds!r}].")
        for kind in self.kinds:
            check_choice("kind", kind, KINDS)
        check_count("passages", self.passages, MAX_PASSAGES)
        check_count("samples", self.samples, MAX_SAMPLES)
        if self.hops is not None:
            check_count("hops", self.hops, 2)
        if self.method == "generated" and self.generate == "never":
            raise UsageError(
                "The method 'generated' reads only generated text, so generate cannot be 'never'."
            )


def check_choice(name: str, given: str, allowed: Sequence[str]) -> None:
    if given not in allowed:
        raise UsageError(f"{given!r} is not a choice for {name}. Give one of: {', '.join(allowed)}.")


def check_count(name: str, given: int, most: int) -> None:
    if not 1 <= given <= most:
        raise UsageError(f"{given} is out of range for {name}. Give a number from 1 to {most:,}.")


def check_question(text: str) -> None:
    if not any(character.isalnum() for character in text):
        raise UsageError('The question is empty. Give one in words, such as "When did the plant open?"')
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise UsageError(
            f"The question has {len(text):,} characters, and the limit is {MAX_QUESTION_CHARACTERS:,}. "
            "Save long text as a file, and ask about that."
        )
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise UsageError("The question is not valid Unicode. Check that it was typed or saved as UTF-8.")
