"""PowerPoint decks: each slide's title, text, tables, chart data and speaker notes."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.chart.chart import Chart
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.slide import Slide
from pptx.table import Table

from comboqa.sources import files
from comboqa.sources.blocks import Block, Place, Prose, Title
from comboqa.sources.grid import Cell, Grid, GridRow
from comboqa.sources.typed_text import one_line, tidy

_RUNNING = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def read(path: Path) -> Iterator[Block]:
    files.check_archive(path)
    with path.open("rb") as stream:
        deck = Presentation(stream)
    for number, slide in enumerate(deck.slides, start=1):
        place = Place("slide", number, number)
        title_shape = slide.shapes.title
        title = tidy(title_shape.text) if isinstance(title_shape, Shape) else ""
        if number == 1 and title and _placeholder(title_shape) == PP_PLACEHOLDER.CENTER_TITLE:
            yield Title(title)
        blocks = list(_slide(slide, place, (title,) if title else ()))
        yield from blocks or ([Prose(title, place)] if title else [])


def _slide(slide: Slide, place: Place, headings: tuple[str, ...]) -> Iterator[Block]:
    title_shape = slide.shapes.title
    tables = 0
    for shape in _in_reading_order(slide.shapes):
        if isinstance(shape, Shape) and shape != title_shape and _placeholder(shape) not in _RUNNING:
            yield from _text(shape, place, headings)
        elif isinstance(shape, GraphicFrame) and (shape.has_table or shape.has_chart):
            tables += 1
            within = f"{place}, table {tables}" if tables > 1 else str(place)
            rows = _table_rows(shape.table) if shape.has_table else _chart_rows(shape.chart)
            grid_rows = [GridRow(cells, f"{within}, row {number}") for number, cells in enumerate(rows, 1)]
            yield Grid(grid_rows, headings, _chart_title(shape.chart) if shape.has_chart else "")
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    for paragraph in notes.paragraphs if notes else ():
        if text := tidy(paragraph.text):
            yield Prose(text, place, (*headings, "Speaker notes"))


def _placeholder(shape: BaseShape | None) -> PP_PLACEHOLDER | None:
    return shape.placeholder_format.type if shape is not None and shape.is_placeholder else None


def _in_reading_order(shapes: Iterable[BaseShape]) -> Iterator[BaseShape]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _in_reading_order(shape.shapes)
        else:
            yield shape


def _text(shape: Shape, place: Place, headings: tuple[str, ...]) -> Iterator[Prose]:
    paragraphs = [each for each in shape.text_frame.paragraphs if tidy(each.text)]
    has_bullets = _placeholder(shape) in _BULLETED and len(paragraphs) > 1
    count = 0
    for paragraph in paragraphs:
        # python-pptx has no call for a paragraph's bullet.
        marks = {mark.tag.rpartition("}")[2] for mark in paragraph._p.xpath("a:pPr/*")}
        text = tidy(paragraph.text)
        count = count + 1 if "buAutoNum" in marks else count if paragraph.level else 0
        if marks & {"buChar", "buAutoNum"} or (has_bullets and "buNone" not in marks):
            marker = f"{count}." if "buAutoNum" in marks else "-"
            yield Prose(f"{'  ' * paragraph.level}{marker} {text}", place, headings, is_list=True)
        else:
            yield Prose(text, place, headings)


def _table_rows(table: Table) -> Iterator[list[Cell]]:
    # python-pptx lists all rows to give any one, so going through `table.rows` takes quadratic time.
    for index, (_, row) in enumerate(groupby(table.iter_cells(), key=lambda cell: cell._tc.getparent())):
        yield [
            Cell(one_line(cell.text.splitlines(), is_header=index == 0), cell.span_height, cell.span_width)
            for cell in row
            if not cell.is_spanned
        ]


def _chart_rows(chart: Chart) -> Iterator[list[Cell]]:
    """The numbers behind a chart: a row for each category, a column for each series."""
    try:
        plots = list(chart.plots)
        series: list[Any] = [each for plot in plots for each in plot.series]
    except (NotImplementedError, ValueError):  # python-pptx does not read three-dimensional or stock charts
        return
    yield [Cell("", is_header=True), *(Cell(tidy(each.name), is_header=True) for each in series)]
    columns = list(map(_points, series))
    for index, category in enumerate(plots[0].categories if plots else ()):
        yield [Cell(tidy(category)), *(Cell(column.get(index, "")) for column in columns)]


def _points(series: Any) -> dict[int, str]:
    """By position. `series.values` would search the whole series for each."""
    points = series._element.xpath('c:val//c:pt[c:v != "" and not(starts-with(c:v, "#"))]')  # not "#N/A"
    return {point.idx: f"{point.value:.15g}" for point in points}


def _chart_title(chart: Chart) -> str:
    return tidy(chart.chart_title.text_frame.text) if chart.has_title else ""
