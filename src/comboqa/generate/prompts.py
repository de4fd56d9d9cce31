"""How a question is put to a language model."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from comboqa.generate.model import Chat, Request

_SHOTS = 4


@dataclass(frozen=True)
class Prompt:
    """One message: the instruction, up to four examples, and the question, with blank lines between them."""

    instruction: str
    max_tokens: int
    temperature: float
    system: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    """(query, passage) pairs. With any, the question takes their form too."""
    embedded_max_tokens: int | None = None
    """A tighter limit for the embedded model."""
    greedy_first: bool = False
    """Whether the first sample is the model's likeliest text, and only the others are drawn."""

    def requests(self, question: str, samples: int, embedded: bool) -> list[Request]:
        chat = self.chat(question)
        limit = (embedded and self.embedded_max_tokens) or self.max_tokens
        return [
            Request(chat, limit, 0.0 if self.greedy_first and sample == 0 else self.temperature, sample)
            for sample in range(samples)
        ]

    def chat(self, question: str) -> Chat:
        question = question.strip()
        blocks = [self.instruction] if self.instruction else []
        blocks += [f"Query: {query}\nPassage: {passage}" for query, passage in self._shots(question)]
        blocks.append(f"Query: {question}\nPassage:" if self.examples else question)
        asked = ("user", "\n\n".join(blocks))
        return (("system", self.system), asked) if self.system else (asked,)

    def _shots(self, question: str) -> list[tuple[str, str]]:
        shots: Sequence[tuple[str, str]] = self.examples
        if len(shots) > _SHOTS:
            shots = random.Random(question).sample(shots, min(len(shots), 2 * _SHOTS))
        # A training query is expanded too, and must not be shown its own gold passage.
        return [shot for shot in shots if shot[0].strip() != question][:_SHOTS]


ASK = Prompt(
    "",
    system="Answer the question in one or two sentences, as Wikipedia would.",
    max_tokens=160,
    embedded_max_tokens=48,
    temperature=0.7,
    greedy_first=True,
)
"""One short text that serves both to expand the query and to cross-check the answer."""

GENREAD = Prompt(
    "Generate a background document from Wikipedia to answer the given question.",
    max_tokens=300,
    temperature=0.95,
)
"""GenRead's zero-shot prompt (Yu et al., 2023), which gave COMBO its generated passages."""

CHAIN = Prompt(
    "Write two short Wikipedia documents that together answer the question, the first leading to the second. "
    'Begin them with "Document 1:" and "Document 2:".',
    max_tokens=300,
    embedded_max_tokens=128,
    temperature=0.95,
)
"""A generated chain, to be paired with retrieved ones, as COMBO does for HotpotQA."""

_EXAMPLES = (
    (
        "why does bread dough rise",
        "Bread dough rises because yeast ferments the sugars in flour and gives off carbon dioxide. Gluten, "
        "the elastic network of proteins formed by kneading, traps the gas in small bubbles, so the dough "
        "swells. Fermentation is faster in a warm place and stops when the heat of the oven kills the "
        "yeast.",
    ),
    (
        "when did the suez canal open",
        "The Suez Canal opened on 17 November 1869, after ten years of construction led by the French "
        "diplomat Ferdinand de Lesseps. It runs through Egypt from Port Said on the Mediterranean to Suez "
        "on the Red Sea, and lets ships sail between Europe and Asia without going around Africa.",
    ),
    (
        "symptoms of iron deficiency",
        "Iron deficiency causes tiredness, pale skin, shortness of breath, headaches and brittle nails. "
        "Without enough iron the body makes too little haemoglobin, the protein in red blood cells that "
        "carries oxygen, which leads to anaemia. A blood test for ferritin confirms the diagnosis.",
    ),
    (
        "difference between a stock and a bond",
        "A stock is a share in the ownership of a company, whose holder may receive dividends and gains if "
        "its price rises. A bond is a loan to a company or government, which pays interest and returns the "
        "principal at maturity. Bondholders are paid before shareholders in a bankruptcy, so bonds carry "
        "less risk.",
    ),
)


def query2doc(examples: Sequence[tuple[str, str]] = _EXAMPLES) -> Prompt:
    """Query2doc's prompt (Wang et al., 2023). Of more than four examples, each query draws its own four."""
    return Prompt(
        "Write a passage that answers the given query:",
        system="Write only the passage. Never ask the user for clarification.",
        examples=tuple(examples),
        max_tokens=128,
        temperature=1.0,
    )
