"""The `comboqa` command. Commands import what they need when they run, so that `--help` is instant."""

import logging
import os
import sys
from typing import Annotated

import typer

from comboqa.cli import asking, evaluation, indexing, serving, training, verdict_fitting
from comboqa.cli.terminal import WarningHandler, complain
from comboqa.errors import ComboQAError, UsageError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (asking.ask, indexing.index, asking.search, indexing.status, indexing.remove):
    app.command()(command)
app.command("eval")(evaluation.evaluate)
app.command()(serving.serve)
app.command()(serving.mcp)
training.app.command()(evaluation.quota)
training.app.command()(verdict_fitting.verdict)
app.add_typer(training.app, name="train")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"comboqa {version('comboqa')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Short, cited answers from your documents, tables and knowledge graphs."""


def run(arguments: list[str]) -> int:
    """Run a command and give its exit status."""
    logger, handler = logging.getLogger("comboqa"), WarningHandler()
    logger.addHandler(handler)
    try:
        app(arguments, prog_name="comboqa")
    except SystemExit as stop:
        return int(stop.code or 0)
    except ComboQAError as error:
        complain("Error", str(error))
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        complain("Error", f"{error.strerror}: {error.filename}" if error.filename else str(error))
        return 1
    finally:
        logger.removeHandler(handler)
    return 0


def main() -> None:
    # The models have their own threads. Idle ones of NumPy's would spin on the same cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.exit(run(sys.argv[1:]))
