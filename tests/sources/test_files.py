import gzip
import zipfile
from pathlib import Path

import pytest

from comboqa.errors import UnreadableFileError
from comboqa.sources import files, formats

TEXTS = [
    "café\n",
    "id;price\n1;€1\n2;€2\n",
    "Zoë “paid” £4 – in São Paulo\n",
    "x,y\n" * 50_000 + "Müller,1\n",
    "",
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("suffix", [".txt", ".txt.GZ"])
def test_every_saved_form_reads_like_the_clean_file(tmp_path, text, encoding, suffix):
    content = text.replace("\n", "\r\n").encode(encoding)
    path = tmp_path / f"a{suffix}"
    path.write_bytes(content if suffix == ".txt" else gzip.compress(content, 1))
    assert files.read_text(path) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_never_ends_inside_a_character(tmp_path, encoding):
    text = "数据库😀上\n" * 20_000
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    assert files.read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    "text", ["Taxi;45,20 €\nCafé;3,10 €\n", "Zoë,Müller,稻懊岿纲\nSão Paulo,1,é\n", "€", "\ufffd é"]
)
def test_valid_utf8_is_never_taken_for_a_code_page(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert files.read_text(tmp_path / "a.csv") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Team,Goals\nMálaga,4\nSporting Gijón,2\nMérida,1\nLa Coruña,3\n", "cp1252"),
        ("Team,Town\nKF Besa,Kavajë\nTeuta,Durrës\n", "cp1252"),
        ("name,city\nZoë,Köln\n", "utf-16-le"),
    ],
)
def test_the_encoding_is_told_from_a_few_words(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    assert files.read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("氏名、部署。山田太郎、営業部です。", "cp932"), ("Москва является столицей.", "cp1251")],
)
def test_another_script_in_an_old_code_page_is_refused(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    with pytest.raises(UnreadableFileError, match="save it as UTF-8"):
        files.read_text(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("a.b.CSV.gz", "a.b"),
        ("kb.triples.tsv.gz", "kb"),
        ("v1.2 notes.md", "v1.2 notes"),
        ("README", "README"),
    ],
)
def test_stem(name, stem):
    assert files.stem(Path(name)) == stem


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("A.PDF", "pdf"),
        ("a.Md.GZ", "markdown"),
        ("a.triples.tsv.gz", "triples"),
        ("a.tsv", "delimited"),
        ("a.pdf.gz", None),
        ("a.gz", None),
        ("pdf", None),
    ],
)
def test_a_name_chooses_the_reader(name, reader):
    found = formats.format_of(Path(name))
    assert (found and found.reader) == reader
    assert formats.is_supported(Path(name)) == (reader is not None)


def test_what_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FREELY_UNPACKED_BYTES", files.MEGABYTE)
    content = b"a\n" * files.MEGABYTE
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", content)
    for name in ("a.txt.gz", "a.docx"):
        with pytest.raises(UnreadableFileError, match="unpacks to more than 1 MB"):
            list(formats.read(tmp_path / name))
