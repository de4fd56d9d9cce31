import json
from pathlib import Path

import numpy as np
import pytest

from comboqa.merge.discriminators import JOBS, Discriminator
from comboqa.merge.matching import Scores
from comboqa.records import Passage
from comboqa.train.config import Config
from comboqa.train.discriminators import train_discriminators
from comboqa.train.judging import binary_figures, judge_scorer
from comboqa.train.labels import read_labels

QUICK = {"mining__min_labels": 1, "discriminators__dropout": 0}


def test_both_fit_a_tiny_set_and_ask_loads_them_in_int8(succeed, int8, lines, questions, records, tiny_bert):
    training = ("--model", tiny_bert, "--out", "scorer", "--steps", 50, "--learning-rate", 0.005)
    succeed("train", "discriminators", questions, *training, **QUICK)
    asked = lines("asked.jsonl", records[:1])
    answer = succeed("ask", "--batch", asked, "--scorer", "scorer", "--method", "combo", "--explain")
    explanation = answer["explanation"]
    assert explanation["evidentiality"] == pytest.approx([1, 0], abs=0.2)
    assert [row[0] for row in explanation["consistency"]] == pytest.approx([1, 0], abs=0.2)
    assert explanation["pairs"][0]["relation"] == "compatible"
    # Consistency is not scored against the passage that holds no evidence.
    assert [row[1] for row in explanation["consistency"]] == [0, 0]
    assert all(list(int8.glob(f"{job}-classification-*/encoder.onnx")) for job in JOBS)


def test_a_rare_class_weighs_as_much_as_a_common_one(succeed, floats, lines, records, tiny_bert):
    """One text is labelled both ways, seven to one, so the best guess for it shows the classes' weights."""
    labels = [{"ctx": 0, "label": number == 0} for number in range(8)]
    skewed = lines("skewed.jsonl", [records[0] | {"evidentiality": [label]} for label in labels])
    training = ("--model", tiny_bert, "--out", "scorer", "--learning-rate", 0.01)
    succeed(
        "train", "discriminators", skewed, *training, evidentiality__steps=20, consistency__steps=1, **QUICK
    )
    trained = Discriminator.load(Path("scorer/evidentiality"), "evidentiality")
    pair = ("", Passage(**records[0]["ctxs"][0]))
    assert trained.probabilities(records[0]["question"], [pair]) == pytest.approx([0.5], abs=0.1)


def test_too_few_labels_are_made_up_for_by_a_warm_start(command, floats, lines, records, tiny_bert):
    own, other = lines("own.jsonl", records[:1]), lines("other.jsonl", records[1:3])
    arguments = ("train", "discriminators", own, "--model", tiny_bert, "--out", "scorer", "--steps", 2)
    status, _, err = command(*arguments, mining__min_labels=2)
    assert status == 1 and "Too few labels to train on: 1 evidential" in err

    warm = ("--warm-start", other, "--dev", lines("dev.jsonl", records[3:]))
    status, out, _ = command(*arguments, *warm, mining__min_labels=2, discriminators__lora_rank=2)
    assert status == 0 and "Three-class accuracy on 4 pairs" in out
    for job in JOBS:
        training = json.loads(Path("scorer", job, "comboqa.json").read_text())["training"]
        assert Path(training["settings"]["model"]) == Path("scorer/warm-start", job)


def test_dev_labels_of_one_class_choose_no_checkpoint(lines, questions, records, tiny_bert):
    one_sided = records[0] | {"question": "Who else?", "consistency": records[0]["consistency"][:1]}
    config = Config({"mining": {"min_labels": 1}, "discriminators": {"model": str(tiny_bert), "steps": 1}})
    train, dev = read_labels(questions), read_labels(Path(lines("dev.jsonl", [one_sided])))
    summaries = train_discriminators(train, dev, [], config, Path("scorer"))
    assert ["dev" in summaries[job] for job in JOBS] == [True, False]


def test_figures_on_worked_examples(questions):
    outcomes = [(True, True)] * 3 + [(True, False)] + [(False, True)] * 2 + [(False, False)] * 4
    figures = {"labels": 10, "precision": 3 / 5, "recall": 3 / 4, "macro_f1": (6 / 9 + 8 / 11) / 2}
    assert binary_figures(outcomes) == pytest.approx(figures)

    trusting = Scores(np.array([0.9, 0.1]), np.full((2, 2), 0.9))
    judged = judge_scorer(read_labels(questions), lambda question: trusting)
    assert (judged["evidentiality"]["precision"], judged["consistency"]["precision"]) == (1, 0.5)
    assert judged["three_class"] == {"labels": 16, "accuracy": 0.75, "majority": 0.5}
