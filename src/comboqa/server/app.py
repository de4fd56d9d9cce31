"""The HTTP API."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, TypeVar

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.security import HTTPBearer

from comboqa.server import page, schemas
from comboqa.server.problems import EXPECTED, Refusal, Reply, refusal_for
from comboqa.server.service import Service
from comboqa.server.work import WorkQueue, outcome

Result = TypeVar("Result")

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": meaning}
    for status, meaning in {
        401: "The token is missing or wrong.",
        403: "The Host or the Origin is foreign.",
        409: "Nothing is indexed yet.",
        413: f"The body is over {schemas.MAX_BODY_BYTES:,} bytes.",
        422: "The request is malformed, or past a limit.",
        429: "The queue is full. Retry-After says when to come back.",
        503: "The server is stopping, or cannot use its index or its model server.",
    }.items()
}


def create_app(service: Service, queue: WorkQueue) -> FastAPI:
    app = FastAPI(
        title="ComboQA",
        summary="Short, cited answers from your documents, tables and knowledge graphs.",
        version=version("comboqa"),
        # Both of these pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=schemas.MAX_BODY_BYTES,
        exception_handlers=dict.fromkeys((*EXPECTED, Exception), _refuse),
        generate_unique_id_function=lambda route: route.name,
    )

    @app.get("/health", response_model=schemas.Health)
    async def health() -> Reply:
        """Needs no token, and never waits in the queue."""
        return Reply({"status": "ok", "requests": queue.size})

    # The guard checks the token. This only puts it in the schema.
    bearer = Depends(HTTPBearer(auto_error=False, description="Needed if COMBOQA_TOKEN is set."))
    app.include_router(_api(service, queue), dependencies=[bearer], responses=_REFUSALS)
    page.add_to(app, service, queue)
    return app


def _api(service: Service, queue: WorkQueue) -> APIRouter:
    api = APIRouter()

    async def in_turn(request: Request, work: Callable[[], Result]) -> Result:
        """A request whose client leaves gives up its place."""
        job, leaving = queue.submit(work), asyncio.ensure_future(request.receive())
        await asyncio.wait((job, leaving), return_when=asyncio.FIRST_COMPLETED)
        job.cancel()
        leaving.cancel()
        return outcome(job)

    @api.post("/ask", response_model=schemas.Answer)
    async def ask(asked: schemas.AskRequest, request: Request) -> Reply:
        """The record that `comboqa ask --json` prints."""
        question = asked.to_question()
        answer = await in_turn(request, lambda: service.ask(question, asked.within, **asked.choices()))
        return Reply(answer.to_json())

    @api.post("/search", response_model=list[schemas.Passage])
    async def search(asked: schemas.SearchRequest, request: Request) -> Reply:
        """The list that `comboqa search --json` prints."""
        found = await in_turn(
            request, lambda: service.search(asked.query, asked.k, asked.within, asked.kinds)
        )
        return Reply([passage.to_json() for passage in found])

    @api.get("/status", response_model=schemas.Status)
    def status() -> Reply:
        """The record that `comboqa status --json` prints."""
        return Reply(service.collection.status())

    @api.get("/files", response_model=schemas.Files)
    def files(match: str = "") -> Reply:
        """The indexed files whose path holds `match`, in any letter case."""
        return Reply(service.collection.files(match))

    return api


async def _refuse(request: Request, error: Exception) -> Refusal:
    return refusal_for(error)
