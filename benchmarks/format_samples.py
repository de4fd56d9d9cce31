"""Synthetic files of any size in every format, for `formats.py`. The words follow Zipf's law."""

import csv
import json
import random
import textwrap
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import accumulate, chain, cycle
from pathlib import Path
from typing import NamedTuple

_COLUMNS = ("Order", "Customer", "City", "Product", "Date", "Units", "Price", "Note")
_XSD = "http://www.w3.org/2001/XMLSchema#"
_PREFIXES = {
    "ex": "http://example.org/resource/",
    "on": "http://example.org/ontology/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
}


class Author:
    """Makes the same text up each time."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        syllables = [first + last for first in "bdfghklmnprstv" for last in "aeiouaeioé"]
        vocabulary = ["".join(self.random.choices(syllables, k=1 + rank % 4)) for rank in range(30_000)]
        weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
        self._words = cycle(self.random.choices(vocabulary, cum_weights=weights, k=200_003))

    def words(self, count: int) -> str:
        return " ".join([next(self._words) for _ in range(count)])

    def name(self, count: int = 2) -> str:
        return self.words(count).title()

    def sentence(self) -> str:
        return self.words(self.random.randint(8, 30)).capitalize() + "."

    def paragraph(self) -> str:
        return " ".join(self.sentence() for _ in range(self.random.randint(2, 6)))

    def day(self) -> date:
        return date(1950, 1, 1) + timedelta(self.random.randrange(27_000))

    def row(self, number: int) -> list:
        figures = [self.day(), self.random.randrange(500), self.random.randrange(100_000) / 100]
        return [f"A-{number}", self.name(), self.name(1), self.words(2), *figures, self.words(4)]

    def table(self) -> list[list[str]]:
        return [list(_COLUMNS[:6]), *([str(cell) for cell in self.row(number)[:6]] for number in range(6))]

    def sections(self, count: int) -> Iterator["Section"]:
        for number in range(count):
            paragraphs, items = [self.paragraph() for _ in range(4)], [self.words(7) for _ in range(4)]
            yield Section(self.name(3), paragraphs, items, [] if number % 4 else self.table())


class Section(NamedTuple):
    """About a page. Every fourth has a table."""

    heading: str
    paragraphs: list[str]
    items: list[str]
    table: list[list[str]]


def plain_text(path: Path, pages: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for heading, paragraphs, items, _ in Author().sections(pages):
            blocks = [f"{heading}\n-----", *map(textwrap.fill, paragraphs), "- " + "\n- ".join(items)]
            file.write("\n\n".join(blocks) + "\n\n")


def markdown(path: Path, pages: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for heading, (first, *others), items, table in Author().sections(pages):
            rows = [f"| {' | '.join(row)} |" for row in table]
            rows[1:1] = ["|---" * 6 + "|"] if rows else []
            marked = f"**{heading}** is [{items[0]}](https://example.org). {first}"
            blocks = [f"## {heading}", marked, *others, "- " + "\n- ".join(items), "\n".join(rows)]
            file.write("\n\n".join(blocks) + "\n\n")


def html(path: Path, pages: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for heading, paragraphs, items, table in Author().sections(pages):
            link = f'<b>{heading}</b> is <a href="https://example.org" class="out">{items[0]}</a>.'
            rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in table)
            file.write(f'<div class="part">\n<h2>{heading}</h2>\n')
            file.writelines(f"<p>{link} {paragraph}</p>\n" for paragraph in paragraphs)
            file.write(f"<ul><li>{'</li><li>'.join(items)}</li></ul>\n<table>{rows}</table></div>\n")


def pdf(path: Path, pages: int) -> None:
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(pages))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {pages} >>", font]
    for number, section in enumerate(Author().sections(pages), start=1):
        drawing = "\n".join(_drawn(section, number))
        objects.append(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> "
            f"/Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
    pieces = ["%PDF-1.4\n", *(f"{at} 0 obj\n{each}\nendobj\n" for at, each in enumerate(objects, start=1))]
    *starts, end = accumulate(map(len, pieces))
    pieces += [f"xref\n0 {len(pieces)}\n0000000000 65535 f \n", *(f"{at:010} 00000 n \n" for at in starts)]
    pieces.append(f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{end}\n%%EOF")
    path.write_bytes("".join(pieces).encode("cp1252"))


def _drawn(section: Section, page: int) -> Iterator[str]:
    def text(words: str, x: int, y: int, size: int = 10) -> str:
        return f"BT /F {size} Tf {x} {y} Td ({words}) Tj ET"

    yield from (text("Annual report", 72, 760, 8), text(section.heading, 72, 690, 14))
    y = 670
    for block in (*section.paragraphs, *(f"- {item}" for item in section.items)):
        for line in textwrap.wrap(block, 95):
            yield text(line, 72, y := y - 12)
        y -= 8
    for row in section.table:
        y -= 14
        for column, cell in enumerate(row):
            yield f"{70 + 80 * column} {y - 4} 80 14 re S " + text(cell, 72 + 80 * column, y, 8)
    yield text(str(page), 300, 30, 8)


def word(path: Path, pages: int) -> None:
    """Into python-docx's empty document, as text: its own calls slow down as the body grows."""
    import docx

    def paragraph(text: str, style: str = "Normal") -> str:
        runs = "".join(f'<w:r><w:t xml:space="preserve">{run}</w:t></w:r>' for run in text.partition(". "))
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'

    body = []
    for heading, paragraphs, items, table in Author().sections(pages):
        body += [paragraph(heading, "Heading1"), *map(paragraph, paragraphs)]
        body += [paragraph(item, "ListBullet") for item in items]
        rows = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in table)
        body += [f"<w:tbl><w:tr>{'</w:tr><w:tr>'.join(rows)}</w:tr></w:tbl>"] if table else []
    docx.Document().save(str(path))
    with zipfile.ZipFile(path) as empty:
        members = {name: empty.read(name) for name in empty.namelist()}
    members["word/document.xml"] = members["word/document.xml"].replace(
        b"<w:body>", ("<w:body>" + "".join(body)).encode()
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def slides(path: Path, count: int) -> None:
    from pptx import Presentation

    deck = Presentation()
    for heading, paragraphs, items, table in Author().sections(count):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = heading, "\n".join(items)
        if table:
            slide.notes_slide.notes_text_frame.text = paragraphs[0]
            shape = slide.shapes.add_table(len(table), len(table[0]), 0, 4_000_000, 9_000_000, 2_000_000)
            for cell, text in zip(shape.table.iter_cells(), chain(*table), strict=True):
                cell.text = text
    deck.save(str(path))


def _rows(count: int) -> Iterator[list]:
    return map(Author().row, range(count))


def comma_separated(path: Path, rows: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(_COLUMNS)
        csv.writer(file).writerows(_rows(rows))


def workbook(path: Path, rows: int) -> None:
    """XlsxWriter, which python-pptx brings, shares strings between cells as Excel does."""
    from xlsxwriter import Workbook

    with Workbook(path, {"default_date_format": "d mmm yyyy"}) as book:
        sheet = book.add_worksheet("Orders")
        sheet.set_column(6, 6, None, book.add_format({"num_format": "$#,##0.00"}))
        sheet.write_row(0, 0, _COLUMNS)
        for number, row in enumerate(_rows(rows), start=1):
            sheet.write_row(number, 0, row)


def _records(count: int) -> Iterator[str]:
    for row in _rows(count):
        record = dict(zip(_COLUMNS, row, strict=True))
        record["Address"] = {"City": record.pop("City"), "Floor": row[5] % 9}
        yield json.dumps(record | {"Tags": row[3].split()}, default=str)


def json_lines(path: Path, records: int) -> None:
    with path.open("w") as file:
        file.writelines(f"{record}\n" for record in _records(records))


def json_array(path: Path, records: int) -> None:
    path.write_text("[\n" + ",\n".join(_records(records)) + "\n]")


def dpr_passages(path: Path, count: int) -> None:
    author = Author()
    texts = [f'{author.words(50)} ""{author.words(2)}"" {author.words(48)}' for _ in range(1000)]
    with path.open("w", encoding="utf-8") as file:
        file.write("id\ttext\ttitle\n")
        file.writelines(f'{at}\t"{at} {texts[at % 1000]}"\t{author.name()}\n' for at in range(count))


def _things(triples: int) -> Iterator[tuple[str, str, str]]:
    """Ten triples a thing: a label, a type, three literals, links to a hub and a peer, and a blank node."""
    author, things = Author(), triples // 10
    for number in range(things):
        thing, job = f"ex:Q{number}", f"_:b{number}"
        hub, peer = int(things ** author.random.random()) - 1, author.random.randrange(things)
        yield thing, "rdfs:label", f'"{author.name(3)}"@en'
        yield thing, "rdf:type", f"on:Kind{number % 40}"
        yield thing, "on:foundingDate", f'"{author.day()}"^^<{_XSD}date>'
        yield thing, f"on:measure{number % 300}", f'"{author.random.randrange(10**6)}"^^<{_XSD}integer>'
        yield thing, "on:motto", f'"{author.words(8)}"@en'
        yield thing, "on:locatedIn", f"ex:Q{hub}"
        yield thing, "on:partner", f"ex:Q{peer}"
        yield thing, "on:membership", job
        yield job, "on:organisation", f"ex:Q{hub // 2}"
        yield job, "on:since", f'"{author.day().year}"^^<{_XSD}gYear>'


def n_triples(path: Path, triples: int) -> None:
    def in_full(term: str) -> str:
        prefix, _, name = term.partition(":")
        return f"<{_PREFIXES[prefix]}{name}>" if prefix in _PREFIXES else term

    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{in_full(s)} {in_full(p)} {in_full(o)} .\n" for s, p, o in _things(triples))


def turtle(path: Path, triples: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in _PREFIXES.items())
        previous = ""
        for subject, predicate, target in _things(triples):
            opening = " ;\n   " if subject == previous else f" .\n{subject}" if previous else subject
            file.write(f"{opening} {predicate} {target}")
            previous = subject
        file.write(" .\n")


def tab_separated_triples(path: Path, triples: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines("\t".join(triple) + "\n" for triple in _things(triples))


def wikidata(path: Path, entities: int) -> None:
    """As the dump has them: labels in many languages, and statements with qualifiers and references."""
    author = Author()

    def snak(key: str, kind: str, value: object) -> dict:
        return {"snaktype": "value", "property": key, "datavalue": {"type": kind, "value": value}}

    def item(key: str) -> dict:
        target = {"entity-type": "item", "id": f"Q{author.random.randrange(entities) + 1}"}
        return snak(key, "wikibase-entityid", target)

    def statement(key: str) -> dict:
        start = snak("P580", "time", {"time": f"+{author.day()}T00:00:00Z", "precision": 11})
        reference = {"snaks": {"P248": [item("P248")]}}
        return {"mainsnak": item(key), "qualifiers": {"P580": [start]}, "references": [reference]}

    with path.open("w") as file:
        for number in range(1, entities + 1):
            languages = ("en", "de", "es", "fr", "it", "ja", "nl", "pl")
            labels = {code: {"language": code, "value": author.name()} for code in languages}
            claims = {key: [statement(key), statement(key)] for key in ("P17", "P31", "P108", "P463")}
            entity = {"type": "item", "id": f"Q{number}", "labels": labels, "claims": claims}
            file.write(f"{'[' if number == 1 else ','}\n{json.dumps(entity)}")
        file.write("\n]\n")


class Sample(NamedTuple):
    write: Callable[[Path, int], None]
    size: int
    unit: str


SAMPLES = {
    "txt": Sample(plain_text, 2000, "pages"),
    "md": Sample(markdown, 1000, "pages"),
    "html": Sample(html, 2000, "pages"),
    "pdf": Sample(pdf, 500, "pages"),
    "docx": Sample(word, 1000, "pages"),
    "pptx": Sample(slides, 200, "slides"),
    "csv": Sample(comma_separated, 100_000, "rows"),
    "xlsx": Sample(workbook, 20_000, "rows"),
    "jsonl": Sample(json_lines, 30_000, "records"),
    "json": Sample(json_array, 30_000, "records"),
    "dpr.tsv": Sample(dpr_passages, 100_000, "passages"),
    "nt": Sample(n_triples, 100_000, "triples"),
    "ttl": Sample(turtle, 100_000, "triples"),
    "triples.tsv": Sample(tab_separated_triples, 100_000, "triples"),
    "wikidata.json": Sample(wikidata, 3000, "entities"),
}
