"""`index`, `remove` and `status`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from comboqa.cli import flags
from comboqa.cli.terminal import complain, console, print_json, printable
from comboqa.errors import UsageError
from comboqa.options import DEFAULT_INDEX
from comboqa.records import shown_path

Paths = Annotated[list[Path], Argument(metavar="PATH", show_default=False)]


def index(
    paths: Paths,
    index: flags.Index = DEFAULT_INDEX,
    json: flags.Json = False,
    embed: Annotated[bool, Option(help="Without embedding, search is by keyword until a later run.")] = True,
    tables: Annotated[
        Literal["rows", "paper", "headerless"],
        Option(help="Show the reader labelled rows, or UniK-QA's chunks with or without repeated headers."),
    ] = "rows",
    vectors: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE.npy",
            help="Import the vectors of one passage file, a row for each passage. "
            "For shards, repeat it or name their folder.",
        ),
    ] = None,
    save_vectors: Annotated[
        Path | None,
        Option(metavar="FILE.npy", help="Write the vectors of one file, for --vectors elsewhere."),
    ] = None,
    embedder: flags.Embedder = None,
    ray: flags.Ray = False,
) -> None:
    """Add, update and remove what changed under the PATHs."""
    if save_vectors and len(paths) > 1:
        raise UsageError("--save-vectors writes the vectors of one file. Give that file alone.")
    from comboqa.api import ComboQA
    from comboqa.index.catalog import as_shown

    qa = ComboQA(index, embedder=embedder, ray=ray)
    report = qa.index(*paths, embed=embed, tables=tables, vectors=vectors or None)
    if save_vectors:
        qa.save_vectors(paths[0], save_vectors)
    unreadable = [file for file in report.left_out if file.supported]
    for file in unreadable:
        complain("Left out", f"{shown_path(file.source)}: {file.cause}")
    if json:
        print_json(asdict(report) | {"left_out": as_shown(report.left_out)})
    else:
        counts = {name: getattr(report, name) for name in ("added", "updated", "removed", "unchanged")}
        changes = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"
        console().print(f"Files: {changes}. Passages: {report.passages:,}.")
        if others := len(report.left_out) - len(unreadable):
            console().print(
                f"Skipped, as of other types: {others:,}. `comboqa status` lists them.", style="dim"
            )
    if unreadable:
        raise Exit(1)


def remove(paths: Paths, index: flags.Index = DEFAULT_INDEX, json: flags.Json = False) -> None:
    """Erase the PATHs from the index. The files themselves stay."""
    from comboqa.api import ComboQA

    removed = ComboQA(index).remove(*paths).removed
    if json:
        print_json({"removed": removed})
    else:
        console().print(f"Files removed from the index: {removed:,}.")


def status(index: flags.Index = DEFAULT_INDEX, json: flags.Json = False) -> None:
    """Show what the index holds, and what was left out."""
    from rich.filesize import decimal

    from comboqa.index.store import Store

    # Not by way of the API, which takes longer to import than this takes to run.
    found = Store(index).status()
    if json:
        print_json(found.to_json())
        return
    out, total = console(), sum(found.passages.values())
    if not found.files and not found.left_out:
        out.print(printable(f"The index at {shown_path(found.location)} is empty. Run `comboqa index PATH`."))
        return
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in found.passages.items())
    lines = {
        "Index": f"{shown_path(found.location)} ({decimal(found.disk_bytes)}, format {found.format_version})",
        "Files": f"{found.files:,}",
        "Passages": f"{total:,} ({kinds})" if total else "0",
        "Embedded": f"{found.embedded:,} of {total:,}, with {found.embedder}",
        "Left out": f"{len(found.left_out):,}",
    }
    for label, value in lines.items():
        out.print(f"{label:<10}{printable(value)}", soft_wrap=True)
    # Last, where a long list leaves them in sight, come the files that the user can mend.
    for supported, style in ((False, "dim"), (True, "yellow")):
        files = [file for file in found.left_out if file.supported == supported]
        if listing := "\n".join(f"  {shown_path(file.source)}: {file.cause}" for file in files):
            out.out(printable(listing), style=style)
    if found.warnings:
        out.print(f"{'Warnings':<10}{len(found.warnings):,}")
        listing = "\n".join(f"  {shown_path(each.source)}: {each.warning}" for each in found.warnings)
        out.out(printable(listing), style="yellow")
