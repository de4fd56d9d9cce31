"""Passages sampled from a language model, and kept so that none is paid for twice."""

from collections.abc import Sequence

from comboqa.errors import GenerationError
from comboqa.generate.cache import CompletionCache
from comboqa.generate.cleaning import as_passage
from comboqa.generate.generator import PartialGenerationError
from comboqa.generate.model import LanguageModel, Request
from comboqa.generate.prompts import ASK, Prompt
from comboqa.progress import progress


class PromptedGenerator:
    def __init__(self, model: LanguageModel, prompt: Prompt = ASK) -> None:
        self._model, self._prompt = model, prompt

    def generate(self, questions: Sequence[str], samples: int) -> list[list[str]]:
        if not questions or samples < 1:
            return [[] for _ in questions]
        cache = CompletionCache(self._model.identity)
        asked = [self._prompt.requests(question, samples, self._model.embedded) for question in questions]
        completions = {request: cache.get(request) for requests in asked for request in requests}

        def passages(requests: list[Request]) -> list[str]:
            arrived = filter(None, (completions[request] for request in requests))
            return list(filter(None, map(as_passage, arrived)))

        if missing := [request for request, completion in completions.items() if completion is None]:
            try:
                with progress("Asking the language model", len(missing)) as advance:
                    for position, completion in self._model.complete(missing):
                        completions[missing[position]] = completion
                        # An empty reply is more often a server's hiccup than its last word.
                        if completion.text:
                            cache.put(missing[position], completion)
                        advance(1)
            except GenerationError as error:
                texts = [
                    passages(requests) if any(completions[request] for request in requests) else None
                    for requests in asked
                ]
                raise PartialGenerationError(str(error), texts) from None
        return [passages(requests) for requests in asked]
