"""Texts that a model wrote earlier, read from the files that GenRead and Query2doc released."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from comboqa.errors import ComboQAError
from comboqa.generate.cleaning import is_refusal

_EXPECTED = 'Expected JSON lines of {"question", "output"} (GenRead) or {"query", "pseudo_doc"} (Query2doc).'


class ReplayedGenerator:
    def __init__(self, texts: Mapping[str, Sequence[str]], origin: str) -> None:
        self._texts = {_key(question): written for question, written in texts.items()}
        self._origin = origin

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        texts: dict[str, list[str]] = {}
        opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
        try:
            with opener(path, "rb") as file:
                for number, line in enumerate(file, start=1):
                    if line.strip() and (record := _record(line, f"{path}, line {number}")):
                        question, written = record
                        # A question may stand twice, under two ids; that is not twice as many samples.
                        texts[_key(question)] = texts.get(_key(question)) or written
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise ComboQAError(f"Cannot read the generated texts in {path}: {cause}.") from error
        if not texts:
            raise ComboQAError(f"{path} holds no generated texts. {_EXPECTED}")
        return cls(texts, str(path))

    def generate(self, questions: Sequence[str], samples: int) -> list[list[str]]:
        if missing := [question for question in questions if _key(question) not in self._texts]:
            others = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
            raise ComboQAError(
                f"{self._origin} has no text for {missing[0]!r}{others}. "
                "Give the file that was generated for these questions."
            )
        written = (map(str.strip, self._texts[_key(question)][:samples]) for question in questions)
        return [[text for text in texts if text and not is_refusal(text)] for texts in written]


def _record(line: bytes, place: str) -> tuple[str, list[str]] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise ComboQAError(f"{place} is not JSON. {_EXPECTED}") from None
    match record:
        case {"question": str(question), "output": list(texts)} if all(isinstance(one, str) for one in texts):
            return question, texts
        case {"query": str(query), "pseudo_doc": str(text)}:
            return query, [text]
        case {"prompt": _} if len(record) == 1:  # GenRead's first line
            return None
    raise ComboQAError(f"{place} holds no question with its generated text. {_EXPECTED}")


def _key(question: str) -> str:
    """Releases of one data set differ in letter case, spacing and the final question mark."""
    return " ".join(question.casefold().split()).rstrip("? ")
