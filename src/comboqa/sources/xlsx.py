"""Excel's current format. openpyxl opens the workbook and converts dates, and the cells are read here.

Its own cell objects are slow to make, and it pads each row to the last column that has any formatting.
python-calamine gives no number formats: 15% would read 0.15, and 00420 would read 420.
"""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS

from comboqa.errors import UnreadableFileError
from comboqa.records import shown_path
from comboqa.sources import files
from comboqa.sources.number_formats import shown
from comboqa.sources.sheet import Merge, Sheet, SheetRow

logger = logging.getLogger(__name__)

_MAIN = f"{{{SHEET_MAIN_NS}}}"
_VALUE, _TEXT = f"{_MAIN}v", f"{_MAIN}t"
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_ESCAPE = re.compile(r"_x(00[\dA-F]{2})_")
_is_date_format = lru_cache(maxsize=1024)(is_date_format)


def sheets(path: Path) -> Iterator[Sheet]:
    files.check_archive(path)
    # openpyxl warns of each feature that it would lose on saving.
    warnings.filterwarnings("ignore", module=r"openpyxl\.")
    reader: Any = ExcelReader(path, read_only=True, keep_links=False)
    with closing(reader.archive) as archive:
        reader.read_manifest()
        reader.read_workbook()
        found = [pair for pair in reader.parser.find_sheets() if pair[1].target in reader.valid_files]
        if not found:
            raise UnreadableFileError(
                'it has no sheet in the usual format, as when it is saved as "Strict Open XML"; '
                'save it as "Excel Workbook"'
            )
        cells = _Cells(reader)
        for sheet, relation in found:
            with archive.open(relation.target) as member:
                merges = _merges(member)
            with archive.open(relation.target) as member:
                yield Sheet(sheet.name, cells.rows(member), merges, sheet.state != "visible")
        if cells.lack_results:
            logger.warning(
                "%s has formulas without saved results, which read as empty cells; "
                "open it in a spreadsheet program and save it",
                shown_path(str(path)),
            )


def _merges(member: IO[bytes]) -> list[Merge]:
    """They are listed after the rows, and searching for them takes a fraction of the time of parsing."""
    merges: set[Merge] = set()
    overlap = b""
    while block := member.read(files.MEGABYTE):
        block = overlap + block
        for left, top, right, bottom in _MERGE.findall(block.rpartition(b">")[0]):
            merges.add(Merge(int(top), _column(left.decode()), int(bottom), _column(right.decode())))
        overlap = block[-200:]
    return list(merges)


def _column(reference: str) -> int:
    return column_index_from_string(reference.rstrip("0123456789")) - 1


def _each(member: IO[bytes], name: str) -> Iterator[Element]:
    tag = _MAIN + name
    for _, element in iterparse(member):
        if element.tag == tag:
            yield element
            element.clear()


def _string(item: Element) -> str:
    """Plain, or in runs of different fonts. A phonetic guide is neither."""
    text = item.findtext(_TEXT) or "".join(run.findtext(_TEXT, "") for run in item.findall(f"{_MAIN}r"))
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _number_formats(styles: Element) -> list[str]:
    own = {
        int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in styles.iterfind("{*}numFmts/*")
    }
    known = {**BUILTIN_FORMATS, **own}
    return [known.get(int(each.get("numFmtId", 0)), "General") for each in styles.iterfind("{*}cellXfs/*")]


@lru_cache(maxsize=1 << 15)
def _number(written: str, number_format: str, epoch: datetime) -> str:
    value = int(written) if written.lstrip("-").isdecimal() else float(written)
    if not _is_date_format(number_format):
        return shown(value, number_format)
    try:
        return shown(from_excel(value, epoch, is_timedelta_format(number_format)), number_format)
    except (OverflowError, ValueError):
        # Excel shows #### for a number that is past the last date.
        return shown(value, "General")


class _Cells:
    """What a workbook's cells refer to: its strings, its number formats and the day that dates count from."""

    def __init__(self, reader: Any) -> None:
        self.lack_results = False
        self._epoch: datetime = reader.wb.epoch
        self._strings: list[str] = []
        self._formats: dict[str, str] = {}
        if part := reader.package.find(SHARED_STRINGS):
            with reader.archive.open(part.PartName.lstrip("/")) as member:
                self._strings = list(map(_string, _each(member, "si")))
        if ARC_STYLE in reader.valid_files:
            formats = _number_formats(fromstring(reader.archive.read(ARC_STYLE)))
            self._formats = {str(style): each for style, each in enumerate(formats)}

    def rows(self, member: IO[bytes]) -> Iterator[SheetRow]:
        """A row or a cell that does not say where it stands follows the one before."""
        number = 0
        for row in _each(member, "row"):
            number = int(float(row.get("r") or number + 1))
            texts: list[str] = []
            column = -1
            for cell in row:
                reference = cell.get("r")
                column = _column(reference) if reference else column + 1
                if text := self._text(cell):
                    texts += [""] * (column + 1 - len(texts))
                    texts[column] = text
            yield SheetRow(texts, number, number)

    def _text(self, cell: Element) -> str:
        kind, written = cell.get("t", "n"), cell.findtext(_VALUE)
        if kind == "inlineStr":
            return "".join(map(_string, cell.findall(f"{_MAIN}is")))
        if not written:
            self.lack_results |= kind == "n" and cell.find(f"{_MAIN}f") is not None
            return ""
        if kind == "s":
            return self._strings[int(written)]
        number_format = self._formats.get(cell.get("s", "0"), "General")
        if kind == "n":
            return _number(written, number_format, self._epoch)
        if kind == "d":
            return shown(from_ISO8601(written), number_format)
        return shown(bool(int(written)), number_format) if kind == "b" else written
