import json
import shutil
from pathlib import Path

import pytest
from scripted_llm import ScriptedLLM, dead_url
from selectolax.lexbor import LexborHTMLParser

from comboqa.evaluate import answering
from comboqa.merge.arrange import ABLATIONS, PAPER_METHODS

AGREED = {
    "question": "Who founded Halden?",
    "answers": ["Ingrid Solberg"],
    "type": "bridge",
    "ctxs": [{"text": "Halden sells bicycles."}, {"text": "Ingrid Solberg founded Halden."}],
    "generated": ["Halden was founded by Ingrid Solberg."],
}
DISPUTED = {
    "question": "When did the plant open?",
    "answers": ["2019"],
    "type": "comparison",
    "ctxs": [{"text": "The plant opened in 2019."}],
    "generated": ["The plant opened in 2016."],
}
ON_THE_EXAMPLES = [
    {"question": "Who designed the Lyon plant?", "answers": ["Maelle Garnier"], "source": "history.txt"},
    {
        "question": "Who is the account manager of Voltara?",
        "answers": ["Chidi Okafor"],
        "source": "history.txt",
    },
]


def predictions(folder):
    return [json.loads(line) for line in Path(folder, "predictions.jsonl").read_text().splitlines()]


def by_name(rows):
    return {row["name"]: row for row in rows}


@pytest.fixture
def asked(monkeypatch):
    """The method and question of each answer that was worked out."""
    calls, predict = [], answering.predict

    def recording(qa, generator, experiment, tasks, runs):
        calls.extend((run.variant.method, task.example.question.text) for run in runs for task in tasks)
        return predict(qa, generator, experiment, tasks, runs)

    monkeypatch.setattr(answering, "predict", recording)
    return calls


def test_combos_tables_from_one_run_that_encodes_nothing_twice(comboqa, jsonl, qa, monkeypatch):
    network, encoded = qa.stages.reader().network, []
    encode = network.encode
    monkeypatch.setattr(network, "encode", lambda inputs: encoded.extend(inputs) or encode(inputs))
    file = jsonl("both.jsonl", [AGREED, DISPUTED])
    results = comboqa.results(file, "--method", "paper,ablations", "--seeds", 2, "--out", "out")
    assert len(encoded) == len(set(map(tuple, encoded))) > 0

    rows = by_name(results["rows"])
    assert list(rows) == [*PAPER_METHODS, *ABLATIONS]
    assert (rows["retrieved"]["scores"]["EM"]["mean"], rows["generated"]["scores"]["EM"]["mean"]) == (100, 50)
    assert (rows["combo"]["against"], rows["greedy"]["against"]) == ("direct", "combo")
    assert (len(rows["random"]["seeds"]), rows["combo"]["seeds"]) == (2, [])
    assert [each["questions"] for each in results["conflict"]] == [1, 0, 0, 0, 0, 1]
    assert by_name(results["conflict"][-1]["rows"])["generated"]["scores"]["EM"]["mean"] == 0
    assert [each["name"] for each in results["subsets"]] == ["bridge", "comparison"]
    assert "cannot see the order" in results["notes"][0]
    assert json.loads(Path("out/results.json").read_text()) == results

    page = LexborHTMLParser(Path("out/report.html").read_text())
    plotted = [section.css_first("h2").text() for section in page.css("section:has(svg)")]
    assert plotted == ["Scores", "Differences", "EM by conflict rate", "Accuracy against coverage"]
    assert not page.css("script, link, [src], [href]")


@pytest.mark.parametrize("method", ["checked", "combo"])
def test_a_prediction_is_what_ask_says(comboqa, jsonl, method):
    file = jsonl("one.jsonl", [DISPUTED])
    comboqa.results(file, "--method", f"retrieved,{method}", "--out", "out")
    said = json.loads(comboqa("ask", "--batch", file, "--method", method)[1])
    assert predictions("out")[-1].items() >= said.items()


def test_an_interrupted_run_goes_on_where_it_stopped(comboqa, jsonl, asked):
    arguments = (jsonl("both.jsonl", [AGREED, DISPUTED]), "--method", "generated", "--out", "out")
    comboqa.results(*arguments, "--limit", 1)
    with Path("out/journal.jsonl").open("a") as journal:
        journal.write('{"cut short by a kill')
    assert comboqa.means(*arguments) == {"generated": 50}
    assert comboqa.means(*arguments, "--method", "retrieved") == {"generated": 50, "retrieved": 100}
    assert asked == [(m, each["question"]) for m in ("generated", "retrieved") for each in (AGREED, DISPUTED)]

    jsonl("both.jsonl", [AGREED, DISPUTED | {"generated": ["The plant opened in 2019."]}])
    assert comboqa.means(*arguments) == {"generated": 100}
    status, _, err = comboqa("eval", *arguments, "--samples", 1)
    assert status == 2
    assert "differs in: --samples" in err


def test_scaling_and_several_files_in_the_terminal(comboqa, jsonl):
    buried = DISPUTED | {"ctxs": [{"text": "When did the plant open? Nobody asks."}, {"text": "In 2019."}]}
    files = jsonl("near.jsonl", [DISPUTED]), jsonl("far.jsonl", [buried])
    status, out, _ = comboqa("eval", *files, "--method", "retrieved", "--passages", "1,2")
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0
    assert {"near far", "retrieved, 1 passage 100.0 0.0", "retrieved 50.0 100.0"} <= set(rows)


def test_source_combinations_and_who_supplied_the_answers(comboqa, jsonl, qa):
    options = ("--index", qa.stages.store().location, "--method", "retrieved", "--passages", 1)
    file = jsonl("ours.jsonl", ON_THE_EXAMPLES)
    results = comboqa.results(file, *options, "--by-kind")
    means = {row["name"]: row["scores"]["EM"]["mean"] for row in results["rows"]}
    assert means == {"text": 50, "tables": 0, "KB": 50, "text + tables": 50, "text + tables + KB": 100}
    assert results["right_by_kind"]["text + tables + KB"] == {"text": 50, "fact": 50}
    assert comboqa.means(file, *options, "--own-source") == {"retrieved": 50}


def test_the_quota_is_tuned_on_recall(comboqa, jsonl, qa):
    file, index = jsonl("dev.jsonl", ON_THE_EXAMPLES), qa.stages.store().location
    tuned = json.loads(comboqa("train", "quota", file, "--index", index, "--passages", 2, "--json")[1])
    assert {each["quota"]: each["recall"] for each in tuned["recalls"]} == {None: 100, 0: 50, 0.5: 100, 1: 50}
    assert tuned["quota"] is None


def test_genreads_prompt_is_sent_once_for_all_methods(comboqa, jsonl):
    options = ("--method", "generated,direct", "--ignore", "generated", "--prompt", "genread", "--samples", 1)
    with ScriptedLLM(lambda request: "The plant opened in 2019.") as server:
        means = comboqa.means(jsonl("one.jsonl", [DISPUTED]), *options, "--llm-url", server.url)
    (request,) = server.requests
    assert request.prompt.startswith("Generate a background document")
    assert means == {"generated": 100, "direct": 100}


def test_two_hops_read_hotpotqas_paragraphs_as_a_chain_beside_a_generated_one(comboqa, jsonl):
    context = [
        ["Halden", ["Halden was founded by Ingrid Solberg."]],
        ["Ingrid Solberg", ["Ingrid Solberg was born in Bergen."]],
    ]
    asked = {"question": "Where was the founder of Halden born?", "answer": "Bergen", "context": context}
    options = (jsonl("dev.jsonl", [asked]), "--method", "direct", "--passages", 1, "--samples", 1)
    with ScriptedLLM(lambda request: "Document 1: Halden makes bicycles.") as server:
        (row,) = comboqa.results(*options, "--hops", 2, "--llm-url", server.url)["rows"]
    assert (row["scores"]["answer recall"]["mean"], row["scores"]["EM"]["mean"]) == (100, 100)
    assert "two short Wikipedia documents" in server.requests[0].prompt


def test_no_score_is_given_when_the_model_was_not_heard(comboqa, jsonl, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    file = jsonl("one.jsonl", [DISPUTED | {"generated": None}])
    with dead_url() as url:
        status, out, err = comboqa("eval", file, "--method", "direct", "--llm-url", url, "--llm", "m")
    assert (status, out) == (1, "")
    assert "would mislead" in err


def test_withheld_answers_are_predicted_and_not_scored(comboqa, jsonl):
    file = jsonl("test.jsonl", [DISPUTED | {"answers": None, "id": "q7"}])
    assert comboqa("eval", file)[0] == 2
    assert comboqa.results(file, "--method", "retrieved", "--out", "out")["questions"] == 0
    assert [(each["id"], each["best_guess"], "em" in each) for each in predictions("out")] == [
        ("q7", "2019", False)
    ]


def test_names_stay_text_in_the_report(comboqa, jsonl):
    file = jsonl("<i>one.jsonl", [DISPUTED | {"type": "<script>"}, DISPUTED])
    comboqa.results(file, "--method", "retrieved", "--out", "out")
    page = LexborHTMLParser(Path("out/report.html").read_text())
    assert page.css_first("h1").text() == "<i>one"
    assert "<script>" in page.text()
    assert not page.css("script, i")


def test_questions_among_the_sources_are_refused(comboqa, jsonl, examples):
    file = jsonl("folder/questions.jsonl", ON_THE_EXAMPLES)
    shutil.copy(examples / "history.txt", "folder")
    status, _, err = comboqa("eval", file, "--path", "folder")
    assert status == 1
    assert "is among the sources" in err


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--method best", "Give one of: checked, retrieved"),
        ("--method generated --generate never", "cannot be 'never'"),
        ("--passages 5,many", "Give numbers"),
        ("--limit 0", "out of range for --limit"),
        ("--method combo --retriever dense", "Run the two apart"),
        ("--measure nDCG@10", "needs relevance judgements"),
        ("--by-kind", "Add --ignore ctxs"),
        ("--out .", "in use for something else"),
    ],
)
def test_wrong_calls(comboqa, jsonl, options, advice):
    status, out, err = comboqa("eval", jsonl("one.jsonl", [DISPUTED]), *options.split())
    assert (status, out) == (2, "")
    assert advice in err
