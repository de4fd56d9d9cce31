import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/own-passages.md"


def test_the_example_in_the_docs_prints_what_they_show(sharing_models, monkeypatch, capsys):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL))
    monkeypatch.setattr("comboqa.api.ComboQA", lambda: sharing_models(".comboqa"))
    exec(blocks["python"], {})
    assert capsys.readouterr().out == blocks["text"]
    assert len(blocks["python"].splitlines()) <= 10
    assert not list(Path().iterdir())
