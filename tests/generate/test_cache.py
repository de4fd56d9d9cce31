from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from scripted_llm import ScriptedLLM, chat

from comboqa.generate.load import load_model
from comboqa.generate.prompts import GENREAD
from comboqa.generate.sampling import PromptedGenerator


@pytest.fixture
def server():
    with ScriptedLLM(lambda request: chat(f"Text {request.body['seed']}.")) as running:
        yield running


def generate(server, samples=1, name="one", prompt=GENREAD, questions=("private question",)):
    return PromptedGenerator(load_model(name, server.url), prompt).generate(questions, samples)


def test_only_new_samples_are_paid_for(server):
    assert generate(server, 2) == generate(server, 2) == [["Text 1.", "Text 2."]]
    assert generate(server, 3) == [["Text 1.", "Text 2.", "Text 3."]]
    assert len(server.requests) == 3


def test_model_server_prompt_and_settings_are_in_the_key(server):
    generate(server)
    generate(server, name="two")
    for change in ({"instruction": "Write."}, {"temperature": 0.5}, {"max_tokens": 9}):
        generate(server, prompt=replace(GENREAD, **change))
    assert len(server.requests) == 5
    with ScriptedLLM(lambda request: "Other.") as other:
        assert generate(other) == [["Other."]]


def test_the_cache_is_private_and_holds_no_question(server, generations):
    generate(server)
    (folder,) = generations.iterdir()
    (file,) = folder.rglob("*.json")
    assert folder.stat().st_mode & 0o077 == file.stat().st_mode & 0o077 == 0
    assert "private" not in file.read_text()


def test_damaged_and_empty_entries_are_fetched_again(server, generations):
    generate(server)
    next(generations.rglob("*.json")).write_text('{"te')
    server.script = lambda request: ""
    assert generate(server) == [[]]
    server.script = lambda request: "Again."
    assert generate(server) == [["Again."]]


def test_an_unwritable_cache_warns_once(server, generations, caplog):
    generations.write_text("a file in the way")
    assert generate(server, 2) == [["Text 1.", "Text 2."]]
    assert caplog.text.count("not being kept") == 1


def test_an_interrupted_batch_keeps_what_arrived(server):
    class Interrupted:
        model, embedded = load_model("one", server.url), False
        identity = model.identity

        def complete(self, requests):
            yield from self.model.complete(requests[:2])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        PromptedGenerator(Interrupted(), GENREAD).generate(list("abc"), 1)
    assert generate(server, questions=list("abc")) == [["Text 1."]] * 3
    assert len(server.requests) == 3


def test_writers_may_race(server, generations):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: generate(server, questions=list("abcabc")), range(4)))
    assert results == [[["Text 1."]] * 6] * 4
    assert sum(path.is_file() for path in generations.rglob("*")) == 3
