import gzip
import json

import pytest

from comboqa.errors import ComboQAError
from comboqa.generate.replay import ReplayedGenerator


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def test_genread(tmp_path):
    records = lines(
        {"prompt": "Generate a background document."},
        {"question": "who wrote it", "answer": ["x"], "output": [" A.", "I don't know.", "B.", "C."]},
        {"question": "ran out", "answer": ["x"], "output": []},
    )
    (tmp_path / "out.jsonl").write_bytes(b"\xef\xbb\xbf" + records + b"\r\n")
    replayed = ReplayedGenerator.from_file(tmp_path / "out.jsonl")
    assert replayed.generate(["Who  wrote it?", "ran out"], 3) == [["A.", "B."], []]
    with pytest.raises(ComboQAError, match="no text for 'new' and 1 more"):
        replayed.generate(["new", "ran out", "newer"], 1)


def test_query2doc_gzipped(tmp_path):
    records = lines({"query_id": "1", "query": "q", "pseudo_doc": "P."})
    (tmp_path / "dev.jsonl.gz").write_bytes(gzip.compress(records))
    assert ReplayedGenerator.from_file(tmp_path / "dev.jsonl.gz").generate(["q"], 10) == [["P."]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"", "no generated texts"),
        ("a.jsonl", b"\n{", "line 2 is not JSON"),
        ("a.jsonl", lines({"question": "q", "output": [1]}), "line 1 holds no question"),
        ("a.jsonl.gz", gzip.compress(b"\n" * 100, mtime=0)[:-9], "Cannot read"),
        ("a.jsonl", None, "No such file"),
    ],
)
def test_bad_files(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ComboQAError, match=cause):
        ReplayedGenerator.from_file(tmp_path / name)
