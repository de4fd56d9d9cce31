"""The index made ready for an evaluation."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from comboqa.api import ComboQA
from comboqa.errors import ComboQAError
from comboqa.evaluate.collection import corpus_of, indexable, queries_file
from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.tasks import Task, with_own_sources
from comboqa.index.catalog import FileRecord
from comboqa.index.paths import in_scope, spellings
from comboqa.records import Scope, shown_path

logger = logging.getLogger(__name__)

_KEYWORD_ONLY = {"keyword"}


def prepare_index(
    qa: ComboQA, experiment: Experiment, tasks: Sequence[Task]
) -> tuple[list[Task], dict[str, FileRecord]]:
    """Bring the paths up to date. Gives the tasks with their paths, and the files that they can see."""
    corpus = corpus_of(experiment)
    paths = [*experiment.paths, *([indexable(corpus)] if corpus else [])]
    scope = qa.scope(paths, experiment.kinds)
    if paths:
        qa.update(paths, embed=set(experiment.retrievers) != _KEYWORD_ONLY)
    _check(qa, experiment, scope, _visible(qa, scope))
    qa.share_index(scope)
    files = _visible(qa, scope)
    if experiment.own_source:
        return with_own_sources(tasks, files), files
    return [replace(task, paths=scope.paths) for task in tasks], files


def _visible(qa: ComboQA, scope: Scope) -> dict[str, FileRecord]:
    files = qa.stages.store().catalog().files
    return dict(in_scope(files, scope.paths))


def _check(qa: ComboQA, experiment: Experiment, scope: Scope, files: dict[str, FileRecord]) -> None:
    """Faults that would pass for a low or a high score."""
    store = qa.stages.store()
    left_out = [f"{shown_path(source)}: {file.cause}" for source, file in files.items() if file.cause]
    if not store.kinds(scope):
        wanted = f"no passage of kind {' or '.join(scope.kinds)}" if scope.kinds else "nothing"
        advice = f"Left out {left_out[0]}." if left_out else "Give your sources as --path or --corpus."
        raise ComboQAError(f"The index at {shown_path(store.location)} has {wanted} to search. {advice}")
    if left_out:
        logger.warning("Files left out of the index: %d. `comboqa status` says why.", len(left_out))
    if waiting := sum(file.rows - file.embedded for file in files.values()):
        problem = f"{waiting:,} passages are not embedded yet, and only keywords can find them."
        if {"dense", "hybrid"} & set(experiment.retrievers):
            raise ComboQAError(f"{problem} Finish with `comboqa index PATH`.")
        if set(experiment.retrievers) != _KEYWORD_ONLY:
            logger.warning("%s", problem)
    for name in spellings(map(queries_file, experiment.files)):
        if name in files and files[name].rows:
            raise ComboQAError(
                f"{shown_path(name)} is among the sources, so its answers would be found there. "
                "Move it out of their folder, then run `comboqa remove` on its old path."
            )
