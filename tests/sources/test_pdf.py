import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from comboqa.errors import UnreadableFileError
from comboqa.passages.build import passages_of
from comboqa.sources import pdf
from comboqa.sources.grid import Grid

IMAGE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def write_pdf(path, pages, *, page_settings="", title="", trailer="", catalog=""):
    """A PDF of letter-size pages, each given as its drawing commands."""
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{face} /Encoding /WinAnsiEncoding >>"
        for name, face in (("Plain", "Helvetica"), ("Bold", "Helvetica-Bold"))
    )
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
    ]
    for commands in pages:
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] {page_settings} "
            f"/Resources << /Font << {fonts} >> >> /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(commands)} >>\nstream\n{commands}\nendstream")
    objects.append(f"<< /Title ({title}) >>")
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, start=1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    body += (
        f"xref\n0 {size}\n0000000000 65535 f \n{offsets}"
        f"trailer\n<< /Size {size} /Root 1 0 R /Info {size - 1} 0 R {trailer} >>\n"
        f"startxref\n{len(body)}\n%%EOF"
    )
    path.write_bytes(body.encode("cp1252"))
    return path


def text(*lines, x=72, y=650, size=10, font="Plain"):
    return "".join(
        f"BT /{font} {size} Tf {x} {y - 12 * index} Td ({line}) Tj ET\n" for index, line in enumerate(lines)
    )


def rule(x0, y0, x1, y1):
    return f"{x0} {y0} m {x1} {y1} l S\n"


def table(rows, *, y=600, ruled=True):
    """Columns 120 points wide and rows 16 high, hanging from y."""
    commands = "".join(
        text(cell, x=76 + 120 * column, y=y - 12 - 16 * index)
        for index, row in enumerate(rows)
        for column, cell in enumerate(row)
    )
    if ruled:
        right, foot = 72 + 120 * len(rows[0]), y - 16 * len(rows)
        commands += "".join(rule(72, level, right, level) for level in range(foot, y + 1, 16))
        commands += "".join(rule(x, y, x, foot) for x in range(72, right + 1, 120))
    return commands


def grids(path):
    found = [block for block in pdf.read(path) if isinstance(block, Grid)]
    return [[[cell.text for cell in row.cells] for row in grid.rows] for grid in found]


SITES = [["Site", "Opened", "Staff"], ["Lyon", "2019", "140"], ["Porto", "2021", "85"]]


def test_a_page_number_is_the_passages_own_and_never_another_documents(tmp_path):
    def located(name):
        pages = [text(f"The {name} crate holds {fruit}.") for fruit in fruits[name]]
        passages = passages_of(write_pdf(tmp_path / f"{name}.pdf", pages))
        return [(passage.text, passage.location, passage.source) for passage in passages]

    fruits = {f"crate{count}": ["figs", "plums", "pears", "limes"][count % 4 :] for count in range(8)}
    with ThreadPoolExecutor(4) as pool:
        results = dict(zip(fruits, pool.map(located, fruits), strict=True))
    for name, held in fruits.items():
        source = str(tmp_path / f"{name}.pdf")
        assert results[name] == [
            (f"The {name} crate holds {fruit}.", f"page {page}", source) for page, fruit in enumerate(held, 1)
        ]


def test_wrapped_lines_and_broken_words_are_mended(tmp_path):
    page = text(
        "Every bolt on the wing takes a self-locking nut, which the main-",
        "tenance crew inspects weekly. A worn nut is swapped for a self-",
        "locking one from the stores that are kept in the hangar at",
        "Lyon.",
    )
    (passage,) = passages_of(write_pdf(tmp_path / "a.pdf", [page]))
    assert passage.text == (
        "Every bolt on the wing takes a self-locking nut, which the maintenance crew inspects weekly. "
        "A worn nut is swapped for a self-locking one from the stores that are kept in the hangar at Lyon."
    )


def test_a_sentence_that_runs_over_a_page_stays_whole_and_running_text_stands_apart(tmp_path):
    bodies = [
        "The plant makes valves for the chemical industry, and it was",
        "opened in 2019.",
        "Visitors sign in at the gate.",
    ]
    pages = [
        text("Norvale annual report", y=760) + text(body) + text(f"Confidential, sheet {number + 6}", y=30)
        for number, body in enumerate(bodies)
    ]
    passages = list(passages_of(write_pdf(tmp_path / "a.pdf", pages)))
    assert [(passage.text, passage.location) for passage in passages] == [
        (f"{bodies[0]} {bodies[1]}", "pages 1-2"),
        (bodies[2], "page 3"),
        ("Norvale annual report\nConfidential, sheet 6", "page 1"),
    ]


def test_like_lines_at_the_top_of_otherwise_empty_pages_are_text(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", [text(f"Gate {gate} is open.", y=750) for gate in (1, 2, 3)])
    assert [passage.text for passage in passages_of(path)] == [f"Gate {gate} is open." for gate in (1, 2, 3)]


def test_headings_lists_and_a_printed_title(tmp_path):
    page = (
        text("Site guide", y=690, size=20)
        + text("Safety", y=660, font="Bold")
        + text("Everyone on the floor must wear these:", "• a helmet", "• steel boots", y=640)
    )
    path = write_pdf(tmp_path / "a.pdf", [page], title="Site guide")
    (passage,) = passages_of(path)
    assert (passage.title, passage.kind) == ("Site guide > Safety", "list")
    assert passage.text == "Everyone on the floor must wear these:\n- a helmet\n- steel boots"


def test_footnote_marks_go_and_powers_stay(tmp_path):
    def raised(digits):
        return f"/Plain 6 Tf 4 Ts ({digits}) Tj /Plain 10 Tf 0 Ts"

    page = (
        f"BT /Plain 10 Tf 72 600 Td (It opened in 2019) Tj {raised(3)} ( and pumps 10) Tj {raised(6)} "
        "( litres a day.) Tj ET"
    )
    (passage,) = passages_of(write_pdf(tmp_path / "a.pdf", [page]))
    assert passage.text == "It opened in 2019 and pumps 10^6 litres a day."


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_is_read_once_as_a_table(tmp_path, ruled):
    page = text("We run two sites.") + table(SITES, ruled=ruled) + text("Both are busy.", y=500)
    path = write_pdf(tmp_path / "a.pdf", [page])
    assert grids(path) == [SITES]
    prose = [passage.text for passage in passages_of(path) if passage.kind != "table"]
    assert prose == ["We run two sites.", "Both are busy."]


def test_a_table_on_a_turned_page(tmp_path):
    page = "0 1 -1 0 700 0 cm\n" + table(SITES)
    assert grids(write_pdf(tmp_path / "a.pdf", [page], page_settings="/Rotate 90")) == [SITES]


@pytest.mark.parametrize("repeats_header", [True, False])
@pytest.mark.parametrize("ruled", [True, False])
def test_row_290_of_a_table_over_ten_pages_keeps_its_header(tmp_path, ruled, repeats_header):
    header = ["Part", "Bin", "Stock"]
    rows = [[f"P{number}", f"B{number}", str(7 * number)] for number in range(1, 301)]
    pages = [
        table([header] * (repeats_header or start == 0) + rows[start : start + 30], ruled=ruled)
        + text(str(start // 30 + 1), x=300, y=30)
        for start in range(0, 300, 30)
    ]
    path = write_pdf(tmp_path / "a.pdf", pages)
    assert grids(path) == [[header, *rows]]
    (part,) = [part for passage in passages_of(path) for part in passage.parts if "P290" in part.text]
    assert part.fields == (("Part", "P290"), ("Bin", "B290"), ("Stock", "2030"))
    assert part.location == f"page 10, row {20 + repeats_header}"


def test_a_merged_cell_reaches_each_of_its_rows(tmp_path):
    rows = [["Region", "Site", "Staff"], ["North", "Lille", "10"], ["", "Arras", "20"], ["", "Lens", "30"]]
    page = table(rows, ruled=False) + "".join(rule(x, 600, x, 536) for x in (72, 192, 312, 432))
    page += "".join(rule(192 if y in (568, 552) else 72, y, 432, y) for y in range(536, 601, 16))
    (passage,) = passages_of(write_pdf(tmp_path / "a.pdf", [page]))
    assert [dict(part.fields)["Region"] for part in passage.parts] == ["North"] * 3


def test_a_table_with_lines_between_columns_only(tmp_path):
    page = table(SITES, ruled=False) + rule(192, 600, 192, 552) + rule(312, 600, 312, 552)
    page += rule(72, 600, 432, 600) + rule(72, 584, 432, 584)
    assert grids(write_pdf(tmp_path / "a.pdf", [page])) == [SITES]


def test_a_scanned_file_is_refused_and_a_scanned_page_is_reported(tmp_path, caplog):
    with pytest.raises(UnreadableFileError, match=r"scanned.*OCR"):
        list(passages_of(write_pdf(tmp_path / "a.pdf", [IMAGE])))
    with caplog.at_level(logging.WARNING):
        passages = list(passages_of(write_pdf(tmp_path / "b.pdf", [text("Signed copy follows."), IMAGE])))
    assert len(passages) == 1
    assert "from page 2" in caplog.text


def test_a_scan_with_a_stamp_on_each_page_is_still_a_scan(tmp_path):
    pages = [IMAGE + text(f"Case 20-114, filed 3 May, page {number} of 3", y=770) for number in (1, 2, 3)]
    with pytest.raises(UnreadableFileError, match=r"scanned.*OCR"):
        list(passages_of(write_pdf(tmp_path / "a.pdf", pages)))


def test_a_stamp_up_the_side_of_each_page_is_read_once(tmp_path):
    stamp = "BT /Plain 6 Tf 0 1 -1 0 20 300 Tm (Printed for a reader at desk four) Tj ET\n"
    path = write_pdf(tmp_path / "a.pdf", [text(f"Gate {gate} is open.") + stamp for gate in "ABC"])
    *body, margin = (passage.text for passage in passages_of(path))
    assert body == [f"Gate {gate} is open." for gate in "ABC"]
    assert margin == "Printed for a reader at desk four"


def test_an_accent_drawn_on_its_own_joins_its_letter(tmp_path):
    page = "BT /Plain 10 Tf 72 600 Td [(The caf) -110 (´) 443 (e is Anna´s.)] TJ ET"
    (passage,) = passages_of(write_pdf(tmp_path / "a.pdf", [page]))
    assert passage.text == "The café is Anna´s."


def test_a_label_in_smaller_type_does_not_break_its_paragraph(tmp_path):
    page = "BT /Plain 7 Tf 72 650 Td (SUMMARY: ) Tj /Plain 10 Tf (The agency wants to put a new rule) Tj ET\n"
    (passage,) = passages_of(write_pdf(tmp_path / "a.pdf", [page + text("in place of the old.", y=638)]))
    assert passage.text == "SUMMARY: The agency wants to put a new rule in place of the old."


def test_a_line_that_is_mostly_a_small_label_runs_on_and_an_address_stays_whole(tmp_path):
    page = "BT /Plain 7 Tf 72 650 Td (FOR FURTHER INFORMATION, WRITE TO: ) Tj /Plain 10 Tf (Ada) Tj ET\n"
    page += text("Roy, or see the pages at https://", "example.org for the forms.", y=638)
    (passage,) = passages_of(write_pdf(tmp_path / "a.pdf", [page]))
    assert passage.text.endswith("TO: Ada Roy, or see the pages at https://example.org for the forms.")


def test_a_short_bold_line_with_nothing_under_it_is_kept(tmp_path):
    page = text("The goods were sent on the first of May, as agreed.") + text("Total 450", y=600, font="Bold")
    (passage,) = passages_of(write_pdf(tmp_path / "a.pdf", [page]))
    assert passage.text.endswith("\nTotal 450")


def test_what_was_typed_into_a_form_is_read_with_its_label(tmp_path):
    fields = [
        "/FT /Tx /T (f1) /TU (Full name:) /V (Zoë Roy)",
        "/FT /Tx /T (Town) /V (Lyon)",
        "/FT /Tx /T (Phone)",
        "/FT /Btn /T (Smoker) /V /Off /AS /Off",
    ]
    widgets = " ".join(f"<< /Type /Annot /Subtype /Widget /Rect [0 0 9 9] {field} >>" for field in fields)
    form = {"page_settings": f"/Annots [{widgets}]", "catalog": "/AcroForm << /Fields [] >>"}
    _, filled = passages_of(write_pdf(tmp_path / "a.pdf", [text("Apply here.")], **form))
    assert (filled.text, filled.location) == ("Full name: Zoë Roy\nTown: Lyon", "page 1")


def test_a_locked_file_is_refused(tmp_path):
    key = "<" + "ab" * 32 + ">"
    lock = f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >>"
    with pytest.raises(UnreadableFileError, match="password"):
        list(passages_of(write_pdf(tmp_path / "a.pdf", [text("Secret.")], trailer=lock)))
