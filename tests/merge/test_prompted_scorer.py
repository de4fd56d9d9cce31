from math import log

import pytest
from scripted_llm import ScriptedLLM, chat

from comboqa.generate.load import load_model
from comboqa.merge.prompted import PromptedScorer
from comboqa.records import Passage

LYON, OTHER = Passage("It opened in 2019.", title="Lyon"), Passage("Lunch is at noon.")


@pytest.mark.parametrize(
    ("reply", "probability"),
    [
        (chat("Yes", logprobs=[{"Yes": log(0.5), " yes": log(0.1), "No": log(0.2), "Not": log(0.1)}]), 0.75),
        (chat("No", logprobs=[{"No": log(0.7)}]), 0.3),
        (chat("**No**", logprobs=[{"**": log(0.9), "Yes": log(0.1)}, {"No**": 0}]), 0.1),
        (chat("Yes."), 0.9),
        (chat("<think>Yes?</think>No"), 0.1),
        (chat("I cannot say."), 0.1),
    ],
)
def test_replies_become_probabilities(reply, probability):
    with ScriptedLLM(lambda request: reply) as server:
        scores = PromptedScorer(load_model(None, server.url)).evidentiality("When?", [LYON])
    assert scores == [pytest.approx(probability)]


def test_pairs_keep_their_order_are_asked_once_and_are_not_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("COMBOQA_CACHE", str(tmp_path))
    pairs = [("In 2019.", LYON), ("In 2016.", LYON), ("In 2019.", OTHER), ("In 2019.", LYON)]
    with ScriptedLLM(lambda request: "Yes" if request.prompt.count("2019") == 2 else "No") as server:
        scorer = PromptedScorer(load_model(None, server.url))
        assert scorer.consistency("When?", pairs) == pytest.approx([0.9, 0.1, 0.1, 0.9])
        assert scorer.consistency("When?", []) == []
    assert len(server.requests) == 3
    assert not list(tmp_path.iterdir())
