from itertools import count, islice

from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import chunks_of, long_table, parts_in, rows_of

from comboqa.passages.tables import CHUNK_WORDS, MAX_ROW_WORDS, table_passages
from comboqa.sources.grid import Cell, Grid, GridRow, PlainCells


def test_row_290_of_300_keeps_its_header_and_its_line():
    chunks = chunks_of(long_table())
    row = parts_in(chunks)[289]
    assert (row.text, row.location) == ("Code: P-0290; Name: Part 290; Stock: 2030; Shelf: Bay 2", "line 291")
    assert all(chunk.text.startswith("Code, Name, Stock, Shelf\nP-") for chunk in chunks)
    assert all(len(chunk.text.split()) <= CHUNK_WORDS for chunk in chunks)
    assert len({chunk.table for chunk in chunks}) == 1


def test_each_chunk_repeats_the_header_and_not_the_section_heading():
    header, *rows = (f"| {line.replace(',', ' | ')} |\n" for line in long_table(60).splitlines())
    chunks = chunks_of(f"# Depot\n\n## Spares\n\n{header}|-|-|-|-|\n{''.join(rows)}", "depot.md")
    assert len(chunks) > 2
    assert {(chunk.title, chunk.text.splitlines()[0]) for chunk in chunks} == {
        ("Depot > Spares", "Code, Name, Stock, Shelf")
    }
    assert parts_in(chunks)[-1].location == "line 66"


def test_the_papers_layout_is_the_same_chunks_without_rows():
    paper = chunks_of(long_table(), layout="paper")
    assert [chunk.text for chunk in paper] == [chunk.text for chunk in chunks_of(long_table())]
    assert not parts_in(paper)


def test_the_ablation_has_the_header_in_its_first_chunk_only():
    first, second, *_ = chunks_of(long_table(), layout="headerless")
    assert first.text.startswith("Code, ")
    assert second.text.startswith("P-")


def test_an_empty_cell_keeps_its_place_in_the_chunk():
    (chunk,) = chunks_of("Name,Age,City\nAnn,,Leeds\nBo,41,York\n")
    assert (chunk.text, chunk.location) == ("Name, Age, City\nAnn, , Leeds\nBo, 41, York", "lines 2-3")
    assert chunk.parts[0].fields == (("Name", "Ann"), ("City", "Leeds"))


def test_a_merged_cell_reaches_all_of_its_rows():
    table = """<table><tr><th>Region<th>City<th>Sales
        <tr><td rowspan=3>North<td>Leeds<td>10 <tr><td>York<td>20 <tr><td>Hull<td>30
        <tr><td>South<td>Bath<td>40</table>"""
    assert rows_of(table, "sales.html") == [
        "Region: North; City: Leeds; Sales: 10",
        "Region: North; City: York; Sales: 20",
        "Region: North; City: Hull; Sales: 30",
        "Region: South; City: Bath; Sales: 40",
    ]


def test_stacked_and_merged_headers_are_joined():
    table = """<table><tr><th rowspan=2>Region<th colspan=2>2019<th colspan=2>2020
        <tr><th>Units<th>Sales<th>Units<th>Sales <tr><td>North<td>1<td>10<td>2<td>20</table>"""
    assert rows_of(table, "sales.html") == [
        "Region: North; 2019 Units: 1; 2019 Sales: 10; 2020 Units: 2; 2020 Sales: 20"
    ]


def test_row_headers_name_their_row():
    table = """<table><tr><th><th><th>2019<tr><th rowspan=2>Revenue:<th>Cargo<td>1,237
        <tr><th>Mail<td>86</table>"""
    assert rows_of(table, "sales.html") == ["Revenue, Cargo; 2019: 1,237", "Revenue, Mail; 2019: 86"]


def test_an_infobox_is_names_and_values_about_its_first_entry():
    table = """<table><tr><th>Name<td>Mallard<tr><th>Wingspan<td>81 cm<tr><th>Diet<td>Seeds</table>"""
    assert rows_of(table, "bird.html") == [
        "Name: Mallard",
        "Name: Mallard; Wingspan: 81 cm",
        "Name: Mallard; Diet: Seeds",
    ]


def test_a_very_wide_row_is_split_and_each_piece_keeps_the_rows_name():
    header = ",".join(["Site", *(f"Sensor {number}" for number in range(150))])
    pieces = rows_of(f"{header}\nQuay,{','.join(f'{number}.5' for number in range(150))}\n")
    assert all(piece.startswith("Site: Quay; ") and len(piece.split()) <= MAX_ROW_WORDS for piece in pieces)
    assert sum(piece.count("Sensor") for piece in pieces) == 150
    assert pieces[-1].endswith("Sensor 149: 149.5")


def test_a_very_long_cell_is_split_between_sentences():
    story = " ".join(f"Fault {number} was mended." for number in range(200))
    pieces = [part.fields for part in parts_in(chunks_of(f"Site,Log\nQuay,{story}\n"))]
    assert len(pieces) > 3
    assert {fields[0] for fields in pieces} == {("Site", "Quay")}
    assert " ".join(text for fields in pieces for _, text in fields[1:]) == story


def test_chunks_come_before_the_table_ends():
    read = count()
    rows = (GridRow(PlainCells([f"Part {at}", str(at)]), f"line {at}") for at in islice(read, 100_000))
    next(table_passages(Grid(rows), "parts.csv"))
    assert next(read) < 100


TEXTS = st.sampled_from(["", "", "", "Total", "North", "Name:", "2019", "12.5", "2024-03-01", "n/a", "AB1"])
CELLS = st.builds(Cell, TEXTS, st.integers(1, 2), st.integers(1, 2), st.booleans()) | st.builds(Cell, TEXTS)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=8))
def test_no_cell_of_any_grid_is_lost(rows):
    grid = Grid([GridRow(cells, f"row {number}") for number, cells in enumerate(rows, start=1)])
    said = " ".join(f"{chunk.title} {chunk.text}" for chunk in table_passages(grid, "any"))
    assert all(cell.text.rstrip(":") in said for cells in rows for cell in cells)
