"""The whole flow: search and generate, pair what was found with what was written, read, and decide."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from comboqa.errors import GenerationError
from comboqa.generate.generator import PartialGenerationError
from comboqa.models.runtime import thread_count
from comboqa.options import Options
from comboqa.read.conclusion import conclude, explain, take_reading
from comboqa.read.inquiry import Inquiry
from comboqa.records import Answer, Generation, Question, Scope
from comboqa.retrieve.narrow import narrow
from comboqa.retrieve.rerank import rerank
from comboqa.stages import Stages

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Case:
    """A question on its way through the pipeline."""

    question: Question
    inquiry: Inquiry
    generation: Generation = "skipped"
    notes: tuple[str, ...] = ()


class Pipeline:
    """Takes questions in groups, since the language model writes for many about as fast as for one."""

    def __init__(self, stages: Stages, options: Options, scope: Scope) -> None:
        self._stages, self._options, self._scope = stages, options, scope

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
        if self._options.generate == "auto" and self._options.method == "checked":
            others = [case for case in cases if not self._always_generates(case.question)]
            settled = side_by_side(self._sources_settle, others)
            self._generate([case for case, done in zip(others, settled, strict=True) if not done])
        side_by_side(self._expand, cases)
        return cases

    def decide(self, case: Case) -> Answer:
        inquiry, options = case.inquiry, self._options
        if options.method == "checked":
            evidence = inquiry.evidence(self._stages.extractor())
            answer, candidates = conclude(evidence, self._stages.verdict(), options.allow_model)
        else:
            answer, candidates = take_reading(inquiry, inquiry.units(options.method), options.allow_model)
        explanation = explain(inquiry, candidates) if options.explain else None
        return replace(answer, generation=case.generation, notes=case.notes, explanation=explanation)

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
        written: Sequence[list[str] | None]
        try:
            written, failure = self._stages.generator.generate(asked, self._options.samples), ""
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

    def _retrieve(self, case: Case, expansion: str = "") -> None:
        question, count = case.question, self._options.passages
        if self._options.method == "generated":
            return
        reranker = self._stages.reranker()
        if question.retrieved is None:
            found = self._stages.retriever().search(question.text, count, self._scope, expansion)
            case.inquiry.retrieved = tuple(narrow(question.text, each, reranker) for each in found)
        else:
            given = [
                narrow(question.text, each, reranker) for each in question.retrieved if each.text.strip()
            ]
            case.inquiry.retrieved = tuple(rerank(question.text, given, reranker)[:count])

    def _sources_settle(self, case: Case) -> bool:
        return self._stages.verdict().settles(case.inquiry.evidence(self._stages.extractor()))

    def _expand(self, case: Case) -> None:
        """Query2doc: search again, with the first generated passage as the pseudo-document."""
        if case.inquiry.generated and case.question.retrieved is None:
            self._retrieve(case, case.inquiry.generated[0])


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Several questions at once keep the cores busy while one waits on the store or runs Python."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
