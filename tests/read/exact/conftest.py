from datetime import date
from pathlib import Path

import pytest
from table_files import chunks_of

from comboqa.index import sync
from comboqa.index.store import Store
from comboqa.read.exact.attempt import attempt
from comboqa.read.exact.tables.table import whole_table

OFFICE = Path(__file__).parent / "office"
TODAY = date(2024, 7, 10)


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """An index of four tables and a handbook, without vectors."""
    store = Store(str(tmp_path_factory.mktemp("office") / "index"))
    sync.update(store, [OFFICE], None)
    return store


@pytest.fixture
def put():
    """Puts a question to one of the office's tables, or to a file with the given content."""

    def put_question(question, name, content=None):
        chunks = chunks_of(content.encode("utf-8-sig") if content else (OFFICE / name).read_bytes(), name)
        return attempt(question, whole_table([chunk for chunk in chunks if chunk.kind == "table"]), TODAY)

    return put_question
