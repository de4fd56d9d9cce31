from pathlib import Path

import pytest

from comboqa import ComboQA

pytest_plugins = ["s3_server"]

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def working_folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("here"))


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def qa(tmp_path_factory):
    """The default models over an index of the examples."""
    opened = ComboQA(tmp_path_factory.mktemp("examples") / "index")
    opened.index(EXAMPLES)
    return opened


@pytest.fixture
def sharing_models(qa):
    """Opens another index without loading the models again."""

    def open_index(index):
        other = ComboQA(index)
        for stage in ("embedder", "reranker", "reader", "extractor"):
            setattr(other.stages, stage, getattr(qa.stages, stage))
        return other

    return open_index
