"""Excel workbooks and OpenDocument spreadsheets, with each cell as the sheet shows it.

python-calamine would be quicker, but gives no number formats: 15% would read 0.15, and 00420 would read 420.
"""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any

import xlrd
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from comboqa.errors import UnreadableFileError
from comboqa.sources import files
from comboqa.sources.blocks import Block
from comboqa.sources.number_formats import shown
from comboqa.sources.open_document import ods_sheets
from comboqa.sources.sheet import Merge, Sheet, SheetRow, sheet_grids

_log = logging.getLogger(__name__)

_DEFAULT_NAME = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|blad|planilha) ?\d*", re.IGNORECASE)
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_UNCALCULATED = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read(path: Path) -> Iterator[Block]:
    readers = {".xls": _xls_sheets, ".ods": ods_sheets}
    for sheet in readers.get(path.suffix.lower(), _xlsx_sheets)(path):
        if sheet.is_hidden:
            _log.warning(
                "%s: the hidden sheet %r is left out; unhide it to have it indexed", path, sheet.name
            )
            continue
        prefix = sheet.name if re.fullmatch(r"\w+", sheet.name) else "'" + sheet.name.replace("'", "''") + "'"
        heading = "" if _DEFAULT_NAME.fullmatch(sheet.name) else sheet.name
        yield from sheet_grids(sheet, partial(_locate, prefix), heading)


def _locate(sheet: str, row: SheetRow) -> str:
    filled = [column for column, text in enumerate(row.texts, start=1) if text]
    start, end = (f"{get_column_letter(column)}{row.first}" for column in (filled[0], filled[-1]))
    return f"{sheet}!{start}" if start == end else f"{sheet}!{start}:{end}"


def _xlsx_sheets(path: Path) -> Iterator[Sheet]:
    files.check_archive(path)
    # openpyxl warns of each feature that it would lose on saving.
    warnings.filterwarnings("ignore", module=r"openpyxl\.")
    reader: Any = ExcelReader(path, read_only=True, data_only=True, keep_links=False)
    with closing(reader.archive):
        reader.read()
        members = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
        for worksheet in reader.wb.worksheets:
            with reader.archive.open(members[worksheet.title]) as member:
                merges, uncalculated = _scan(member)
            if uncalculated:
                _log.warning(
                    "%s: sheet %r has formulas without saved results, which read as empty cells; "
                    "open the file in a spreadsheet program and save it",
                    path,
                    worksheet.title,
                )
            # The size that a sheet declares is often wrong, and openpyxl would cut the rows to it.
            worksheet.reset_dimensions()
            yield Sheet(worksheet.title, _xlsx_rows(worksheet), merges, worksheet.sheet_state != "visible")


def _scan(member: IO[bytes]) -> tuple[list[Merge], bool]:
    """A sheet's merged cells, and whether a formula lacks its result. Streaming openpyxl reports neither."""
    merges: set[Merge] = set()
    uncalculated = False
    overlap = b""
    while block := member.read(files.MEGABYTE):
        block = overlap + block
        whole, _, _ = block.rpartition(b">")
        for left, top, right, bottom in _MERGE.findall(whole):
            columns = [column_index_from_string(letters.decode()) - 1 for letters in (left, right)]
            merges.add(Merge(int(top), columns[0], int(bottom), columns[1]))
        uncalculated = uncalculated or bool(_UNCALCULATED.search(block))
        overlap = block[-200:]
    return list(merges), uncalculated


def _xlsx_rows(worksheet: Any) -> Iterator[SheetRow]:
    for number, cells in enumerate(worksheet.iter_rows(), start=1):
        texts = ["" if cell.value is None else shown(cell.value, cell.number_format) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        yield SheetRow(texts, number, number)


def _xls_sheets(path: Path) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(path, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableFileError("it is password-protected; save a copy without a password") from error
        raise
    for sheet in book.sheets():
        rows = (
            SheetRow([_xls_text(cell, book) for cell in cells], number, number)
            for number, cells in enumerate(sheet.get_rows(), start=1)
        )
        merges = [Merge(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells]
        yield Sheet(sheet.name, rows, merges, bool(sheet.visibility))


def _xls_text(cell: Any, book: Any) -> str:
    known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = (known and known.format_str) or "General"
    value = cell.value
    if cell.ctype == xlrd.XL_CELL_DATE:
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        value = from_excel(value, epoch, timedelta=is_timedelta_format(number_format))
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code[value]
    return shown(value, number_format)
