"""Tiny untrained models with real tokenizers, and a few invented questions for them to learn."""

import json
from pathlib import Path

import pytest

from comboqa.cli.main import run
from comboqa.models import hub, load
from comboqa.models.converted import converted_folder
from comboqa.models.kinds import DEFAULT_READER, DEFAULT_RERANKER

KEEPERS = {"Orla": "Martin", "Brede": "Helen", "Tarn": "Peter", "Skye": "Anna"}


def keeper_text(place, keeper):
    return f"The {place} lighthouse is kept by {keeper}."


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="session")
def lines():
    return write_lines


@pytest.fixture(scope="session")
def records():
    """Each retrieves an evidential passage and another, and generates a consistent and a conflicting one."""
    return [
        {
            "question": f"Who keeps the {place} lighthouse?",
            "answers": [keeper],
            "ctxs": [{"text": keeper_text(place, keeper)}, {"text": f"It often rains at {place}."}],
            "generated": [keeper_text(place, keeper), keeper_text(place, "Napoleon")],
            "positive_ctxs": [{"text": keeper_text(place, keeper)}],
            "hard_negative_ctxs": [{"text": f"It often rains at {place}."}],
            "evidentiality": [{"ctx": 0, "label": True}, {"ctx": 1, "label": False}],
            "consistency": [{"generated": row, "ctx": 0, "label": not row} for row in (0, 1)],
        }
        for place, keeper in KEEPERS.items()
    ]


@pytest.fixture(scope="session")
def questions(records, tmp_path_factory):
    """A file that suits every trainer."""
    return write_lines(tmp_path_factory.mktemp("questions") / "questions.jsonl", records)


@pytest.fixture(scope="session")
def reworded(records, tmp_path_factory):
    """The same cases in other words, so that they may serve as a dev set."""
    others = [record | {"question": f"So {record['question']}"} for record in records]
    return write_lines(tmp_path_factory.mktemp("questions") / "reworded.jsonl", others)


def saved(folder, make, tokenizer_of):
    import torch
    from transformers import AutoTokenizer

    torch.manual_seed(0)
    make().save_pretrained(folder)
    AutoTokenizer.from_pretrained(hub.fetch(tokenizer_of)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    from transformers import T5Config, T5ForConditionalGeneration

    config = T5Config(d_model=32, d_kv=8, d_ff=64, num_layers=1, num_heads=4, decoder_start_token_id=0)
    return saved(tmp_path_factory.mktemp("t5"), lambda: T5ForConditionalGeneration(config), DEFAULT_READER)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    from transformers import BertConfig, BertModel

    config = BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=4, intermediate_size=64)
    return saved(tmp_path_factory.mktemp("bert"), lambda: BertModel(config), DEFAULT_RERANKER)


@pytest.fixture
def floats(monkeypatch):
    """Models run in torch, as they do on a GPU, which spares converting each."""
    monkeypatch.setenv("COMBOQA_DEVICE", "cpu:0")
    load.gpu.cache_clear()
    yield
    load.gpu.cache_clear()


@pytest.fixture
def int8(monkeypatch, tmp_path):
    """Conversions of what a test trains stay out of the real cache. The default models' are borrowed."""
    defaults = (
        converted_folder(DEFAULT_READER, "seq2seq"),
        converted_folder(DEFAULT_RERANKER, "classification"),
    )
    (tmp_path / "models").mkdir()
    for folder in defaults:
        (tmp_path / "models" / folder.name).symlink_to(folder)
    monkeypatch.setenv("COMBOQA_CACHE", str(tmp_path))
    return tmp_path / "models"


@pytest.fixture
def command(capsys):
    """Runs a command. Keywords become settings, with `__` for the dot."""

    def call(*arguments, **settings):
        assignments = [f"--set={name.replace('__', '.')}={value}" for name, value in settings.items()]
        return run([*map(str, arguments), *assignments]), *capsys.readouterr()

    return call


@pytest.fixture
def succeed(command):
    """Runs a command that must succeed, and gives its JSON, which is a list if there are several lines."""

    def call(*arguments, **settings):
        status, out, err = command(*arguments, "--json", **settings)
        assert status == 0, err
        printed = list(map(json.loads, out.splitlines()))
        return printed[0] if len(printed) == 1 else printed

    return call
