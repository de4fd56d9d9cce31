"""What a Word paragraph is (a heading, a list item, a contents line), from its styles and numbering."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

BODY_LEVEL = 9
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def setting(element: Element | None, *path: str) -> str | None:
    """The value of the property at the path. A property that is present without a value is switched on."""
    for tag in path:
        element = None if element is None else element.find(W + tag)
    return None if element is None else element.get(W + "val", "on")


def is_on(element: Element | None, *path: str) -> bool:
    return setting(element, *path) not in (None, "0", "false", "off")


@dataclass(frozen=True, slots=True)
class Role:
    is_title: bool = False
    is_contents: bool = False
    heading_level: int | None = None
    marker: str = ""
    """The bullet or number that Word draws before the paragraph, indented by its level."""


class _Layout(NamedTuple):
    """What a paragraph or a style says of outline and numbering. None leaves it to the style above."""

    level: str | None = None
    list_name: str | None = None
    depth: str | None = None


class Styles:
    """Counts numbered paragraphs as it goes, so ask it about each once, in order."""

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = _by_attribute(styles, "style", "styleId")
        schemes = _by_attribute(numbering, "abstractNum", "abstractNumId")
        self._levels = {
            name: _by_attribute(schemes.get(setting(instance, "abstractNumId") or ""), "lvl", "ilvl")
            for name, instance in _by_attribute(numbering, "num", "numId").items()
        }
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._resolved: dict[str | None, tuple[Role, _Layout]] = {}

    def role(self, paragraph: Element) -> Role:
        name = setting(paragraph, "pPr", "pStyle")
        if name not in self._resolved:
            self._resolved[name] = self._resolve(name)
        role, inherited = self._resolved[name]
        layout = _layout(paragraph, inherited)
        level = int(layout.level or BODY_LEVEL)
        marker = self._marker(layout.list_name, int(layout.depth or 0))
        return Role(role.is_title, role.is_contents, level if level < BODY_LEVEL else None, marker)

    def _resolve(self, style_name: str | None) -> tuple[Role, _Layout]:
        chain = list(self._inherited(style_name))
        names = [(setting(style, "name") or "").lower() for style in chain]
        named_levels = (str(int(name[-1]) - 1) for name in names if re.fullmatch(r"heading \d", name))
        layout = _Layout(level=next(named_levels, None))
        for style in reversed(chain):
            layout = _layout(style, layout)
        return Role(names[:1] == ["title"], any(name.startswith("toc ") for name in names)), layout

    def _inherited(self, name: str | None) -> Iterator[Element]:
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = setting(self._styles[name], "basedOn")

    def _marker(self, list_name: str | None, depth: int) -> str:
        if list_name is None or list_name == "0":
            return ""
        levels = self._levels.get(list_name, {})
        level = levels.get(str(depth))
        indent = "  " * min(depth, BODY_LEVEL)
        if setting(level, "numFmt") in (None, "bullet", "none"):
            return f"{indent}- "
        counts = {above: count for above, count in self._counts[list_name].items() if above <= depth}
        counts[depth] = counts.get(depth, 0) + 1
        self._counts[list_name] = counts

        def numeral(slot: re.Match[str]) -> str:
            at = int(slot[1]) - 1
            first = int(setting(levels.get(str(at)), "start") or 1)
            return _numeral(first + counts.get(at, 1) - 1, setting(levels.get(str(at)), "numFmt") or "")

        return indent + re.sub(r"%(\d)", numeral, setting(level, "lvlText") or "-").strip() + " "


def _by_attribute(parent: Element | None, tag: str, attribute: str) -> dict[str, Element]:
    children = [] if parent is None else parent.findall(W + tag)
    return {child.get(W + attribute, ""): child for child in children}


def _layout(element: Element, inherited: _Layout) -> _Layout:
    properties = element.find(W + "pPr")
    numbering = None if properties is None else properties.find(W + "numPr")
    return _Layout(
        setting(properties, "outlineLvl") or inherited.level,
        setting(numbering, "numId") or inherited.list_name,
        setting(numbering, "ilvl") or inherited.depth,
    )


def _numeral(number: int, style: str) -> str:
    text = str(number)
    if style.endswith("Letter") and 1 <= number <= 26:
        text = chr(ord("a") + number - 1)
    elif style.endswith("Roman") and 1 <= number < 4000:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
