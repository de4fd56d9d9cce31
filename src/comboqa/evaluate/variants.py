"""The rows of an experiment: each method or retriever under each setting, and what it is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from comboqa.evaluate.experiment import Experiment
from comboqa.merge.arrange import ABLATIONS, PAPER_METHODS
from comboqa.options import check_choice
from comboqa.records import Kind

SOURCE_COMBINATIONS: dict[str, tuple[Kind, ...]] = {
    "text": ("text",),
    "tables": ("table",),
    "KB": ("fact",),
    "text + tables": ("text", "list", "table"),
    "text + tables + KB": (),
}
"""UniK-QA's five. As in the paper, lists come in with the tables that are added to text."""

_METHODS = ("checked", *PAPER_METHODS, *ABLATIONS)
_SETS = {"paper": PAPER_METHODS, "ablations": ("combo", *ABLATIONS), "all": _METHODS}
_LEFT_TO_CHANCE = ("random", "no-sorting", "no-fixed-order")


@dataclass(frozen=True, slots=True)
class Variant:
    method: str
    """A method, an ablation or a retriever."""
    kinds: tuple[Kind, ...]
    passages: int
    expanded: bool = False
    seeds: int = field(default=1, repr=False)
    name: str = field(default="", repr=False)
    series: str = field(default="", repr=False)
    """The name without the number of passages."""
    against: str = field(default="", repr=False)
    """The name of its baseline."""


@dataclass(frozen=True, slots=True)
class Run:
    """Its `repr` holds all that decides an outcome, and nothing that depends on the other runs."""

    variant: Variant
    seed: int = 0


def runs_of(variants: Sequence[Variant]) -> list[Run]:
    return [Run(variant, seed) for variant in variants for seed in range(variant.seeds)]


def answer_variants(experiment: Experiment) -> list[Variant]:
    """An ablation is compared with `combo`, and other methods with `direct`, or else with the first."""
    for given in experiment.methods:
        check_choice("--method", given, (*_METHODS, *_SETS))
    named = (method for given in experiment.methods for method in _SETS.get(given, (given,)))
    methods, counts = list(dict.fromkeys(named)) or ["checked"], sorted(set(experiment.passages))
    usual = "direct" if "direct" in methods else methods[0]

    def name(method: str, sources: str, count: int | None) -> str:
        size = f"{count} passage{'s' * (count != 1)}" if count and len(counts) > 1 else ""
        return ", ".join(filter(None, (method if len(methods) > 1 or not sources else "", sources, size)))

    variants: list[Variant] = []
    for (sources, kinds), count, method in product(_combinations(experiment).items(), counts, methods):
        baseline = "combo" if method in ABLATIONS and "combo" in methods else usual
        first = (next(iter(_combinations(experiment))), counts[0])
        variants.append(
            Variant(
                method,
                kinds,
                count,
                seeds=experiment.seeds if method in _LEFT_TO_CHANCE else 1,
                name=name(method, sources, count),
                series=name(method, sources, None),
                against=name(baseline, *(first if method == baseline else (sources, count))),
            )
        )
    return [replace(each, against="") if each.against == each.name else each for each in variants]


def search_variants(experiment: Experiment, depth: int, expand: bool) -> list[Variant]:
    """Expanded search is compared with the same search without, and the others with the first."""
    retrievers = list(dict.fromkeys(experiment.retrievers)) or ["default"]
    variants: list[Variant] = []
    for (sources, kinds), retriever in product(_combinations(experiment).items(), retrievers):
        name = ", ".join(filter(None, (retriever, sources)))
        plain = Variant(retriever, kinds, depth, name=name, against=variants[0].name if variants else "")
        variants.append(plain)
        if expand:
            variants.append(replace(plain, expanded=True, name=f"{name}, expanded", against=name))
    return variants


def _combinations(experiment: Experiment) -> dict[str, tuple[Kind, ...]]:
    return SOURCE_COMBINATIONS if experiment.by_kind else {"": tuple(sorted(set(experiment.kinds)))}
