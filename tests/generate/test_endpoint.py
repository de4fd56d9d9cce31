import pytest

from comboqa.errors import UsageError
from comboqa.generate.endpoint import Endpoint


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "theirs"),
        ("https://EU.api.openai.com", "theirs"),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com.example.test/v1", ""),
        ("https://myapi.openai.com/v1", ""),
        ("https://example.test/api.openai.com", ""),
        ("http://localhost:8000/v1", ""),
    ],
)
def test_openais_key_is_for_openai_alone(url, key):
    assert Endpoint.parse(url, {"OPENAI_API_KEY": "theirs"}).key == key
    ours = Endpoint.parse(url, {"OPENAI_API_KEY": "theirs", "COMBOQA_API_KEY": " ours\n"})
    assert ours.key == "ours"
    assert "ours" not in repr(ours)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_urls_as_people_type_them(path):
    assert Endpoint.parse(f"http://localhost:8000{path}", {}).url == "http://localhost:8000/v1"


@pytest.mark.parametrize(
    ("url", "environment"),
    [
        ("localhost:8000", {}),
        ("http://localhost:port", {}),
        ("http://me:secret@localhost", {}),
        ("http://localhost/v1?key=secret", {}),
        ("http://localhost", {"COMBOQA_API_KEY": "secret\nkey"}),
        ("http://localhost", {"COMBOQA_LLM_TIMEOUT": "soon"}),
    ],
)
def test_bad_settings_are_refused_without_showing_secrets(url, environment):
    with pytest.raises(UsageError) as raised:
        Endpoint.parse(url, environment)
    assert "secret" not in str(raised.value)
