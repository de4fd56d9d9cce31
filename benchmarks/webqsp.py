"""WebQSP over its pooled Freebase triples, from the graph alone.

    python benchmarks/webqsp.py DATA INDEX [--split report|develop] [--save FILE]

`develop` is the even lines, counting from 0, on which settings were chosen. `report` is the odd lines.
The first item of a best guess counts for hits@1, and all its items for F1.
"""

import argparse
import json
from collections.abc import Sequence, Set
from pathlib import Path
from statistics import mean

from comboqa import ComboQA
from comboqa.evaluate.metrics import exact_match, normalize

SPLITS = {"report": slice(1, None, 2), "develop": slice(0, None, 2)}


def items(guess: str, names: Set[str]) -> list[str]:
    """A list cut at its commas, except those inside a name of the graph, such as "Washington, D.C."."""
    pieces, found = guess.split(", "), []
    while pieces:
        length = max((n for n in range(1, len(pieces) + 1) if ", ".join(pieces[:n]) in names), default=1)
        found.append(", ".join(pieces[:length]))
        del pieces[:length]
    return found


def set_f1(predicted: Sequence[str], answers: Sequence[str]) -> float:
    ours, gold = set(map(normalize, predicted)), set(map(normalize, answers))
    return 2 * len(ours & gold) / (len(ours) + len(gold))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("--split", choices=SPLITS, default="report")
    parser.add_argument("--save", type=Path, help="write each answer there as a JSON line")
    options = parser.parse_args()
    graph = options.data / "graph/freebase.triples.tsv"
    cells = [line.split("\t") for line in graph.read_text(encoding="utf-8").splitlines()]
    names = {cell for subject, _, target in cells for cell in (subject, target)}
    in_graph = set(map(normalize, names))
    lines = (options.data / "webqsp.jsonl").read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines[SPLITS[options.split]]]

    answers = list(
        ComboQA(options.index).ask_many([each["question"] for each in records], graph, generate="never")
    )
    cases = [
        (items(answer.best_guess, names), each["answers"])
        for answer, each in zip(answers, records, strict=True)
    ]
    hits = [exact_match(guess[0], gold) for guess, gold in cases]
    given = [hit for hit, answer in zip(hits, answers, strict=True) if answer.answer is not None]
    # A citation of a whole relation quotes no single fact, and so has no fields.
    gathered = [
        mean(exact_match(item, gold) for item in guess)
        for answer, (guess, gold) in zip(answers, cases, strict=True)
        if answer.answer is not None and not answer.citations[0].fields
    ]
    reachable = [[each for each in gold if normalize(each) in in_graph] for _, gold in cases]
    figures = {
        "hits@1": mean(hits),
        "F1 over the full answer set": mean(set_f1(guess, gold) for guess, gold in cases),
        "F1 of the first item alone": mean(set_f1(guess[:1], gold) for guess, gold in cases),
        "F1 of every right answer in the graph": mean(
            set_f1(found, gold) for found, (_, gold) in zip(reachable, cases, strict=True)
        ),
        "questions with a right answer in the graph": mean(map(bool, reachable)),
        "questions answered": len(given) / len(hits),
        "hits@1 of those answered": mean(given or [0]),
        "questions answered with a whole relation": len(gathered) / len(hits),
        "precision of their items": mean(gathered or [0]),
    }
    print(f"{len(records)} questions")
    for name, value in figures.items():
        print(f"{100 * value:5.1f}  {name}")
    if options.save:
        saved = (
            answer.to_json() | {"answers": gold} for answer, (_, gold) in zip(answers, cases, strict=True)
        )
        options.save.write_text("".join(json.dumps(each) + "\n" for each in saved), encoding="utf-8")


if __name__ == "__main__":
    main()
