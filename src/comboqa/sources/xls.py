"""Excel's format of 1997 to 2003."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from comboqa.sources.files import password_protected
from comboqa.sources.number_formats import shown
from comboqa.sources.sheet import Merge, Sheet, SheetRow


def sheets(path: Path) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(path, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise password_protected() from error
        raise
    for sheet in book.sheets():
        rows = (
            SheetRow([_text(cell, book) for cell in cells], number, number)
            for number, cells in enumerate(sheet.get_rows(), start=1)
        )
        merges = [Merge(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells]
        yield Sheet(sheet.name, rows, merges, bool(sheet.visibility))


def _text(cell: Any, book: Any) -> str:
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
