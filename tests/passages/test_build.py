import gzip
import random
import tracemalloc

import pytest

from comboqa.errors import UnreadableFileError
from comboqa.passages.build import passages_of
from comboqa.sources import files, formats

JUNK = random.Random(0).randbytes(4000)


def refusal(path):
    with pytest.raises(UnreadableFileError) as caught:
        list(passages_of(path))
    message = str(caught.value)
    assert "\n" not in message
    return message


@pytest.mark.parametrize("suffix", [known.suffixes[0] for known in formats.FORMATS] + [".md.gz"])
def test_junk_under_any_name_is_refused_in_one_line(tmp_path, suffix):
    path = tmp_path / f"junk{suffix}"
    path.write_bytes(JUNK)
    assert refusal(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"\xd0\xcf\x11\xe0" + JUNK, "password-protected"),
        ("a.pptx", b"", "damaged"),
        ("a.pdf", b"%PDF-1.4 cut short", "not the PDF file"),
        ("a.txt.gz", gzip.compress(b"words " * 9000)[:-20], "damaged"),
        ("a.txt", "é\n".encode() * 90_000 + b"caf\xe9\n", "mixes text encodings"),
        ("a.txt", "Zoë paid 4 € at the ".encode() + b"caf\xe9\n", "save it as UTF-8"),
        ("a.html", b"<div>" * 100_000, "nested more than 200"),
        ("a.html", b"<span>" * 300 + b"deep", "nested more than 200"),
        ("a.md", b">" * 5000 + b" deep", "nested more than 200"),
        ("a.png", b"", "not supported"),
        ("a.DOC", b"", "save it as .docx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


def test_a_missing_file_and_an_oversized_one(tmp_path):
    assert "cannot be opened" in refusal(tmp_path / "a.pdf")
    with (tmp_path / "a.pdf").open("wb") as sparse:
        sparse.truncate(files.MAX_WHOLE_BYTES + 1)
    assert "more than 500 MB" in refusal(tmp_path / "a.pdf")


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.html", "<div>" * 190 + "Deep."), ("a.md", ">" * 190 + " Deep.")],
    ids=["html", "md"],
)
def test_nesting_below_the_limit_is_read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert [passage.text for passage in passages_of(tmp_path / name)] == ["Deep."]


def test_the_files_name_stands_in_for_a_title(tmp_path):
    path = tmp_path / "site_safety-plan 2024-05.TXT.gz"
    path.write_bytes(gzip.compress(b"Wear a helmet."))
    (passage,) = passages_of(path)
    assert (passage.title, passage.source) == ("site safety plan 2024-05", str(path))


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("acme-agreement.md", "acme agreement > Café agreement"),
        ("agreement 2024.md", "agreement 2024 > Café agreement"),
        ("CAFE\u0301_agreement_v2.md", "Café agreement"),
        ("cafe.md", "Café agreement"),
        ("README.md", "Café agreement"),
    ],
)
def test_a_name_that_says_more_than_the_title_goes_before_it(tmp_path, name, title):
    (tmp_path / name).write_text("# Cafe\u0301 agreement\n\nThe fee is 40.", encoding="utf-8")
    assert [passage.title for passage in passages_of(tmp_path / name)] == [title]


def test_a_corpus_entry_stays_whole_with_its_id_and_title(tmp_path):
    text = " ".join(["A long sentence."] * 100)
    (tmp_path / "corpus.tsv").write_text(f"id\ttext\ttitle\nd7\t{text}\tLyon\n")
    (passage,) = passages_of(tmp_path / "corpus.tsv")
    assert (passage.id, passage.title, passage.text) == ("d7", "Lyon", text)


def test_the_layout_is_passed_on(tmp_path):
    (tmp_path / "a.md").write_text("| Site | Staff |\n|-|-|\n| Lyon | 140 |\n")
    assert next(passages_of(tmp_path / "a.md")).parts
    assert not next(passages_of(tmp_path / "a.md", layout="paper")).parts


def test_text_streams(tmp_path):
    path = tmp_path / "big.txt"
    path.write_text("One short paragraph of several words.\n\n" * 500_000)
    files.read_text(path)  # so that imports are not counted
    tracemalloc.start()
    next(passages_of(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 10
