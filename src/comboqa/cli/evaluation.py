"""`eval` and `train quota`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from comboqa.cli import flags
from comboqa.cli.terminal import console, print_json, printable
from comboqa.errors import UsageError
from comboqa.evaluate.experiment import Experiment, PromptName
from comboqa.options import DEFAULT_INDEX, Options
from comboqa.records import shown_path

if TYPE_CHECKING:
    from comboqa.evaluate.tables import Table

Files = Annotated[list[Path], Argument(metavar="FILE", show_default=False)]
Limit = Annotated[int | None, Option(metavar="N", help="Only the first N questions of each FILE.")]
Paths = Annotated[
    list[Path] | None, Option("--path", metavar="PATH", help="Index PATH, and search it alone. Repeatable.")
]

_UNSQUEEZED = 1_000
"""A table that is wider than the terminal runs over, since squeezing it would cut its figures."""


@flags.with_models()
def evaluate(
    files: Files,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write predictions or runs and a report; resume from there.")
    ] = None,
    limit: Limit = None,
    json: flags.Json = False,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Methods and ablations; or the sets paper, ablations and all."),
    ] = None,
    passages: Annotated[
        str, Option(metavar="N[,N...]", help="How many retrieved passages are merged.")
    ] = str(Options.passages),
    samples: flags.Samples = Options.samples,
    hops: flags.Hops = None,
    seeds: Annotated[int, Option(metavar="N", help="Average the methods that shuffle over N seeds.")] = 1,
    max_pairs: Annotated[int | None, Option(metavar="N", help="Read only the first N pairs.")] = None,
    regex: Annotated[
        bool | None,
        Option(help="Whether answers are regular expressions. By default, their look decides."),
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="FIELDS", help="Do without the questions' own ctxs or generated.")
    ] = None,
    retriever: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Score search: keyword, dense, hybrid or default.")
    ] = None,
    qrels: Annotated[Path | None, Option(metavar="FILE", help="Relevance judgements.")] = None,
    split: Annotated[str, Option(metavar="NAME", help="The judgements to use in a BEIR folder.")] = "test",
    measure: Annotated[
        list[str] | None, Option(metavar="NAME", help="One of ir_measures', such as nDCG@10. Repeatable.")
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="K", help="Results for each query. By default, what the measures need.")
    ] = None,
    index: Annotated[
        str | None, Option(metavar="DIR", help=f"By default {DEFAULT_INDEX}; a corpus gets one in the cache.")
    ] = None,
    path: Paths = None,
    corpus: Annotated[
        Path | None, Option(metavar="FILE", help="MS MARCO's, BEIR's or DPR's passages, to index and search.")
    ] = None,
    own_source: Annotated[
        bool, Option("--own-source", help='Limit each question to the file that its "source" names.')
    ] = False,
    kind: flags.Kinds = None,
    by_kind: Annotated[bool, Option("--by-kind", help="Compare UniK-QA's five source combinations.")] = False,
    generate: flags.Generate = Options.generate,
    prompt: Annotated[PromptName | None, Option(help="How the language model is asked.")] = None,
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="Training data, from which Query2doc's prompt draws four.")
    ] = None,
    replay: Annotated[
        Path | None, Option(metavar="FILE", help="Texts that were generated earlier (GenRead, Query2doc).")
    ] = None,
    ray: flags.Ray = False,
    *,
    models: flags.Models,
) -> None:
    """Score answers or search, on questions or a BEIR folder."""
    experiment = Experiment(
        files,
        limit=limit,
        regex=regex,
        ignore=_names(ignore),
        out=out,
        paths=path or (),
        corpus=corpus,
        own_source=own_source,
        kinds=flags.kinds_of(kind),
        by_kind=by_kind,
        methods=_names(method),
        passages=_counts(passages),
        samples=samples,
        hops=hops,
        seeds=seeds,
        max_pairs=max_pairs,
        retrievers=_names(retriever),
        qrels=qrels,
        split=split,
        measures=measure or (),
        depth=depth,
        generate=generate,
        prompt=prompt,
        examples=examples,
        replay=replay,
    )
    from comboqa.api import ComboQA
    from comboqa.evaluate import run
    from comboqa.evaluate.collection import default_index
    from comboqa.evaluate.tables import tables_of

    results = run.evaluate(ComboQA(index or default_index(experiment), ray=ray, **models), experiment)
    if json:
        print_json(results.to_json())
        return
    console().print(printable(f"{', '.join(results.datasets)}: {results.questions:,} scored"), style="bold")
    for table in tables_of(results):
        show_table(table)
    written = [f"The report is at {shown_path(str(out / 'report.html'))}"] if out else []
    for note in (*results.notes, *written):
        console().print(printable(f"\n{note}"))


@flags.with_models("reranker", "embedder")
def quota(
    files: Files,
    passages: flags.Passages = Options.passages,
    limit: Limit = None,
    index: flags.Index = DEFAULT_INDEX,
    path: Paths = None,
    json: flags.Json = False,
    *,
    models: flags.Models,
) -> None:
    """Find the share of facts with the best answer recall."""
    experiment = Experiment(files, limit=limit, paths=path or (), passages=(passages,))
    from comboqa.api import ComboQA
    from comboqa.evaluate.bootstrap import points
    from comboqa.evaluate.quota import tune
    from comboqa.evaluate.tables import Table

    tuning = tune(ComboQA(index, **models), experiment)
    if json:
        recalls = [{"quota": share, "recall": points(recall)} for share, recall in tuning.recalls.items()]
        print_json({"quota": tuning.quota, "passages": passages, "recalls": recalls})
        return
    rows = [
        ["by score" if share is None else f"{share:.3g}", f"{points(recall):.1f}"]
        for share, recall in tuning.recalls.items()
    ]
    show_table(Table("quota", "Quota of facts", ["", f"answer recall@{passages}"], rows))
    if tuning.quota is None:
        console().print("\nNo quota beats merging by score, which is the default.")
    else:
        console().print(f"\nPass --fact-quota {tuning.quota:.3g} to ask, search and eval.")


def show_table(table: "Table") -> None:
    from rich import box
    from rich.table import Column
    from rich.table import Table as Grid

    # Headers wrap to the width of their figures.
    columns = (
        Column(
            printable(name),
            justify="right" if position else "left",
            width=max(map(len, (*name.split(), *cells))),
        )
        for position, (name, *cells) in enumerate(zip(table.header, *table.rows, strict=True))
    )
    grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
    for row in table.rows:
        grid.add_row(*map(printable, row))
    out = console()
    out.width = _UNSQUEEZED
    out.print(f"\n{table.title}", style="bold")
    out.print(grid)
    if table.note:
        out.print(table.note, style="dim")


def _names(given: Sequence[str] | None) -> list[str]:
    return [name.strip().lower() for each in given or () for name in each.split(",")]


def _counts(given: str) -> list[int]:
    try:
        return [int(each) for each in given.split(",")]
    except ValueError:
        raise UsageError(
            f"{given!r} is not a choice for --passages. Give numbers, as in 5 or 1,5,10."
        ) from None
