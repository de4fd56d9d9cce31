"""`train`: the reader, silver labels, the discriminators, the retriever, and COMBO from end to end."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from comboqa.cli import flags, training_tables
from comboqa.cli.terminal import printable
from comboqa.errors import UsageError
from comboqa.options import DEFAULT_INDEX, Method

if TYPE_CHECKING:
    from comboqa.train.config import Config

app = Typer(help="Train the models on your own questions.", no_args_is_help=True, rich_markup_mode=None)

Files = Annotated[list[Path], Argument(metavar="FILE", help="Questions with answers.", show_default=False)]
Out = Annotated[Path, Option(metavar="DIR", help="A new folder, or that of a run to go on with.")]
Dev = Annotated[Path | None, Option(metavar="FILE", help="Held out, to choose the best checkpoint.")]
Model = Annotated[str | None, Option(metavar="NAME_OR_DIR", help="The model to start from.")]
Steps = Annotated[int | None, Option(metavar="N", help="How many updates. By default, a few epochs.")]
LearningRate = Annotated[float | None, Option(metavar="X", help="The peak learning rate.")]
Passages = Annotated[int | None, Option(metavar="N", help="Retrieved passages a question.")]
Samples = Annotated[int | None, Option(metavar="M", help="Generated passages a question.")]
ConfigName = Annotated[
    str | None,
    Option(
        "--config",
        metavar="NAME_OR_FILE",
        help="A TOML file, or small, combo, combo-hotpotqa, unik-qa, query2doc or query2doc-distilled.",
    ),
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="SETTING", help="Such as reader.lora_rank=16. Repeatable.")
]
WarmStart = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Another data set's labels, to learn from first. Repeatable."),
]
Upsample = Annotated[
    list[str] | None,
    Option(metavar="FILE=N", help="Visit one file's questions N times as often. Repeatable."),
]


@app.command()
def combo(
    file: Annotated[Path, Argument(metavar="FILE", help="Questions with answers.")],
    out: Out,
    dev: Dev = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Held out, for the results table.")] = None,
    warm_start: WarmStart = None,
    config: ConfigName = None,
    assignments: Assignments = None,
    passages: Passages = None,
    samples: Samples = None,
    index: flags.Index = DEFAULT_INDEX,
    llm: flags.Llm = None,
    llm_url: flags.LlmUrl = None,
    json: flags.Json = False,
) -> None:
    """Run all of COMBO, from questions to the results table."""
    with _training(config, assignments, inputs={"passages": passages, "samples": samples}) as settings:
        from comboqa.api import ComboQA
        from comboqa.train.inputs import read_answered
        from comboqa.train.labels import read_labels

        questions = [read_answered(path) if path else [] for path in (file, dev, test)]
        warm = [each for path in warm_start or () for each in read_labels(path)]
        from comboqa.train.recipe import Recipe, Splits

        def with_scorer(scorer: str | None) -> ComboQA:
            return ComboQA(index, llm=llm, llm_url=llm_url, scorer=scorer)

        results = Recipe(Splits.of(*questions), settings, with_scorer, out).run(warm)
    training_tables.show(results, training_tables.results, json)


@app.command()
def reader(
    files: Files,
    out: Out,
    model: Model = None,
    method: Annotated[
        Method, Option(help="The input to learn to read. That of checked is combo's.")
    ] = "combo",
    steps: Steps = None,
    learning_rate: LearningRate = None,
    dev: Dev = None,
    upsample: Upsample = None,
    config: ConfigName = None,
    assignments: Assignments = None,
    passages: Passages = None,
    samples: Samples = None,
    index: flags.Index = DEFAULT_INDEX,
    llm: flags.Llm = None,
    llm_url: flags.LlmUrl = None,
    scorer: flags.Scorer = None,
    json: flags.Json = False,
) -> None:
    """Train a Fusion-in-Decoder reader, for --reader."""
    rates = _rates(files, upsample or [])
    given = {"model": model, "steps": steps, "learning_rate": learning_rate}
    with _training(
        config, assignments, reader=given, inputs={"passages": passages, "samples": samples}
    ) as settings:
        from comboqa.api import ComboQA
        from comboqa.train.inputs import Inputs, read_answered

        train = [each for path, rate in rates.items() for each in read_answered(path) * rate]
        held = read_answered(dev) if dev else []
        inputs = Inputs(ComboQA(index, llm=llm, llm_url=llm_url, scorer=scorer), settings.inputs)
        from comboqa.train.reader import train_reader

        arranged = "combo" if method == "checked" else method
        summary = train_reader(train, held, inputs, arranged, settings.reader(arranged), out)
    training_tables.show(summary, lambda each: training_tables.trained(each, out), json)


@app.command()
def mine(
    file: Annotated[Path, Argument(metavar="FILE", help="Questions with answers.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where the labels go.")],
    reader: Annotated[
        str | None, Option(metavar="NAME_OR_DIR", help="The T5 reader whose answers decide.")
    ] = None,
    config: ConfigName = None,
    assignments: Assignments = None,
    passages: Passages = None,
    samples: Samples = None,
    index: flags.Index = DEFAULT_INDEX,
    llm: flags.Llm = None,
    llm_url: flags.LlmUrl = None,
    ray: flags.Ray = False,
    json: flags.Json = False,
) -> None:
    """Mine silver labels for the discriminators."""
    with _training(config, assignments, inputs={"passages": passages, "samples": samples}) as settings:
        from comboqa.api import ComboQA
        from comboqa.train.inputs import Inputs, read_answered
        from comboqa.train.labels import check_enough, count_labels
        from comboqa.train.mining import mine_to_file

        inputs = Inputs(ComboQA(index, llm=llm, llm_url=llm_url, reader=reader, ray=ray), settings.inputs)
        labelled = mine_to_file(read_answered(file), inputs, settings.mining, out)
    training_tables.show(
        count_labels(labelled), lambda counts: training_tables.labels({"labels": counts}), json
    )
    check_enough(labelled, settings.mining.min_labels)


@app.command()
def discriminators(
    files: Annotated[
        list[Path], Argument(metavar="LABELS", help="From `comboqa train mine`.", show_default=False)
    ],
    out: Out,
    model: Model = None,
    steps: Steps = None,
    learning_rate: LearningRate = None,
    dev: Dev = None,
    warm_start: WarmStart = None,
    config: ConfigName = None,
    assignments: Assignments = None,
    json: flags.Json = False,
) -> None:
    """Train both discriminators, for --scorer."""
    given = {"model": model, "steps": steps, "learning_rate": learning_rate}
    with _training(config, assignments, discriminators=given) as settings:
        from comboqa.train.labels import read_labels

        train, warm = (
            [each for path in paths or () for each in read_labels(path)] for paths in (files, warm_start)
        )
        held = read_labels(dev) if dev else []
        from comboqa.train.discriminators import compare_scorers, train_discriminators

        summaries = train_discriminators(train, held, warm, settings, out)
        report = {"training": summaries, "scorers": compare_scorers(held, out) if held else None}
    training_tables.show(report, lambda each: training_tables.discriminators(each, out), json)


@app.command()
def retriever(
    files: Files,
    out: Out,
    corpus: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Files or folders to find passages in. Repeatable.")
    ] = None,
    qrels: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Which passages are relevant, by id. Repeatable.")
    ] = None,
    model: Model = None,
    steps: Steps = None,
    learning_rate: LearningRate = None,
    dev: Dev = None,
    upsample: Upsample = None,
    config: ConfigName = None,
    assignments: Assignments = None,
    llm: flags.Llm = None,
    llm_url: flags.LlmUrl = None,
    json: flags.Json = False,
) -> None:
    """Train a dense retriever, for --embedder."""
    rates = _rates(files, upsample or [])
    given = {"model": model, "steps": steps, "learning_rate": learning_rate}
    with _training(config, assignments, retriever=given) as settings:
        from comboqa.evaluate.collection import indexable
        from comboqa.generate.load import load_model
        from comboqa.train.negatives import read_queries

        qrels, corpus = qrels or [], [indexable(path) if qrels else path for path in corpus or ()]
        train = [each for path, rate in rates.items() for each in read_queries(path, qrels, corpus) * rate]
        held = read_queries(dev, qrels, corpus) if dev else []
        from comboqa.train.retriever import train_retriever

        summary = train_retriever(train, held, corpus, settings.retriever, load_model(llm, llm_url), out)
    training_tables.show(summary, lambda each: training_tables.trained(each, out), json)


def _rates(files: Sequence[Path], upsample: Sequence[str]) -> dict[Path, int]:
    rates = dict.fromkeys(files, 1)
    for given in upsample:
        name, _, rate = given.rpartition("=")
        if Path(name) not in rates or not rate.isdecimal() or not 1 <= int(rate) <= 1000:
            raise UsageError(
                f"Could not read --upsample {given}. Give one of the files and a whole number up to 1,000, "
                f"as in {files[0]}=5."
            )
        rates[Path(name)] = int(rate)
    return rates


class _StepHandler(logging.Handler):
    """Says which step a long run has reached. Warnings have a handler of their own."""

    def emit(self, record: logging.LogRecord) -> None:
        from comboqa.train.processes import is_main

        if record.levelno == logging.INFO and is_main():
            sys.stderr.write(printable(record.getMessage()) + "\n")


@contextmanager
def _training(
    name: str | None, assignments: Sequence[str] | None, **options: dict[str, Any]
) -> Iterator["Config"]:
    """The config file, then --set, then the options that were given. Steps are logged meanwhile."""
    # The hub's client reads this when it is first imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from comboqa.train.config import Config, parse_layer, read_layer

    given = {
        section: {key: value for key, value in values.items() if value is not None}
        for section, values in options.items()
    }
    logger, handler = logging.getLogger("comboqa.train"), _StepHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield Config(read_layer(name) if name else {}, parse_layer(assignments or []), given)
    finally:
        logger.removeHandler(handler)
