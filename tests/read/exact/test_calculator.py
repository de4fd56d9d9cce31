"""Which questions the calculator takes, from which table, and what it says about them."""

import random
from pathlib import Path

import pytest

from comboqa.index import sync
from comboqa.index.store import Store
from comboqa.read.exact import TableCalculator
from comboqa.records import Passage, Scope

EAST = "How many orders are from the East region?"


def indexed(**files):
    for name, content in files.items():
        Path(f"{name}.csv").write_text(content)
    store = Store("index")
    sync.update(store, [Path(f"{name}.csv") for name in files], None)
    return store


def only(name):
    return Scope(paths=(str(Path(name).resolve()),))


def ask(store, question, *retrieved, scope=None):
    return TableCalculator(store).answer(question, retrieved, scope or Scope())


def test_a_count_and_a_sum_over_many_rows_are_exact():
    draw = random.Random(0)
    rows = [(draw.choice(["East", "West", "North"]), draw.randrange(100_000)) for _ in range(20_000)]
    lines = "".join(f"{region},{cents / 100:.2f}\n" for region, cents in rows)
    calculator = TableCalculator(indexed(orders=f"Region,Amount\n{lines}"))
    east = [cents for region, cents in rows if region == "East"]
    count = calculator.answer(EAST, [], Scope())
    assert count.answer == str(len(east))
    assert f"From {len(east):,} of the table's 20,000 rows" in count.citations[0].quote
    total = calculator.answer("What is the total amount in the East?", [], Scope())
    assert float(total.answer) == sum(east) / 100


def test_a_column_that_is_empty_in_the_first_rows_keeps_its_place():
    lines = "".join(f"Item {row},East,{'late' if row % 700 == 699 else ''}\n" for row in range(1_400))
    answer = ask(indexed(orders=f"Name,Region,Status\n{lines}"), "List the late orders")
    assert answer.answer == "Item 699, Item 1399"


def test_the_citation_gives_the_plan_and_its_rows(office):
    answer = ask(office, "What is the total amount of orders in the West?")
    assert (answer.answer, answer.basis) == ("1050.25", "sources")
    working, *rows = answer.citations
    assert (Path(working.source).name, working.location, working.kind) == ("orders.csv", "lines 3-9", "table")
    assert working.quote == (
        "The sum of Amount where Region is “West”: 1050.25 (in $). "
        "From 3 of the table's 8 rows: line 3, line 7, line 9. Left out as totals: line 10."
    )
    assert [dict(row.fields)["Order ID"] for row in rows] == ["1002", "1006", "1008"]


def test_an_abstention_says_why_and_guesses_nothing(office):
    answer = ask(office, "How many orders were placed by new customers?")
    assert (answer.answer, answer.best_guess, answer.citations) == (None, "", ())
    assert "orders.csv" in answer.notes[0]
    assert "no column or value matches “new”" in answer.notes[0]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How much did we spend on travel?", "1980"),
        ("What's the total revenue?", "3850.75"),
        ("How many employees are in the Sales department?", "2"),
        ("Which plant has the most employees?", "Porto"),
    ],
)
def test_the_table_is_found_without_a_search_hit(office, question, expected):
    assert ask(office, question).answer == expected


@pytest.mark.parametrize(
    "question",
    ["When did the Lyon plant open?", "How many moons does Jupiter have?", f"{EAST} " + "Thank you. " * 40],
)
def test_other_questions_go_to_the_reader(office, question):
    assert ask(office, question) is None


def test_a_question_about_something_else_is_not_refused_by_the_only_table():
    store = indexed(orders="Region,Amount\nEast,1\nWest,2\n")
    assert ask(store, "Who was the first president of France?") is None


def test_a_sentence_that_states_the_figure_comes_before_a_count_of_rows(office):
    question = "How many employees does the company have?"
    assert ask(office, question, Passage("The company had 875 employees in 2024.", score=6)) is None
    assert ask(office, question, Passage("The company gives employees a bicycle.", score=1)).answer == "6"


def test_no_table_is_read_for_what_a_sentence_states_unless_one_is_named(office, monkeypatch):
    stated = Passage("The company had 875 employees on its staff in Sales.", score=6)
    assert ask(office, "How many staff are in Sales?", stated).answer == "2"
    monkeypatch.delattr(Store, "table_passages")
    assert ask(office, "How many employees does the company have?", stated) is None


def test_two_tables_that_fit_equally_are_not_guessed_between():
    store = indexed(
        orders_2023="Region,Amount\nEast,1\nWest,2\n", orders_2024="Region,Amount\nEast,3\nEast,4\n"
    )
    assert "several tables" in ask(store, EAST).notes[0]
    assert ask(store, "How many orders came from the East in 2024?").answer == "2"
    assert ask(store, EAST, scope=only("orders_2023.csv")).answer == "1"


def test_an_edited_file_is_counted_as_it_now_stands():
    calculator = TableCalculator(indexed(orders="Region,Amount\nEast,1\nWest,2\n"))
    assert calculator.answer(EAST, [], Scope()).answer == "1"
    Path("orders.csv").write_text("Region,Amount\nEast,1\nWest,2\nEast,30\n")
    assert calculator.answer(EAST, [], Scope()).answer == "2"


def test_it_says_when_it_takes_the_questions_word_for_the_rows():
    answer = ask(indexed(data="Name,Length\nForth,2500\nTay,3200\n"), "How many bridges are there?")
    assert answer.answer == "2"
    assert "“bridges”" in answer.notes[0]


def test_a_loose_match_is_an_answer_under_a_title_and_a_guess_without_one():
    people, question = "Name,Role\nAnn,Senior Engineer\nBo,Clerk\n", "Who is the only engineer?"
    store = indexed(staff=people, data=people)
    titled, untitled = (ask(store, question, scope=only(name)) for name in ("staff.csv", "data.csv"))
    assert (titled.answer, untitled.answer, untitled.best_guess) == ("Ann", None, "Ann")
    assert "“engineer” only resembles" in untitled.notes[0]
    assert untitled.confidence < titled.confidence
