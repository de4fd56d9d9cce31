"""Query2doc with Haystack's local chat generator."""

from collections.abc import Callable

from haystack.dataclasses import ChatMessage
from haystack_integrations.components.generators.transformers import TransformersChatGenerator

from comboqa.retrieve.query2doc import dense_query, sparse_query


def expander(model: str, system: str, max_tokens: int) -> Callable[[str], tuple[str, str]]:
    """From a question to its keyword query and its dense one, by way of one greedy text."""
    generator = TransformersChatGenerator(
        model, task="text-generation", generation_kwargs={"max_new_tokens": max_tokens, "do_sample": False}
    )
    generator.warm_up()

    def expand(question: str) -> tuple[str, str]:
        (reply,) = generator.run([ChatMessage.from_system(system), ChatMessage.from_user(question)])[
            "replies"
        ]
        return sparse_query(question, reply.text or ""), dense_query(question, reply.text or "", "[SEP]")

    return expand
