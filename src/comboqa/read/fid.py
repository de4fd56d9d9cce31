"""Fusion-in-Decoder: units are encoded apart, and one decoder attends over all of them."""

import math
from collections.abc import Sequence
from typing import Self

from tokenizers import Tokenizer

from comboqa.models.checkpoint import description, open_tokenizer
from comboqa.models.kinds import Decoder, EncoderDecoder, Floats, View
from comboqa.models.load import load_encoder_decoder
from comboqa.read.spelling import as_spelled_in
from comboqa.read.template import INSTRUCTION, Template, with_question_mark, with_title
from comboqa.records import Reading, Unit

_QUESTION_TOKENS = 128
_ANSWER_TOKENS = 32


class FidReader:
    def __init__(self, network: EncoderDecoder, tokenizer: Tokenizer, template: Template) -> None:
        self.network, self.tokenizer, self.template = network, tokenizer, template
        # A document that contains "</s>" means those four characters.
        self.tokenizer.encode_special_tokens = True

    @classmethod
    def load(cls, name: str) -> Self:
        network, folder = load_encoder_decoder(name)
        recorded = description(folder, "comboqa.json").get("template")
        return cls(network, open_tokenizer(folder), Template(**recorded) if recorded else INSTRUCTION)

    def open(self, question: str) -> "FidSession":
        return FidSession(self, question)

    def tokens(self, question: str, unit: Unit) -> list[int]:
        """The encoder's input for one unit."""
        template, halves = self.template, []
        if unit.generated is not None:
            halves.append(f"{template.generated_prefix} {unit.generated}")
        if unit.retrieved is not None:
            halves.append(f"{template.retrieved_prefix} {with_title(unit.retrieved)}")
        if unit.retrieved_first:
            halves.reverse()
        question = with_question_mark(question)
        pieces = [
            (template.opening.format(question=question), _QUESTION_TOKENS),
            *((half, template.passage_tokens) for half in halves),
            (template.closing.format(question=question), _QUESTION_TOKENS),
        ]
        tokens = []
        for text, budget in pieces:
            tokens += self.tokenizer.encode(text.strip(), add_special_tokens=False).ids[:budget]
        return [*tokens, *self.tokenizer.encode("").ids]


class FidSession:
    """Encodes each unit once, however many views hold it."""

    def __init__(self, reader: FidReader, question: str) -> None:
        self._reader, self._question = reader, question
        self._states: dict[Unit, Floats] = {}
        self._last_decoder: tuple[list[Unit], Decoder] | None = None

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        filled = [view for view in views if view]
        written = iter(self._generate(filled) if filled else ())
        return [self._reading(*next(written), view) if view else Reading("", 0.0) for view in views]

    def likelihoods(self, views: Sequence[Sequence[Unit]], answers: Sequence[str]) -> list[float]:
        """The log-probability of each answer under the view at the same position."""
        decoder, positions = self._decoder(views)
        return decoder.score(positions, [self._reader.tokenizer.encode(answer).ids for answer in answers])

    def _generate(self, views: Sequence[Sequence[Unit]]) -> list[tuple[list[int], float]]:
        decoder, positions = self._decoder(views)
        return decoder.generate(positions, _ANSWER_TOKENS)

    def _decoder(self, views: Sequence[Sequence[Unit]]) -> tuple[Decoder, list[View]]:
        units = list(dict.fromkeys(unit for view in views for unit in view))
        if self._last_decoder is None or not set(units) <= set(self._last_decoder[0]):
            new = [unit for unit in units if unit not in self._states]
            encoded = self._reader.network.encode([self._reader.tokens(self._question, unit) for unit in new])
            self._states.update(zip(new, encoded, strict=True))
            self._last_decoder = units, self._reader.network.decoder([self._states[unit] for unit in units])
        units, decoder = self._last_decoder
        position = {unit: number for number, unit in enumerate(units)}
        return decoder, [[position[unit] for unit in view] for view in views]

    def _reading(self, tokens: list[int], log_probability: float, view: Sequence[Unit]) -> Reading:
        text = self._reader.tokenizer.decode(tokens, skip_special_tokens=False)
        seen = [with_title(unit.retrieved) for unit in view if unit.retrieved]
        seen += [unit.generated for unit in view if unit.generated]
        return Reading(as_spelled_in(text.removesuffix("</s>"), seen), math.exp(log_probability))
