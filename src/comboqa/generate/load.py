"""From `--llm` and `--llm-url` to a language model."""

import os

from comboqa.generate.embedded import EmbeddedModel
from comboqa.generate.endpoint import Endpoint
from comboqa.generate.model import LanguageModel
from comboqa.generate.served import ServedModel
from comboqa.models.kinds import DEFAULT_LLM


def load_model(llm: str | None = None, url: str | None = None) -> LanguageModel:
    """Nothing is loaded, and no server is contacted, until a text is needed."""
    if url:
        return ServedModel(Endpoint.parse(url, os.environ), llm)
    return EmbeddedModel(llm or DEFAULT_LLM)
