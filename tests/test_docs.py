"""The docs' links lead somewhere, and their first examples run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def test_every_link_has_its_file():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("page", "printed"),
    [("README.md", "Beatriz Antunes line 5"), ("docs/asking.md", "Maelle Garnier It was designed")],
)
def test_the_python_example(page, printed, sharing_models, examples, monkeypatch, capsys):
    Path("examples").symlink_to(examples)
    monkeypatch.setattr("comboqa.api.ComboQA", lambda: sharing_models(".comboqa"))
    exec(re.search(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith(printed)
