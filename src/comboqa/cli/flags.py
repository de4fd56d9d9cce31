"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, cast

from typer import Option

from comboqa.options import When, check_choice
from comboqa.records import KINDS, Kind

Index = Annotated[str, Option("--index", metavar="DIR", help="Where the index is kept.")]
Json = Annotated[bool, Option("--json", help="Print JSON alone.")]
Kinds = Annotated[
    list[str] | None, Option("--kind", metavar="KIND", help="Use only text, list, table or fact. Repeatable.")
]
Generate = Annotated[
    When, Option(help="When to ask the language model; auto asks only if the sources leave doubt.")
]
Passages = Annotated[int, Option(metavar="N", help="How many retrieved passages are merged.")]
Samples = Annotated[int, Option(metavar="M", help="How many generated passages are merged.")]
Hops = Annotated[
    int | None,
    Option(metavar="1|2", help="Read only single passages, or only chains of two. By default, as needed."),
]
FactQuota = Annotated[
    float | None,
    Option(metavar="SHARE", help="The share of passages kept for facts. By default, scores decide."),
]

Llm = Annotated[
    str | None, Option(metavar="NAME", help="The language model. By default, a small embedded one.")
]
LlmUrl = Annotated[
    str | None, Option(metavar="URL", help="An OpenAI-compatible server. Its key goes in COMBOQA_API_KEY.")
]
Embedder = Annotated[str | None, Option(metavar="NAME_OR_DIR", help="Another embedder, for a new index.")]
Reranker = Annotated[str | None, Option(metavar="NAME_OR_DIR", help="Another cross-encoder.")]
Reader = Annotated[
    str | None,
    Option(
        metavar="NAME_OR_DIR", help="Another T5 reader; or llm, which sends passages to the language model."
    ),
]
Scorer = Annotated[
    str | None,
    Option(
        metavar="DIR",
        help="Discriminators from `comboqa train`; or llm, which sends passages to the language model.",
    ),
]
Verdict = Annotated[Path | None, Option(metavar="FILE", help="A verdict from `comboqa train verdict`.")]


def kinds_of(given: Sequence[str] | None) -> list[Kind]:
    """Both `--kind text --kind table` and `--kind text,table`."""
    kinds = [kind.strip().lower() for each in given or () for kind in each.split(",")]
    for kind in kinds:
        check_choice("--kind", kind, KINDS)
    return cast(list[Kind], kinds)
