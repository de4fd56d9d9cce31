import math

import pytest
from scripted_llm import ScriptedLLM, chat, error

from comboqa.generate.load import load_model
from comboqa.read.prompted import UNSCORED_PROBABILITY, PromptedReader
from comboqa.records import Passage, Reading, Unit

LYON = Passage("The Lyon plant opened in 2019.", title="Plants")
ONE_VIEW = [[Unit(retrieved=LYON)]]


def read(script, views=ONE_VIEW):
    with ScriptedLLM(script) as server:
        session = PromptedReader(load_model(None, server.url)).open("When did it open")
        readings = session.read(views)
    return readings, server.requests


def test_each_view_is_one_prompt_in_order_and_nothing_is_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("COMBOQA_CACHE", str(tmp_path))
    view = [Unit("First.", LYON), Unit("Last.", Passage("Third."), retrieved_first=True)]
    readings, (request,) = read(lambda request: "2019", [view])
    assert [reading.answer for reading in readings] == ["2019"]
    places = [request.prompt.index(text) for text in ("First.", "(Plants) The", "Third.", "Last.", "open?")]
    assert places == sorted(places)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ('Answer: "2019".', "2019"),
        ("<think>Hm.</think>**2019**\nThe passage says so.", "2019"),
        ("the U.S.", "the U.S."),
        ("Unknown Pleasures", "Unknown Pleasures"),
        ("unknown", ""),
        ("The passages do not say.", ""),
        ("", ""),
    ],
)
def test_replies_become_short_answers(reply, answer):
    assert read(lambda request: reply)[0] == [Reading(answer, UNSCORED_PROBABILITY if answer else 0)]


def test_the_probability_is_that_of_the_answers_tokens():
    steps = [{"2016?": -5}, {"</think>": -1}, {"20": math.log(0.5)}, {"19": math.log(0.6)}]
    (reading,), _ = read(lambda request: chat("2016?</think>2019", logprobs=steps))
    assert reading == Reading("2019", pytest.approx(0.3))


def test_a_server_without_probabilities():
    readings, _ = read(lambda request: error(400, "Bad request") if "logprobs" in request.body else "2019")
    assert readings == [Reading("2019", UNSCORED_PROBABILITY)]


def test_the_embedded_model_reads():
    session = PromptedReader(load_model()).open("When did the Lyon plant open?")
    (reading,) = session.read(ONE_VIEW)
    assert "2019" in reading.answer
    assert 0 < reading.probability < 1
