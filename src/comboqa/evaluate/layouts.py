"""How a file of questions is laid out. The content decides, since the field's suffixes often mislead."""

import ast
import csv
import html
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

import ijson

from comboqa.batch import read_records
from comboqa.errors import ComboQAError

Placed = tuple[str, Any]
"""A record, after its place in the file."""

_BLOCK = 1 << 16
_WRAPPED_ARRAY = re.compile(r'\{[^{\[]*"(Data|Questions)"\s*:\s*\[')
_TOPIC = re.compile(r"<(top|topic)\b(.*?)</\1>", re.DOTALL | re.IGNORECASE)
_TOPIC_NUMBER = re.compile(r'(?:<num>\s*(?:Number:)?\s*|\bnumber=")([^\s<"]+)', re.IGNORECASE)
_TOPIC_QUERY = re.compile(r"<(?:title|query)>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)
_LINES_BEFORE_HEADER = 5


def records(stream: TextIO, name: str) -> Iterator[Placed]:
    """The file's records, streamed, each as the mapping that JSON would hold."""
    head = stream.read(_BLOCK)
    start = head.lstrip()
    wrapped = _WRAPPED_ARRAY.match(start)
    if wrapped or re.match(r"\[\s*[{\]]", start):
        blocks = chain([head], iter(lambda: stream.read(_BLOCK), ""))
        return _array(blocks, f"{wrapped[1]}.item" if wrapped else "item", name)
    if start.startswith("<"):
        return _topics(head + stream.read(), name)
    lines = chain(io.StringIO(head + stream.readline()), stream)
    if start.startswith("{"):
        return read_records(lines, name)
    return _rows(lines, head.split("\n")[:_LINES_BEFORE_HEADER], name)


def _array(blocks: Iterable[str], prefix: str, name: str) -> Iterator[Placed]:
    """DPR's training files hold gigabytes in one array."""
    number = 0
    try:
        items = ijson.items(ijson.from_iter(map(str.encode, blocks)), prefix, use_float=True)
        for number, record in enumerate(items, 1):
            yield f"{name}, record {number}", record
    except ijson.JSONError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise ComboQAError(
            f"{name}, record {number + 1}: not valid JSON ({cause}). Check that the file is whole."
        ) from None


def _topics(text: str, name: str) -> Iterator[Placed]:
    """TREC topics, in the old SGML with its unclosed tags or in XML. The query is the title."""
    for count, topic in enumerate(_TOPIC.finditer(text), 1):
        number, query = _TOPIC_NUMBER.search(topic[2]), _TOPIC_QUERY.search(topic[2])
        if not number or not query:
            raise ComboQAError(f"{name}, topic {count}: expected a number and a <title> or <query>.")
        # Early topics pad their numbers with zeros, and their judgements do not.
        identifier = str(int(number[1])) if number[1].isdecimal() else number[1]
        yield f"{name}, topic {count}", {"id": identifier, "query": " ".join(html.unescape(query[1]).split())}


def _rows(lines: Iterable[str], first_lines: list[str], name: str) -> Iterator[Placed]:
    try:
        for position, line in enumerate(first_lines):
            for separator in "\t,;":
                header = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator), [])]
                if "question" in header and len(header) > 1:
                    yield from _named_rows(lines, separator, header, position + 1, name)
                    return
        for number, line in enumerate(lines, 1):
            if line.strip():
                place = f"{name}, line {number}"
                yield place, _bare_row(line.rstrip("\n"), place)
    except csv.Error as error:
        raise ComboQAError(f"{name} is not valid CSV ({error}). Look for an unclosed quote.") from None


def _named_rows(
    lines: Iterable[str], separator: str, header: list[str], header_line: int, name: str
) -> Iterator[Placed]:
    """A sheet of one's own questions, with the columns `question` and `answer`."""
    reader = csv.reader(lines, delimiter=separator)
    for cells in reader:
        if reader.line_num > header_line and any(map(str.strip, cells)):
            record = {key: _listed(cell) or cell.strip() for key, cell in zip(header, cells, strict=False)}
            yield f"{name}, line {reader.line_num}", record


def _bare_row(line: str, place: str) -> dict[str, Any]:
    cells = line.split("\t")
    if len(cells) == 4 and cells[1] == "factoid":
        return {"id": cells[0], "question": cells[2], "answers": [cells[3]], "regex": True}
    # Only DPR quotes its cells. In MS MARCO a quotation mark is part of the query.
    unquoted = next(csv.reader([line], delimiter="\t"))
    for question, answers, *_ in (row for row in (unquoted, cells) if len(row) > 1):
        if (listed := _listed(answers)) is not None:
            return {"question": question, "answers": listed}
    if len(cells) == 2 and len(cells[0].split()) == 1:
        return {"id": cells[0].strip(), "query": cells[1]}
    raise ComboQAError(
        f"{place}: this is no known format of questions. Expected JSON, TREC topics, a header with "
        "question and answer, or two cells apart by a tab: a question and a list of answers, "
        "or an id and a query."
    )


def _listed(cell: str) -> list[Any] | None:
    """A Python list literal, as in DPR's files."""
    if not cell.lstrip().startswith("["):
        return None
    try:
        value = ast.literal_eval(cell.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list) else None
