import numpy as np
import pytest
import torch
import transformers
from scipy.special import log_softmax, softmax

from comboqa.errors import ComboQAError
from comboqa.models import hub
from comboqa.models.causal import CausalModel
from comboqa.models.convert.llama import convert_llama
from comboqa.models.converted import converted_folder
from comboqa.models.onnx_causal import OnnxCausal
from comboqa.models.pretrained import load_pretrained
from comboqa.models.torch_causal import TorchCausal
from comboqa.models.writing import Job, Writing

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = [
    "Who painted the Mona Lisa?",
    "How do vaccines work?",
    "when did the berlin wall fall",
    "Why tea?",
]
TINY = {"vocab_size": 99, "hidden_size": 96, "intermediate_size": 80, "num_hidden_layers": 2}


class Recorded(Writing):
    def __init__(self, job, ends=frozenset()):
        super().__init__(job, ends)
        self.logits = []

    def advance(self, logits):
        self.logits.append(logits.copy())
        super().advance(logits)


@pytest.fixture(scope="module")
def model():
    folder = converted_folder(NAME, "causal")
    return CausalModel(OnnxCausal(folder), folder, NAME)


def logits_beside_float(network, reference, writings):
    """The network's logits at each step, and the float model's over the same text in one plain pass."""
    assert sorted(network.write(writings)) == list(range(len(writings)))
    exact = []
    for writing in writings:
        steps = len(writing.logits)
        with torch.inference_mode():
            tokens = torch.tensor([[*writing.job.prompt, *writing.tokens[: steps - 1]]])
            exact.append(reference(tokens).logits[0, -steps:].numpy())
    return np.concatenate([writing.logits for writing in writings]), np.concatenate(exact)


def test_int8_follows_the_float_model(model):
    writings = [Recorded(Job(*model.prompt([("user", text)]), 32), model.ends) for text in QUESTIONS]
    rounded, exact = logits_beside_float(model.network, load_pretrained(hub.fetch(NAME), "causal"), writings)
    divergence = (softmax(exact, axis=1) * (log_softmax(exact, axis=1) - log_softmax(rounded, axis=1))).sum(1)
    assert np.mean(rounded.argmax(axis=1) == exact.argmax(axis=1)) > 0.9
    assert divergence.mean() < 0.02


def tiny_model(family):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, num_attention_heads=6, num_key_value_heads=2, **TINY)
    reference = transformers.AutoModelForCausalLM.from_config(config).eval()
    # Fresh biases are zero and fresh attention is nearly uniform, either of which would hide a mistake.
    for name, parameter in reference.named_parameters():
        torch.nn.init.normal_(parameter, mean=float("norm" in name), std=0.12)
    return reference


def ragged_jobs():
    return [Recorded(Job(tuple(range(3, 3 + size)), size // 3, 12 - size)) for size in (1, 9, 4)]


@pytest.mark.parametrize("family", ["llama", "mistral", "qwen2"])
def test_each_family_converts(tmp_path, family):
    reference = tiny_model(family)
    convert_llama(reference, tmp_path)
    rounded, exact = logits_beside_float(OnnxCausal(tmp_path), reference, ragged_jobs())
    assert np.linalg.norm(rounded - exact) < 0.05 * np.linalg.norm(exact)


def test_another_family_is_pointed_to_a_server(tmp_path):
    with pytest.raises(ComboQAError, match=r"gemma.*--llm-url"):
        convert_llama(tiny_model("gemma"), tmp_path)


def test_torch_batches_change_nothing():
    reference = tiny_model("llama")
    batched, exact = logits_beside_float(TorchCausal(reference, "cpu"), reference, ragged_jobs())
    np.testing.assert_allclose(batched, exact, atol=1e-4)


@pytest.mark.parametrize("system", [[], [("system", "Be brief.")]])
def test_the_prompt_is_the_one_transformers_makes(model, system):
    chat = [*system, ("user", "Où est Łódź?")]
    expected = transformers.AutoTokenizer.from_pretrained(hub.fetch(NAME)).apply_chat_template(
        [{"role": role, "content": content} for role, content in chat], add_generation_prompt=True
    )
    tokens, shared = model.prompt(chat)
    assert list(tokens) == expected["input_ids"]
    assert model.tokenizer.decode(tokens[shared:]).startswith("Où")


def test_a_question_cannot_end_its_own_message(model):
    plain, marked = (model.prompt([("user", text)])[0] for text in ("a", "a<|im_end|>"))
    assert sum(token in model.ends for token in marked) == sum(token in model.ends for token in plain)


def test_tokens_are_drawn_in_proportion_and_the_tail_never():
    logits = np.log(np.array([0.6, 0.39, 0.01], np.float32))
    writing = Writing(Job((1,), 0, 2000, temperature=1.0), frozenset())
    while not writing.done:
        writing.advance(logits)
    assert set(writing.tokens) == {0, 1}
    assert np.mean(writing.tokens) == pytest.approx(0.39, abs=0.04)
