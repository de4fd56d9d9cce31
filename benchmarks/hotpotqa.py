"""One hop against two, on HotpotQA's pooled paragraphs: python benchmarks/hotpotqa.py DATA"""

import argparse
from pathlib import Path
from statistics import mean

from verdict_sets import hotpot_corpus

from comboqa import ComboQA
from comboqa.evaluate.metrics import exact_match, token_f1
from comboqa.options import Options
from comboqa.records import unchained

SETTINGS = {
    "one hop, retrieved": Options("retrieved", "never", hops=1, explain=True),
    "one hop, checked": Options("checked", "never", hops=1, explain=True),
    "as needed, checked": Options("checked", "never", explain=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/hotpotqa"))
    arguments = parser.parse_args()
    records, corpus = hotpot_corpus(arguments.data, "dev", arguments.work)
    qa = ComboQA(arguments.work / "index")
    qa.index(corpus)
    print("setting, questions: both paragraphs read, EM, F1, answered, right when answered")
    for name, options in SETTINGS.items():
        answers = list(qa.answers([each["question"] for each in records], options, qa.scope()))
        for kind in ("bridge", "comparison", "all"):
            rows, given = [], []
            for record, answer in zip(records, answers, strict=True):
                if kind in (record["type"], "all"):
                    read = {hop.title for hop in unchained(answer.explanation.retrieved)}
                    both = read >= {title for title, _ in record["supporting_facts"]}
                    scores = [
                        score(answer.best_guess, [record["answer"]]) for score in (exact_match, token_f1)
                    ]
                    rows.append([both, *scores, answer.answer is not None])
                    given += [scores[1] >= 0.5] if answer.answer is not None else []
            figures = (*map(mean, zip(*rows, strict=True)), mean(given))
            print(f"{name}, {len(rows)} {kind}:", *(f"{100 * each:.1f}" for each in figures), flush=True)


if __name__ == "__main__":
    main()
