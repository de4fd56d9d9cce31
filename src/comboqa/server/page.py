"""The routes that only the web page uses."""

import asyncio
import json
import logging
import threading
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from starlette.responses import FileResponse, StreamingResponse
from starlette.staticfiles import StaticFiles

from comboqa.server.problems import EXPECTED, Reply, refusal_for
from comboqa.server.schemas import AskRequest
from comboqa.server.service import Service
from comboqa.server.view import present
from comboqa.server.watch import Step, Watch
from comboqa.server.work import DroppedError, WorkQueue, outcome

_STATIC = Path(__file__).with_name("static")


def add_to(app: FastAPI, service: Service, queue: WorkQueue) -> None:
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def home() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/page/settings", include_in_schema=False)
    async def settings() -> Reply:
        return Reply({"generate": service.defaults.generate})

    @app.post("/page/ask", include_in_schema=False)
    async def ask(asked: AskRequest) -> StreamingResponse:
        """JSON lines: {"steps"} as the work goes on, and then {"view"} or {"detail"}."""
        question, loop, gone = asked.to_question(), asyncio.get_running_loop(), threading.Event()
        steps: asyncio.Queue[list[Step] | None] = asyncio.Queue()

        def report(under_way: list[Step]) -> None:
            if gone.is_set():
                raise DroppedError
            loop.call_soon_threadsafe(steps.put_nowait, under_way)

        def work() -> dict[str, Any]:
            watch = Watch(report)
            return present(service.ask(question, asked.within, watch, **asked.choices()), watch.retrieved)

        async def lines() -> AsyncIterator[bytes]:
            try:
                while under_way := await steps.get():
                    yield json.dumps({"steps": under_way}).encode() + b"\n"
                yield _last_line(job) + b"\n"
            finally:
                gone.set()
                job.cancel()

        job = queue.submit(work)
        job.add_done_callback(lambda done: steps.put_nowait(None))
        return StreamingResponse(lines(), media_type="application/x-ndjson")


def _last_line(job: asyncio.Future[dict[str, Any]]) -> bytes:
    """The status was sent long ago, so a failure can only be told in the body."""
    try:
        return json.dumps({"view": outcome(job)}).encode()
    except Exception as error:
        if not isinstance(error, EXPECTED):
            logging.getLogger("uvicorn.error").exception("Exception while answering")
        return bytes(refusal_for(error).body)
