"""The whole flow: search and generate, pair what was found with what was written, read, and decide."""

from collections.abc import Sequence
from dataclasses import replace

from comboqa.case import Case
from comboqa.finding import Finder
from comboqa.generating import Author
from comboqa.options import Options
from comboqa.parallel import meanwhile, side_by_side
from comboqa.read.conclusion import conclude, explain, take_reading
from comboqa.read.evidence import Evidence
from comboqa.read.inquiry import Inquiry
from comboqa.read.relations import complete_relation
from comboqa.records import Answer, Question, Scope, unchained
from comboqa.stages import Stages


class Pipeline:
    """Takes questions in groups, since the language model writes for many about as fast as for one."""

    def __init__(self, stages: Stages, options: Options, scope: Scope) -> None:
        self._stages, self._options, self._scope = stages, options, scope
        self._finder, self._author = Finder(stages, options, scope), Author(stages, options)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return side_by_side(self.decide, self.gather(questions))

    def gather(self, questions: Sequence[Question]) -> list[Case]:
        """Search and generate. By default, each step is taken only if the one before leaves doubt."""
        stages, options, author = self._stages, self._options, self._author
        cases = [Case(each, Inquiry(each.text, stages.reader(), stages.scorer)) for each in questions]
        certain = list(filter(author.is_always_asked, cases))
        with meanwhile(lambda: author.write(certain)):
            side_by_side(self._search, cases)
        if options.method == "checked":
            side_by_side(self._look_further, cases)
            if options.generate == "auto":
                others = [case for case in cases if case not in certain]
                settled = side_by_side(self._is_settled, others)
                author.write([case for case, done in zip(others, settled, strict=True) if not done])
        side_by_side(self._search_again, cases)
        return cases

    def decide(self, case: Case) -> Answer:
        """Pair, read, and give the verdict."""
        inquiry, options, computed = case.inquiry, self._options, case.computed
        if computed and computed.best_guess:
            unchecked = ("A computed answer is not cross-checked.",) if case.generation != "skipped" else ()
            explanation = explain(inquiry, {}) if options.explain else None
            return replace(computed, notes=computed.notes + unchecked, explanation=explanation)
        if options.method == "checked":
            answer, candidates = conclude(self.evidence(case), self._stages.verdict(), options.allow_model)
            if computed:
                # The table could not be trusted to give the figure, and a few of its rows still less.
                answer = replace(computed, best_guess=answer.best_guess, nearest=inquiry.retrieved[:1])
            elif case.question.retrieved is None:
                answer = complete_relation(answer, self._stages.store(), self._scope)
        else:
            answer, candidates = take_reading(inquiry, inquiry.units(options.method), options.allow_model)
        explanation = explain(inquiry, candidates) if options.explain else None
        notes = answer.notes + case.notes
        return replace(answer, generation=case.generation, notes=notes, explanation=explanation)

    def evidence(self, case: Case) -> Evidence:
        return case.inquiry.evidence(self._stages.extractor())

    def _search(self, case: Case) -> None:
        if self._options.method != "generated":
            case.inquiry.retrieved = self._finder.passages(case.question)

    def _look_further(self, case: Case) -> None:
        """In the index, a whole table may answer; failing that, a second hop."""
        question, inquiry = case.question, case.inquiry
        if question.retrieved is None:
            calculator = self._stages.calculator()
            case.computed = calculator.answer(question.text, unchained(inquiry.retrieved), self._scope)
            if self._options.hops is None and not self._is_settled(case):
                inquiry.retrieved += self._finder.second_hops(question, inquiry.retrieved)

    def _is_settled(self, case: Case) -> bool:
        return bool(case.computed) or self._stages.verdict().settles(self.evidence(case))

    def _search_again(self, case: Case) -> None:
        """Query2doc, with the first generated passage as the pseudo-document."""
        inquiry, options = case.inquiry, self._options
        searched = case.question.retrieved is None and options.method != "generated"
        if searched and inquiry.generated and not case.computed:
            chains = () if options.hops == 2 else tuple(each for each in inquiry.retrieved if each.hops)
            inquiry.retrieved = self._finder.passages(case.question, inquiry.generated[0]) + chains
