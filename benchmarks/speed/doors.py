"""The ways into ComboQA: commands, Python, HTTP and MCP. Each gives the seconds that its operations took."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import httpx2
from mcp import Client, StdioServerParameters

from comboqa import ComboQA

from .questions import Example, write_lines
from .workspace import COMBOQA, timed_run

_NEVER = ("--generate", "never")


@dataclass(frozen=True)
class Visit:
    index: Path
    examples: Sequence[Example]
    runs: int
    scratch: Path
    environment: dict[str, str]

    @property
    def first(self) -> str:
        return str(self.examples[0].task["question"])

    def pairs(self) -> list[tuple[str, str]]:
        """A question and a query for each run. They all differ, since a process remembers recent scores."""
        texts = [example.task["question"] for example in self.examples[1 : 1 + 2 * self.runs]]
        return list(zip(texts[::2], texts[1::2], strict=True))


class Times(defaultdict[str, list[float]]):
    def __init__(self) -> None:
        super().__init__(list)

    @contextmanager
    def of(self, operation: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self[operation].append(perf_counter() - start)


def command_line(visit: Visit) -> Times:
    times, index = Times(), shutil.copytree(visit.index, visit.scratch / "index")

    def run(operation: str, *arguments: object) -> None:
        with times.of(operation):
            timed_run([COMBOQA, *arguments, "--index", index], visit.environment)

    for number, (question, query) in enumerate(visit.pairs()):
        run("ask", "ask", question, *_NEVER)
        run("search", "search", query)
        run("status", "status")
        note = visit.scratch / f"{number}.txt"
        note.write_text(f"Order {number} was sent.")
        run("index one new file", "index", note)
        run("remove one file", "remove", note)
    records = [example.task | {"answers": example.answers} for example in visit.examples[: visit.runs]]
    run(f"eval --limit {visit.runs}", "eval", write_lines(visit.scratch / "q.jsonl", records), *_NEVER)
    return times


def python(visit: Visit) -> Times:
    """In a new process, like the others, so that nothing is loaded or remembered."""
    given = json.dumps([str(visit.index), visit.first, visit.pairs()])
    (printed,) = timed_run([sys.executable, "-m", __name__], visit.environment, given).outputs
    times = Times()
    times.update(json.loads(printed))
    return times


def _call_api(index: str, first: str, pairs: list[tuple[str, str]]) -> Times:
    times = Times()
    with times.of("first ask, after the import"):
        qa = ComboQA(index)
        qa.ask(first, generate="never")
    for question, query in pairs:
        with times.of("ask"):
            qa.ask(question, generate="never")
        with times.of("search"):
            qa.search(query)
        with times.of("status"):
            qa.status()
    return times


def http(visit: Visit) -> Times:
    times, start = Times(), perf_counter()
    command = [str(COMBOQA), "serve", "--port", "0", "--index", str(visit.index), *_NEVER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=visit.environment) as server:
        try:
            if not (server.stdout and (url := re.search(r"http://\S+", server.stdout.readline()))):
                sys.exit("The server did not start.")
            with httpx2.Client(base_url=url[0], timeout=600, trust_env=False) as client:
                client.post("/ask", json={"question": visit.first}).raise_for_status()
                times["start and first ask"].append(perf_counter() - start)
                for question, query in visit.pairs():
                    with times.of("ask"):
                        client.post("/ask", json={"question": question}).raise_for_status()
                    with times.of("search"):
                        client.post("/search", json={"query": query}).raise_for_status()
                    with times.of("status"):
                        client.get("/status").raise_for_status()
        finally:
            server.terminate()
    return times


def mcp(visit: Visit) -> Times:
    times, start = Times(), perf_counter()
    arguments = ["mcp", "--index", str(visit.index), *_NEVER]
    server = StdioServerParameters(command=str(COMBOQA), args=arguments, env=visit.environment)

    async def call(client: Client, tool: str, **given: str) -> None:
        if (result := await client.call_tool(tool, given)).is_error:
            raise RuntimeError(result.content)

    async def talk() -> None:
        async with Client(server) as client:
            times["start and handshake"].append(perf_counter() - start)
            await call(client, "ask", question=visit.first)
            times["start and first ask"].append(perf_counter() - start)
            for question, query in visit.pairs():
                with times.of("ask"):
                    await call(client, "ask", question=question)
                with times.of("search"):
                    await call(client, "search", query=query)

    asyncio.run(talk())
    return times


if __name__ == "__main__":
    print(json.dumps(_call_api(*json.load(sys.stdin))))
