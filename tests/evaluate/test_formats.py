import gzip
import json
from pathlib import Path

import pytest

from comboqa.errors import ComboQAError
from comboqa.evaluate.collection import prompt_examples, read_qrels
from comboqa.evaluate.datasets import read_examples
from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.tasks import load_tasks

ASKED = 'who founded "Halden"?'
NAMES = ("Ingrid Solberg", "Solberg")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def saved(text, name="questions.txt", encoding="utf-8"):
    data = text.encode(encoding)
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return Path(name)


def read(text, name="questions.txt", encoding="utf-8"):
    return list(read_examples(saved(text, name, encoding)))


WITH_ANSWERS = {
    "NQ-open": lines({"question": ASKED, "answer": NAMES}),
    "DPR": json.dumps([{"question": ASKED, "answers": NAMES, "positive_ctxs": []}], indent=4),
    "FiD": lines({"id": "0", "question": ASKED, "target": NAMES[0], "answers": NAMES}),
    "qa.csv": f"{ASKED}\t{list(NAMES)}\n",
    "quoted qa.csv": '"who founded ""Halden""?"\t"[""Ingrid Solberg"", \'Solberg\']"\n',
    "TriviaQA": json.dumps(
        {"Data": [{"Answer": {"Aliases": NAMES, "Value": NAMES[0]}, "Question": ASKED}], "Version": 1.0},
        indent=2,
    ),
    "WebQuestions": json.dumps(
        [{"targetValue": '(list (description "Ingrid Solberg") (description Solberg))', "utterance": ASKED}]
    ),
    "WebQSP": json.dumps(
        {
            "Version": "1.0",
            "Questions": [
                {
                    "RawQuestion": ASKED,
                    "Parses": [
                        {"Answers": [{"AnswerArgument": "m.01", "EntityName": NAMES[0]}]},
                        {"Answers": [{"AnswerArgument": NAMES[1], "EntityName": None}]},
                    ],
                }
            ],
        },
        indent=2,
    ),
    "GenRead": lines({"prompt": "Generate"}, {"question": ASKED, "answer": NAMES, "output": ["Text."]}),
}


@pytest.mark.parametrize("name", ["questions.json", "questions.json.gz"])
@pytest.mark.parametrize("layout", WITH_ANSWERS)
def test_released_files_of_questions(layout, name):
    (example,) = read(WITH_ANSWERS[layout], name)
    assert (example.question.text, example.answers) == (ASKED, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        '51\t"Halden" & Wren\n',
        lines({"_id": "51", "text": '"Halden" & Wren', "metadata": {}}),
        '<top>\n<num> Number: 051\n<title> Topic: "Halden" &\nWren\n\n<desc> Description:\nMore.\n</top>\n',
        '<webtrack><topic number="51" type="faceted"><query>"Halden" &amp; Wren</query></topic></webtrack>',
    ],
    ids=["MS MARCO", "BEIR", "TREC SGML", "TREC XML"],
)
def test_released_files_of_queries(text):
    (example,) = read(text)
    assert (example.id, example.question.text, example.answers) == ("51", '"Halden" & Wren', ())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("question,answer\nWho designed the plant in the Rhône valley?,Maëlle\n", "utf-8"),
        (
            "Our test\n\nQuestion;Answer\r\n;\r\nWho designed the plant in the Rhône valley?;Maëlle\r\n",
            "cp1252",
        ),
        ("Answers\tQuestion\n['Maëlle']\tWho designed the plant in the Rhône valley?\n", "utf-16"),
    ],
)
def test_a_sheet_of_ones_own_as_people_save_it(text, encoding):
    (example,) = read(text, "ours.csv", encoding)
    assert example.question.text == "Who designed the plant in the Rhône valley?"
    assert example.answers == ("Maëlle",)


@pytest.mark.parametrize(
    "text",
    [
        "1669\tfactoid\tHow tall is it?\t20\\s?,?\\s?320\\s?f(ee|oo)t\n",
        "How tall is it?\t['20\\\\s?,?\\\\s?320\\\\s?f(ee|oo)t']\n",
    ],
    ids=["as released", "DPR's copy"],
)
def test_curated_trec_answers_are_patterns_unless_told_otherwise(text):
    file = saved(text)
    (task,) = load_tasks(Experiment([file]), {})
    assert task.example.is_right("about 20,320 Feet")
    assert not task.example.is_right("20,330 feet")
    (task,) = load_tasks(Experiment([file], regex=False), {})
    assert not task.example.is_right("about 20,320 Feet")


def test_plain_answers_with_brackets_and_dots_are_no_patterns():
    file = saved(lines({"question": "Who?", "answers": ["J. R. (Ronald) Tolkien", "C++", "$5.00"]}))
    assert not load_tasks(Experiment([file]), {})[0].example.regex


def passages_in(record):
    (example,) = read(json.dumps([{"question": ASKED, **record}]))
    return [(each.title, each.text) for each in example.question.retrieved], example.question.generated


def test_passages_that_come_with_a_question():
    found, written = (
        {"title": "Halden", "text": "A.", "score": "81.5"},
        {"title": "GPT Context", "text": "B."},
    )
    assert passages_in({"ctxs": [found]}) == ([("Halden", "A.")], None)
    assert passages_in({"ctxs": [written, found]}) == ([("Halden", "A.")], ("B.",))
    assert passages_in({"context": [["Halden", ["A.", " B."]]]}) == ([("Halden", "A. B.")], None)
    assert passages_in({"candidate_chains": [[found, found]]}) == ([("", "(Halden) A. (Halden) A.")], None)


def test_an_array_longer_than_one_block_is_read_to_its_end():
    records = [{"question": f"Question {number} é?", "answers": [number]} for number in range(3_000)]
    examples = read(json.dumps(records, ensure_ascii=False))
    assert [each.answers for each in examples] == [(str(number),) for number in range(3_000)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no questions"),
        ('{"question": "Who?"}\n{"question": ', "line 2: not valid JSON"),
        ('[{"question": "Who?"}, {"quest', "record 2: not valid JSON"),
        ('{"answers": ["x"]}', "line 1: the record has no question"),
        ('{"question": "Who?", "context": [3]}', "no known shape"),
        ("Just some prose.", "line 1: this is no known format"),
        ("Who is it?\t[open('made', 'w')]", "line 1: this is no known format"),
        ("<top><title>No number</top>", "topic 1: expected a number"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(text, cause):
    with pytest.raises(ComboQAError, match=cause):
        read(text)
    assert not Path("made").exists()


@pytest.mark.parametrize(
    "text",
    [
        "q1 0 d1 2\nq1 Q0 d2 0\n\n",
        "q1\t0\td1\t2\nq1\t0\td2\t0\n",
        "query-id\tcorpus-id\tscore\r\nq1\td1\t2\r\nq1\td2\t0\r\n",
    ],
    ids=["TREC", "MS MARCO", "BEIR"],
)
def test_judgements(text):
    assert read_qrels(saved(text, "qrels.txt.gz")) == {"q1": {"d1": 2, "d2": 0}}


def test_a_run_is_not_taken_for_judgements():
    with pytest.raises(ComboQAError, match="line 1: expected a judgement"):
        read_qrels(saved("q1 Q0 d1 1 12.5 bm25\n"))


def test_examples_for_the_prompt_are_queries_with_a_relevant_passage():
    file = saved(
        lines(
            {"question": "one", "positive_ctxs": [{"text": "First."}, {"text": "Other."}]},
            {"question": "none", "positive_ctxs": []},
            {"query": "two", "passage": "Second."},
        )
    )
    assert prompt_examples(file) == [("one", "First."), ("two", "Second.")]
