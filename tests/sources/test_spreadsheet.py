import re
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import xlwt
from table_files import chunks_of, parts_in

from comboqa.errors import UnreadableFileError
from comboqa.passages.build import passages_of

SITES = [
    ["Sites in 2024"],
    [],
    ["Region", "Site", "Code", "Opened", "Share"],
    ["North", "Leeds", 420, date(2019, 3, 5), 0.15],
    [None, "York", 7, date(2020, 11, 2), 0.2],
    [None, "Hull", 31, date(2021, 7, 23), 0.65],
]
FORMATS = ["General", "General", "00000", "d mmm yyyy", "0%"]


def save_xlsx(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Our sites"
    for row in SITES:
        sheet.append(row)
    for row in sheet.iter_rows(min_row=4):
        for cell, number_format in zip(row, FORMATS, strict=True):
            cell.number_format = number_format
    sheet.merge_cells("A4:A6")
    hidden = book.create_sheet("Pay")
    hidden.append(["Secret"])
    hidden.sheet_state = "hidden"
    book.save(path)


def save_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Our sites", cell_overwrite_ok=True)
    for number, row in enumerate(SITES):
        for column, value in enumerate(row):
            sheet.write(number, column, value, xlwt.easyxf(num_format_str=FORMATS[column]))
    sheet.write_merge(3, 5, 0, 0, "North")
    hidden = book.add_sheet("Pay")
    hidden.write(0, 0, "Secret")
    hidden.visibility = 1
    book.save(path)


def ods_row(*texts, opening=""):
    cells = (f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
    return f"<table:table-row>{opening}{''.join(cells)}</table:table-row>"


def write_ods(path, body):
    prefixes = ("office", "table", "text", "style")
    spaces = " ".join(f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in prefixes)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")


def save_ods(path):
    north = '<table:table-cell table:number-rows-spanned="3"><text:p>North</text:p></table:table-cell>'
    covered = "<table:covered-table-cell/>"
    write_ods(
        path,
        f"""<style:style style:name="unseen"><style:table-properties table:display="false"/></style:style>
        <table:table table:name="Our sites">{ods_row(*SITES[0])}{ods_row()}{ods_row(*SITES[2])}
        {ods_row("Leeds", "00420", "5 Mar 2019", "15%", opening=north)}
        {ods_row("York", "00007", "2 Nov 2020", "20%", opening=covered)}
        {ods_row("Hull", "00031", "23<text:s/>Jul 2021", "65%", opening=covered)}
        <table:table-row table:number-rows-repeated="1048570">
        <table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>
        <table:table table:name="Pay" table:style-name="unseen">{ods_row("Secret")}</table:table>""",
    )


@pytest.mark.parametrize(("name", "save"), [("a.xlsx", save_xlsx), ("a.xls", save_xls), ("a.ods", save_ods)])
def test_a_sheet_reads_as_it_is_shown_and_is_cited_by_its_cells(name, save, caplog):
    save(name)
    (chunk,) = passages_of(Path(name))
    assert (chunk.title, chunk.location) == ("a > Our sites > Sites in 2024", "'Our sites'!A4:E6")
    assert [(row.location, row.text) for row in chunk.parts] == [
        ("'Our sites'!A4:E4", "Region: North; Site: Leeds; Code: 00420; Opened: 5 Mar 2019; Share: 15%"),
        ("'Our sites'!A5:E5", "Region: North; Site: York; Code: 00007; Opened: 2 Nov 2020; Share: 20%"),
        ("'Our sites'!A6:E6", "Region: North; Site: Hull; Code: 00031; Opened: 23 Jul 2021; Share: 65%"),
    ]
    assert "the hidden sheet 'Pay' is left out" in caplog.text


def sheet_chunks(rows, merges=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save("book.xlsx")
    return list(passages_of(Path("book.xlsx")))


def test_merged_headers_are_joined_under_a_merged_title():
    rows = [["Sales"], ["Region", 2019, None, 2020], [None, "Q1", "Q2", "Q1", "Q2"], ["North", 5, 8, 6, 9]]
    (chunk,) = sheet_chunks(rows, ["A1:E1", "A2:A3", "B2:C2", "D2:E2"])
    assert chunk.title == "book > Sales"
    assert chunk.parts[0].text == "Region: North; 2019 Q1: 5; 2019 Q2: 8; 2020 Q1: 6; 2020 Q2: 9"


def test_tables_beside_and_under_each_other_are_cited_by_their_own_cells():
    beside = [["Name", "Age", None, None, "Van", "Km"], ["Ann", 30, None, None, "Red", 900]]
    chunks = sheet_chunks([*beside, [], ["Room", "Floor", "Seats"], ["Attic", 3, 12]])
    assert {row.location: row.text for row in parts_in(chunks)} == {
        "Sheet!A2:B2": "Name: Ann; Age: 30",
        "Sheet!E2:F2": "Van: Red; Km: 900",
        "Sheet!A5:C5": "Room: Attic; Floor: 3; Seats: 12",
    }
    assert len({chunk.table for chunk in chunks}) == 3


def test_a_formula_without_a_saved_result_is_warned_of(caplog):
    (chunk,) = sheet_chunks([["Item", "Net", "Gross"], ["Tea", 2, "=B2*1.2"]])
    assert chunk.parts[0].text == "Item: Tea; Net: 2"
    assert "formulas without saved results" in caplog.text


def test_a_sheet_that_repeats_a_row_past_the_limit_is_refused():
    row = ods_row("x").replace("<table:table-row>", '<table:table-row table:number-rows-repeated="2000000">')
    write_ods("big.ods", f"<table:table>{row}</table:table>")
    with pytest.raises(UnreadableFileError, match="more than 1,048,576 rows"):
        list(passages_of(Path("big.ods")))


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.ods"])
def test_a_file_that_is_no_spreadsheet_is_refused(name):
    with pytest.raises(UnreadableFileError, match="is not the spreadsheet file that its name says"):
        chunks_of("Not a workbook at all", name)


def rewritten(rows, pattern, replacement):
    """The chunks of a workbook with something replaced in its XML."""
    sheet_chunks(rows)
    with zipfile.ZipFile("book.xlsx") as original, zipfile.ZipFile("other.xlsx", "w") as other:
        members = {name: original.read(name).decode() for name in original.namelist()}
        assert any(re.search(pattern, content) for content in members.values())
        for name, content in members.items():
            other.writestr(name, re.sub(pattern, replacement, content))
    return list(passages_of(Path("other.xlsx")))


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        pytest.param(r' r="\w+"', "", id="no positions"),
        pytest.param(
            "<t>Green tea</t>", "<r><t>Green </t></r><r><t>tea</t></r><rPh><t>x</t></rPh>", id="runs"
        ),
        pytest.param("Green tea", "Green_x000D_\ntea", id="escaped line break"),
        pytest.param('<c r="A2".*?</c>', '<c r="A2" t="str"><f>Z1</f><v>Green tea</v></c>', id="formula"),
        pytest.param(
            '<c r="A2".*?</c>', '<c t="inlineStr"><is><t>Green tea</t></is></c>', id="inline string"
        ),
        pytest.param('t="n"><v>45352<', 't="d"><v>2024-03-01T00:00:00<', id="ISO date"),
        pytest.param("</row>", '<c r="XFD9" s="1"/></row>', id="formatted to the last column"),
    ],
)
def test_however_a_program_writes_its_cells_they_read_alike(pattern, replacement, caplog):
    rows = [["Item", "Sold", "Organic", "Net"], ["Green tea", date(2024, 3, 1), True, -2.5]]
    (chunk,) = rewritten(rows, pattern, replacement)
    assert (chunk.parts[0].text, chunk.location) == (
        "Item: Green tea; Sold: 2024-03-01; Organic: TRUE; Net: -2.5",
        "Sheet!A2:D2",
    )
    assert not caplog.text


def test_a_strict_workbook_is_refused_and_not_read_as_empty():
    usual = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with pytest.raises(UnreadableFileError, match="Strict Open XML"):
        rewritten([["Tea"]], usual, "http://purl.oclc.org/ooxml/officeDocument/relationships")
