"""The passages that the language model writes for a question. It is sent the question and nothing else."""

from collections.abc import Sequence

from comboqa.case import Case
from comboqa.errors import GenerationError
from comboqa.generate.generator import PartialGenerationError
from comboqa.options import Options
from comboqa.stages import Stages


class Author:
    def __init__(self, stages: Stages, options: Options) -> None:
        self._options = options
        self._generator = stages.chain_generator if options.hops == 2 else stages.generator

    def is_always_asked(self, case: Case) -> bool:
        """Whether the question gets generated text, whatever the sources say."""
        options, question = self._options, case.question
        if options.generate == "never":
            return False
        insisted = options.generate == "always" or options.explain or question.generated is not None
        if options.method == "retrieved":
            # Here generated text can only expand the query, and given passages need no query.
            return insisted and question.retrieved is None
        return insisted or options.method != "checked"

    def write(self, cases: Sequence[Case]) -> None:
        """Give each case its generated passages: those that came with the question, or else new ones."""
        asked = [case.question.text for case in cases if case.question.generated is None]
        samples = self._options.samples
        written: Sequence[list[str] | None]
        try:
            written, failure = self._generator.generate(asked, samples), ""
        except GenerationError as error:
            partial = error.texts if isinstance(error, PartialGenerationError) else ()
            written, failure = partial or [None] * len(asked), str(error)
        replies = iter(written)
        for case in cases:
            given = case.question.generated
            texts = next(replies) if given is None else given
            if texts is None:
                case.generation, case.notes = "failed", (f"Not cross-checked. {failure}",)
            else:
                case.inquiry.generated = tuple(text for text in texts if text.strip())[:samples]
                case.generation = "used" if case.inquiry.generated or given is None else "skipped"
