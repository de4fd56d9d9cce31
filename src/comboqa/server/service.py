"""What a client of either server may do: ask and search, within what the operator chose to serve."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from comboqa.api import ComboQA
from comboqa.errors import UsageError
from comboqa.options import Choices, Options, check_question
from comboqa.records import Answer, Kind, Passage, Question, Scope
from comboqa.server.collection import Collection
from comboqa.server.watch import Watch
from comboqa.stages import Lazy


class Service:
    def __init__(self, qa: ComboQA, defaults: Options, paths: Sequence[Path] = ()) -> None:
        self._qa, self.defaults = qa, defaults
        self.collection = Collection(qa, paths)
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

    def _start(self) -> None:
        """Index the paths and load the models, so that the first question is as quick as any."""
        self.collection.index()
        if not self.collection.is_empty():
            self._qa.prepare([Question("Ready?")], self.defaults, self.collection.whole)
            self._qa.stages.retriever().search("Ready?", 1, self.collection.whole)

    def _scope(self, within: Sequence[str], kinds: Sequence[Kind]) -> Scope:
        self.collection.catch_up()
        return self.collection.scope(within, kinds)
