"""What the verdict promises a person, on the default models."""

import json
import random
from dataclasses import replace

import pytest

from comboqa import ComboQA, ComboQAError, Passage, Question
from comboqa.read.features import Candidate
from comboqa.read.verdict import Slate, Verdict


def test_two_files_that_disagree_are_both_shown(qa):
    passages = (
        Passage("The Orla dam was finished in 1962.", source="survey.txt"),
        Passage("Work on the Orla dam was finished in 1965.", source="brochure.txt"),
    )
    found = qa.ask(Question("When was the Orla dam finished?", passages), generate="never")
    ((citation,), (conflict,)) = found.citations, found.conflicts
    assert conflict.origin == "sources"
    assert {(citation.source, found.best_guess), (conflict.source, conflict.claim)} == {
        ("survey.txt", "1962"),
        ("brochure.txt", "1965"),
    }


def test_among_near_duplicates_the_one_that_was_asked_about_is_cited(qa):
    reports = tuple(
        Passage(f"The club ended the year with {count} members.", f"Club report {year}", f"{year}.md")
        for year, count in ((2021, 310), (2022, 344), (2023, 362))
    )
    questions = [
        Question(f"How many members did the club have in {year}?", reports)
        for year in (2018, 2021, 2022, 2023)
    ]
    unknown, *known = qa.ask_many(questions, generate="never")
    assert (unknown.answer, unknown.confidence < 0.2) == (None, True)
    assert [(found.best_guess, found.confidence > 0.5) for found in known] == [
        (count, True) for count in ("310", "344", "362")
    ]
    first = known[0]
    assert (first.answer, [each.source for each in first.citations], first.conflicts) == (
        "310",
        ["2021.md"],
        (),
    )


@pytest.mark.parametrize(
    ("question", "guess", "quoted"),
    [
        ("Does the Wren fold?", "Yes", "folds"),
        ("Was Halden Cycles founded in Oslo?", "No", "Bergen"),
    ],
)
def test_yes_or_no_comes_with_its_sentence(qa, question, guess, quoted):
    found = qa.ask(question, generate="never")
    assert found.best_guess == guess
    assert quoted in (found.citations[0].quote if found.answer else found.nearest[0].text)


def test_a_reason_is_given_whole(qa):
    found = qa.ask("Why do staff travel by train?", generate="never")
    assert found.answer.endswith("the company has pledged to halve its emissions by 2030")


@pytest.mark.parametrize("seed", range(50))
def test_no_model_changes_an_answer_that_the_sources_give(seed):
    chance, verdict = random.Random(seed), replace(Verdict.load(), answer_from=0.0)

    def drawn(text, passages):
        return Candidate(text, passages, {name: chance.random() for name in verdict.choice})

    sources = [drawn("1962", (0,)), drawn("1965", (1,))]
    heard = [drawn("1962", (0,)), drawn("1965", (1,)), drawn("1970", ())]
    alone = verdict.weigh(Slate(sources))
    for allow_model in (False, True):
        assert verdict.weigh(Slate(sources, heard), allow_model).best.text == alone.best.text


@pytest.mark.parametrize(("content", "advice"), [("{", "train verdict"), ('{"format": 99}', "Upgrade")])
def test_a_file_that_is_no_verdict_is_named(tmp_path, content, advice):
    (tmp_path / "v.json").write_text(content)
    with pytest.raises(ComboQAError, match=advice):
        Verdict.load(tmp_path / "v.json")


def test_another_reader_brings_the_advice_to_refit(tmp_path, caplog):
    ComboQA(tmp_path, reader="google/flan-t5-small").stages.verdict()
    assert "comboqa train verdict" in caplog.text


def test_a_users_questions_refit_it(sharing_models, monkeypatch, tmp_path, capsys):
    from comboqa.cli.main import run

    def record(year, answers):
        text = f"Pier {year % 100} opened in {year}."
        return {"question": f"When did pier {year % 100} open?", "ctxs": [{"text": text}], "answers": answers}

    # This user's sources are always wrong, which the shipped verdict cannot know.
    file, out = tmp_path / "questions.jsonl", tmp_path / "verdict.json"
    file.write_text("\n".join(json.dumps(record(year, ["1800"])) for year in range(1910, 1932)))
    monkeypatch.setattr("comboqa.api.ComboQA", lambda index, **models: sharing_models(index))
    command = ["train", "verdict", str(file), "--out", str(out), "--generate", "never", "--json"]
    assert run(command) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["after"]["calibration error"] < figures["before"]["calibration error"] - 0.2
    assert Verdict.load(out).confidence != Verdict.load().confidence
    assert run(command) == 2


@pytest.mark.parametrize(
    ("question", "ours", "theirs"),
    [
        (
            "What is the notice period?",
            "The notice period is 30 days.",
            "The notice period is 60 days. Pay in 30 days.",
        ),
        (
            "Where is the assembly point?",
            "The assembly point is Car Park A.",
            "The assembly point is Car Park C.",
        ),
    ],
)
def test_a_likeness_hides_no_dispute(qa, question, ours, theirs):
    passages = (Passage(ours, source="a.txt"), Passage(theirs, source="b.txt"))
    found = qa.ask(Question(question, passages), generate="never")
    assert sorted(each.source for each in (*found.citations, *found.conflicts)) == ["a.txt", "b.txt"]


@pytest.mark.parametrize(
    ("question", "source", "written"),
    [
        (
            "How many days of leave do staff get?",
            "Staff get 14 days of leave.",
            "They get 20 days after 14 months.",
        ),
        (
            "Is alcohol reimbursed?",
            "Alcohol is not reimbursed.",
            "Alcohol is reimbursed in full, with no limit.",
        ),
    ],
)
def test_a_stray_word_is_no_agreement(qa, question, source, written):
    found = qa.ask(Question(question, (Passage(source),), (written,)))
    assert (found.basis, [each.origin for each in found.conflicts]) == ("sources", ["model"])


def test_yes_or_no_is_not_guessed_from_a_comparison(qa):
    question = Question("Does the office open before 7:00?", (Passage("The office opens at 7:30."),))
    assert qa.ask(question, generate="never").answer is None


def test_the_papers_method_cites_nothing_unrelated_for_a_yes(qa):
    question = Question(
        "Is Paris in France?", (Passage("The hall seats 80."),), ("Yes, Paris is in France.",)
    )
    found = qa.ask(question, method="combo")
    assert (found.best_guess, found.basis, found.citations) == ("Yes", "model", ())
