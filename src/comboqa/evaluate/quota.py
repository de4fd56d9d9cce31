"""UniK-QA's quota of facts, tuned on the answer recall of development questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from comboqa.api import ComboQA
from comboqa.errors import ComboQAError, UsageError
from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.sources import prepare_index
from comboqa.evaluate.tasks import Task, load_tasks
from comboqa.parallel import side_by_side
from comboqa.progress import progress
from comboqa.records import Passage, Scope
from comboqa.retrieve.quota import interleave


@dataclass(frozen=True, slots=True)
class Retrieved:
    """A development question's answers, and its two rankings before they are merged."""

    answers: Sequence[str]
    others: Sequence[Passage]
    facts: Sequence[Passage]


@dataclass(frozen=True, slots=True)
class Tuning:
    quota: float | None
    """The one with the best recall."""
    recalls: dict[float | None, float]
    """Answer recall at k for every quota tried."""


def tune(qa: ComboQA, experiment: Experiment) -> Tuning:
    """Each question is searched once among facts and once among the rest; every quota merges those two."""
    tasks = [task for task in load_tasks(experiment, {}) if task.example.answers]
    if not tasks:
        raise ComboQAError('No question has "answers", so there is no recall to tune on. Add them.')
    tasks, _ = prepare_index(qa, experiment, tasks)
    scope, k = Scope(paths=tasks[0].paths), experiment.passages[0]
    kinds = qa.stages.store().kinds(scope)
    if "fact" not in kinds or len(kinds) < 2:
        raise ComboQAError(
            f"A quota shares places between facts and other passages, and the index has only: "
            f"{', '.join(sorted(kinds))}. Index a knowledge graph together with text or tables."
        )
    retriever = qa.stages.retriever()
    sides = (replace(scope, kinds=tuple(sorted(kinds - {"fact"}))), replace(scope, kinds=("fact",)))
    with progress("Searching", len(tasks)) as advance:

        def retrieve(task: Task) -> Retrieved:
            others, facts = (retriever.search(task.example.question.text, k, side) for side in sides)
            advance(1)
            return Retrieved(task.example.answers, others, facts)

        found = side_by_side(retrieve, tasks)
    judges = {task.example.answers: task.example for task in tasks}
    return tune_quota(found, k, lambda passage, answers: judges[tuple(answers)].is_answered_in(passage.text))


def tune_quota(
    questions: Sequence[Retrieved], k: int, has_answer: Callable[[Passage, Sequence[str]], bool]
) -> Tuning:
    """Try merging by score, and each number of facts among `k` places. Ties go to the earliest of these."""
    if not questions or k < 1:
        raise UsageError("Tuning the quota needs at least one question with answers, and k of at least 1.")
    found: dict[float | None, int] = dict.fromkeys([None, *(count / k for count in range(k + 1))], 0)
    for question in questions:
        candidates = (*question.others[:k], *question.facts[:k])
        answering = {id(passage) for passage in candidates if has_answer(passage, question.answers)}
        for quota in found:
            merged = interleave(question.others, question.facts, k, quota)
            found[quota] += any(id(passage) in answering for passage in merged)
    recalls = {quota: count / len(questions) for quota, count in found.items()}
    return Tuning(max(recalls, key=lambda quota: recalls[quota]), recalls)
