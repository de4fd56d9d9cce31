"""`train verdict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from comboqa.cli import flags
from comboqa.cli.terminal import console, print_json
from comboqa.errors import UsageError
from comboqa.options import DEFAULT_INDEX, Options


@flags.with_models("llm", "llm_url", "reader", "reranker", "scorer")
def verdict(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE", help="Questions with answers. No answers means: not in the sources."),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="A new JSON file, for --verdict.")],
    index: flags.Index = DEFAULT_INDEX,
    generate: flags.Generate = Options.generate,
    passages: flags.Passages = Options.passages,
    samples: flags.Samples = Options.samples,
    json: flags.Json = False,
    *,
    models: flags.Models,
) -> None:
    """Fit the verdict to your questions and models, for --verdict."""
    if out.exists() or not out.parent.is_dir():
        raise UsageError(f"--out {out} exists already, or its folder does not. Name a new file in a folder.")
    from rich.table import Table

    from comboqa.api import ComboQA
    from comboqa.evaluate.datasets import read_examples
    from comboqa.train.verdict_lessons import refit

    examples = [example for file in files for example in read_examples(file)]
    qa = ComboQA(index, **models)
    result = refit(qa, examples, Options(generate=generate, passages=passages, samples=samples))
    result.verdict.save(out)
    if json:
        print_json({"questions": len(examples), "before": result.before, "after": result.after})
        return
    table = Table(f"{len(examples):,} questions", "Shipped", "Refitted, cross-validated", box=None)
    for name, before in result.before.items():
        table.add_row(
            name, *("-" if each is None else f"{each:.2f}" for each in (before, result.after[name]))
        )
    console().print(table)
