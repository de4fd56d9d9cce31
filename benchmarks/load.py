"""Many clients at once on `comboqa serve`, while another process changes its index.

    python benchmarks/load.py [--clients 16] [--requests 500] [--plants 8]

Exits with 1 if a request fails, a reply differs from the one given alone, or the server's memory grows.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import httpx2
import numpy as np
import psutil

from comboqa import ComboQA

TOWNS = ("Arles", "Bilbao", "Cork", "Delft", "Evora", "Fulda", "Graz", "Hamar")
PEOPLE = (
    "Ada Kovac",
    "Ben Osei",
    "Cleo Marsh",
    "Dev Rao",
    "Eva Lind",
    "Finn Doyle",
    "Gia Conti",
    "Hugo Brandt",
)
GOODS = ("saddles", "chains", "bells", "tyres", "lamps", "spokes", "pedals", "baskets")
# Questions are confined to one folder, so that what is indexed meanwhile has no right to change a reply.
ASKED, CHANGING = Path("plants"), Path("diary")
DIARY_FILES = 20
MOST_GROWTH = 0.05


class Request(NamedTuple):
    address: str
    field: str
    text: str


class Outcome(NamedTuple):
    status: int
    reply: Any
    seconds: float
    megabytes: float
    """The server's resident memory when the reply came."""


def write_collection(plants: int) -> list[Request]:
    """Writes a text, a row and a fact for each plant. Gives four questions and a search about each."""
    ASKED.mkdir()
    rows, facts, requests = ["Plant,Manager"], ["@prefix : <https://plants.example/> ."], []
    for number, (town, person, goods) in enumerate(islice(zip(TOWNS, PEOPLE, GOODS, strict=True), plants)):
        text = f"The {town} plant opened in {1990 + 3 * number}. It makes {goods}."
        (ASKED / f"{town}.txt").write_text(text)
        rows.append(f"{town},{person}")
        facts.append(f':{town} :river "{person.split()[1]}water" .')
        questions = (
            f"When did the {town} plant open?",
            f"What does the {town} plant make?",
            f"Who is the manager of the {town} plant?",
            f"What is the river of {town}?",
        )
        requests += [Request("/ask", "question", each) for each in questions]
        requests.append(Request("/search", "query", f"factory for {goods}"))
    (ASKED / "managers.csv").write_text("\n".join(rows))
    (ASKED / "rivers.ttl").write_text("\n".join(facts))
    return requests


def keep_indexing(qa: ComboQA, done: threading.Event) -> int:
    """Adds a file, edits one and in time deletes one, with a second's pause. Gives the number of updates."""
    CHANGING.mkdir()
    day = 0
    while not done.is_set():
        day += 1
        for each in (day - 1, day):
            (CHANGING / f"{each}.txt").write_text(
                f"Entry {each}, last revised on day {day}: the plant ran well."
            )
        (CHANGING / f"{day - DIARY_FILES}.txt").unlink(missing_ok=True)
        qa.index(CHANGING)
        done.wait(1)
    return day


@contextmanager
def serving() -> Iterator[tuple[httpx2.Client, psutil.Process]]:
    command = [Path(sys.executable).with_name("comboqa"), "serve", "--port", "0", "--generate", "never"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())
            if not url:
                sys.exit("The server did not start.")
            # The server closes idle connections, and to reuse one just then would count as its failure.
            limits = httpx2.Limits(max_keepalive_connections=0)
            with httpx2.Client(base_url=url[0], timeout=600, limits=limits, trust_env=False) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def timing(outcomes: list[Outcome]) -> dict[str, float]:
    middle, high = np.percentile([outcome.seconds for outcome in outcomes], [50, 95])
    return {"median": round(middle, 2), "95th percentile": round(high, 2)}


def measure(clients: int, count: int, plants: int) -> dict[str, Any]:
    requests, qa = write_collection(plants), ComboQA()
    qa.index(ASKED)
    load = list(islice(cycle(requests), count))
    random.Random(0).shuffle(load)
    with (
        serving() as (client, server),
        ThreadPoolExecutor(1) as indexer,
        ThreadPoolExecutor(clients) as crowd,
    ):

        def send(request: Request) -> Outcome:
            start = time.perf_counter()
            reply = client.post(request.address, json={request.field: request.text, "within": [str(ASKED)]})
            seconds = time.perf_counter() - start
            return Outcome(reply.status_code, reply.json(), seconds, server.memory_info().rss / 1e6)

        alone = {request: send(request) for request in requests}
        done, start = threading.Event(), time.perf_counter()
        updates = indexer.submit(keep_indexing, qa, done)
        try:
            together = list(crowd.map(send, load))
            seconds = time.perf_counter() - start
        finally:
            done.set()
        newest = f"{CHANGING / str(updates.result())}.txt"
        is_seen = client.get("/files", params={"match": newest}).json()["total"] == 1

    asked = [outcome for request, outcome in alone.items() if request.address == "/ask"]
    pairs = list(zip(load, together, strict=True))
    quarters = np.array_split([outcome.megabytes for outcome in together], 4)
    return {
        "statuses": Counter(outcome.status for outcome in together),
        "questions": len(asked),
        "questions with an answer": sum(bool(outcome.reply.get("answer")) for outcome in asked),
        "replies that differ": sum(outcome.reply != alone[request].reply for request, outcome in pairs),
        "index updates": updates.result(),
        "last update seen": is_seen,
        "requests a second": round(count / seconds, 2),
        "seconds for a question alone": timing(asked),
        "seconds for a request under load": timing(together),
        "median MB in each quarter": [round(median(quarter)) for quarter in quarters],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--requests", type=int, default=500)
    parser.add_argument("--plants", type=int, default=len(TOWNS), choices=range(1, len(TOWNS) + 1))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        figures = measure(options.clients, options.requests, options.plants)
    for name, value in figures.items():
        print(f"{name}: {json.dumps(value)}")
    _, warm, _, last = figures["median MB in each quarter"]
    checks = {
        "a request failed": set(figures["statuses"]) != {200},
        "replies differ": figures["replies that differ"] > 0,
        "the last update was not seen": not figures["last update seen"],
        "memory grew": last > warm * (1 + MOST_GROWTH),
    }
    if failed := [name for name, has_failed in checks.items() if has_failed]:
        sys.exit(f"Failed: {'; '.join(failed)}.")


if __name__ == "__main__":
    main()
