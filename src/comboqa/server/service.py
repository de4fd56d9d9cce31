"""What a client of either server may do: ask, search and list, within what the operator chose to serve."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

from comboqa.api import ComboQA
from comboqa.errors import ComboQAError, UsageError
from comboqa.index.catalog import FileRecord
from comboqa.index.home import ReadOnlyError
from comboqa.index.paths import spellings, under
from comboqa.options import Choices, Options, check_question
from comboqa.records import Answer, Kind, Passage, Question, Scope, shown_path
from comboqa.server.watch import Watch
from comboqa.stages import Lazy

logger = logging.getLogger(__name__)

MAX_FILES_LISTED = 200


class EmptyIndexError(ComboQAError):
    """There is nothing to answer from yet."""


class Service:
    """With `paths`, those are brought up to date at the start, and clients see nothing else of the index."""

    def __init__(self, qa: ComboQA, defaults: Options, paths: Sequence[Path] = ()) -> None:
        self._qa, self._paths, self.defaults = qa, paths, defaults
        self._roots = qa.scope(paths).paths
        self.start = Lazy(self._start)

    def ask(
        self,
        question: Question,
        within: Sequence[str] = (),
        watch: Watch | None = None,
        **choices: Unpack[Choices],
    ) -> Answer:
        self.start()
        options = replace(self.defaults, **choices)
        if self.defaults.generate == "never" and options.generate != "never":
            raise UsageError(
                "This server was started with --generate never, and a request cannot undo that. "
                "Leave out generate."
            )
        scope = self._scope(within, options.kinds) if question.retrieved is None else Scope()
        qa = watch.over(self._qa) if watch else self._qa
        return next(qa.answers([question], options, scope))

    def search(self, query: str, k: int, within: Sequence[str], kinds: Sequence[Kind]) -> list[Passage]:
        check_question(query)
        self.start()
        scope = self._scope(within, kinds)
        return self._qa.stages.retriever().search(query, k, scope)

    def status(self) -> dict[str, Any]:
        """The record of `comboqa status --json`, counting only what is served."""
        found = asdict(self._qa.stages.store().status(self._roots))
        return found | {
            name: [each | {"source": shown_path(each["source"])} for each in found[name]]
            for name in ("left_out", "warnings")
        }

    def files(self, match: str) -> dict[str, Any]:
        """The first of the indexed files whose path holds the text, and how many there are in all."""
        indexed = ((shown_path(source), record) for source, record in self._files().items() if record.rows)
        found = {name: record for name, record in indexed if match.casefold() in name.casefold()}
        first = sorted(found)[:MAX_FILES_LISTED]
        return {
            "total": len(found),
            "files": [{"source": name, "passages": dict(found[name].passages)} for name in first],
        }

    def _start(self) -> None:
        """Load the models, so that the first question is as quick as any."""
        if self._paths:
            self._update()
        scope = Scope(paths=self._roots)
        if self._qa.stages.store().kinds(scope):
            self._qa.prepare([Question("Ready?")], self.defaults, scope)
            self._qa.search("Ready?", 1, paths=self._roots)

    def _update(self) -> None:
        try:
            left_out = self._qa.update(self._paths).left_out
        except ReadOnlyError:
            logger.warning("The index may not be updated from here, so it is served as it stands.")
            return
        if unreadable := sum(file.supported for file in left_out):
            logger.warning("Files that could not be read: %d. `comboqa status` says why.", unreadable)

    def _files(self) -> Mapping[str, FileRecord]:
        files = self._qa.stages.store().catalog().files
        return under(files, spellings(self._roots)) if self._roots else files

    def _scope(self, within: Sequence[str], kinds: Sequence[Kind]) -> Scope:
        if not self._qa.stages.store().kinds(Scope(paths=self._roots)):
            raise EmptyIndexError(
                "Nothing is indexed yet. Add files with `comboqa index PATH`; no restart is needed."
            )
        chosen = tuple(path for name in within for path in self._served_under(name))
        return Scope(tuple(kinds), chosen or self._roots)

    def _served_under(self, name: str) -> list[str]:
        """A client's name is compared with the catalog as text. It is never opened, or even looked for."""
        path = os.path.abspath(name)  # noqa: PTH100 - Path.resolve would ask the file system
        if not any(record.rows for record in under(self._files(), [path]).values()):
            raise UsageError(
                f"No indexed file lies under {name!r}. Give a file or folder as the citations spell it."
            )
        # A folder above what is served must not widen it.
        return [root for root in self._roots if Path(root).is_relative_to(path)] or [path]
