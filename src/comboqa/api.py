"""The Python API. The command line is a thin layer over it."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Unpack

from comboqa.errors import ComboQAError, UsageError
from comboqa.index import sync
from comboqa.index.paths import canonical, source_name
from comboqa.index.store import Status
from comboqa.index.sync import Report
from comboqa.options import (
    DEFAULT_INDEX,
    MAX_RESULTS,
    Choices,
    Options,
    check_count,
    check_question,
)
from comboqa.passages.tables import Layout
from comboqa.pipeline import Pipeline
from comboqa.records import Answer, Kind, Passage, Question, Scope, shown_path
from comboqa.stages import Setup, Stages

logger = logging.getLogger(__name__)

AnyPath = str | os.PathLike[str]

# Wide enough for the language model to write at full speed; narrow enough for answers to keep coming.
_GROUP = 24
_UNREADABLE_NAMED = 5


class ComboQA:
    """An index, and the models that answer from it. One object can serve many threads.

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
    ) -> None:
        setup = Setup(llm, llm_url, embedder, reranker, reader, scorer, verdict, fact_quota)
        self.stages = Stages(os.fspath(index), setup)

    def index(self, *paths: AnyPath, embed: bool = True, tables: Layout = "rows") -> Report:
        """Add, update and remove what changed under the paths."""
        embedder = self.stages.embedder if embed else None
        return sync.update(self.stages.store(), [Path(path) for path in paths], embedder, tables)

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
        check_question(question if isinstance(question, str) else question.text)
        return next(self.ask_many([question], *paths, **choices))

    def ask_many(
        self, questions: Iterable[str | Question], *paths: AnyPath, **choices: Unpack[Choices]
    ) -> Iterator[Answer]:
        """As `ask` for each question in turn, with the same answers, but faster."""
        if isinstance(questions, str):
            raise UsageError("ask_many was given one string. Give a list of questions, or call ask.")
        options = Options(**choices)
        if paths:
            self._bring_up_to_date(paths)
        return self.answers(questions, options, self.scope(paths, options.kinds))

    def answers(
        self, questions: Iterable[str | Question], options: Options, scope: Scope
    ) -> Iterator[Answer]:
        """Answers from a part of the index as it stands."""
        pipeline = Pipeline(self.stages, options, scope)
        waiting = (Question(each) if isinstance(each, str) else each for each in questions)
        while group := list(islice(waiting, _GROUP)):
            self.prepare(group, options, scope)
            for question, answer in zip(group, pipeline.answer(group), strict=True):
                silent = answer.answer is None and question.retrieved is None
                yield replace(answer, notes=answer.notes + self._left_out(scope)) if silent else answer

    def scope(self, paths: Sequence[AnyPath] = (), kinds: Sequence[Kind] = ()) -> Scope:
        return Scope(tuple(kinds), tuple(source_name(canonical(Path(path))) for path in paths))

    def prepare(self, questions: Sequence[Question], options: Options, scope: Scope) -> None:
        """Refuse what cannot be answered before any model is loaded, then load those that are needed."""
        stages = self.stages
        for question in questions:
            check_question(question.text)
        needed: list[Callable[[], object]] = [stages.reader]
        if options.method != "generated" and any(question.retrieved is None for question in questions):
            self._require_passages(scope)
            needed.append(stages.retriever)
        if options.method == "checked":
            needed.append(stages.extractor)
        stages.load_together(*needed)
        if options.method == "checked":
            # Last, so that an unknown model is not also said to be new to the verdict.
            stages.verdict()

    def _bring_up_to_date(self, paths: Sequence[AnyPath]) -> None:
        store = self.stages.store()
        report = sync.update(store, [Path(path) for path in paths], self.stages.embedder, wait=False)
        unreadable = [file for file in report.left_out if file.supported]
        for file in unreadable[:_UNREADABLE_NAMED]:
            logger.warning("Left out %s: %s", shown_path(file.source), file.cause)
        if len(unreadable) > _UNREADABLE_NAMED:
            logger.warning(
                "Left out %d more; `comboqa status` lists them.", len(unreadable) - _UNREADABLE_NAMED
            )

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
            f"Nothing is indexed under {paths}. Give a path with documents, tables or graphs in it; "
            "`comboqa status` lists the files that were left out."
        )

    def _left_out(self, scope: Scope) -> tuple[str, ...]:
        store = self.stages.store()
        if scope.kinds and not store.kinds(scope):
            return (f"No passages of the kind {' or '.join(scope.kinds)} are indexed here.",)
        count = store.count_left_out(scope)
        files = "1 file was" if count == 1 else f"{count:,} files were"
        return (f"{files} left out of the index; `comboqa status` says why.",) if count else ()
