import json
from pathlib import Path

import pytest
from index_contents import write
from sources.test_pdf import IMAGE, text, write_pdf

from comboqa.cli.main import run


@pytest.fixture
def comboqa(capsys):
    return lambda *arguments: (run(list(arguments)), *capsys.readouterr())


def test_a_damaged_file_is_named_and_the_rest_are_indexed(comboqa):
    write(Path("docs"), {"a.txt": "Alpha.", "cut.pdf": "%PDF-1.4 cut short", "photo.png": ""})
    status, out, err = comboqa("index", "docs", "--no-embed")
    assert (status, out.splitlines()[0]) == (1, "Files: 1 added. Passages: 1.")
    assert err.startswith("Left out: docs/cut.pdf: it is damaged")
    assert "photo.png" not in err

    listing = comboqa("status")[1]
    assert "docs/photo.png: its type is not supported" in listing
    assert "docs/cut.pdf: it is damaged" in listing
    record = json.loads(comboqa("status", "--json")[1])
    assert (record["files"], record["embedded"]) == (1, 0)
    assert [(file["source"], file["supported"]) for file in record["left_out"]] == [
        ("docs/cut.pdf", True),
        ("docs/photo.png", False),
    ]


def test_an_unsupported_type_is_no_failure(comboqa):
    write(Path("docs"), {"a.txt": "Alpha.", "photo.png": ""})
    status, out, err = comboqa("index", "docs", "--no-embed", "--json")
    assert (status, json.loads(out)["added"], err) == (0, 1, "")
    assert comboqa("remove", "docs")[:2] == (0, "Files removed from the index: 1.\n")
    assert "is empty" in comboqa("status")[1]


def test_status_tells_of_scanned_pages_for_as_long_as_the_file_has_them(comboqa):
    scan = write_pdf(Path("lease.pdf"), [text("Signed copy follows."), IMAGE])
    assert "from page 2; run OCR" in comboqa("index", ".", "--no-embed")[2]
    assert "lease.pdf: left out 1 page(s) of pictures" in comboqa("status")[1]
    record = json.loads(comboqa("status", "--json")[1])
    assert ([each["source"] for each in record["warnings"]], record["format_version"]) == (["lease.pdf"], 2)

    write_pdf(scan, [text("Signed copy follows."), text("Signed by Ada Roy.")])
    comboqa("index", ".", "--no-embed")
    record = json.loads(comboqa("status", "--json")[1])
    assert (record["warnings"], record["format_version"]) == ([], 1)
