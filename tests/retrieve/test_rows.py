from dataclasses import replace
from pathlib import Path

import pytest
from table_files import chunks_of, long_table

from comboqa.records import Passage
from comboqa.retrieve.narrow import narrow
from comboqa.retrieve.row_columns import column_fit, without_rivals
from comboqa.retrieve.rows import focus_rows

FLEET = "Aircraft,Seats\nAirbus A319,128\nAirbus A320,150\nAirbus A321,190\nBoeing 737,166\n"
RESULTS = "Item,2024\nNet income per share,2.10\nNet income,840\nRevenue passenger miles,91\nCafé sales,12\n"
VISITS = "Date,Team,Visits\n2024-03-05,HR,4\n2024-05-03,IT,9\n2024-03-05,IT,7\n2024-03-15,IT,2\n"


@pytest.fixture
def scorer(qa):
    return qa.stages.reranker()


@pytest.mark.parametrize(
    ("table", "question", "line"),
    [
        (FLEET, "How many seats has the Airbus A321?", 4),
        (RESULTS, "What was the net income?", 3),
        (RESULTS, "How many RPMs were flown?", 4),
        (RESULTS, "How much did the cafe sell?", 5),
        (VISITS, "How many visits did IT have on March 5th, 2024?", 4),
    ],
    ids=["near twins", "whole cell", "abbreviation", "accent", "date and short name"],
)
def test_the_row_asked_for_comes_first(scorer, table, question, line):
    assert focus_rows(question, chunks_of(table), scorer)[0].location == f"line {line}"


def test_a_long_table_does_not_crowd_out_a_short_one(scorer):
    chunks = chunks_of(long_table(), "parts.csv") + chunks_of("Tool,Stock\nSaw,3\n", "tools.csv")
    rows = focus_rows("What is the stock of a part?", chunks, scorer, limit=4)
    assert sorted(row.source for row in rows) == ["parts.csv"] * 3 + ["tools.csv"]


def test_the_reader_is_shown_the_year_asked_for_and_the_citation_keeps_the_row(scorer):
    chunks = chunks_of("Site,Sales 2023,Sales 2024,Staff\nLeeds,10,12,3\n")
    (row,) = focus_rows("What were the sales of Leeds in FY24?", chunks, scorer)
    assert row.text == "Site: Leeds; Sales 2024: 12; Staff: 3"
    assert row.parts == chunks[0].parts


def test_calendar_quarters_are_numbered_and_fiscal_ones_are_not():
    def shown(*months):
        fields = [(f"Quarter ended {month}", f"{at}.5") for at, month in enumerate(months)]
        return [text for _, text in without_rivals("What were sales in Q2?", fields)]

    assert shown("March", "June", "September", "December") == ["1.5"]
    assert len(shown("June", "September", "December", "March")) == 4


def test_the_best_named_column_fits_best_and_a_quoted_cell_not_at_all():
    fields = [("Type", "A320"), ("Number of aircraft", "207"), ("Number leased", "7"), ("Seats", "150")]
    fit = column_fit("What number of type A320 is leased?", fields)
    assert fit["A320"] == fit["150"] == 0 < fit["207"] < fit["7"] == 1


def test_row_290_of_300_is_answered_and_cited(sharing_models):
    Path("parts.csv").write_text(long_table())
    qa = sharing_models("index")
    qa.index("parts.csv")
    answer = qa.ask("What is the stock of P-0290?", generate="never")
    assert answer.answer == "2030"
    assert [(each.location, each.kind) for each in answer.citations] == [("line 291", "table")]


def test_a_long_passage_is_narrowed_to_its_answer_and_a_short_one_is_left(scorer):
    filler, fact = "The weather stayed mild all through the week. " * 60, "The mill was built in 1840."
    narrowed = narrow("When was the mill built?", Passage(f"{filler}{fact} {filler}"), scorer)
    assert fact in narrowed.text
    assert len(narrowed.text) < len(filler) / 2
    assert narrow("When was the mill built?", Passage(fact), scorer) == Passage(fact)


def test_a_table_with_the_name_comes_before_one_with_only_the_headers(scorer):
    notices = "Company,City,No. Of\nMinno,Fresno,255\nHalvor Steel,Goleta,41\n"
    summary = "Month,Closures,Employees affected\nJuly,25,8574\nAugust,21,1742\n"
    chunks = [
        replace(chunk, table=name)
        for name, text in (("a", summary), ("b", notices))
        for chunk in chunks_of(text)
    ]
    best = focus_rows("How many employees were affected by the closure of Halvor Steel?", chunks, scorer)[0]
    assert "Halvor Steel" in best.text
