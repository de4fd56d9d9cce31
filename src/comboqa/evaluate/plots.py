"""Plots as SVG. They are built as elements, so a name in them is always text. The page gives the colours."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from xml.etree.ElementTree import Element, SubElement, tostring

from comboqa.evaluate.bootstrap import Estimate

Point = tuple[float, float]

COLOURS = 12
_WIDTH = 760
_CHARACTER = 8
_LINE = 28


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Mapping[float, str]
    """A label may have a second line."""
    title: str

    @classmethod
    def around(cls, values: Iterable[float], title: str) -> Self:
        """Round ticks that take in all the values."""
        every = list(values)
        step = next(
            size for size in (0.5, 1, 2, 5, 10, 20, 50, math.inf) if max(every) - min(every) <= 7 * size
        )
        step = step if math.isfinite(step) else max(every) - min(every)
        first, last = math.floor(min(every) / step), math.ceil(max(every) / step)
        if first == last:
            first, last = (first - 1, last) if first > 0 else (first, last + 1)
        return cls(
            first * step, last * step, {n * step: f"{n * step:g}" for n in range(first, last + 1)}, title
        )

    @classmethod
    def of_labels(cls, labels: Sequence[str], title: str) -> Self:
        return cls(-0.4, len(labels) - 0.6, dict(enumerate(labels)), title)

    def place(self, value: float, start: float, end: float) -> float:
        return round(start + (value - self.low) / (self.high - self.low) * (end - start), 1)


def intervals(
    rows: Mapping[str, Estimate], title: str, colours: Mapping[str, int], *, signed: bool = False
) -> str:
    """A dot for each mean, on the line of its interval. Signed values are drawn against nought."""
    ends = [end for each in rows.values() for end in (each.low, each.high)]
    axis = Axis.around([*ends, 0] if signed else ends, title)
    left, right, bottom = _margin(rows), _WIDTH - 60, 8 + _LINE * len(rows)
    svg = _canvas(bottom + 46, title)
    _across(svg, axis, left, right, bottom, grid_from=0)
    if signed:
        _add(
            svg, "line", "axis", x1=axis.place(0, left, right), x2=axis.place(0, left, right), y1=0, y2=bottom
        )
    for position, (name, each) in enumerate(rows.items()):
        y, group = 18 + _LINE * position, _add(svg, "g", _colour(colours[name]))
        low, mean, high = (axis.place(value, left, right) for value in (each.low, each.mean, each.high))
        _add(group, "line", "interval", x1=low, x2=high, y1=y, y2=y)
        _add(group, "circle", cx=mean, cy=y, r=5)
        _add(svg, "text", "end", name, x=left - 14, y=y + 4)
        _add(svg, "text", "end value", f"{each.mean:{'+' * signed}z.1f}", x=_WIDTH - 4, y=y + 4)
    return tostring(svg, encoding="unicode")


def lines(series: Mapping[str, Sequence[Point]], across: Axis, title: str, colours: Mapping[str, int]) -> str:
    up = Axis.around((y for points in series.values() for _, y in points), title)
    left, right, top, bottom = 52, _WIDTH - _margin(series) - 22, 12, max(280, 22 * len(series))
    svg = _canvas(bottom + 62, f"{title} by {across.title}")
    for value, label in up.ticks.items():
        y = up.place(value, bottom, top)
        _add(svg, "line", "grid", x1=left, x2=right, y1=y, y2=y)
        _add(svg, "text", "end faint", label, x=left - 8, y=y + 4)
    _add(svg, "text", "middle faint", title, transform=f"translate(13 {(top + bottom) / 2}) rotate(-90)")
    _across(svg, across, left, right, bottom, grid_from=bottom - 4)
    for position, (name, points) in enumerate(series.items()):
        group = _add(svg, "g", _colour(colours[name]))
        placed = [(across.place(x, left, right), up.place(y, bottom, top)) for x, y in points]
        _add(group, "polyline", points=" ".join(f"{x},{y}" for x, y in placed))
        for (x, y), (_, value) in zip(placed, points, strict=True):
            dot = _add(group, "circle", cx=x, cy=y, r=3.5 if len(points) < 10 else 2)
            _add(dot, "title", "", f"{name}: {value:.1f}")
        _add(group, "circle", cx=right + 24, cy=top + 6 + 22 * position, r=5)
        _add(svg, "text", "", name, x=right + 36, y=top + 10 + 22 * position)
    return tostring(svg, encoding="unicode")


def _across(svg: Element, axis: Axis, left: float, right: float, bottom: float, grid_from: float) -> None:
    depth = max(len(label.splitlines()) for label in axis.ticks.values())
    for value, label in axis.ticks.items():
        x = axis.place(value, left, right)
        _add(svg, "line", "grid", x1=x, x2=x, y1=grid_from, y2=bottom)
        for number, line in enumerate(label.splitlines()):
            _add(svg, "text", "middle faint", line, x=x, y=bottom + 18 + 16 * number)
    _add(svg, "line", "axis", x1=left, x2=right, y1=bottom, y2=bottom)
    _add(svg, "text", "middle faint", axis.title, x=(left + right) / 2, y=bottom + 24 + 16 * depth)


def _canvas(height: float, title: str) -> Element:
    return Element("svg", {"viewBox": f"0 0 {_WIDTH} {height}", "role": "img", "aria-label": title})


def _add(parent: Element, tag: str, style: str = "", text: str = "", **geometry: object) -> Element:
    attributes = {name: str(value) for name, value in geometry.items()} | ({"class": style} if style else {})
    element = SubElement(parent, tag, attributes)
    element.text = text
    return element


def _margin(names: Iterable[str]) -> int:
    return min(_WIDTH // 2, 22 + _CHARACTER * max(map(len, names)))


def _colour(number: int) -> str:
    return f"c{number % COLOURS}"
