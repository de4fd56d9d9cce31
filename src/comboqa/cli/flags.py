"""Options that several commands share."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict, cast

from typer import Argument, Option

from comboqa.options import When, check_choice
from comboqa.records import KINDS, Kind

OptionalPaths = Annotated[list[Path] | None, Argument(metavar="PATH", show_default=False)]
Index = Annotated[
    str,
    Option("--index", metavar="DIR_OR_URI", help="Where the index is kept: a folder, or s3://BUCKET/PREFIX."),
]
Ray = Annotated[bool, Option("--ray", help="Work on the Ray cluster in RAY_ADDRESS, or on a local one.")]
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


class Models(TypedDict, total=False):
    """The keyword arguments of `ComboQA` that choose its models, each with its option."""

    fact_quota: FactQuota
    llm: Llm
    llm_url: LlmUrl
    reader: Reader
    reranker: Reranker
    embedder: Embedder
    scorer: Scorer
    verdict: Verdict


def with_models(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options of `Models`, or all. It gets them as its keyword argument `models`."""
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in Models.__annotations__.items()
        if name in names or not names
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            models = {option.name: given.pop(option.name) for option in options}
            command(**given, models=models)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "models"]
        vars(run)["__signature__"] = inspect.Signature([*own, *options])
        run.__annotations__ = {each.name: each.annotation for each in [*own, *options]}
        return run

    return decorate


def kinds_of(given: Sequence[str] | None) -> list[Kind]:
    """Both `--kind text --kind table` and `--kind text,table`."""
    kinds = [kind.strip().lower() for each in given or () for kind in each.split(",")]
    for kind in kinds:
        check_choice("--kind", kind, KINDS)
    return cast(list[Kind], kinds)
