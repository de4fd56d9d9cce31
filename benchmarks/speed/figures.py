"""From measurements to the lines of the table: ratios, gaps, their paired intervals, and the goals."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from comboqa.evaluate.bootstrap import RESAMPLES, estimate

from .sides import Both
from .worker import Outcome

STATISTICS: dict[str, Callable[..., Any]] = {
    "median": np.median,
    "mean": np.mean,
    "95th percentile": partial(np.percentile, q=95),
}
# Resampling fewer timings than this says little.
_LEAST_FOR_INTERVAL = 10


@dataclass(frozen=True)
class Line:
    figure: str
    ours: str
    peer: str = ""
    comparison: str = ""
    goal: str = ""
    met: str = ""
    rests_on: str = ""


@dataclass(frozen=True)
class Result:
    lines: list[Line]
    raw: dict[str, Any] = field(default_factory=dict)


def speed(
    outcomes: Both[list[Outcome]], statistic: str, unit: str, goal: float | None, each: int = 1
) -> Line:
    """How many times faster ComboQA is. A job holds `each` units."""
    of = STATISTICS[statistic]
    ours, peer = (np.array([outcome.seconds / each for outcome in side]) for side in outcomes)
    ratio, interval = float(of(peer) / of(ours)), None
    if len(ours) >= _LEAST_FOR_INTERVAL:
        draws = np.random.default_rng(0).integers(len(ours), size=(RESAMPLES, len(ours)))
        low, high = np.percentile(of(peer[draws], axis=1) / of(ours[draws], axis=1), [2.5, 97.5])
        interval = (low, high)
    return Line(
        f"{statistic} time for each {unit}",
        duration(of(ours)),
        duration(of(peer)),
        f"{ratio:.2f}×" + (f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else ""),
        f"{goal:g}×" if goal else "",
        _met(ratio, goal, interval),
        f"{len(ours) * each:,} {unit}s",
    )


def costs(outcomes: Both[list[Outcome]], unit: str, each: int = 1) -> list[Line]:
    """Processor time, and how much of the ratio is owed to the peer's document store."""
    ours, peer = (fmean(outcome.cpu_seconds / each for outcome in side) for side in outcomes)
    lines = [Line(f"mean CPU time for each {unit}", duration(ours), duration(peer), f"{peer / ours:.2f}×")]
    if stored := sum(outcome.store_seconds for outcome in outcomes.peer):
        ours, peer = (sum(outcome.seconds for outcome in side) for side in outcomes)
        without = f"{(peer - stored) / ours:.2f}× if it took no time"
        lines.append(Line("share of the time in the peer's store", "", f"{stored / peer:.0%}", without))
    return lines


def accuracy(figure: str, scores: Both[Sequence[float]], goal: float | None, unit: str = "questions") -> Line:
    """`goal` is the least by which ComboQA must lead, in points out of 100."""
    ours, peer = (np.array(side, float) for side in scores)
    gap = estimate(ours - peer)
    return Line(
        figure,
        f"{100 * ours.mean():.1f}",
        f"{100 * peer.mean():.1f}",
        f"{gap.mean:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})",
        "" if goal is None else f"{goal:+g}",
        _met(gap.mean, goal, (gap.low, gap.high)),
        f"{len(ours):,} {unit}",
    )


def alone(figure: str, seconds: Sequence[float], limit: float | None = None) -> Line:
    """The median time of work that has no peer."""
    middle, runs = float(np.median(seconds)), "1 run" if len(seconds) == 1 else f"{len(seconds)} runs"
    if limit is None:
        return Line(figure, duration(middle), rests_on=runs)
    return Line(figure, duration(middle), goal=f"{limit:g} s", met=_met(-middle, -limit), rests_on=runs)


def raw_timings(outcomes: Both[list[Outcome]]) -> dict[str, Any]:
    return {name: list(map(asdict, side)) for name, side in outcomes._asdict().items()}


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def _met(value: float, least: float | None, interval: tuple[float, float] | None = None) -> str:
    if least is None:
        return ""
    in_doubt = interval and interval[0] < least < interval[1]
    return ("yes" if value >= least else "no") + (", within the noise" if in_doubt else "")
