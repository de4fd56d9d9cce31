"""Haystack's ExtractiveReader on the passages that ComboQA read.

    python benchmarks/verdict.py DATA --export build/passages.jsonl
    PYTHONPATH=src PEER/bin/python benchmarks/extractive_reader.py build/passages.jsonl

PEER is an environment of its own, made from speed/peer/requirements.txt.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from speed.peer.reader import Document, load_reader

from comboqa.evaluate.metrics import exact_match, token_f1


def main() -> None:
    reader = load_reader()
    exact, folder = defaultdict(list), []
    for record in map(json.loads, Path(sys.argv[1]).read_text().splitlines()):
        name, answers = record["set"], record["answers"]
        documents = [
            Document(content=text, meta={"side": side})
            for side in ("retrieved", "generated")
            for text in record[side]
        ]
        spans = reader.run(record["question"], documents, top_k=20 * len(documents))["answers"]
        spans = [span for span in spans if span.data]
        # Spans are scored independently of each other, so one run serves with and without generated text.
        alone = next((span for span in spans if span.document.meta["side"] == "retrieved"), None)
        guesses = {"retrieved": alone.data if alone else "", "both": spans[0].data if spans else ""}
        right = {side: exact_match(guess, answers) for side, guess in guesses.items()}
        if record["generated"]:
            for side, is_right in right.items():
                exact[name, side].append(is_right)
        else:
            folder.append((alone.score if alone else 0, bool(answers), token_f1(guesses["both"], answers)))
        if name == "nq-swapped" and right["retrieved"]:
            exact[name, "still right"].append(right["both"])
    for (name, side), flags in exact.items():
        print(f"{name}, {side}: {100 * mean(flags):.1f} of {len(flags)}")
    # In the peer's favour, its threshold is chosen on these very questions.
    uncovered = sorted((score for score, covered, _ in folder if not covered), reverse=True)
    threshold = uncovered[len(uncovered) // 20]
    answered = mean(score > threshold for score, covered, _ in folder if covered)
    precision = mean(overlap >= 0.5 for score, _, overlap in folder if score > threshold)
    print(f"at 5% of uncovered: {100 * answered:.1f} of covered, {100 * precision:.1f} right")
    print(
        f"best guesses right: {100 * mean(overlap >= 0.5 for _, covered, overlap in folder if covered):.1f}"
    )


if __name__ == "__main__":
    main()
