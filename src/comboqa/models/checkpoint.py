"""The small files of a model folder: its tokenizer and its descriptions."""

import json
import re
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

RECORD = "comboqa.json"
"""What training records in a model's folder, such as the wording that the model learnt."""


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


def embedding_prefixes(folder: Path, name: str) -> tuple[str, str]:
    """What an embedder expects before a query, and before a passage."""
    prompts = description(folder, "config_sentence_transformers.json").get("prompts") or {}
    # E5 models need their prefixes, but their folders do not record them.
    if not any(prompts.values()) and re.search(r"\be5-", Path(name).name.lower()):
        return "query: ", "passage: "
    return prompts.get("query") or "", prompts.get("passage") or prompts.get("document") or ""


def pools_first_token(folder: Path) -> bool:
    """Whether an embedder's vector is its first token's. Otherwise it is the mean of all."""
    pooling = description(folder, "1_Pooling/config.json")
    return bool(pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls")
