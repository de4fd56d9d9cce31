import gzip
import tracemalloc
from pathlib import Path

import pytest
from table_files import chunks_of, long_table, parts_in, rows_of

from comboqa.errors import UnreadableFileError
from comboqa.passages.build import passages_of
from comboqa.sources.sheet import LAYOUT_ROWS

CLEAN = "Name,City,Fee\nZoë Müller,Köln,€12\nJosé García,Málaga,€30\n"
ROWS = ["Name: Zoë Müller; City: Köln; Fee: €12", "Name: José García; City: Málaga; Fee: €30"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_it_was_saved_it_reads_like_the_clean_file(encoding, separator, line_end):
    assert rows_of(CLEAN.replace(",", separator).replace("\n", line_end).encode(encoding)) == ROWS


def test_a_packed_file():
    assert rows_of(gzip.compress(CLEAN.encode()), "fees.csv.gz") == ROWS


def test_a_declared_separator_is_used_and_its_line_is_counted():
    row = parts_in(chunks_of("sep=^\n" + CLEAN.replace(",", "^")))[0]
    assert (row.text, row.location) == (ROWS[0], "line 3")


def test_decimal_commas_under_a_title_are_not_separators():
    assert rows_of("Prices, 2024\nItem;Net;Gross\nTea;2,50;2,98\nMilk;1,00;1,19\n")[0] == (
        "Item: Tea; Net: 2,50; Gross: 2,98"
    )


def test_one_semicolon_does_not_make_two_columns_of_a_list():
    assert rows_of("Task\nSweep; mop\nDust\nLock up\n")[0] == "Task: Sweep; mop"


def test_a_cell_over_several_lines_is_cited_by_all_of_them():
    first, second = parts_in(chunks_of('Name,Note\nAnn,"Said ""no"",\ntwice"\nBo,Left\n'))
    assert (first.text, first.location) == ('Name: Ann; Note: Said "no", twice', "lines 2-3")
    assert second.location == "line 4"


def test_a_stray_quotation_mark_costs_no_other_row():
    assert rows_of('Item,Size\n"Big" pipe,3\nTap,1\n')[1] == "Item: Tap; Size: 1"


def test_a_quotation_mark_that_never_closes_is_refused_with_its_line():
    with pytest.raises(UnreadableFileError, match="line 2 opens a quotation mark"):
        rows_of('Item,Size\n"Pipe,3\nTap,1\n')


def test_rows_past_those_that_are_held_for_the_layout_keep_their_header():
    rows = rows_of(long_table(LAYOUT_ROWS + 50))
    assert len(rows) == LAYOUT_ROWS + 50
    assert rows[-1].startswith(f"Code: P-{LAYOUT_ROWS + 50}; Name: ")


def test_an_empty_file_has_no_passages_and_a_lone_header_is_kept():
    assert chunks_of("") == chunks_of("\n,,\n") == []
    assert rows_of("Name,Age\n") == ["Name, Age"]


def test_a_dpr_file_is_a_corpus():
    (passage,) = chunks_of('id\ttext\ttitle\n7\t"A ""duck"" swims."\tDuck\n', "corpus.tsv")
    assert (passage.id, passage.title, passage.text, passage.kind) == ("7", "Duck", 'A "duck" swims.', "text")
    with pytest.raises(UnreadableFileError, match="line 2 has 4 cells"):
        chunks_of("id\ttext\ttitle\n7\tA\tduck\tDuck\n", "corpus.tsv")


def test_a_table_with_one_more_column_than_dprs_is_a_table():
    assert rows_of("id\ttext\ttitle\tyear\n7\tQuack\tDuck\t2019\n", "books.tsv") == [
        "id: 7; text: Quack; title: Duck; year: 2019"
    ]


@pytest.mark.parametrize("header", ['"id"\t"text"\t"title"', "ID\t Text \tTitle\t"])
def test_a_dpr_header_may_be_quoted_or_capitalised(header):
    (passage,) = chunks_of(f"{header}\n7\tQuack\tDuck\t\n", "corpus.tsv")
    assert (passage.id, passage.title, passage.text) == ("7", "Duck", "Quack")


def test_a_dpr_file_is_not_held_in_memory():
    Path("corpus.tsv").write_text("id\ttext\ttitle\n" + f"7\t{'word ' * 200}\tDuck\n" * 5000)
    tracemalloc.start()
    count = sum(1 for _ in passages_of(Path("corpus.tsv")))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 5000
    assert peak < Path("corpus.tsv").stat().st_size / 3


def test_backticks_around_a_table_are_no_rows():
    assert rows_of(f"```csv\n{CLEAN}```\n") == ROWS
