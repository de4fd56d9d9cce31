"""Whole questions, through the Python API, on the default models."""

import os
import subprocess
import sys

import pytest
from scripted_llm import ScriptedLLM, dead_url

from comboqa import ComboQA, Passage, Question, UsageError
from comboqa.merge.arrange import PAPER_METHODS
from comboqa.options import Options
from comboqa.pipeline import Pipeline
from comboqa.records import Scope

LYON = "When did the Lyon plant open?"
WRONG = ("The Lyon plant opened in 2016.", "It was opened in 2016.", "Lyon's plant dates from 2016.")


@pytest.fixture
def with_server(qa, tmp_path, monkeypatch):
    """The session's index and models, with the generator of a new ComboQA."""
    monkeypatch.setattr("comboqa.generate.cache.cache_folder", lambda: tmp_path)

    def connect(url):
        served = ComboQA(qa.status().location, llm="scripted", llm_url=url)
        monkeypatch.setattr(qa.stages, "generator", served.stages.generator)
        return qa

    return connect


@pytest.mark.parametrize(
    ("question", "answer", "file", "location", "kind"),
    [
        ("Who designed the Lyon plant?", "Maelle Garnier", "history.txt", "3", "text"),
        ("Who is the manager of the Porto plant?", "Beatriz Antunes", "plants.csv", "5", "table"),
        ("Where is Voltara headquartered?", "Gdańsk", "suppliers.ttl", "6", "fact"),
    ],
)
def test_each_kind_of_source_gives_a_cited_answer(qa, question, answer, file, location, kind):
    found = qa.ask(question, generate="never")
    citation = found.citations[0]
    assert (found.answer, found.basis, found.generation) == (answer, "sources", "skipped")
    assert (citation.source.endswith(file), citation.kind) == (True, kind)
    assert answer in citation.quote
    first, _, last = citation.location.split()[-1].partition("-")
    assert int(first) <= int(location) <= int(last or first)


@pytest.mark.parametrize("allow_model", [False, True])
def test_the_sources_win_against_a_unanimous_model(qa, allow_model):
    found = qa.ask(Question(LYON, generated=WRONG), allow_model=allow_model)
    assert (found.answer, found.basis, found.generation) == ("2019", "sources", "used")
    assert [(conflict.claim, conflict.origin) for conflict in found.conflicts] == [("2016", "model")]


def test_another_spelling_is_agreement_not_conflict(qa):
    found = qa.ask(
        Question("Who designed the Lyon plant?", generated=("It was designed by Maëlle Garnier.",))
    )
    assert (found.answer, found.basis, found.conflicts) == ("Maelle Garnier", "both", ())


@pytest.mark.parametrize(
    "question",
    [
        "When did the Madrid plant open?",
        "How many bicycles did the Lyon plant build in 2021?",
        "Who is the chief financial officer of Halden Cycles?",
        "What is the capital of Australia?",
    ],
)
def test_what_the_sources_do_not_say_gets_no_answer(qa, question):
    found = qa.ask(question, generate="never")
    assert (found.answer, found.basis, found.citations) == (None, "none", ())
    assert found.nearest


def test_the_model_alone_answers_only_when_allowed(qa):
    texts = (
        "The capital of Australia is Canberra.",
        "Canberra is the capital of Australia.",
        "It is Canberra.",
    )
    question = Question("What is the capital of Australia?", generated=texts)
    strict, allowed = qa.ask(question), qa.ask(question, allow_model=True)
    assert (strict.answer, strict.best_guess, strict.basis) == (None, "Canberra", "model")
    assert (allowed.answer, allowed.basis, allowed.citations) == ("Canberra", "model", ())


@pytest.mark.parametrize("method", [*PAPER_METHODS, "checked"])
def test_every_method_reads_given_passages(qa, method):
    passages = (Passage("Cats sleep a lot."), Passage("The Orla dam was finished in 1962.", "Orla dam"))
    question = Question("When was the Orla dam finished?", passages, ("The Orla dam was finished in 1962.",))
    assert qa.ask(question, method=method).best_guess == "1962"


@pytest.mark.parametrize("method", [*PAPER_METHODS, "checked"])
def test_nothing_retrieved_and_nothing_generated_is_no_answer(qa, method):
    found = qa.ask(Question(LYON, (), ()), method=method)
    assert (found.answer, found.best_guess, found.basis) == (None, "", "none")


def test_a_long_given_passage_is_read_where_it_matters(qa):
    text = "The weather was mild and the harvest was good. " * 200 + "The Orla dam was finished in 1962."
    found = qa.ask(Question("When was the Orla dam finished?", (Passage(text),)), generate="never")
    assert found.answer == "1962"


@pytest.mark.parametrize(
    "question",
    [
        "Can you give me the year the Orla dam was finished?",
        "I have been going through the old boxes from the attic all week. " * 20
        + "When was the Orla dam finished?",
    ],
)
def test_a_question_is_found_in_a_polite_or_a_long_request(qa, question):
    given = (Passage("The Orla dam, by Otto Brandt, was finished in 1962."),)
    assert qa.ask(Question(question, given), method="retrieved").best_guess == "1962"


def test_prose_far_behind_the_best_passage_is_left_unread(qa):
    given = (Passage("Cats sleep a lot."), Passage("The Orla dam was finished in 1962."))
    pipeline = Pipeline(qa.stages, Options(generate="never"), Scope())
    (case,) = pipeline.gather([Question("When was the Orla dam finished?", given)])
    assert len(case.inquiry.retrieved) == 2
    assert [passage.text for passage in pipeline.evidence(case).retrieved] == [given[1].text]


def test_never_ignores_given_generated_text(qa):
    found = qa.ask(Question(LYON, generated=WRONG), generate="never")
    assert (found.generation, found.conflicts) == ("skipped", ())


def test_the_model_is_asked_only_when_the_sources_leave_doubt_and_sees_none_of_them(with_server, examples):
    with ScriptedLLM(lambda request: "It opened in 2016.") as server:
        qa = with_server(server.url)
        assert qa.ask(LYON).generation == "skipped"
        assert server.sent == "[]"
        assert qa.ask("When did the Madrid plant open?").generation == "used"
        assert qa.ask(LYON, explain=True).explanation.pairs[0].relation == "conflicting"
        assert "Madrid" in server.sent
        for secret in ("2019", "silk mill", "Halden", "Belkacem", "history.txt", str(examples)):
            assert secret not in server.sent


def test_with_the_server_down_the_sources_answer_and_the_record_says_so(with_server):
    with dead_url() as url:
        found = with_server(url).ask(LYON, generate="always")
    assert (found.answer, found.to_json()["generation"]) == ("2019", "failed")
    assert "Not cross-checked" in found.notes[0]


def test_a_batch_gives_the_answers_of_single_questions_in_order(qa):
    questions = [LYON, "Who founded Halden Cycles?", "What is the capital of Peru?"]
    batch = list(qa.ask_many(questions, generate="never"))
    assert batch == [qa.ask(question, generate="never") for question in questions]
    assert [answer.question for answer in batch] == questions


def test_an_edited_or_deleted_file_is_not_cited_as_it_was(sharing_models, tmp_path):
    qa, file = sharing_models(tmp_path / "index"), tmp_path / "notes" / "dam.txt"
    file.parent.mkdir()
    file.write_text("The Orla dam was finished in 1962.")
    (file.parent / "other.txt").write_text("Cats sleep a lot.")
    question = "When was the Orla dam finished?"
    assert qa.ask(question, file.parent, generate="never").answer == "1962"
    file.write_text("The Orla dam was finished in 1978, late.")
    assert qa.ask(question, generate="never").answer == "1978"
    file.unlink()
    assert qa.ask(question, generate="never").answer is None


def test_paths_and_kinds_limit_the_sources(qa, examples):
    assert qa.ask(LYON, examples / "plants.csv", generate="never").answer is None
    assert qa.ask(LYON, kinds=["fact"], generate="never").answer is None


@pytest.mark.parametrize("choice", [{"method": "best"}, {"passages": 0}, {"kinds": ["image"]}])
def test_a_wrong_choice_is_named(qa, choice):
    with pytest.raises(UsageError, match="Give"):
        qa.ask(LYON, **choice)


def test_a_warm_run_imports_neither_torch_nor_transformers(qa, tmp_path):
    # Converts the embedded model, if no other test has.
    qa.ask(LYON, generate="always")
    script = (
        "import sys, uuid, comboqa\n"
        f"qa = comboqa.ComboQA({qa.status().location!r})\n"
        f"found = qa.ask(f'{LYON} {{uuid.uuid4()}}', generate='always')\n"
        "print(found.generation, {'torch', 'transformers'} & set(sys.modules))"
    )
    environment = os.environ | {"COMBOQA_DEVICE": "cpu", "HF_HUB_OFFLINE": "1"}
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert result.stdout == "used set()\n", result.stderr
