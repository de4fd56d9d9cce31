"""The line of the file on which each HTML element stands."""

import re

from selectolax.lexbor import LexborNode

from comboqa.sources import files
from comboqa.sources.typed_text import word_set

LINE_ATTRIBUTE = "data-source-line"

_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)(?=[\s/>])([^<>]*+)")
_DIGITS = re.compile(r"\s*(\d{1,9})")
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_CONTAINERS = frozenset({"article", "blockquote", "div", "ol", "section", "table", "ul"})
BLOCKS = _CONTAINERS | word_set(
    "address aside caption center dd details dl dt fieldset figcaption figure footer form header hr legend "
    "li main p pre summary td th tr"
)
_NUMBERED = BLOCKS | HEADINGS | {"a", "br", "img", "span"}


def number_lines(markup: str, first_line: int) -> str:
    """Write each element's line into its start tag, since the parser keeps no positions."""
    line, position, depth = first_line, 0, 0

    def number(tag: re.Match[str]) -> str:
        nonlocal line, position, depth
        is_end, name = bool(tag[1]), tag[2].lower()
        if name in _CONTAINERS:
            # Checked before parsing, whose time grows with the square of the depth.
            depth = max(0, depth - 1) if is_end else depth + 1
            files.check_nesting(depth)
        if is_end or name not in _NUMBERED:
            return tag[0]
        line += markup.count("\n", position, tag.end())
        position = tag.end()
        return f"<{name} {LINE_ATTRIBUTE}={line} {tag[3]}"

    return _TAG.sub(number, markup)


def line_of(element: LexborNode, default: int) -> int:
    return number_in(element, LINE_ATTRIBUTE, default)


def number_in(element: LexborNode, attribute: str, default: int) -> int:
    digits = _DIGITS.match(element.attributes.get(attribute) or "")
    return int(digits[1]) if digits else default
