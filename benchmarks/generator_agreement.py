"""How closely the embedded int8 generator follows its float model.

    python benchmarks/generator_agreement.py DATA [--model NAME] [--questions N]

The int8 model writes its greedy text for NQ training questions, and the float model is run over that text.
"""

import argparse
import json
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from scipy.special import log_softmax

from comboqa.generate.prompts import ASK
from comboqa.models import hub
from comboqa.models.causal import CausalModel
from comboqa.models.converted import converted_folder
from comboqa.models.kinds import DEFAULT_LLM, Floats
from comboqa.models.onnx_causal import OnnxCausal
from comboqa.models.pretrained import load_pretrained
from comboqa.models.writing import Job, Writing


class Recorded(Writing):
    def __init__(self, job: Job, ends: frozenset[int]) -> None:
        super().__init__(job, ends)
        self.logits: list[Floats] = []

    def advance(self, logits: Floats) -> None:
        self.logits.append(logits.copy())
        super().advance(logits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_LLM)
    parser.add_argument("--questions", type=int, default=40)
    options = parser.parse_args()
    with (options.data / "open/nq-train.jsonl").open(encoding="utf-8") as file:
        questions = [json.loads(line)["question"] for line in islice(file, options.questions)]

    folder = converted_folder(options.model, "causal")
    model = CausalModel(OnnxCausal(folder), folder, options.model)
    writings = [Recorded(Job(*model.prompt(ASK.chat(question)), 48), model.ends) for question in questions]
    reference = load_pretrained(hub.fetch(options.model), "causal")
    same, divergences = [], []
    for position in model.network.write(writings):
        writing = writings[position]
        steps = len(writing.logits)
        tokens = torch.tensor([[*writing.job.prompt, *writing.tokens[: steps - 1]]])
        with torch.inference_mode():
            exact = log_softmax(reference(tokens, logits_to_keep=steps).logits[0].numpy(), axis=1)
        rounded = log_softmax(np.array(writing.logits), axis=1)
        same += list(exact.argmax(axis=1) == rounded.argmax(axis=1))
        divergences += list((np.exp(exact) * (exact - rounded)).sum(axis=1))
    print(f"{len(same)} tokens: same choice {np.mean(same):.1%}, mean KL {np.mean(divergences):.4f} nats")


if __name__ == "__main__":
    main()
