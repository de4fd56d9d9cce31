"""The whole flow: search and generate, pair what was found with what was written, read, and decide."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from comboqa.errors import GenerationError
from comboqa.finding import Finder
from comboqa.generate.generator import PartialGenerationError
from comboqa.models.runtime import thread_count
from comboqa.options import Options
from comboqa.read.conclusion import conclude, explain, take_reading
from comboqa.read.evidence import Evidence
from comboqa.read.inquiry import Inquiry
from comboqa.read.relations import complete_relation
from comboqa.records import Answer, Generation, Question, Scope, unchained
from comboqa.stages import Stages

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(eq=False)
class Case:
    """A question on its way through the pipeline."""

    question: Question
    inquiry: Inquiry
    generation: Generation = "skipped"
    notes: tuple[str, ...] = ()
    computed: Answer | None = None
    """What a whole table says, if the question takes one."""


class Pipeline:
    """Takes questions in groups, since the language model writes for many about as fast as for one."""

    def __init__(self, stages: Stages, options: Options, scope: Scope) -> None:
        self._stages, self._options, self._scope = stages, options, scope
        self._finder = Finder(stages, options, scope)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return side_by_side(self.decide, self.gather(questions))

    def gather(self, questions: Sequence[Question]) -> list[Case]:
        """Each question's retrieved and generated passages."""
        stages = self._stages
        cases = [Case(each, Inquiry(each.text, stages.reader(), stages.scorer)) for each in questions]
        certain = [case for case in cases if self._always_generates(case.question)]
        with ThreadPoolExecutor(1) as background:
            writing = background.submit(self._generate, certain)
            side_by_side(self._retrieve, cases)
            writing.result()
        searched = [case for case in cases if case.question.retrieved is None]
        if self._options.method == "checked":
            side_by_side(self._compute, searched)
            if self._options.hops is None:
                side_by_side(self._hop, self._unsettled(searched))
            if self._options.generate == "auto":
                self._generate(self._unsettled([case for case in cases if case not in certain]))
        side_by_side(self._expand, searched)
        return cases

    def decide(self, case: Case) -> Answer:
        inquiry, options = case.inquiry, self._options
        if case.computed and case.computed.answer is not None:
            unchecked = ("A computed answer is not cross-checked.",) if case.generation != "skipped" else ()
            explanation = explain(inquiry, {}) if options.explain else None
            return replace(case.computed, notes=case.computed.notes + unchecked, explanation=explanation)
        if options.method == "checked":
            answer, candidates = conclude(self.evidence(case), self._stages.verdict(), options.allow_model)
            if case.computed:
                # The table could not be trusted to give the figure, and a few of its rows still less.
                answer = replace(case.computed, best_guess=answer.best_guess, nearest=inquiry.retrieved[:1])
            elif case.question.retrieved is None:
                answer = complete_relation(answer, self._stages.store(), self._scope)
        else:
            answer, candidates = take_reading(inquiry, inquiry.units(options.method), options.allow_model)
        explanation = explain(inquiry, candidates) if options.explain else None
        notes = answer.notes + case.notes
        return replace(answer, generation=case.generation, notes=notes, explanation=explanation)

    def evidence(self, case: Case) -> Evidence:
        return case.inquiry.evidence(self._stages.extractor())

    def _always_generates(self, question: Question) -> bool:
        options = self._options
        if options.generate == "never":
            return False
        insisted = options.generate == "always" or options.explain or question.generated is not None
        if options.method == "retrieved":
            # Here generated text can only expand the query, and given passages need no query.
            return insisted and question.retrieved is None
        return insisted or options.method != "checked"

    def _generate(self, cases: Sequence[Case]) -> None:
        asked = [case.question.text for case in cases if case.question.generated is None]
        generator = self._stages.chain_generator if self._options.hops == 2 else self._stages.generator
        written: Sequence[list[str] | None]
        try:
            written, failure = generator.generate(asked, self._options.samples), ""
        except GenerationError as error:
            partial = error.texts if isinstance(error, PartialGenerationError) else ()
            written, failure = partial or [None] * len(asked), str(error)
        replies = iter(written)
        for case in cases:
            texts = next(replies) if case.question.generated is None else case.question.generated
            if texts is None:
                case.generation, case.notes = "failed", (f"Not cross-checked. {failure}",)
            else:
                case.inquiry.generated = tuple(text for text in texts if text.strip())[
                    : self._options.samples
                ]
                case.generation = (
                    "used" if case.inquiry.generated or case.question.generated is None else "skipped"
                )

    def _retrieve(self, case: Case) -> None:
        if self._options.method != "generated":
            case.inquiry.retrieved = self._finder.passages(case.question)

    def _compute(self, case: Case) -> None:
        singles = unchained(case.inquiry.retrieved)
        case.computed = self._stages.calculator().answer(case.question.text, singles, self._scope)

    def _unsettled(self, cases: Sequence[Case]) -> list[Case]:
        """Those that the sources found so far leave in doubt."""

        def settled(case: Case) -> bool:
            return bool(case.computed) or self._stages.verdict().settles(self.evidence(case))

        return [case for case, done in zip(cases, side_by_side(settled, cases), strict=True) if not done]

    def _hop(self, case: Case) -> None:
        case.inquiry.retrieved += self._finder.second_hops(case.question, case.inquiry.retrieved)

    def _expand(self, case: Case) -> None:
        """Query2doc: search again, with the first generated passage as the pseudo-document."""
        inquiry, options = case.inquiry, self._options
        if inquiry.generated and options.method != "generated" and not case.computed:
            chains = () if options.hops == 2 else tuple(each for each in inquiry.retrieved if each.hops)
            inquiry.retrieved = self._finder.passages(case.question, inquiry.generated[0]) + chains


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Several questions at once keep the cores busy while one waits on the store or runs Python."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
