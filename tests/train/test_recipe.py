import json
from pathlib import Path

import pytest

from comboqa.evaluate.datasets import Example
from comboqa.merge.arrange import PAPER_METHODS
from comboqa.merge.discriminators import JOBS
from comboqa.records import Question
from comboqa.train.config import SHIPPED, Config, parse_layer, read_layer
from comboqa.train.recipe import Splits


def stamps():
    files = (
        path for pattern in ("**/*.safetensors", "journal/*.jsonl") for path in Path("run").glob(pattern)
    )
    return {str(path): path.stat().st_mtime_ns for path in files}


def test_the_recipe_runs_to_its_table_and_repeats_no_step(
    command, floats, lines, records, questions, tiny_t5, tiny_bert
):
    dev, test = ([records[n] | {"question": f"So {records[n]['question']}"}] for n in (0, 1))
    Path("tiny.toml").write_text(
        f"mining.min_labels = 1\ndiscriminators = {{ model = '{tiny_bert}', steps = 2 }}\n"
        f"[reader]\nmodel = '{tiny_t5}'\nlearning_rate = 0.02\ndropout = 0\nmicro_batch = 4\n"
        "steps = 2\ndev_every = 100\n[reader-combo]\nsteps = 60\n"
    )
    held_out = ("--dev", lines("dev.jsonl", dev), "--test", lines("test.jsonl", test))
    arguments = ("train", "combo", questions, *held_out, "--config", "tiny.toml", "--out", "run")
    status, _, err = command(*arguments)
    assert status == 1 and "Too few labels" in err
    first = stamps()

    status, out, err = command(*arguments, "--warm-start", questions)
    assert status == 0, err
    assert [line.split() for line in out.splitlines()[-3:]] == [
        ["method", "before", "after"],
        ["direct", "0.0", "0.0"],
        ["combo", "0.0", "100.0"],
    ]
    second = stamps()
    assert first.items() < second.items()
    status, out, _ = command(*arguments, "--warm-start", questions, "--json")
    assert json.loads(out) == json.loads(Path("run/results.json").read_text())
    assert stamps() == second
    assert Path("run").stat().st_mode & 0o077 == 0 and Path("run/.gitignore").read_text() == "*\n"


def test_splits_share_no_question_however_it_is_typed():
    texts = [text for n in range(30) for text in (f"Who is number {n}?", f"who is  number {n}")]
    splits = Splits.of([Example("1", Question(text), ("a",)) for text in texts], [], [])
    numbers = [
        {each.question.text.rstrip("?").split()[-1] for each in split} for split in vars(splits).values()
    ]
    assert list(map(len, numbers)) == [24, 3, 3] and len(set.union(*numbers)) == 30


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_configs_are_valid_and_named_in_the_help(command, name):
    config = Config(read_layer(name))
    trainings = [*map(config.reader, PAPER_METHODS), *map(config.discriminator, JOBS), config.retriever]
    assert {each.model for each in trainings} - {Config().reader("combo").model, Config().retriever.model}
    assert name in "".join(command("train", "combo", "--help")[1].split())


def test_later_layers_and_narrower_sections_win():
    paper = read_layer("combo")
    assert [Config(paper).reader(method).steps for method in ("combo", "direct")] == [10_000, 5_000]
    changed = Config(paper, parse_layer(["reader.epochs=2", "reader.model=my/t5", "reader.lora-rank = 8"]))
    reader = changed.reader("direct")
    assert (reader.steps, reader.epochs, reader.model, reader.lora_rank) == (None, 2, "my/t5", 8)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("reader asked.jsonl --steps 0", 2, "reader.steps cannot be 0"),
        ("reader asked.jsonl --learning-rate nan", 2, "reader.learning_rate cannot be nan"),
        ("reader asked.jsonl --set reader.step=3", 2, "Give one of: model, epochs, steps"),
        ("reader asked.jsonl --set steps", 2, "Write a setting as"),
        ("reader asked.jsonl --config big", 2, "or one of: combo"),
        ("reader asked.jsonl --config asked.jsonl", 2, "is not valid TOML"),
        ("reader asked.jsonl --upsample other.jsonl=5", 2, "as in asked.jsonl=5"),
        ("reader asked.jsonl --scorer nowhere", 2, "there is no such folder"),
        ("reader asked.jsonl --dev asked.jsonl", 1, "is also held out"),
        ("reader asked.jsonl --model {bert}", 1, "needs a T5-family model"),
        ("reader unanswered.jsonl", 1, "question 1 has no answer"),
        ("discriminators asked.jsonl", 1, "holds no silver labels"),
        ("retriever asked.jsonl", 2, "--corpus"),
        ("combo asked.jsonl", 1, "too few to hold any out"),
    ],
)
def test_a_mistake_is_named(command, lines, tiny_bert, arguments, status, message):
    lines("asked.jsonl", [{"question": "Who?", "answers": ["Anna"]}])
    lines("unanswered.jsonl", [{"question": "Who?"}])
    result = command("train", *arguments.format(bert=tiny_bert).split(), "--out", "out")
    assert result[0] == status and message in result[2]
