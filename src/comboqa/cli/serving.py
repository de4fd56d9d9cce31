"""`serve` and `mcp`."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from comboqa.cli import flags
from comboqa.options import DEFAULT_INDEX, Options

if TYPE_CHECKING:
    from comboqa.server.service import Service


@flags.with_models()
def serve(
    paths: flags.OptionalPaths = None,
    port: Annotated[int, Option(min=0, max=65_535, metavar="N", help="0 takes any free port.")] = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs a token in COMBOQA_TOKEN.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name by which clients call this machine. Repeatable."),
    ] = None,
    workers: Annotated[int, Option(min=1, metavar="N", help="How many requests are worked on at once.")] = 4,
    queue: Annotated[int, Option(min=0, metavar="N", help="How many more may wait; the rest get 429.")] = 64,
    index: flags.Index = DEFAULT_INDEX,
    generate: flags.Generate = Options.generate,
    passages: flags.Passages = Options.passages,
    samples: flags.Samples = Options.samples,
    *,
    models: flags.Models,
) -> None:
    """Serve a web page and an HTTP API.

    Clients see the PATHs, or with none the whole index.
    """
    from comboqa.server.listen import Server, open_port, url_of
    from comboqa.server.work import WorkQueue

    # The port comes first, so that a mistake is told before the wait for the models.
    listener, access = open_port(host, port, os.environ.get("COMBOQA_TOKEN", ""), allow_host or [])
    with listener:
        service = _service(
            index, models, paths, Options(generate=generate, passages=passages, samples=samples)
        )
        service.start()
        server = Server(service, access, WorkQueue(workers, queue))
        # Having shut down, uvicorn raises the signal again. Either one is a normal end for a server.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            echo(f"ComboQA is at {url_of(listener)} (Ctrl+C stops it)")
            server.run([listener])


@flags.with_models()
def mcp(
    paths: flags.OptionalPaths = None,
    index: flags.Index = DEFAULT_INDEX,
    generate: flags.Generate = Options.generate,
    passages: flags.Passages = Options.passages,
    samples: flags.Samples = Options.samples,
    *,
    models: flags.Models,
) -> None:
    """Offer ask and search to an MCP client.

    It talks over standard input and output, and sees the PATHs, or with none the whole index.
    """
    from comboqa.server.tools import create_server

    service = _service(index, models, paths, Options(generate=generate, passages=passages, samples=samples))
    create_server(service).run("stdio")


def _service(index: str, models: flags.Models, paths: list[Path] | None, defaults: Options) -> "Service":
    from comboqa.api import ComboQA
    from comboqa.server.service import Service

    return Service(ComboQA(index, **models), defaults, paths or [])
