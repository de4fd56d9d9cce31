"""What training the pair reader costs beside direct merging, at the paper's 10 + 10 passages of 200 tokens.

    COMBOQA_THREADS=1 python benchmarks/pair_cost.py DATA [--model NAME] [--updates N]

The methods take turns at an update on one question, in bf16. Memory is the weights, their gradients, AdamW's
two moments, and the tensors that autograd keeps for the backward pass, which makes it the same on any device.
"""

import argparse
import time
from pathlib import Path
from random import Random
from statistics import median

import torch

from comboqa.evaluate.datasets import read_examples
from comboqa.records import Passage, Unit
from comboqa.train.reader import Lesson, ReaderObjective
from comboqa.train.settings import ReaderTraining


def update(objective: ReaderObjective, optimizer: torch.optim.Optimizer, lesson: Lesson) -> tuple[float, int]:
    """CPU seconds, and the bytes kept for the backward pass."""
    kept = {}

    def note(tensor: torch.Tensor) -> torch.Tensor:
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    start = time.process_time()
    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor), torch.autocast("cpu"):
        loss = objective.loss([(lesson, Random(0))])
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    weights = {each.untyped_storage().data_ptr() for each in objective.trainee.model.parameters()}
    return time.process_time() - start, sum(size for place, size in kept.items() if place not in weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="google/flan-t5-small")
    parser.add_argument("--updates", type=int, default=3)
    options = parser.parse_args()
    example = next(read_examples(options.data / "merge/nq.jsonl"))
    # Only lengths matter here, and these texts are long enough to fill their budgets.
    texts = [" ".join([each.text] * 200) for each in example.question.retrieved]
    lessons = {
        "direct": Lesson(example, [*map(Unit, texts), *(Unit(retrieved=Passage(text)) for text in texts)]),
        "combo": Lesson(example, [Unit(text, Passage(text)) for text in texts]),
    }
    objective = ReaderObjective(ReaderTraining(model=options.model, passage_tokens=200, dropout=0))
    model = objective.trainee.model.train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-6, fused=True)
    fixed = 4 * sum(each.nbytes for each in model.parameters())

    turns = [
        [update(objective, optimizer, each) for each in lessons.values()] for _ in range(options.updates + 1)
    ]
    costs = []
    # The first turn only warms up.
    for method, measured in zip(lessons, zip(*turns[1:], strict=True), strict=True):
        seconds, kept = map(median, zip(*measured, strict=True))
        costs.append((seconds, fixed + kept, kept))
        print(f"{method}: {seconds:.2f} CPU s, {(fixed + kept) / 1e9:.2f} GB ({kept / 1e9:.2f} activations)")
    more = [f"{pairs / direct - 1:+.0%}" for direct, pairs in zip(*costs, strict=True)]
    print("Pairs: {} time, {} memory, {} activations".format(*more))


if __name__ == "__main__":
    main()
