"""Excel workbooks and OpenDocument spreadsheets, with each cell as the sheet shows it."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from openpyxl.utils import get_column_letter

from comboqa.records import shown_path
from comboqa.sources import files, open_document, xls, xlsx
from comboqa.sources.blocks import Block
from comboqa.sources.sheet import SheetRow, sheet_grids

logger = logging.getLogger(__name__)

_DEFAULT_NAME = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|blad|planilha) ?\d*", re.IGNORECASE)


def read(path: Path) -> Iterator[Block]:
    readers = {".xls": xls.sheets, ".ods": open_document.sheets}
    for sheet in readers.get(files.suffix(path), xlsx.sheets)(path):
        if sheet.is_hidden:
            message = "%s: the hidden sheet %r is left out; unhide it to have it indexed"
            logger.warning(message, shown_path(str(path)), sheet.name)
            continue
        prefix = sheet.name if re.fullmatch(r"\w+", sheet.name) else "'" + sheet.name.replace("'", "''") + "'"
        heading = "" if _DEFAULT_NAME.fullmatch(sheet.name) else sheet.name
        yield from sheet_grids(sheet, partial(_locate, prefix), heading)


def _locate(sheet: str, row: SheetRow) -> str:
    filled = [column for column, text in enumerate(row.texts, start=1) if text]
    start, end = (f"{get_column_letter(column)}{row.first}" for column in (filled[0], filled[-1]))
    return f"{sheet}!{start}" if start == end else f"{sheet}!{start}:{end}"
