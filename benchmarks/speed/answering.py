"""The rows in which both sides answer questions."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from comboqa.evaluate.metrics import exact_match, normalize
from comboqa.generate.prompts import ASK
from comboqa.models.kinds import DEFAULT_LLM, DEFAULT_READER, DEFAULT_RERANKER
from comboqa.options import Options
from comboqa.retrieve.search import pool_size

from . import questions
from .figures import STATISTICS, Line, Result, accuracy, costs, raw_timings, speed
from .kept import KeptAnswers
from .questions import Example
from .sides import Both, Side, in_groups, our_side, peer_side, take_turns
from .worker import Job, Outcome
from .workspace import COMBOQA, PRODUCT, Workspace, timed_run

_QUESTIONS_A_TURN = 5
_LARGEST_BATCH = 24


@dataclass(frozen=True)
class Contest:
    sides: Both[Side]
    examples: Sequence[Example]
    times_faster: float
    at: str
    """The statistic that the goal for speed is about."""
    points_ahead: float | None
    batched: bool = False
    warm_up_choices: dict[str, Any] | None = None

    def run(self, space: Workspace, timed: int, scored: int) -> Result:
        each = min(timed, _LARGEST_BATCH) if self.batched else 1
        examples = self._first(max(timed, scored))
        tasks = [example.task for example in examples]
        jobs = in_groups(tasks[: timed - timed % each], each)
        kept = [KeptAnswers(space, side) for side in self.sides]
        with (
            self.sides.ours.started(space, self._warm_up()) as ours,
            self.sides.peer.started(space, self._warm_up()) as peer,
        ):
            outcomes = take_turns(Both(ours, peer), jobs, 1 if self.batched else _QUESTIONS_A_TURN)
        for store, done in zip(kept, outcomes, strict=True):
            for job, outcome in zip(jobs, done, strict=True):
                store.add(job, outcome.outputs)
        answers = Both(*(store.to(tasks, self._warm_up()) for store in kept))
        lines = [
            speed(outcomes, name, "question", self.times_faster if name == self.at else None, each)
            for name in (["mean"] if self.batched else STATISTICS)
        ]
        lines += costs(outcomes, "question", each) + self._accuracy(examples, answers)
        return Result(lines, raw_timings(outcomes) | {"answers": answers._asdict()})

    def keep_peer_answers(self, space: Workspace, scored: int) -> None:
        KeptAnswers(space, self.sides.peer).to([each.task for each in self._first(scored)], self._warm_up())

    def _first(self, count: int) -> Sequence[Example]:
        if count >= len(self.examples):
            sys.exit(f"{count:,} questions were asked for, and this row has {len(self.examples) - 1:,}.")
        return self.examples[:count]

    def _warm_up(self) -> Job:
        """The last question, which is neither timed nor scored."""
        return [self.examples[-1].task | {"choices": self.warm_up_choices or {}}]

    def _accuracy(self, examples: Sequence[Example], answers: Both[list[str]]) -> list[Line]:
        golds = [example.answers for example in examples]
        right: Both[Sequence[float]] = Both(*(list(map(exact_match, side, golds)) for side in answers))
        same = sum(normalize(ours) == normalize(peer) for ours, peer in zip(*answers, strict=True))
        alike = Line("the same answer", "", comparison=f"{same / len(examples):.0%}")
        return [accuracy("exact match", right, self.points_ahead), alike]


def warm(space: Workspace) -> Contest:
    sides = Both(our_side(space.open_index, generate="never"), _pipeline(space))
    return Contest(sides, questions.open_questions(space.data), 2, "median", points_ahead=5)


def default(space: Workspace) -> Contest:
    llm = {"model": DEFAULT_LLM, "system": ASK.system, "max_tokens": ASK.embedded_max_tokens}
    sides = Both(our_side(space.open_index), _pipeline(space, llm=llm))
    # The warm-up question must load the language model, whether or not it needs it.
    loading = {"generate": "always"}
    return Contest(sides, questions.open_questions(space.data), 2, "mean", None, warm_up_choices=loading)


def batch(space: Workspace) -> Contest:
    sides = Both(our_side(space.work / "no-index", generate="never"), peer_side(space, "reader"))
    return Contest(sides, questions.with_passages(space.data), 2, "mean", points_ahead=5, batched=True)


def combo(space: Workspace) -> Contest:
    count, method = questions.COMBO_PASSAGES, [PRODUCT / "merge", PRODUCT / "read/template.py"]
    ours = our_side(space.work / "no-index", method="combo", passages=count, samples=count)
    peer = peer_side(space, "combo", method, reranker=DEFAULT_RERANKER, reader=DEFAULT_READER)
    return Contest(Both(ours, peer), questions.with_ten_and_ten(space.data), 5, "mean", points_ahead=-1)


CONTESTS: dict[str, Callable[[Workspace], Contest]] = {
    row.__name__: row for row in (warm, default, batch, combo)
}


def process(space: Workspace, count: int) -> Result:
    """Each question in a new process. The answers are those of the row `warm`, which scores them."""
    script, options = _pipeline(space).command(), ["--index", space.open_index, "--generate", "never"]
    jobs = [[example.task] for example in questions.open_questions(space.data)]
    with space.environment() as environment:

        def ours(job: Job) -> Outcome:
            return timed_run([COMBOQA, "ask", job[0]["question"], *options], environment)

        def peer(job: Job) -> Outcome:
            whole = timed_run(script, environment, json.dumps(job))
            return replace(whole, store_seconds=json.loads(whole.outputs[0])["store_seconds"])

        # This downloads what is missing and fills the system's file cache. After it, neither needs the hub.
        take_turns(Both(ours, peer), jobs[-1:])
        environment["HF_HUB_OFFLINE"] = "1"
        outcomes = take_turns(Both(ours, peer), jobs[:count])
    return Result([speed(outcomes, "median", "run", 2), *costs(outcomes, "run")], raw_timings(outcomes))


def _pipeline(space: Workspace, **settings: Any) -> Side:
    counts: dict[str, Any] = {"candidates": pool_size(Options.passages), "passages": Options.passages}
    store = str(space.peer_store)
    return peer_side(space, "pipeline", store=store, reranker=DEFAULT_RERANKER, **counts, **settings)
