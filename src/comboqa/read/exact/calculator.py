"""The way in: whether a question is for the calculator at all, and which tables it is put to."""

import logging
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from comboqa.errors import GenerationError
from comboqa.generate.model import LanguageModel
from comboqa.index.store import Store
from comboqa.read.exact.english.cues import operations_in
from comboqa.read.exact.stated import fits_several_rows, is_stated
from comboqa.records import Answer, Passage, Scope

# Arrow's kernels take a moment to import, which a question without a calculation is spared.
if TYPE_CHECKING:
    from comboqa.read.exact.attempt import Attempt
    from comboqa.read.exact.shelf import Shelf

logger = logging.getLogger(__name__)

MAX_QUESTION_WORDS = 60


class TableCalculator:
    """Answers what takes a whole table: counts, totals, extremes, lists and comparisons.

    `llm` is asked for a plan only where the grammar finds none. It is sent headers and some cells.
    """

    def __init__(self, store: Store, llm: LanguageModel | None = None) -> None:
        self._store, self._llm = store, llm

    def answer(self, question: str, retrieved: Sequence[Passage], scope: Scope) -> Answer | None:
        """None leaves the question to the reader. An empty answer says why the table cannot give one."""
        chosen = self.attempt(question, retrieved, scope)
        if not chosen:
            return None
        from comboqa.read.exact.reply import reply

        return reply(question, chosen)

    def attempt(self, question: str, retrieved: Sequence[Passage], scope: Scope) -> "Attempt | None":
        """The table that the question is about, with the plan or the objection."""
        kinds = self._store.kinds(scope)
        if "table" not in kinds or len(question.split()) > MAX_QUESTION_WORDS:
            return None
        today, operations = date.today(), operations_in(question)
        if not operations and not fits_several_rows(question, retrieved, today):
            return None
        # A sentence that states the answer prevails over any table that was not named, so none is read.
        prose = [passage for passage in retrieved if passage.kind != "table"]
        if is_stated(question, prose) and not self._shelf.directory(scope).is_pointed_into(question):
            return None
        from comboqa.read.exact.attempt import attempt
        from comboqa.read.exact.choice import choose

        places = [(passage.source, passage.table) for passage in retrieved if passage.kind == "table"]
        places += self._shelf.directory(scope).places(question) if operations else []
        tables = self._shelf.tables(list(dict.fromkeys(places)))
        attempts = [attempt(question, table, today) for table in tables]
        chosen = choose(question, attempts, retrieved, has_prose=kinds != {"table"})
        if not chosen or not self._llm or chosen.result or chosen.is_final:
            return chosen
        from comboqa.read.exact.prompted import ask_for_plan

        try:
            return ask_for_plan(self._llm, question, chosen, today)
        except GenerationError as error:
            logger.warning("The language model gave no plan. %s", error)
            return chosen

    @cached_property
    def _shelf(self) -> "Shelf":
        from comboqa.read.exact.shelf import Shelf

        return Shelf(self._store)
