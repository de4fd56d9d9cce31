import pytest
from hashing_embedder import HashingEmbedder

from comboqa.index.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / "index"))


@pytest.fixture
def embedder():
    return HashingEmbedder()


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    return folder
