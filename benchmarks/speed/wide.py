"""The rows with no peer: every way in, on a small index and a larger one, and the CPU's matrix rate."""

import sys

from . import doors
from .figures import Line, Result, alone
from .questions import Example, open_questions, read_lines, write_lines
from .workspace import HERE, Workspace, timed_run

_SMALL = 100
_DOORS = {"command": doors.command_line, "Python": doors.python, "HTTP": doors.http, "MCP": doors.mcp}


def wide(space: Workspace, runs: int) -> Result:
    records = read_lines(space.data / "open/nq-train.jsonl")[:_SMALL]
    passages = ({"_id": str(number)} | each["positive_ctxs"][0] for number, each in enumerate(records))
    small = space.index_of(write_lines(space.work / "small.jsonl", passages), "small-index")
    indexes = {
        "small": (small, [Example({"question": each["question"]}, each["answers"]) for each in records]),
        "large": (space.open_index, open_questions(space.data)),
    }

    def visit(name: str, size: str, runs: int) -> doors.Times:
        with space.scratch() as scratch, space.environment() as environment:
            return _DOORS[name](doors.Visit(*indexes[size], runs, scratch, environment))

    raw: dict[str, list[float]] = {}
    for name in _DOORS:
        # Once untimed, which compiles the bytecode and fills the system's file cache.
        visit(name, "small", 1)
        for size in indexes:
            times = visit(name, size, runs)
            raw |= {f"{name}, {size} index: {operation}": seconds for operation, seconds in times.items()}
    return Result([alone(name, seconds) for name, seconds in raw.items()], raw)


def matrix(space: Workspace, _: int) -> Result:
    with space.environment() as environment:
        (printed,) = timed_run([sys.executable, HERE.with_name("matrix_rate.py")], environment).outputs
    return Result([Line(*line.partition(": ")[::2]) for line in printed.splitlines() if line])
