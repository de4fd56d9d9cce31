import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from scripted_llm import dead_url

from comboqa import Answer, Passage
from comboqa.cli.answers import show_answer
from comboqa.cli.main import run
from comboqa.cli.terminal import console

LYON = "When did the Lyon plant open?"


@pytest.fixture
def comboqa(capsys):
    def call(*arguments):
        status = run(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def warm(monkeypatch, sharing_models):
    """Commands that use the session's models."""
    monkeypatch.setattr("comboqa.api.ComboQA", lambda index, **models: sharing_models(index))


def write_lines(*records):
    Path("batch.jsonl").write_text("\n".join(map(json.dumps, records)))
    return "batch.jsonl"


def test_index_status_search_ask_and_remove(comboqa, warm, examples):
    status, out, _ = comboqa("index", examples)
    assert (status, out.split(".")[0]) == (0, "Files: 4 added")
    assert json.loads(comboqa("status", "--json")[1])["files"] == 4
    (found,) = json.loads(comboqa("search", "silk mill", "-k", 1, "--json")[1])
    assert list(found) == ["source", "location", "kind", "text", "score"]
    assert found["source"].endswith("history.txt")

    status, out, _ = comboqa("ask", LYON, "--json")
    record = json.loads(out)
    assert list(record) == [
        *("question", "answer", "best_guess", "confidence"),
        *("basis", "generation", "citations", "conflicts"),
    ]
    assert (status, record["answer"]) == (0, "2019")
    assert list(record["citations"][0]) == ["source", "location", "kind", "quote"]

    assert comboqa("remove", examples / "history.txt")[0] == 0
    status, out, _ = comboqa("ask", LYON, "--generate", "never")
    assert (status, out.splitlines()[0]) == (0, "Not in your sources.")


def test_a_batch_with_passages_needs_no_index_and_reads_no_other_field(comboqa, warm):
    ctxs = [{"title": "Orla dam", "text": "The dam was finished in 1962."}]
    asked = {"question": "When was the Orla dam finished?", "ctxs": ctxs, "answers": ["1800"]}
    batch = write_lines(
        asked | {"generated": ["The Orla dam was finished in 1950."]}, asked | {"generated": []}
    )
    status, out, _ = comboqa("ask", "--batch", batch)
    first, second = map(json.loads, out.splitlines())
    assert (status, first["answer"], second["answer"]) == (0, "1962", "1962")
    assert [first["conflicts"][0]["claim"], second["conflicts"]] == ["1950", []]
    assert not Path(".comboqa").exists()


def test_text_from_a_file_stays_text_in_the_terminal(comboqa, warm):
    Path("dam.txt").write_text("The Orla dam was finished in 1962 [bold]\x1b]0;title\x07 :smile: at last.")
    status, out, _ = comboqa("ask", "When was the Orla dam finished?", "dam.txt", "--generate", "never")
    assert (status, out.splitlines()[0]) == (0, "1962")
    assert "[bold]" in out
    assert ":smile:" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        (["ask", LYON, "nowhere"], 2, "nowhere"),
        (["index", "nowhere"], 2, "nowhere"),
        (["ask", " ? "], 2, "empty"),
        (["ask"], 2, "empty"),
        (["ask", "What", "is", "it"], 2, "in quotes"),
        (["ask", "batch.jsonl", LYON], 2, "question first"),
        (["ask", LYON, "--resume", "answers"], 2, "--batch"),
        (["ask", "word " * 5_000], 2, "limit"),
        (["ask", LYON], 1, "comboqa index"),
        (["search", "plant"], 1, "comboqa index"),
        (["ask", LYON, "--passages", "0"], 2, "from 1 to"),
        (["ask", LYON, "--kind", "image"], 2, "text, list, table, fact"),
        (["ask", "--batch", "nowhere.jsonl"], 2, "nowhere.jsonl"),
        (["ask", "--batch", "batch.jsonl", "--reader", "not a/model/name"], 1, "Unknown model"),
        (["ask", "--batch", "batch.jsonl", "--verdict", "batch.jsonl"], 1, "train verdict"),
    ],
)
def test_bad_input_gets_one_line(comboqa, arguments, status, named):
    write_lines({"question": LYON, "ctxs": [], "generated": []})
    returned, out, error = comboqa(*arguments)
    assert (returned, out, len(error.splitlines())) == (status, "", 1)
    assert named in error


@pytest.mark.parametrize(
    "line", ["{oops", '{"query": "Who?"}', '{"question": "Who?", "ctxs": ["text"]}', '{"question": ""}']
)
def test_a_malformed_batch_line_is_named_before_any_work(comboqa, line):
    Path("batch.jsonl").write_text(f'{{"question": "{LYON}"}}\n\n{line}\n')
    status, out, error = comboqa("ask", "--batch", "batch.jsonl")
    assert (status, out, len(error.splitlines())) == (1, "", 1)
    assert "batch.jsonl, line 3" in error


def given(question):
    return {"question": question, "ctxs": [{"text": "The Orla dam was finished in 1962."}], "generated": []}


def test_the_lines_of_a_pipe_are_answered_up_to_a_bad_one(comboqa, warm, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(json.dumps(given("When was it finished?")) + "\n{oops\n"))
    status, out, error = comboqa("ask", "--batch", "-")
    assert (status, json.loads(out)["best_guess"]) == (1, "1962")
    assert "standard input, line 2" in error


def test_a_batch_resumes_after_its_last_whole_answer(comboqa, warm):
    batch, answers = write_lines(given("When was it finished?"), given("Which dam, é?")), Path("answers")
    first, second = comboqa("ask", "--batch", batch)[1].splitlines(keepends=True)
    kept = first.replace("1962", "kept")
    for cut in (5, len(second) - 1, len(second)):
        answers.write_text(kept + second[:cut])
        assert comboqa("ask", "--batch", batch, "--resume", answers) == (0, "", "")
        assert answers.read_text() == kept + second

    gold = json.dumps({"question": "When was it finished?", "answer": ["1962"]})
    others = ("My only copy", Path(batch).read_text(), gold, gold + "\n", first[:60] + "\n")
    for foreign in (second, first + second + second, *others):
        answers.write_text(foreign)
        status, _, error = comboqa("ask", "--batch", batch, "--resume", answers)
        assert (status, answers.read_text()) == (2, foreign)
        assert "is not the answer to question" in error


def test_a_fair_guess_is_shown_with_the_passage_that_holds_it(capsys):
    nearest = (Passage("Open daily.", source="a.txt"), Passage("Or call 555 019 at night.", source="b.txt"))
    for confidence, shown in ((0.7, "only 70% sure: 555 019\nb.txt"), (0.1, "Nearest: a.txt")):
        show_answer(console(), Answer("Which number?", None, "555 019", confidence, "none", nearest=nearest))
        assert shown in capsys.readouterr().out


def test_help_imports_nothing_heavy():
    code = "import sys; from comboqa.cli.main import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "rich", "pyarrow", "pydantic", "onnxruntime", "ray"} & set(loaded.split())


def test_no_network_on_first_use_gets_one_line(tmp_path):
    hub = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
    command = [Path(sys.executable).with_name("comboqa"), "ask", "--batch"]
    with dead_url() as url:
        result = subprocess.run(
            [*command, write_lines({"question": LYON, "ctxs": []})],
            capture_output=True,
            text=True,
            env=os.environ | hub | {"HF_ENDPOINT": url, "COMBOQA_CACHE": str(tmp_path)},
        )
    (error,) = (line for line in result.stderr.splitlines() if not line.startswith("Downloading"))
    assert result.returncode == 1 and "Could not download" in error
