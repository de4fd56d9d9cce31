"""The Python API. The command line is a thin layer over it."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from comboqa.errors import ComboQAError, UsageError
from comboqa.handover import Commit, Handover, TravellingEmbedder, fresh_commit
from comboqa.index import sync
from comboqa.index.paths import canonical, source_name
from comboqa.index.store import Status
from comboqa.index.sync import Report
from comboqa.options import DEFAULT_INDEX, MAX_RESULTS, Choices, Options, check_count, check_question
from comboqa.passages.tables import Layout
from comboqa.pipeline import Pipeline
from comboqa.records import Answer, Kind, Passage, Question, Scope, shown_path
from comboqa.stages import Setup, Stages
from comboqa.workers import GROUP, HERE, Workers, groups

if TYPE_CHECKING:
    from comboqa.index.precomputed import Vectors

logger = logging.getLogger(__name__)

AnyPath = str | os.PathLike[str]

_UNREADABLE_NAMED = 5


class ComboQA:
    """An index, and the models that answer from it. One object can serve many threads.

    The index is a folder or s3://BUCKET/PREFIX. With `ray`, indexing and `ask_many` are done by the Ray
    cluster in RAY_ADDRESS, or by a local one that lasts until the program ends.

    A model is a name on the Hugging Face hub or a folder. With `llm_url`, `llm` is a model of that
    OpenAI-compatible server. `reader="llm"` and `scorer="llm"` show it the retrieved passages too.
    """

    def __init__(
        self,
        index: AnyPath = DEFAULT_INDEX,
        *,
        llm: str | None = None,
        llm_url: str | None = None,
        embedder: str | None = None,
        reranker: str | None = None,
        reader: str | None = None,
        scorer: str | None = None,
        verdict: str | Path | None = None,
        fact_quota: float | None = None,
        ray: bool = False,
    ) -> None:
        setup = Setup(llm, llm_url, embedder, reranker, reader, scorer, verdict, fact_quota)
        self.stages = Stages(os.fspath(index), setup)
        self.workers: Workers = HERE
        self._shared: Commit | None = None
        if ray:
            from comboqa.workers.on_ray import RayWorkers

            self.workers = RayWorkers()

    def index(
        self, *paths: AnyPath, embed: bool = True, tables: Layout = "rows", vectors: "Vectors | None" = None
    ) -> Report:
        """Add, update and remove what changed under the paths.

        `vectors` spares embedding one passage file: an array, or .npy files or a folder of them, with a
        row for each passage.
        """
        if vectors is None:
            return self.update(paths, embed=embed, tables=tables)
        from comboqa.index.precomputed import import_vectors

        if not embed or len(paths) != 1:
            raise UsageError(
                "Vectors belong to one passage file. Give that file alone, and leave embedding on."
            )
        return import_vectors(self.stages.store(), Path(paths[0]), vectors, self.stages.embedder, tables)

    def save_vectors(self, path: AnyPath, out: AnyPath) -> None:
        """Write the vectors of one indexed file as a .npy file, which `index` can import elsewhere."""
        from comboqa.index.precomputed import save_vectors

        save_vectors(self.stages.store(), Path(path), Path(out))

    def remove(self, *paths: AnyPath) -> Report:
        """Erase the files under the paths from the index. The files themselves stay."""
        return sync.remove(self.stages.store(), [Path(path) for path in paths])

    def status(self) -> Status:
        return self.stages.store().status()

    def search(
        self, query: str, k: int = 10, *, paths: Sequence[AnyPath] = (), kinds: Sequence[Kind] = ()
    ) -> list[Passage]:
        """The best passages, optionally only from some of the indexed paths or kinds of source."""
        check_question(query)
        check_count("k", k, MAX_RESULTS)
        scope = self.scope(paths, Options(kinds=kinds).kinds)
        self._require_passages(scope)
        return self.stages.retriever().search(query, k, scope)

    def ask(self, question: str | Question, *paths: AnyPath, **choices: Unpack[Choices]) -> Answer:
        """Bring the paths up to date and answer from them alone; with none, from the whole index."""
        asked, options = _checked(question), Options(**choices)
        scope = self._up_to_date(paths, options)
        return next(self.answers([asked], options, scope))

    def ask_many(
        self, questions: Iterable[str | Question], *paths: AnyPath, **choices: Unpack[Choices]
    ) -> Iterator[Answer]:
        """As `ask` for each question in turn, with the same answers, but faster."""
        if isinstance(questions, str):
            raise UsageError("ask_many was given one string. Give a list of questions, or call ask.")
        options = Options(**choices)
        return self.answers(questions, options, self._up_to_date(paths, options), self.workers)

    def answers(
        self, questions: Iterable[str | Question], options: Options, scope: Scope, workers: Workers = HERE
    ) -> Iterator[Answer]:
        """Answers from a part of the index as it stands."""

        def waiting() -> Iterator[list[Question]]:
            is_shared = workers is HERE
            for group in groups(map(_checked, questions), GROUP):
                if not is_shared and _searches(group, options):
                    self.share_index(scope)
                    is_shared = True
                yield group

        for answer, searched in workers.map(partial(self._answer, options, scope), waiting()):
            silent = searched and answer.answer is None
            yield replace(answer, notes=answer.notes + self._left_out(scope)) if silent else answer

    def update(
        self, paths: Sequence[AnyPath], *, embed: bool = True, tables: Layout | None = None, wait: bool = True
    ) -> Report:
        """As `index`, except that by default each file keeps the form that its tables have."""
        embedder = TravellingEmbedder(self.stages) if embed else None
        files = [Path(path) for path in paths]
        return sync.update(self.stages.store(), files, embedder, tables, wait=wait, workers=self.workers)

    def share_index(self, scope: Scope) -> None:
        """Make the scope ready for workers to search."""
        if self.workers is not HERE:
            self._require_passages(scope)
            self._shared = fresh_commit(self.stages, scope, self.workers)

    def __copy__(self) -> Self:
        """Shares the loaded models, which a copy by way of `__reduce__` would not."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """A stage that holds this object runs on a worker with the worker's own copy of the models."""
        return _on_worker, (Handover.of(self.stages.setup, self._shared),)

    def scope(self, paths: Sequence[AnyPath] = (), kinds: Sequence[Kind] = ()) -> Scope:
        return Scope(tuple(kinds), tuple(source_name(canonical(Path(path))) for path in paths))

    def prepare(self, questions: Sequence[Question], options: Options, scope: Scope) -> None:
        """Refuse what cannot be answered before any model is loaded, then load those that are needed."""
        stages = self.stages
        needed: list[Callable[[], object]] = [stages.reader]
        if _searches(questions, options):
            self._require_passages(scope)
            needed.append(stages.retriever)
        if options.method == "checked":
            needed.append(stages.extractor)
        if options.generate != "never" and any(question.generated is None for question in questions):
            # Even if these questions will not need it, so that later ones need no network.
            needed.append(stages.llm.fetch)
        stages.load_together(*needed)
        if options.method == "checked":
            # Last, so that an unknown model is not also said to be new to the verdict.
            stages.verdict()

    def _answer(
        self, options: Options, scope: Scope, questions: Sequence[Question]
    ) -> Iterable[tuple[Answer, bool]]:
        """Each answer, with whether it was left to the index."""
        self.prepare(questions, options, scope)
        answers = Pipeline(self.stages, options, scope).answer(questions)
        return zip(answers, (question.retrieved is None for question in questions), strict=True)

    def _up_to_date(self, paths: Sequence[AnyPath], options: Options) -> Scope:
        left_out = self.update(paths, wait=False).left_out if paths else ()
        unreadable = [file for file in left_out if file.supported]
        for file in unreadable[:_UNREADABLE_NAMED]:
            logger.warning("Left out %s: %s", shown_path(file.source), file.cause)
        if len(unreadable) > _UNREADABLE_NAMED:
            logger.warning(
                "Left out %d more; `comboqa status` lists them.", len(unreadable) - _UNREADABLE_NAMED
            )
        return self.scope(paths, options.kinds)

    def _require_passages(self, scope: Scope) -> None:
        store = self.stages.store()
        if store.kinds(Scope(paths=scope.paths)):
            return
        if not scope.paths:
            raise ComboQAError(
                f"The index at {shown_path(store.location)} is empty. "
                "Add files with `comboqa index PATH`, or give a path after the question."
            )
        paths = ", ".join(map(shown_path, scope.paths))
        if not all(Path(path).exists() for path in scope.paths):
            raise UsageError(
                f"Nothing is indexed under {paths}, and there is no such path. Check the spelling."
            )
        raise ComboQAError(
            f"Nothing is indexed under {paths}. Run `comboqa index` on a path with documents, tables or "
            "graphs in it; `comboqa status` lists the files that were left out."
        )

    def _left_out(self, scope: Scope) -> tuple[str, ...]:
        store = self.stages.store()
        if scope.kinds and not store.kinds(scope):
            return (f"No passages of the kind {' or '.join(scope.kinds)} are indexed here.",)
        count = store.count_left_out(scope)
        files = "1 file was" if count == 1 else f"{count:,} files were"
        return (f"{files} left out of the index; `comboqa status` says why.",) if count else ()


def _checked(question: str | Question) -> Question:
    asked = Question(question) if isinstance(question, str) else question
    check_question(asked.text)
    return asked


def _searches(questions: Sequence[Question], options: Options) -> bool:
    return options.method != "generated" and any(question.retrieved is None for question in questions)


def _on_worker(handover: Handover) -> ComboQA:
    qa = ComboQA()
    qa.stages = handover.stages()
    return qa
