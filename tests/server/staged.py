"""Answers of every shape, and a service that gives them when told, whatever the models would say."""

import threading
import time
from dataclasses import replace

from comboqa.options import Options
from comboqa.records import Answer, Citation, Conflict, Explanation, Pair, Part, Passage
from comboqa.server.service import Service

PATIENCE = 60


def row(location, **cells):
    text = "; ".join(f"{header}: {cell}" for header, cell in cells.items())
    part = Part(text, location, tuple(cells.items()))
    return Passage(text, "plants", "plants.csv", location, "table", parts=(part,))


def fact(subject, predicate, value):
    text = f"{subject} {predicate} {value}."
    part = Part(text, "line 6", (("", subject), (predicate, value)))
    return Passage(text, subject, "suppliers.ttl", "line 6", "fact", parts=(part,))


def cite(passage, quote=None, hop=0):
    fields = passage.parts[0].fields if passage.parts else ()
    return Citation(passage.source, passage.location, passage.kind, quote or passage.text, fields, hop)


def answered(question, text, *citations, **rest):
    return Answer(question, text, text, 0.93, "sources", citations=citations, **rest)


OPENING = "The Lyon plant opened in 2019, on the site of a silk mill."
HISTORY = Passage(f"{OPENING} It was designed by Maelle Garnier.", "History", "history.txt", "lines 3-4")
MINUTES = Passage("The Lyon plant opened in 2021.", "Board > Sites", "board/minutes.md", "line 12")
BUYING = Passage("The Pelican's batteries come from Voltara.", "Products", "handbook.md", "line 25")
LYON = row("line 4", Plant="Lyon", Country="France", Employees="138", Manager="Karim Belkacem")
PORTO = row("line 5", Plant="Porto", Country="Portugal", Employees="87", Manager="Beatriz Antunes")
SEAT = fact("Voltara", "headquartered in", "Gdańsk")
CHAIN = Passage(f"{BUYING.text} {SEAT.text}", source=BUYING.source, hops=(BUYING, SEAT))

OVERRULED = answered(
    "When did the Lyon plant open?",
    "2019",
    cite(HISTORY, OPENING),
    generation="used",
    conflicts=(Conflict("2016", "model", "The Lyon plant opened in 2016."),),
    explanation=Explanation(
        generated=("Production began in 2019.", "The Lyon plant opened in 2016.", "Lyon lies on the Rhone."),
        retrieved=(HISTORY, replace(MINUTES, text="The board toured the plant, opened in 2019."), LYON),
        evidentiality=(0.98, 0.91, 0.04),
        consistency=((0.97, 0.88, 0.0), (0.05, 0.12, 0.0), (0.02, 0.03, 0.0)),
        pairs=(
            Pair(0, 0, 0.97, "compatible"),
            Pair(1, 1, 0.12, "conflicting"),
            Pair(2, 2, 0.0, "non-evidential"),
        ),
        candidates={"2019": 0.93, "2016": 0.04},
    ),
)
DISPUTED = replace(
    answered("In which year did it open?", "2019", cite(HISTORY, OPENING)),
    answer=None,
    conflicts=(Conflict("2021", "sources", MINUTES.text, MINUTES.source, MINUTES.location),),
)
UNANSWERED = Answer(
    "When did the Madrid plant open?", None, "2019", 0.1, "none", nearest=(HISTORY, CHAIN, BUYING)
)
UNCHECKED = answered(
    "Who manages the Porto plant?",
    "Beatriz Antunes",
    cite(PORTO),
    generation="failed",
    notes=("Not cross-checked. The model's server refused the connection; check `--llm-url`.",),
)
TWO_HOPS = replace(
    answered(
        "Where is the maker of the Pelican's batteries based?",
        "Gdańsk",
        cite(BUYING, hop=1),
        cite(SEAT, hop=2),
    ),
    basis="both",
    generation="used",
    explanation=Explanation(
        generated=("Its batteries are made in Gdańsk.",),
        retrieved=(CHAIN, HISTORY),
        evidentiality=(0.9, 0.01),
        consistency=((0.95, 0.0),),
        pairs=(Pair(0, 0, 0.95, "compatible"), Pair(0, 1, 0.0, "non-evidential")),
        candidates={"Gdańsk": 0.93},
    ),
)
COMPUTED = answered(
    "How many people work in Lyon and Porto together?",
    "225",
    Citation(
        "plants.csv",
        "lines 4-5",
        "table",
        "Sum of Employees: 225. From 2 of the table's 225 rows: lines 4-5.",
    ),
    cite(LYON),
    cite(PORTO),
)
GATHERED = answered(
    "What does Voltara supply?",
    "chargers, batteries, motors",
    Citation("suppliers.ttl", "lines 4-9", "fact", "Voltara supplies, 3 in all: batteries, chargers, motors"),
)
ANSWERS = (OVERRULED, DISPUTED, UNANSWERED, UNCHECKED, TWO_HOPS, COMPUTED, GATHERED)


class Staged(Service):
    """While `go` is cleared, questions that have begun do not end. A question with no answer is a bug."""

    def __init__(self, qa, answers=ANSWERS, generate="auto"):
        super().__init__(qa, Options(generate=generate))
        self.answers = {answer.question: answer for answer in answers}
        self.asked = []
        self.begun, self.go = threading.Semaphore(0), threading.Event()
        self.go.set()

    def ask(self, question, within=(), watch=None, **choices):
        self.asked.append((question.text, within, choices))
        self.begun.release()
        assert self.go.wait(PATIENCE)
        answer = self.answers[question.text]
        if watch:
            watch.retrieved += [HISTORY, MINUTES, LYON, PORTO, CHAIN]
        return answer if choices.get("explain") else replace(answer, explanation=None)


def wait_until_holding(client, requests):
    deadline = time.monotonic() + PATIENCE
    while client.get("/health").json()["requests"] != requests:
        assert time.monotonic() < deadline
        time.sleep(0.01)
