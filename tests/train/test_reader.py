import json
from pathlib import Path
from random import Random

import pytest
import torch
from safetensors.torch import load_file
from scripted_llm import ScriptedLLM, dead_url

from comboqa import ComboQA
from comboqa.evaluate.datasets import Example
from comboqa.records import Passage, Question, Unit
from comboqa.train.inputs import Inputs, read_answered
from comboqa.train.journal import Journal
from comboqa.train.reader import Lesson, ReaderObjective
from comboqa.train.settings import InputSettings, ReaderTraining


def lesson(answers, *texts, **example):
    return Lesson(Example("1", Question("Who?"), answers, **example), [Unit(text) for text in texts])


def test_it_fits_a_tiny_set_and_ask_loads_it_in_int8(succeed, int8, questions, records, tiny_t5):
    training = ("--model", tiny_t5, "--out", "reader", "--steps", 60, "--learning-rate", 0.02)
    succeed("train", "reader", questions, *training, reader__dropout=0, reader__micro_batch=4)
    answers = succeed("ask", "--batch", questions, "--reader", "reader", "--method", "combo")
    assert [[each["best_guess"]] for each in answers] == [each["answers"] for each in records]
    assert list(int8.glob("reader-seq2seq-*/encoder.onnx"))
    template = json.loads(Path("reader/comboqa.json").read_text())["template"]
    assert template["opening"] == "question: {question}"
    assert [template[f"{half}_prefix"] for half in ("generated", "retrieved")] == [
        "generated passage:",
        "retrieved passage:",
    ]


def test_lora_with_bf16_and_checkpointing_saves_an_ordinary_folder(succeed, floats, questions, tiny_t5):
    summary = succeed(
        *("train", "reader", questions, "--model", tiny_t5, "--out", "reader", "--method", "direct"),
        *("--steps", 6, "--learning-rate", 0.02),
        reader__lora_rank=4,
        reader__bf16="true",
        reader__gradient_checkpointing="true",
        reader__micro_batch=4,
    )
    assert summary["history"][-1]["loss"] < summary["history"][0]["loss"] - 0.5
    before, after = (load_file(Path(folder, "model.safetensors")) for folder in (tiny_t5, "reader"))
    assert before.keys() == after.keys()
    changed = {name.split(".")[-2] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"q", "k", "v", "o", "wi", "wo"}


def test_the_loss_is_the_likelihood_that_inference_gives_however_a_batch_is_padded(tiny_t5):
    objective = ReaderObjective(ReaderTraining(model=str(tiny_t5)))
    lessons = [lesson(("Anna Maria Berg",), "Short.", "A longer text, " * 9), lesson(("Bo",), "One unit.")]
    expected = [
        -objective.reader.open("Who?").likelihoods([each.units], each.example.answers)[0]
        / len(objective.reader.tokenizer.encode(each.example.answers[0]))
        for each in lessons
    ]
    loss = objective.loss([(each, Random(0)) for each in lessons])
    assert loss.item() == pytest.approx(sum(expected) / 2, abs=1e-4)


def test_targets_are_the_records_own_or_else_those_in_the_passages():
    assert lesson(("Texas", "US-TX"), "It is Texas.").targets() == ["Texas"]
    assert lesson(("Texas", "US-TX"), "It is Ohio.").targets() == ["Texas", "US-TX"]
    assert lesson(("Texas",), "It is Texas.", record={"target": "TX"}).targets() == ["TX"]
    assert lesson((r"19\d\d", "("), "Built in 1962.", regex=True).targets() == ["1962"]


def test_upsampling_repeats_one_file_and_dev_questions_are_left_out(command, floats, lines, records, tiny_t5):
    files = lines("large.jsonl", records[:3]), lines("small.jsonl", records[3:])
    status, out, err = command(
        *("train", "reader", *files, "--upsample", "small.jsonl=5", "--dev", lines("dev.jsonl", records[:1])),
        *("--model", tiny_t5, "--out", "reader", "--method", "generated", "--steps", 1),
    )
    assert (status, out.splitlines()[0]) == (0, "reader: trained to step 1 on 7 examples.")
    assert "Left out 1 of 8 questions as also held out" in err
    assert "Training did not help" in out


@pytest.fixture
def gather(sharing_models, lines):
    def call(records, url, qa=None, **settings):
        opened = ComboQA(qa.stages.store().location if qa else "index", llm_url=url)
        shared = sharing_models("index").stages
        for stage in ("embedder", "reranker", "reader"):
            setattr(opened.stages, stage, getattr(shared, stage))
        examples = read_answered(Path(lines("asked.jsonl", records)))
        generator = opened.stages.generator
        gathered = Inputs(opened, InputSettings(**settings)).gather(examples, Journal(Path("journal")))
        assert opened.stages.generator is generator
        return [each.question for each in gathered]

    return call


@pytest.fixture
def own_cache(qa, monkeypatch, tmp_path):
    """Keeps scripted replies out of the real cache, once the default models are loaded from it."""
    qa.stages.load_together(qa.stages.reader, qa.stages.reranker, qa.stages.embedder)
    monkeypatch.setenv("COMBOQA_CACHE", str(tmp_path))


def test_missing_passages_are_retrieved_and_generated_once(gather, own_cache, qa):
    asked = [{"question": "When did the Lyon plant open?", "answers": ["2019"]}]
    with ScriptedLLM(lambda request: "It opened in 2016.") as server:
        (question,) = gather(asked, server.url, qa, passages=2, samples=1, prompt="genread")
    assert question.generated == ("It opened in 2016.",)
    assert len(question.retrieved) == 2 and "2019" in question.retrieved[0].text
    assert "background document" in server.sent and "2019" not in server.sent
    assert gather(asked, server.url, qa, passages=2, samples=1, prompt="genread") == [question]


def test_a_failed_generator_stops_the_run(command, floats, lines, records, tiny_t5):
    asked = lines("asked.jsonl", [records[0] | {"generated": None}])
    with dead_url() as url:
        status, _, err = command("train", "reader", asked, "--model", tiny_t5, "--out", "x", "--llm-url", url)
    assert status == 1 and "run the same command again" in err


def test_two_hops_give_chains_and_ready_chains_are_not_joined_again(gather, own_cache):
    hops = [
        {"title": "Blue Harbour", "text": "Blue Harbour is a novel by Amadou Keita."},
        {"title": "Amadou Keita", "text": "Amadou Keita was born in Mopti."},
    ]
    asked = {"question": "Where was the author of Blue Harbour born?", "answers": ["Mopti"]}
    other = {"title": "Rain", "text": "Rain falls from clouds."}
    with ScriptedLLM(lambda request: "Document 1: A. Document 2: B.") as server:
        (joined,) = gather([asked | {"ctxs": [other, *hops]}], server.url, hops=2, passages=1, samples=1)
        chains = {"question": "Where was Keita born?", "candidate_chains": [hops, [hops[0], other]]}
        (ready,) = gather([asked | chains], server.url, hops=2, samples=1)
    assert [{hop.title for hop in each.hops} for each in joined.retrieved] == [
        {"Blue Harbour", "Amadou Keita"}
    ]
    assert [each.text.count("(") for each in ready.retrieved] == [2, 2]
    assert ["two short Wikipedia documents" in each.prompt for each in server.requests] == [True, True]


def test_without_reranking_the_first_passages_are_taken(gather, records):
    record = records[0] | {"ctxs": records[0]["ctxs"][::-1]}
    best, first = (gather([record], None, passages=1, rerank=rerank)[0] for rerank in (True, False))
    assert [Passage(each.retrieved[0].text) for each in (first, best)] == [
        Passage(**each) for each in record["ctxs"]
    ]
