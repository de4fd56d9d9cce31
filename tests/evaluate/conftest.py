import json
from pathlib import Path

import pytest

from comboqa import ComboQA
from comboqa.cli.main import run


@pytest.fixture(autouse=True)
def private_cache(monkeypatch, tmp_path):
    """Corpus indexes and generated texts stay out of the real cache, where the models are."""
    for module in ("comboqa.evaluate.collection", "comboqa.generate.cache"):
        monkeypatch.setattr(f"{module}.cache_folder", lambda: tmp_path)


class Commands:
    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments):
        return run([str(each) for each in arguments]), *self._capsys.readouterr()

    def results(self, *arguments):
        status, out, err = self("eval", *arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    def means(self, *arguments):
        """The main metric of each row."""
        results = self.results(*arguments)
        return {row["name"]: row["scores"][results["metric"]]["mean"] for row in results["rows"]}


@pytest.fixture
def comboqa(capsys, monkeypatch, qa):
    """The command line, on the session's models."""

    def with_loaded_models(index, **models):
        opened = ComboQA(index, **models)
        for stage in ("embedder", "reranker", "reader", "extractor"):
            setattr(opened.stages, stage, getattr(qa.stages, stage))
        return opened

    monkeypatch.setattr("comboqa.api.ComboQA", with_loaded_models)
    return Commands(capsys)


@pytest.fixture
def jsonl():
    def write(name, records):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return name

    return write
