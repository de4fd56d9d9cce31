"""COMBO with every model run by stock transformers in float32.

What takes no model (wording, agreement of answers, matching) is ComboQA's, so that the method is the same.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from sentence_transformers import CrossEncoder
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.modeling_outputs import BaseModelOutput

from comboqa.merge.agreement import AgreementScorer
from comboqa.merge.arrange import arrange
from comboqa.merge.phrasing import with_question_mark, with_title
from comboqa.merge.scorer import score_all
from comboqa.models.kinds import Floats
from comboqa.read.spelling import as_spelled_in
from comboqa.read.template import INSTRUCTION, suited_to
from comboqa.records import Passage, Reading, Unit
from comboqa.retrieve.narrow import narrow
from comboqa.retrieve.rerank import rerank

from ..worker import Task, Work, serve

_ANSWER_TOKENS = 32


class FloatReranker:
    def __init__(self, name: str) -> None:
        self._model = CrossEncoder(name, activation_fn=torch.nn.Identity())

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return np.asarray(self._model.predict(list(pairs), batch_size=2, show_progress_bar=False))


class FloatReader:
    """Fusion-in-Decoder. Units are encoded without padding, and the views are decoded in one batch."""

    def __init__(self, name: str) -> None:
        self._model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)
        self._tokenizer = AutoTokenizer.from_pretrained(name)

    def read(self, question: str, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        if not (distinct := list(dict.fromkeys(map(tuple, views)))):
            return []
        template = suited_to(question, INSTRUCTION)
        closing = template.closing.format(question=with_question_mark(question))
        states = [torch.cat([self._encode(unit, closing) for unit in view]) for view in distinct]
        output = self._model.generate(
            encoder_outputs=BaseModelOutput(pad_sequence(states, batch_first=True)),
            attention_mask=pad_sequence([torch.ones(len(rows)) for rows in states], batch_first=True),
            # The reader is made to answer, as ComboQA's is for its best guess.
            begin_suppress_tokens=self._tokenizer.encode(template.refusal)[:1],
            max_new_tokens=_ANSWER_TOKENS,
            return_dict_in_generate=True,
            output_logits=True,
        )
        steps = self._model.compute_transition_scores(output.sequences, output.logits, normalize_logits=True)
        readings = dict(
            zip(distinct, map(self._reading, distinct, output.sequences[:, 1:], steps), strict=True)
        )
        return [readings[tuple(view)] for view in views]

    def _encode(self, unit: Unit, closing: str) -> torch.Tensor:
        halves = [self._tokenizer.encode(text, add_special_tokens=False) for text in _texts(unit)]
        tokens = [token for half in halves for token in half[: INSTRUCTION.passage_tokens]]
        return self._model.encoder(torch.tensor([tokens + self._tokenizer.encode(closing)]))[0][0]

    def _reading(self, view: Sequence[Unit], tokens: torch.Tensor, steps: torch.Tensor) -> Reading:
        written = tokens != self._tokenizer.pad_token_id
        text = self._tokenizer.decode(tokens[written]).removesuffix("</s>")
        answer = as_spelled_in(text, [text for unit in view for text in _texts(unit)])
        return Reading(answer, math.exp(steps[written].sum()))


def _texts(unit: Unit) -> list[str]:
    return [text for text in (unit.generated, unit.retrieved and with_title(unit.retrieved)) if text]


def load(reranker: str, reader: str) -> Work:
    ranker, fid = FloatReranker(reranker), FloatReader(reader)

    def answer(task: Task) -> str:
        question, generated = task["question"], task["generated"]
        given = [narrow(question, Passage(each["text"]), ranker) for each in task["ctxs"]]
        retrieved = rerank(question, given, ranker)
        scorer = AgreementScorer(lambda views: fid.read(question, views))
        scores = score_all(scorer, question, generated, retrieved)
        pairs = arrange("combo", generated, retrieved, lambda: scores)
        return fid.read(question, [pairs])[0].answer

    return lambda job: list(map(answer, job))


if __name__ == "__main__":
    with torch.inference_mode():
        serve(load)
