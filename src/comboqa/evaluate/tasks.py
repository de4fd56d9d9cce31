"""From files to the questions that an evaluation puts, each with the paths that it may be answered from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePath

from comboqa.errors import ComboQAError, UsageError
from comboqa.evaluate.collection import Qrels, queries_file
from comboqa.evaluate.datasets import Example, read_examples
from comboqa.evaluate.experiment import Experiment
from comboqa.generate.replay import ReplayedGenerator
from comboqa.sources.files import stem

# What no plain answer holds. DPR's copy of CuratedTREC does not say that its answers are patterns.
_PATTERN_SYNTAX = re.compile(r"\\[sbdw.]|\(\?|\.\*|\w\|\w")
_SHARE_OF_PATTERNS = 0.2


@dataclass(frozen=True, slots=True)
class Task:
    dataset: str
    example: Example
    paths: tuple[str, ...] = ()


def load_tasks(experiment: Experiment, qrels: Qrels) -> list[Task]:
    """Every file is read through before any model loads. Given judgements, unjudged queries are dropped."""
    replay = ReplayedGenerator.from_file(experiment.replay) if experiment.replay else None
    tasks = []
    for name, file in zip(_names(experiment.files), experiment.files, strict=True):
        wanted = (each for each in read_examples(queries_file(file)) if not qrels or each.id in qrels)
        examples = [_trimmed(each, experiment.ignore) for each in islice(wanted, experiment.limit)]
        if not examples:
            raise ComboQAError(
                f"No query in {file} has one of the judged ids, such as {next(iter(qrels))!r}. "
                "Give the queries that were judged."
            )
        if experiment.regex is not None or _are_patterns(examples):
            examples = [replace(each, regex=experiment.regex is not False) for each in examples]
        if replay:
            texts = replay.generate([each.question.text for each in examples], experiment.samples)
            examples = [
                replace(each, question=replace(each.question, generated=tuple(written)))
                for each, written in zip(examples, texts, strict=True)
            ]
        tasks += [Task(name, example) for example in examples]
    return tasks


def with_own_sources(tasks: Sequence[Task], sources: Iterable[str]) -> list[Task]:
    """Each question limited to the indexed file that its `source` names."""
    by_name: dict[str, list[str]] = {}
    for source in sources:
        by_name.setdefault(PurePath(source).name, []).append(source)
    limited = []
    for task in tasks:
        named = task.example.source
        paths = [each for each in by_name.get(PurePath(named).name, ()) if is_named(each, named)]
        if len(paths) != 1:
            raise UsageError(
                f'--own-source needs each "source" to name one indexed file, and question {task.example.id} '
                f"of {task.dataset} has {named!r}, which names {len(paths)}. Give their folder as --path."
            )
        limited.append(replace(task, paths=(paths[0],)))
    return limited


def is_named(source: str, name: str) -> bool:
    """Whether the path ends with that name, which may have folders in it."""
    parts = PurePath(name).parts
    return bool(parts) and PurePath(source).parts[-len(parts) :] == parts


def _names(files: Sequence[Path]) -> list[str]:
    names = [file.resolve().name if file.is_dir() else stem(file) for file in files]
    uses = Counter(names)
    return [name if uses[name] == 1 else str(file) for name, file in zip(names, files, strict=True)]


def _trimmed(example: Example, ignored: Sequence[str]) -> Example:
    question = example.question
    if "ctxs" in ignored:
        question = replace(question, retrieved=None)
    if "generated" in ignored:
        question = replace(question, generated=None)
    return replace(example, question=question, record={})


def _are_patterns(examples: Sequence[Example]) -> bool:
    patterned = sum(any(map(_PATTERN_SYNTAX.search, each.answers)) for each in examples)
    return patterned > _SHARE_OF_PATTERNS * len(examples)
