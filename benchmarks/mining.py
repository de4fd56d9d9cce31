"""Mining with each passage encoded once, beside a call to the reader for every variant.

    COMBOQA_THREADS=1 python benchmarks/mining.py DATA [--reader NAME] [--questions N]

Both ways take turns on each question, in one process, and their CPU time is counted. A question has 10
retrieved and 10 generated passages. The data has 3 generated ones, so the next questions' fill the rest.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from comboqa.evaluate.datasets import Example, read_examples
from comboqa.models.kinds import DEFAULT_READER
from comboqa.read.fid import FidReader
from comboqa.read.reader import Reader
from comboqa.records import Unit
from comboqa.train.mining import mine_example
from comboqa.train.silver import Silver, mine

GENERATED = 10


def mine_by_encoding_anew(reader: Reader, example: Example) -> Silver:
    question = example.question

    def judge(views: Sequence[Sequence[Unit]]) -> list[bool]:
        return [example.is_right(reader.open(question.text).read([view])[0].answer) for view in views]

    return mine(question.retrieved, question.generated, judge)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--reader", default=DEFAULT_READER)
    parser.add_argument("--questions", type=int, default=8)
    options = parser.parse_args()
    examples = list(read_examples(options.data / "merge/nq.jsonl"))
    reader = FidReader.load(options.reader)
    mine_example(reader, examples[-1])

    seconds = {mine_example: 0.0, mine_by_encoding_anew: 0.0}
    same = pivotal = labels = 0
    for number, example in enumerate(examples[: options.questions]):
        texts = islice((text for each in examples[number:] for text in each.question.generated), GENERATED)
        filled = replace(example, question=replace(example.question, generated=tuple(texts)))
        found = []
        for way in seconds:
            start = time.process_time()
            found.append(way(reader, filled))
            seconds[way] += time.process_time() - start
        same += found[0] == found[1]
        pivotal += any(found[0].evidential.values())
        labels += len(found[0].evidential) + len(found[0].consistent)
    once, anew = (total / options.questions for total in seconds.values())
    print(
        f"CPU seconds a question: {once:.2f} encoding once, {anew:.2f} anew, {anew / once:.1f} times as long"
    )
    print(f"{labels} labels; {pivotal} questions needed inputs III and IV")
    print(f"The same labels for {same} of {options.questions} questions")


if __name__ == "__main__":
    main()
