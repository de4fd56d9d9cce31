import pytest


@pytest.fixture(autouse=True)
def generations(tmp_path, monkeypatch):
    """An empty cache of texts for each test, while converted models stay where they are."""
    monkeypatch.setattr("comboqa.generate.cache.cache_folder", lambda: tmp_path / "cache")
    for name in ("COMBOQA_API_KEY", "COMBOQA_LLM_TIMEOUT", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "cache"
