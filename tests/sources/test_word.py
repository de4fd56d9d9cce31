import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from comboqa.passages.build import passages_of

NAMESPACES = nsdecls("w") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def passages(document, tmp_path):
    def read():
        document.save(tmp_path / "site_guide.docx")
        return list(passages_of(tmp_path / "site_guide.docx"))

    return read


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def add_xml(document, content, tag="p"):
    document.element.body.insert(-1, parse_xml(f"<w:{tag} {NAMESPACES}>{content}</w:{tag}>"))


def add_table(parent, rows):
    table = parent.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def test_tracked_insertions_stay_and_deletions_go(document, passages):
    add_xml(
        document,
        run("The fee is ")
        + "<w:del><w:r><w:delText>40</w:delText></w:r></w:del>"
        + f"<w:ins>{run('55')}</w:ins><w:moveFrom>{run(' a year')}</w:moveFrom>"
        + run(" draft", "<w:vanish/>")
        + run(" euros", '<w:vanish w:val="0"/>')
        + f"<w:moveTo>{run(' a month')}</w:moveTo>{run('.')}",
    )
    assert [passage.text for passage in passages()] == ["The fee is 55 euros a month."]


def test_a_sentence_that_a_paragraph_mark_breaks_is_whole(document, passages):
    opening = "A background check should be conducted only with the written"
    for text in (opening, "consent of the applicant.", "Contact", "ada@example.org"):
        document.add_paragraph(text)
    (passage,) = passages()
    assert passage.text == f"{opening} consent of the applicant.\nContact\nada@example.org"
    assert passage.location == "paragraphs 1-4"


def test_a_deleted_row_goes(document, passages):
    table = add_table(document, [["Site", "Staff"], ["Lyon", "140"], ["Porto", "85"]])
    table.rows[1]._tr.get_or_add_trPr().append(parse_xml(f"<w:del {NAMESPACES}/>"))
    assert [passage.text for passage in passages()] == ["Site, Staff\nPorto, 85"]


def test_title_headings_and_numbered_lists(document, passages):
    document.add_heading("Lyon handbook", 0)
    document.add_heading("Safety", 1)
    document.add_heading("Fire", 2)
    document.add_paragraph("When the bell rings:")
    document.add_paragraph("Stop the line", "List Number")
    document.add_paragraph("Leave by the east door", "List Number")
    document.add_heading("Pay", 1)
    document.add_paragraph("Wages are paid monthly.")
    fire, pay = passages()
    assert (fire.title, fire.kind, fire.location) == (
        "site guide > Lyon handbook > Safety > Fire",
        "list",
        "paragraphs 4-6",
    )
    assert fire.text == "When the bell rings:\n1. Stop the line\n2. Leave by the east door"
    assert (pay.title, pay.kind) == ("site guide > Lyon handbook > Pay", "text")


def test_a_merged_cell_reaches_each_of_its_rows(document, passages):
    rows = [["Region", "Site", "Staff"], ["North", "Lille", "10"], ["", "Arras", "20"], ["", "Lens", "30"]]
    table = add_table(document, rows)
    table.cell(1, 0).merge(table.cell(3, 0))
    (passage,) = passages()
    assert [dict(part.fields)["Region"] for part in passage.parts] == ["North"] * 3
    assert passage.parts[2].location == "table 1, row 4"


def test_late_rows_repeat_the_header_and_not_the_section_heading(document, passages):
    document.add_heading("Stores", 1)
    add_table(document, [["Part", "Stock"], *([f"P{number}", str(number)] for number in range(300))])
    chunks = passages()
    assert len(chunks) > 3
    assert {(chunk.text.split("\n")[0], chunk.title) for chunk in chunks} == {
        ("Part, Stock", "site guide > Stores")
    }


def test_nested_tables_and_frames(document, passages):
    outer = add_table(document, [["Site", "Shifts"], ["Lyon", "See below"]])
    add_table(outer.cell(1, 1), [["Shift", "Start"], ["Night", "22:00"]])
    add_table(document, [["Mind the step."]])
    assert [(passage.kind, passage.text) for passage in passages()] == [
        ("table", "Site, Shifts\nLyon, See below"),
        ("table", "Shift, Start\nNight, 22:00"),
        ("text", "Mind the step."),
    ]


def test_text_boxes_content_controls_and_footnotes_are_read_once(document, passages):
    box = f"<w:txbxContent><w:p>{run('Call 112 first.')}</w:p></w:txbxContent>"
    drawn = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    note = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    add_xml(
        document,
        f"{run('The depot is open.')}{note}<w:r><mc:AlternateContent>{drawn}</mc:AlternateContent></w:r>",
    )
    add_xml(document, f"<w:sdtContent><w:p>{run('Signed by Ada.')}</w:p></w:sdtContent>", "sdt")
    footnote = f'<w:footnote w:id="2"><w:p>{run("Not in May.")}</w:p></w:footnote>'
    notes = f"<w:footnotes {NAMESPACES}>{footnote}</w:footnotes>"
    part = Part(
        PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package
    )
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    (passage,) = passages()
    assert passage.text == "The depot is open.\nNote: Not in May.\nCall 112 first.\nSigned by Ada."


def test_a_short_bold_line_is_a_heading_and_is_never_lost(document, passages):
    lines = [
        "*Parking",
        "Use gate 2.",
        "*Fee: 5 euros",
        "Approved by:",
        "*Ada Roy",
        "*Lyon",
        "*Canteen",
        "Open.",
    ]
    for line in lines:
        document.add_paragraph().add_run(line.strip("*")).bold = line[0] == "*"
    assert [(each.title, each.text) for each in passages()] == [
        ("site guide > Parking", "Use gate 2.\nFee: 5 euros\nApproved by:\nAda Roy"),
        ("site guide", "Lyon"),
        ("site guide > Canteen", "Open."),
    ]


def test_the_first_pages_header_and_footer_are_read(document, passages):
    document.add_paragraph("Wear a helmet.")
    document.sections[0].header.paragraphs[0].text = "Policy 12, in force from 1 May"
    document.sections[0].footer.paragraphs[0].text = "Page 1 of 3"
    assert [(each.text, each.location) for each in passages()] == [
        ("Wear a helmet.", "paragraph 1"),
        ("Policy 12, in force from 1 May", "page 1"),
    ]
