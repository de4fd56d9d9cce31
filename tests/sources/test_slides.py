from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from comboqa.passages.build import passages_of

TITLE_SLIDE, BULLETS, TITLE_ONLY = 0, 1, 5
SIZE = 1_000_000


def add_slide(deck, layout, title):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.shapes.title.text = title
    return slide


def read(deck, tmp_path):
    deck.save(tmp_path / "review.pptx")
    return list(passages_of(tmp_path / "review.pptx"))


def test_titles_bullets_groups_and_notes(tmp_path):
    deck = Presentation()
    add_slide(deck, TITLE_SLIDE, "Spring review")
    slide = add_slide(deck, BULLETS, "Risks")
    slide.placeholders[1].text = "Late steel\nFew welders"
    slide.notes_slide.notes_text_frame.text = "Steel is six weeks late."
    group = add_slide(deck, TITLE_ONLY, "Plan").shapes.add_group_shape()
    group.shapes.add_textbox(0, 3 * SIZE, SIZE, SIZE).text = "Then train them."
    group.shapes.add_textbox(0, 2 * SIZE, SIZE, SIZE).text = "Hire four welders."
    assert [(each.location, each.title, each.kind, each.text) for each in read(deck, tmp_path)] == [
        ("slide 1", "Spring review", "text", "Spring review"),
        ("slide 2", "Spring review > Risks", "list", "- Late steel\n- Few welders"),
        ("slide 2", "Spring review > Risks > Speaker notes", "text", "Steel is six weeks late."),
        ("slide 3", "Spring review > Plan", "text", "Hire four welders.\nThen train them."),
    ]


def test_a_merged_cell_reaches_each_of_its_rows(tmp_path):
    deck = Presentation()
    rows = [["Region", "Site", "Staff"], ["North", "Lille", "10"], ["", "Arras", "20"], ["", "Lens", "30"]]
    table = add_slide(deck, TITLE_ONLY, "Sites").shapes.add_table(4, 3, 0, 0, SIZE, SIZE).table
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(3, 0))
    (passage,) = read(deck, tmp_path)
    assert [dict(part.fields)["Region"] for part in passage.parts] == ["North"] * 3
    assert passage.parts[2].location == "slide 1, row 4"


def test_a_chart_is_read_as_its_numbers(tmp_path):
    deck = Presentation()
    data = CategoryChartData()
    data.categories = ["Lyon", "Graz", "Brno", "Porto"]
    data.add_series("Output", [1200, None, "#N/A", 85.5])
    add_slide(deck, TITLE_ONLY, "Sites").shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, SIZE, SIZE, data)
    (passage,) = read(deck, tmp_path)
    assert passage.text == ", Output\nLyon, 1200\nGraz\nBrno\nPorto, 85.5"
