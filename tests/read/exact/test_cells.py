"""Cells are read as the sheet means them, or else the answer is withheld."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comboqa.read.exact.tables.numbers import read_figure

TOTAL = "What is the total amount?"


def ledger(*cells, header="Amount"):
    return f"Item,{header}\n" + "".join(f'Thing {chr(65 + at)},"{cell}"\n' for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (("1,234.50", "2,000", "0.25"), "3234.75"),
        (("1.234,50", "2.000", "0,25"), "3234.75"),
        (("1 234,50", "2 000", "0,25"), "3234.75"),
        (("1'234.50", "2'000", "0.25"), "3234.75"),
        (("1,23,456", "44", "500"), "124000"),
        (("$100", "($12)", "$(8)"), "80"),
        (("100", "(12)", "−8"), "80"),
        (("100", "12-", "8"), "96"),
        (("EUR 1.000,50", "EUR 20", "EUR 3,50"), "1024"),
        (("15%", "2.5%", "10%"), "27.5%"),
        (("$1.5 million", "$200k", "$5"), "1700005"),
        (("0.1", "0.2", "0.4"), "0.7"),
        (("10", "n/a", "", "5", "-"), "15"),
    ],
)
def test_spellings_of_numbers(put, cells, total):
    assert put(TOTAL, "costs.csv", ledger(*cells)).result.text == total


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.integers(-(10**11), 10**11), st.sampled_from(["{}", "${}", "{} €", "£ {}"]), st.booleans())
def test_a_formatted_amount_reads_back(cents, currency, decimal_comma):
    digits = f"{abs(cents) / 100:,.2f}".translate(str.maketrans(",.", ".,") if decimal_comma else {})
    text = f"({currency.format(digits)})" if cents < 0 else currency.format(digits)
    assert read_figure(text, decimal_comma)[0] == cents / 100


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("$10", "€20", "$5"), "mixes $ and €"),
        (("10", "20", "30", "10-12"), "“10-12” under Amount (line 5)"),
        (("lots", "some", "few"), "no column holds figures"),
    ],
)
def test_a_doubtful_cell_stops_a_total(put, cells, cause):
    assert cause in put(TOTAL, "costs.csv", ledger(*cells)).objection


def test_a_doubtful_cell_stops_a_filter(put):
    tried = put("How many items are over 15?", "costs.csv", ledger("10", "20", "30", "10-20"))
    assert "“10-20”" in tried.objection


def test_a_currency_column_keeps_amounts_apart(put):
    payments = "Payee,Currency,Amount\nAnn,USD,10\nBo,EUR,20\nCy,USD,5\n"
    assert "mixes EUR and USD" in put(TOTAL, "payments.csv", payments).objection
    assert put("What is the total amount in USD?", "payments.csv", payments).result.text == "15"


@pytest.mark.parametrize(
    "rows",
    [
        "Acme,East,10\nBorg,East,20\nCove,West,30\nTotal,,60\n",
        "Acme,East,10\nBorg,East,20\nCove,West,30\n,,60\n",
        "Acme,East,10\nBorg,East,20\nEast total,East,30\nCove,West,30\nSubtotal,West,30\nGrand Total,,60\n",
        "Acme,East,10\nBorg,East,20\nCove,West,30\nAverage,,20\n",
        pytest.param("Acme,East,10\nTotal,East,35\nCove,West,15\n", id="Total is a customer"),
    ],
)
def test_a_totals_row_is_not_counted_twice(put, rows):
    content = f"Customer,Region,Amount\n{rows}"
    assert put(TOTAL, "orders.csv", content).result.text == "60"
    assert put("How many orders are there?", "orders.csv", content).result.text == "3"


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-03-05", "2024-03-20", "2024-04-03"),
        ("05/03/2024", "20/03/2024", "03/04/2024"),
        ("3/5/24", "3/20/24", "4/3/24"),
        ("5.3.2024", "6.3.2024", "3.4.2024"),
        ("5 March 2024", "Mar 20, 2024", "03-Apr-24"),
        ("2024-03-01 00:00", "2024-03-31 23:59", "2024-04-01 00:00"),
    ],
)
def test_spellings_of_dates(put, dates):
    content = ledger(*dates, header="Date")
    assert put("How many orders in March 2024?", "orders.csv", content).result.text == "2"


def test_dates_that_can_be_read_both_ways_answer_only_for_years(put):
    content = ledger("03/04/2024", "05/03/2024", "01/02/2023", header="Date")
    assert "day or the month first" in put("How many orders in March 2024?", "orders.csv", content).objection
    assert put("How many orders in 2024?", "orders.csv", content).result.text == "2"


def test_a_last_row_under_any_label_is_a_total_if_it_adds_up_in_several_columns(put):
    rows = "Club,Games,Goals\nAyr,10,1\nBury,20,2\nCork,5,4\nSo far,35,{}\n"
    question = "What is the total of games?"
    assert [put(question, "clubs.csv", rows.format(goals)).result.text for goals in (7, 9)] == ["35", "70"]
