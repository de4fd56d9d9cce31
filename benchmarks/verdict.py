"""Fit the verdict and cross-validate it: python benchmarks/verdict.py DATA [--ship] [--household]

What the models read is kept in --work, so a second run takes a minute. Empty that folder after a change to
retrieval or the readers.
"""

import argparse
import json
from pathlib import Path

import verdict_sets as sets
from verdict_evidence import Gatherer, Seen
from verdict_figures import Outcome, of, print_gain, print_silence, print_sources_win

from comboqa.merge.phrasing import with_title
from comboqa.read.conclusion import conclude
from comboqa.read.verdict import SHIPPED, Slate, Verdict
from comboqa.stages import Setup
from comboqa.train.verdict import Lesson, fit_verdict, held_out_verdicts

START = Verdict({}, {}, sources_from=0.35, answer_from=0.75, settled_from=0.8, fitted_with={})
PENALTY = 1.0
GIVEN = (*sets.MERGE_SETS, "nq-swapped", "embedded")


def lesson(item: sets.Item, seen: Seen) -> Lesson:
    """The choice is learnt most where it is hard, and the confidence most on folders of documents."""
    choice = (1.0 if item.set in GIVEN else 0.5) * bool(item.answers)
    confidence = 1.0 if item.set in sets.SILENCE_SETS else 0.3 if item.set == "hotpotqa" else 0.1
    return Lesson(Slate.of(seen.evidence), item.answers, item.group or item.question.text, choice, confidence)


def outcome(item: sets.Item, seen: Seen, verdict: Verdict) -> Outcome:
    alone, heard = (
        seen.computed or conclude(evidence, verdict, allow_model=False)[0]
        for evidence in (seen.evidence.of_sources(), seen.evidence)
    )
    return Outcome(item, seen, alone, heard)


def cross_validate(data: Path, gatherer: Gatherer, work: Path, ship: bool) -> list[Outcome]:
    everything = [
        *(sets.given(data, name) for name in (*sets.MERGE_SETS, "nq-swapped")),
        sets.with_embedded_model(data, 60),
        sets.written("organisation", sets.WRITTEN / "organisation"),
        sets.written("documents", data / "documents"),
        sets.wikipedia(data, work),
        sets.two_hops(data, work),
        sets.tables(data),
        sets.facts(data),
    ]
    gathered = [
        pair
        for items in map(list, everything)
        for pair in zip(
            items, gatherer.see(items, "always" if items[0].set in GIVEN else "never"), strict=True
        )
    ]
    lessons, judges = [lesson(*pair) for pair in gathered], Setup().judges()
    verdicts = held_out_verdicts(lessons, START, PENALTY, judges)
    outcomes = [outcome(*pair, verdict) for pair, verdict in zip(gathered, verdicts, strict=True)]
    print_sources_win(outcomes)
    print_gain(outcomes)
    for names in (*([name] for name in sets.SILENCE_SETS), sets.SILENCE_SETS):
        asked = [(each.item, each.alone) for each in of(outcomes, *names)]
        print_silence(", ".join(names), [pair for pair in asked if pair[0].case != "two-hop"])
    print_silence("two hops", [(each.item, each.alone) for each in outcomes if each.item.case == "two-hop"])
    if ship:
        fit_verdict(lessons, START, PENALTY, judges).save(SHIPPED)
    return outcomes


def export(outcomes: list[Outcome], path: Path) -> None:
    """For a peer to read: the first 75 questions of each given set, and every third on the folders."""
    given = [each for name in sets.MERGE_SETS for each in of(outcomes, name)[:75]] + of(
        outcomes, "nq-swapped"
    )
    folders = [
        each for each in of(outcomes, *sets.SILENCE_SETS) if each.item.case not in ("disputed", "two-hop")
    ][::3]
    print_gain(given + of(outcomes, "embedded"))
    print_silence("exported", [(each.item, each.alone) for each in folders])
    records = (
        {
            "set": each.item.set,
            "question": each.seen.evidence.question,
            "answers": each.item.answers,
            "retrieved": [with_title(passage) for passage in each.seen.passages if not passage.hops],
            "generated": each.seen.evidence.generated,
        }
        for each in given + folders
    )
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def household(gatherer: Gatherer) -> None:
    """The shipped verdict and default settings, on a folder that is kept out of all fitting."""
    folder = sets.WRITTEN / "household"
    items = list(sets.written("household", folder))
    answers = gatherer.over(folder).ask_many([item.question for item in items])
    print_silence("household", list(zip(items, answers, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/verdict"))
    parser.add_argument(
        "--ship", action="store_true", help="fit on everything, and replace the package's verdict"
    )
    parser.add_argument("--household", action="store_true", help="run the final test instead")
    parser.add_argument("--export", type=Path, help="write passages for extractive_reader.py")
    arguments = parser.parse_args()
    data, work = arguments.data.resolve(), arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    if arguments.household:
        household(Gatherer(work))
        return
    outcomes = cross_validate(data, Gatherer(work), work, arguments.ship)
    if arguments.export:
        export(outcomes, arguments.export)


if __name__ == "__main__":
    main()
