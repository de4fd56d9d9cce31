"""Precision and coverage on WikiTableQuestions, with each question's table given.

    python benchmarks/wtq.py DATA                 the whole product, on the tables kept for reporting
    python benchmarks/wtq.py DATA --calculator    the calculator alone, which needs no model
    python benchmarks/wtq.py DATA --calculator --half development --save src/comboqa/read/exact/precision.json

DATA holds tables/wtq.jsonl and tables/wtq/. In order of file name, every other table is for development.
"""

import argparse
import json
import math
import re
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from comboqa import ComboQA

_NUMBER = re.compile(r"[$€£]?([-+]?\d+(?:,\d{3})*(?:\.\d+)?)(?: ?%| [a-z]+\d?)?")
_TRAILING_REMARK = re.compile(r"(?<=.)(?: \([^)]*\)|\[[^\]]*\]|[•♦†‡*#+])+$")
_TYPOGRAPHY = str.maketrans("‘’´`“”‐‑‒–—−", "''''\"\"------")


def normalized(text: str) -> str:
    """As the data set's own scorer: without accents, footnote marks, a remark in brackets or outer quotes."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    plain = " ".join(plain.translate(_TYPOGRAPHY).lower().split())
    return _TRAILING_REMARK.sub("", plain).strip().strip('"').removesuffix(".")


def same(given: str, gold: str) -> bool:
    given, gold = normalized(given), normalized(gold)
    numbers = [float(found[1].replace(",", "")) for each in (given, gold) if (found := _NUMBER.fullmatch(each))]
    return given == gold or (len(numbers) == 2 and math.isclose(*numbers, abs_tol=1e-6))


def is_right(given: str, gold: Sequence[str]) -> bool:
    """A list must have all the gold items and no others, in any order."""
    if same(given, ", ".join(gold)):
        return True
    items, wanted = given.split(", "), ", ".join(gold).split(", ")
    return len(items) == len(wanted) and all(any(same(item, each) for item in items) for each in wanted)
