import subprocess
import sys

import pytest

from comboqa.errors import ComboQAError, GenerationError
from comboqa.generate.load import load_model
from comboqa.generate.model import Request, complete_all
from comboqa.generate.prompts import ASK
from comboqa.generate.sampling import PromptedGenerator

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = ["What is the capital of France?", "who wrote hamlet", "Why is the sky blue on a clear day?"]


@pytest.fixture(scope="module")
def model():
    return load_model(SMALL)


def test_the_default_model_answers_without_torch_and_a_cache_hit_loads_nothing(generations):
    program = f"""
import pathlib, sys
import comboqa.generate.cache
comboqa.generate.cache.cache_folder = lambda: pathlib.Path({str(generations)!r})
from comboqa.generate.load import load_model
from comboqa.generate.sampling import PromptedGenerator
print(PromptedGenerator(load_model()).generate([{QUESTIONS[0]!r}], 1))
print(sorted({{"torch", "transformers", "onnxruntime", "openai"}} & set(sys.modules)))
"""
    command = ["env", "COMBOQA_DEVICE=cpu", sys.executable, "-c", program]
    first, second = (subprocess.check_output(command, text=True).splitlines() for _ in range(2))
    assert "Paris" in first[0]
    assert first[1] == "['onnxruntime']"
    assert second == [first[0], "[]"]


def test_a_text_does_not_depend_on_its_batch(model, monkeypatch):
    requests = [
        Request(ASK.chat(question), 6 + 5 * sample, 1.0, sample, scored=True)
        for question in QUESTIONS
        for sample in range(3)
    ]
    alone = [complete_all(model, [request])[0] for request in requests]
    assert complete_all(model, requests) == alone
    # Fewer slots than requests, so that slots are moved and reused.
    monkeypatch.setattr("comboqa.models.onnx_causal._MOST_SLOTS", 4)
    assert complete_all(model, requests[::-1]) == alone[::-1]


def test_samples_differ(model):
    requests = [Request(ASK.chat(QUESTIONS[2]), 16, 1.0, sample) for sample in range(4)]
    assert len({completion.text for completion in complete_all(model, requests)}) > 2


def test_truncation_and_probabilities_are_reported(model):
    chat = ASK.chat(QUESTIONS[0])
    cut, whole = complete_all(model, [Request(chat, 1, scored=True), Request(chat, 100)])
    assert cut.truncated
    assert not whole.truncated
    assert cut.probability == pytest.approx(max(cut.openings.values()))


def test_an_overlong_question_fails_alone(model):
    with pytest.raises(GenerationError, match="holds 8192") as raised:
        PromptedGenerator(model).generate(["why " * 9000, QUESTIONS[0]], 1)
    assert raised.value.texts[0] is None
    assert "Paris" in raised.value.texts[1][0]


def test_a_model_that_cannot_be_downloaded_fails_only_the_generation(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    model = load_model("some-maker/not-on-this-machine")
    model.fetch()
    with pytest.raises(GenerationError, match="Could not download"):
        PromptedGenerator(model).generate(["q"], 1)


def test_a_wrong_model_is_refused_only_when_needed(tmp_path):
    generator = PromptedGenerator(load_model(str(tmp_path)))
    with pytest.raises(ComboQAError, match=r"no config\.json"):
        generator.generate(["q"], 1)
