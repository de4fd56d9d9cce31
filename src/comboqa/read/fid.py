"""Fusion-in-Decoder: units are encoded apart, and one decoder attends over all of them."""

import math
import threading
from collections.abc import Sequence
from typing import Self

from tokenizers import Tokenizer

from comboqa.merge.phrasing import with_question_mark, with_title
from comboqa.models.checkpoint import RECORD, description, open_tokenizer
from comboqa.models.kinds import Decoder, EncoderDecoder, Floats, View, Written
from comboqa.models.load import load_encoder_decoder
from comboqa.read.spelling import as_spelled_in
from comboqa.read.template import INSTRUCTION, Template, suited_to
from comboqa.records import Reading, Unit

_QUESTION_START, _QUESTION_END = 40, 90
"""The tokens kept of a long question. What it asks comes first or, more often, last."""
_ANSWER_TOKENS = 32


class _Latest(threading.local):
    """The decoder that a thread placed last. Its keys and values take 74 kB a token in T5-base: too much for
    every question of a group to keep, but worth keeping between a reading and the scoring that follows."""

    placed: "tuple[FidSession, dict[Unit, int], Decoder] | None" = None


class FidReader:
    def __init__(self, network: EncoderDecoder, tokenizer: Tokenizer, template: Template) -> None:
        self.network, self.tokenizer, self.template = network, tokenizer, template
        self.latest = _Latest()

    @classmethod
    def load(cls, name: str) -> Self:
        network, folder = load_encoder_decoder(name)
        recorded = description(folder, RECORD).get("template")
        return cls(network, open_tokenizer(folder), Template(**recorded) if recorded else INSTRUCTION)

    def open(self, question: str) -> "FidSession":
        return FidSession(self, question)

    def tokens(self, question: str, unit: Unit) -> list[int]:
        """The encoder's input for one unit."""
        template = suited_to(question, self.template)
        halves: list[tuple[str, int | None]] = []
        if unit.generated is not None:
            halves.append((f"{template.generated_prefix} {unit.generated}", template.passage_tokens))
        if unit.retrieved is not None:
            room = template.passage_tokens * max(len(unit.retrieved.hops), 1)
            halves.append((f"{template.retrieved_prefix} {with_title(unit.retrieved)}", room))
        if unit.retrieved_first:
            halves.reverse()
        question = self._shortened(with_question_mark(question))
        pieces: list[tuple[str, int | None]] = [
            (template.opening.format(question=question), None),
            *halves,
            (template.closing.format(question=question), None),
        ]
        tokens, (end,) = [], self.tokenizer.encode("").ids
        for text, budget in pieces:
            tokens += self.tokenizer.encode(text.strip(), add_special_tokens=False).ids[:budget]
        # A document that contains "</s>" does not end there.
        return [*(token for token in tokens if token != end), end]

    def _shortened(self, question: str) -> str:
        spans = self.tokenizer.encode(question, add_special_tokens=False).offsets
        if len(spans) <= _QUESTION_START + _QUESTION_END:
            return question
        return f"{question[: spans[_QUESTION_START][0]]} ... {question[spans[-_QUESTION_END][0] :]}"


class FidSession:
    """Encodes each unit once, however many views hold it."""

    def __init__(self, reader: FidReader, question: str) -> None:
        self._reader, self._question = reader, question
        self._states: dict[Unit, Floats] = {}

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        """The reader is made to answer; its wish to decline is reported beside the answer."""
        if not views:
            return []
        decoder, positions = self._decoder(views)
        template = suited_to(self._question, self._reader.template)
        refusal = self._reader.tokenizer.encode(template.refusal, add_special_tokens=False).ids
        avoid = refusal[0] if refusal else None
        readings = list(map(self._reading, decoder.generate(positions, _ANSWER_TOKENS, avoid), views))
        # "unpaid" begins with the same token as "unanswerable", so where that may be meant, let it speak.
        doubtful = [
            number
            for number, view in enumerate(views)
            if readings[number].refusal > 0.5 and any(avoid in self._passage_tokens(unit) for unit in view)
        ]
        if doubtful:
            freely = decoder.generate([positions[number] for number in doubtful], _ANSWER_TOKENS)
            for number, written in zip(doubtful, freely, strict=True):
                if written.tokens[: len(refusal)] != refusal:
                    readings[number] = self._reading(written, views[number])
        return readings

    def likelihoods(self, views: Sequence[Sequence[Unit]], answers: Sequence[str]) -> list[float]:
        """The log-probability of each answer under the view at the same position."""
        decoder, positions = self._decoder(views)
        return decoder.score(positions, [self._reader.tokenizer.encode(answer).ids for answer in answers])

    def _passage_tokens(self, unit: Unit) -> list[int]:
        text = f"{unit.generated or ''} {unit.retrieved.text if unit.retrieved else ''}"
        return list(self._reader.tokenizer.encode(text).ids)

    def _decoder(self, views: Sequence[Sequence[Unit]]) -> tuple[Decoder, list[View]]:
        units, latest = dict.fromkeys(unit for view in views for unit in view), self._reader.latest
        if not (latest.placed and latest.placed[0] is self and units.keys() <= latest.placed[1].keys()):
            # Dropped first, so that two are never held at once.
            latest.placed = None
            latest.placed = (
                self,
                {unit: number for number, unit in enumerate(units)},
                self._place(list(units)),
            )
        _, position, decoder = latest.placed
        return decoder, [[position[unit] for unit in view] for view in views]

    def _place(self, units: Sequence[Unit]) -> Decoder:
        new = {unit: self._reader.tokens(self._question, unit) for unit in units if unit not in self._states}
        self._states.update(zip(new, self._reader.network.encode(list(new.values())), strict=True))
        return self._reader.network.decoder([self._states[unit] for unit in units])

    def _reading(self, written: Written, view: Sequence[Unit]) -> Reading:
        text = self._reader.tokenizer.decode(written.tokens, skip_special_tokens=False)
        seen = [with_title(unit.retrieved) for unit in view if unit.retrieved]
        seen += [unit.generated for unit in view if unit.generated]
        answer = as_spelled_in(text.removesuffix("</s>"), seen)
        if answer and answer.casefold() == self._reader.template.refusal:
            # Barred from its word for declining, the reader may write it with a capital.
            return Reading("", 0.0, 1.0)
        return Reading(answer, math.exp(written.log_probability), written.avoided)
