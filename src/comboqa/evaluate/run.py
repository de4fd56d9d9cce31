"""An evaluation from start to finish."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

from comboqa.api import ComboQA
from comboqa.errors import UsageError
from comboqa.evaluate import answering, searching
from comboqa.evaluate.answer_scores import prediction_records, score_answers
from comboqa.evaluate.collection import prompt_examples, qrels_of
from comboqa.evaluate.described import notes_on, settings_of
from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.journal import Journal, digest, open_journal
from comboqa.evaluate.report import html_report
from comboqa.evaluate.results import Results
from comboqa.evaluate.search_scores import check_ids, depth_of, measures_of, score_search
from comboqa.evaluate.sources import prepare_index
from comboqa.evaluate.tasks import Task, load_tasks
from comboqa.evaluate.variants import Run, answer_variants, runs_of, search_variants
from comboqa.generate import prompts
from comboqa.generate.sampling import PromptedGenerator
from comboqa.index.catalog import FileRecord
from comboqa.progress import progress
from comboqa.workers import Workers, groups

logger = logging.getLogger(__name__)

Work = Callable[[Sequence[Task], Sequence[Run]], Iterator[Sequence[Any]]]
"""Gives, for each run, an outcome for each task."""


def evaluate(qa: ComboQA, experiment: Experiment) -> Results:
    """Score answers or search. With `experiment.out`, resume from that folder and write the files there."""
    results = (_search if experiment.searches else _answer)(qa, experiment)
    if experiment.out:
        _write(experiment.out / "results.json", [json.dumps(results.to_json(), indent=1), "\n"])
        _write(experiment.out / "report.html", [html_report(results)])
    return results


def _answer(qa: ComboQA, experiment: Experiment) -> Results:
    runs, prompt = runs_of(answer_variants(experiment)), _prompt(experiment)
    for run in runs:
        answering.options_of(run.variant, experiment)
    tasks = load_tasks(experiment, {})
    _check_useful(experiment, any(task.example.answers for task in tasks))
    _check_unheeded(qa, experiment, tasks)
    files: Mapping[str, FileRecord] = {}
    unprovided = any(task.example.question.retrieved is None for task in tasks)
    if unprovided and any(run.variant.method != "generated" for run in runs):
        tasks, files = prepare_index(qa, experiment, tasks)
    work = partial(answering.predict, qa, prompt, experiment)
    with open_journal(experiment.out, _fingerprint(qa, experiment, prompt, files)) as journal:
        predictions = _complete(journal, tasks, runs, work, answering.group_size(runs), qa.workers)
    if experiment.out:
        records = prediction_records(tasks, predictions)
        _write(experiment.out / "predictions.jsonl", (json.dumps(record) + "\n" for record in records))
    return _described(score_answers(tasks, predictions), qa, experiment, tasks, runs)


def _search(qa: ComboQA, experiment: Experiment) -> Results:
    qrels, prompt = qrels_of(experiment), _prompt(experiment)
    measures, tasks = measures_of(experiment, qrels), load_tasks(experiment, qrels)
    check_ids(tasks)
    _check_useful(experiment, bool(qrels) or any(task.example.answers for task in tasks))
    offered = _names_a_generator(qa, experiment) or any(task.example.question.generated for task in tasks)
    expand = experiment.generate == "always" or (experiment.generate == "auto" and offered)
    runs = runs_of(search_variants(experiment, depth_of(experiment, measures), expand))
    tasks, files = prepare_index(qa, experiment, tasks)
    is_beir = experiment.files[0].is_dir()

    def work(some: Sequence[Task], wanted: Sequence[Run]) -> Iterator[list[searching.Ranking]]:
        generator = PromptedGenerator(qa.stages.llm, prompt)
        return searching.Searcher(qa.stages, generator, drop_own_id=is_beir).rank(some, wanted)

    with open_journal(experiment.out, _fingerprint(qa, experiment, prompt, files)) as journal:
        rankings = _complete(journal, tasks, runs, work, searching.GROUP_SIZE, qa.workers)
    if experiment.out:
        _write_runs(experiment.out, tasks, rankings)
    judged = {document for grades in qrels.values() for document in grades}
    if qrels and not any(judged.intersection(each["documents"]) for run in rankings.values() for each in run):
        logger.warning("No result has a judged id, such as %r. Is this the judged corpus?", min(judged))
    if experiment.limit is None and len(qrels) > len(tasks):
        logger.warning("Judged queries that are not in the file: %d.", len(qrels) - len(tasks))
    return _described(score_search(tasks, rankings, qrels, measures), qa, experiment, tasks, runs)


def _complete(
    journal: Journal,
    tasks: Sequence[Task],
    runs: Sequence[Run],
    work: Work,
    group_size: int,
    workers: Workers,
) -> dict[Run, list[Any]]:
    """Every outcome, of which only those that the journal lacks are worked out."""
    digests = [digest(task.example, task.paths) for task in tasks]
    keys = {run: [digest(run, each) for each in digests] for run in runs}

    def lacking(position: int) -> tuple[Run, ...]:
        return tuple(run for run in runs if keys[run][position] not in journal.outcomes)

    waiting = [(wanted, position) for position in range(len(tasks)) if (wanted := lacking(position))]
    jobs = [
        (group, wanted)
        for (wanted, _), alike in groupby(waiting, key=lambda each: (each[0], tasks[each[1]].paths))
        for group in groups((position for _, position in alike), group_size)
    ]
    outcomes = workers.map(
        lambda job: work(*job), (([tasks[each] for each in group], wanted) for group, wanted in jobs)
    )
    with progress("Evaluating", len(waiting)) as advance:
        for group, wanted in jobs:
            for run in wanted:
                journal.add(dict(zip((keys[run][each] for each in group), next(outcomes), strict=True)))
            advance(len(group))
    return {run: [journal.outcomes[key] for key in keys[run]] for run in runs}


def _prompt(experiment: Experiment) -> prompts.Prompt:
    if experiment.examples:
        return prompts.query2doc(prompt_examples(experiment.examples))
    named = {
        "ask": prompts.ASK,
        "genread": prompts.GENREAD,
        "chain": prompts.CHAIN,
        "query2doc": prompts.query2doc(),
    }
    return named[experiment.prompt_name]


def _names_a_generator(qa: ComboQA, experiment: Experiment) -> bool:
    setup = qa.stages.setup
    return bool(experiment.prompt or experiment.examples or setup.llm or setup.llm_url)


def _check_useful(experiment: Experiment, can_be_scored: bool) -> None:
    if not can_be_scored and not experiment.out:
        raise UsageError(
            'Nothing can be scored: no question has "answers", and no --qrels were given. '
            "Add either, or give --out to write predictions or runs alone."
        )


def _check_unheeded(qa: ComboQA, experiment: Experiment, tasks: Sequence[Task]) -> None:
    """Passages that come with the questions take the place of search and of the model."""
    questions = [task.example.question for task in tasks]
    about_sources = (
        experiment.paths
        or experiment.corpus
        or experiment.kinds
        or experiment.by_kind
        or experiment.own_source
    )
    if about_sources and all(question.retrieved is not None for question in questions):
        raise UsageError("Every question brings its passages, so no source is searched. Add --ignore ctxs.")
    if _names_a_generator(qa, experiment) and all(question.generated is not None for question in questions):
        logger.warning("Every question brings its generated texts. To have new ones, add --ignore generated.")


def _fingerprint(
    qa: ComboQA, experiment: Experiment, prompt: prompts.Prompt, files: Mapping[str, FileRecord]
) -> dict[str, object]:
    """What all the outcomes in one folder have in common. Questions and methods may be added."""
    models = {
        f"--{name.replace('_', '-')}": _stamped(value) for name, value in asdict(qa.stages.setup).items()
    }
    return models | {
        "the version of comboqa": version("comboqa"),
        "the indexed files": sorted((source, f.digest, f.layout, f.embedded) for source, f in files.items()),
        "the prompt": prompt,
        "--generate": experiment.generate,
        "--samples": experiment.samples,
        "--hops": experiment.hops,
        "--max-pairs": experiment.max_pairs,
    }


def _stamped(model: object) -> object:
    """A checkpoint that is trained again keeps its name, so its files' times count too."""
    if not isinstance(model, str | Path) or not Path(model).exists():
        return model
    files = sorted(Path(model).iterdir()) if Path(model).is_dir() else [Path(model)]
    return [(str(file.resolve()), file.stat().st_mtime_ns) for file in files if file.is_file()]


def _described(
    results: Results, qa: ComboQA, experiment: Experiment, tasks: Sequence[Task], runs: Sequence[Run]
) -> Results:
    variants = [run.variant for run in runs]
    return replace(
        results,
        settings=settings_of(qa.stages.setup, experiment, tasks, variants),
        notes=list(notes_on(experiment, tasks, variants, results.questions)),
    )


def _write_runs(
    folder: Path, tasks: Sequence[Task], rankings: Mapping[Run, Sequence[searching.Ranking]]
) -> None:
    datasets = dict.fromkeys(task.dataset for task in tasks)
    for run, found in rankings.items():
        for dataset in datasets:
            own = [position for position, task in enumerate(tasks) if task.dataset == dataset]
            tag = "-".join(re.findall(r"\w+", f"{dataset if len(datasets) > 1 else ''} {run.variant.name}"))
            lines = searching.run_lines([tasks[each] for each in own], [found[each] for each in own], tag)
            _write(folder / f"{tag}.run", lines)


def _write(path: Path, pieces: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(pieces)
