"""The small files of a model folder: its tokenizer and its descriptions."""

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer


def description(folder: Path, name: str) -> dict[str, Any]:
    """A JSON file of the folder; empty if the model has none."""
    path = folder / name
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def open_tokenizer(folder: Path) -> Tokenizer:
    """The model's tokenizer, without whatever padding and truncation it was saved with."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
