"""Small table files, and what the product makes of them."""

from pathlib import Path

from comboqa.passages.build import passages_of


def chunks_of(content, name="data.csv", layout="rows"):
    """Saves the content in the test's own working folder."""
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(passages_of(path, layout=layout))


def parts_in(chunks):
    return [part for chunk in chunks for part in chunk.parts]


def rows_of(content, name="data.csv"):
    return [part.text for part in parts_in(chunks_of(content, name))]


def long_table(count=300):
    rows = (f"P-{number:04},Part {number},{number * 7},Bay {number % 9}\n" for number in range(1, count + 1))
    return "Code,Name,Stock,Shelf\n" + "".join(rows)
