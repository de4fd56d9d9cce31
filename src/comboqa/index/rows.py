"""Passages as rows of the table."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from comboqa.index.words import searchable, storable
from comboqa.models.kinds import Floats
from comboqa.passages.facts import entity_keys
from comboqa.records import Part, Passage

PASSAGE_COLUMNS = ["key", "source", "location", "kind", "title", "text", "id", "parts", "table_place"]


def schema() -> pa.Schema:
    """Without `vector`, which is added when the embedder has told its width."""
    return pa.schema(
        [
            ("key", pa.int64()),
            *((name, pa.string()) for name in PASSAGE_COLUMNS[1:]),
            ("words", pa.string()),
            ("entities", pa.string()),
            ("digest", pa.int64()),
            ("embedded", pa.bool_()),
        ]
    )


def to_row(passage: Passage, key: int) -> dict[str, Any]:
    title, text = storable(passage.title), storable(passage.text)
    content = titled(title, text)
    parts = [(part.text, part.location, part.fields) for part in passage.parts]
    return {
        "key": key,
        "source": passage.source,
        "location": storable(passage.location),
        "kind": passage.kind,
        "title": title,
        "text": text,
        "id": storable(passage.id),
        "parts": storable(json.dumps(parts, ensure_ascii=False)) if parts else None,
        "table_place": storable(passage.table),
        "words": searchable(content),
        "entities": entity_terms(entity_keys(passage)) or None,
        "digest": int.from_bytes(_digest(content), signed=True),
        "embedded": False,
    }


def to_passage(row: Mapping[str, Any]) -> Passage:
    parts = tuple(
        Part(text, location, tuple(map(tuple, fields)))
        for text, location, fields in json.loads(row["parts"] or "[]")
    )
    return Passage(
        text=row["text"],
        title=row["title"],
        source=row["source"],
        location=row["location"],
        kind=row["kind"],
        id=row["id"],
        parts=parts,
        table=row["table_place"],
        score=row.get("score", 0.0),
    )


def vector_column(vectors: Floats) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])


def with_vectors(rows: pa.Table, vectors: pa.Array | pa.ChunkedArray) -> pa.Table:
    """The rows with one vector each, or with a null where there is none yet."""
    flagged = rows.set_column(rows.schema.get_field_index("embedded"), "embedded", vectors.is_valid())
    return flagged.append_column("vector", vectors)


def titled(title: str, text: str) -> str:
    """What is searched and embedded."""
    return f"{title}\n{text}" if title else text


def entity_terms(keys: Iterable[str]) -> str:
    """One word for each entity, so that a keyword index can look whole names up."""
    return " ".join(_digest(storable(key)).hex() for key in dict.fromkeys(keys))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
