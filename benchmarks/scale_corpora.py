"""The inputs of scale.py. Each is made once, and kept in the work folder.

The synthetic corpora are grown from the real one, so that real questions, embedded by the real embedder,
meet words as common and vectors as scattered as they would in a larger Wikipedia.
"""

import csv
import json
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from comboqa import ComboQA
from comboqa.index.precomputed import checked_rows
from comboqa.index.rows import titled
from comboqa.index.vector_files import VectorTable
from comboqa.models.kinds import DEFAULT_EMBEDDER, Floats
from comboqa.models.load import load_embedder
from comboqa.passages.build import passages_of

REAL = 20_000
TEXT, VECTORS = "passages.tsv", "vectors"
HEADER = ["id", "text", "title"]

_SHARD = 50_000
_WORDS, _TITLE_WORDS, _PASSAGES_PER_ARTICLE = 100, 2, 5
_TOPICAL_SHARE, _COINED_SHARE = 0.3, 0.04
_COINED_WORDS = 5_000_000
_SYLLABLES = pa.array([first + second for first in "bdfgklmnprstvz" for second in "aeiou"])
_TOPIC_WEIGHT, _ARTICLE_WEIGHT, _PASSAGE_WEIGHT = 0.4**0.5, 0.3**0.5, 0.3**0.5
"""Their squares are the shares of a vector's variance."""


def kept(folder: Path, make: Callable[[Path], None]) -> Path:
    """The folder, which `make` fills unless an earlier run finished doing so."""
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        draft.mkdir(parents=True, exist_ok=True)
        make(draft)
        draft.rename(folder)
    return folder


def corpus(data: Path, work: Path, count: int) -> Path:
    """A folder with a passage file in DPR's format and a folder of its vectors."""
    real = kept(work / f"passages-{REAL}", lambda folder: _write_real(data, folder))
    return kept(work / f"passages-{count}", lambda folder: _write_synthetic(real, count, folder))


def write_graph(file: Path, triples: int) -> None:
    """Ten triples about each subject. Half have a year for an object, and half an entity, often a hub."""
    random = np.random.default_rng(0)
    with file.open("w", encoding="utf-8") as stream:
        for start in range(0, triples, _SHARD):
            numbers = np.arange(start, min(start + _SHARD, triples))
            subjects = _names(numbers // 10)
            predicates = _coined(_zipf(random, 500, len(numbers))).to_pylist()
            linked = _names(_zipf(random, triples // 10 + 1, len(numbers)))
            for number, subject, predicate, other in zip(numbers, subjects, predicates, linked, strict=True):
                stream.write(f"{subject}\t{predicate}\t{other if number % 2 else 1800 + number % 223}\n")


def write_table(file: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    with file.open("w", encoding="utf-8") as stream:
        stream.write("order,customer,city,date,quantity,price\n")
        for start in range(0, rows, _SHARD):
            numbers = range(start, min(start + _SHARD, rows))
            customers, cities = (_names(_zipf(random, most, len(numbers))) for most in (rows, 5_000))
            days = np.datetime64("2015-01-01") + random.integers(3_650, size=len(numbers))
            cents = random.integers(100, 100_000, len(numbers))
            for number, customer, city, day, price in zip(
                numbers, customers, cities, days, cents, strict=True
            ):
                stream.write(f"{number},{customer},{city},{day},{1 + number % 17},{price / 100}\n")


def common_names(count: int) -> list[str]:
    """Names that the graph and the table hold, from the largest hub down."""
    return _names(np.arange(1, count + 1))


def _write_real(data: Path, folder: Path) -> None:
    with (folder / TEXT).open("w", encoding="utf-8", newline="") as stream:
        rows = ([number, text, title] for number, (title, text) in enumerate(islice(_wikipedia(data), REAL)))
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows([HEADER, *rows])
    (folder / VECTORS).mkdir(exist_ok=True)
    with TemporaryDirectory() as index:
        qa = ComboQA(index)
        qa.index(folder / TEXT)
        qa.save_vectors(folder / TEXT, folder / VECTORS / "0.npy")


def _wikipedia(data: Path) -> Iterator[tuple[str, str]]:
    yield from ((passage.title, passage.text) for passage in passages_of(data / "open" / "passages.tsv"))
    questions = json.loads((data / "hotpotqa" / "dev.json").read_bytes())
    questions += json.loads((data / "hotpotqa" / "train.json").read_bytes())
    yield from {title: "".join(lines) for each in questions for title, lines in each["context"]}.items()


def _write_synthetic(real: Path, count: int, folder: Path) -> None:
    """Each article takes a real passage as its topic: some of its words, and a point near its vector."""
    random = np.random.default_rng(0)
    texts = pa.array(passage.text.replace('"', "") for passage in passages_of(real / TEXT))
    words = pc.utf8_split_whitespace(texts)
    vectors = np.load(real / VECTORS / "0.npy")
    (folder / VECTORS).mkdir(exist_ok=True)
    with (folder / TEXT).open("w", encoding="utf-8") as stream:
        stream.write("\t".join(HEADER) + "\n")
        for start in range(0, count, _SHARD):
            articles = np.arange(min(_SHARD, count - start)) // _PASSAGES_PER_ARTICLE
            topics = random.integers(len(vectors), size=articles[-1] + 1)
            titles = _phrases(words, topics, _TITLE_WORDS, random).take(articles).to_pylist()
            bodies = _phrases(words, topics[articles], _WORDS, random).to_pylist()
            for number, (body, title) in enumerate(zip(bodies, titles, strict=True), start):
                stream.write(f"{number}\t{body}\t{title}\n")
            points = _points(vectors, topics, articles, random)
            np.save(folder / VECTORS / f"{start // _SHARD}.npy", points.astype(np.float16))
    _embed_checked_rows(folder)


def _phrases(words: pa.ListArray, topics: np.ndarray, length: int, random: np.random.Generator) -> pa.Array:
    """Most words come from anywhere in the real corpus. Coined ones let the vocabulary grow with size."""
    bounds, shape = words.offsets.to_numpy(), (len(topics), length)
    first, sizes = bounds[topics, None], np.diff(bounds)[topics, None]
    origin = random.random(shape)
    topical = first + (random.random(shape) * sizes).astype(int)
    places = np.where(origin < _TOPICAL_SHARE, topical, random.integers(bounds[-1], size=shape))
    is_coined = origin > 1 - _COINED_SHARE
    coined = _coined(_zipf(random, _COINED_WORDS, int(is_coined.sum())))
    places[is_coined] = bounds[-1] + np.arange(len(coined))
    chosen = pa.concat_arrays([words.flatten(), coined]).take(places.ravel())
    return pc.binary_join(pa.ListArray.from_arrays(np.arange(0, places.size + 1, length), chosen), " ")


def _points(real: Floats, topics: np.ndarray, articles: np.ndarray, random: np.random.Generator) -> Floats:
    """These have the mean and the covariance of the real vectors, in all their dimensions."""
    mean = real.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(real.T))
    spread = (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)

    def noise(count: int) -> Floats:
        return random.standard_normal((count, len(spread)), np.float32) @ spread

    centres = mean + _TOPIC_WEIGHT * (real[topics] - mean) + _ARTICLE_WEIGHT * noise(len(topics))
    points = centres[articles] + _PASSAGE_WEIGHT * noise(len(articles))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def _embed_checked_rows(folder: Path) -> None:
    """The import compares a few dozen vectors with the embedder's, so those few are real."""
    rows, embedder = set(checked_rows(VectorTable(folder / VECTORS))), load_embedder(DEFAULT_EMBEDDER)
    for row, passage in enumerate(passages_of(folder / TEXT)):
        if row in rows:
            shard = np.load(folder / VECTORS / f"{row // _SHARD}.npy", mmap_mode="r+")
            shard[row % _SHARD] = embedder.embed_passages([titled(passage.title, passage.text)])[0]


def _zipf(random: np.random.Generator, most: int, count: int) -> np.ndarray:
    return (most ** random.random(count)).astype(int)


def _coined(numbers: np.ndarray) -> pa.Array:
    """A word for each number, whose syllables are its digits."""
    base = len(_SYLLABLES)
    syllables = [_SYLLABLES.take(numbers // base**place % base) for place in range(4)]
    return pc.binary_join_element_wise(*syllables, "")


def _names(numbers: np.ndarray) -> list[str]:
    return pc.utf8_capitalize(_coined(numbers)).to_pylist()
