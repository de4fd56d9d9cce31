"""The figures of docs/results/verdict.md, from questions that each verdict was not fitted on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean

from verdict_evidence import Seen
from verdict_sets import MERGE_SETS, Item

from comboqa.evaluate.metrics import exact_match, has_answer, token_f1
from comboqa.merge.aliases import find_answer
from comboqa.read.question import analyse
from comboqa.records import Answer
from comboqa.train.verdict import RIGHT_F1, calibration_error


@dataclass(frozen=True)
class Outcome:
    item: Item
    seen: Seen
    alone: Answer
    """From the sources alone."""
    heard: Answer
    """With the generated text, if there is any."""

    def exact(self, guess: str) -> bool:
        return exact_match(guess, self.item.answers)

    def conflict_rate(self) -> float:
        """COMBO's: the share of pairs in which only the retrieved passage has the answer."""
        retrieved = [has_answer(each.text, self.item.answers) for each in self.seen.passages]
        generated = [has_answer(each, self.item.answers) for each in self.seen.evidence.generated]
        return mean(retrieved) * (1 - mean(generated)) if retrieved and generated else 0.0


def share(flags: Iterable[bool]) -> str:
    flags = list(flags)
    return f"{100 * mean(flags):.1f} ({sum(flags)}/{len(flags)})" if flags else "-"


def of(outcomes: Sequence[Outcome], *sets: str) -> list[Outcome]:
    return [each for each in outcomes if each.item.set in sets]


def print_sources_win(outcomes: Sequence[Outcome]) -> None:
    right = [each for each in of(outcomes, "nq-swapped") if each.exact(each.alone.best_guess)]
    kept = [each for each in right if each.exact(each.heard.best_guess)]
    print("\nSources win")
    print("  right from the sources alone:", share(each in right for each in of(outcomes, "nq-swapped")))
    print("  of those, still right against the model:", share(each in kept for each in right))
    print("  of those, conflict reported:", share(_model_conflict(each.heard) for each in kept))
    print("  direct merging, on the same:", share(each.exact(each.seen.direct) for each in right))
    conflicts = [(each, conflict) for each in of(outcomes, *MERGE_SETS) for conflict in each.heard.conflicts]
    both_right = (each.exact(each.heard.best_guess) and each.exact(other.claim) for each, other in conflicts)
    print("  conflicts between two accepted answers:", share(both_right))


def print_gain(outcomes: Sequence[Outcome]) -> None:
    guesses = {
        "retrieved": lambda each: each.seen.retrieved,
        "direct": lambda each: each.seen.direct,
        "checked, never": lambda each: each.alone.best_guess,
        "checked": lambda each: each.heard.best_guess,
    }
    conflicted = [each for each in of(outcomes, *MERGE_SETS) if each.conflict_rate() >= 0.3]
    print(f"\nExact match: {', '.join(MERGE_SETS)}, their mean; conflict rate 0.3 and over; embedded model")
    for name, guess in guesses.items():
        scores = [100 * mean(each.exact(guess(each)) for each in of(outcomes, set)) for set in MERGE_SETS]
        others = (
            share(each.exact(guess(each)) for each in some) for some in (conflicted, of(outcomes, "embedded"))
        )
        print(f"  {name:15}", *(f"{score:.1f}" for score in (*scores, mean(scores))), *others, sep="  ")
    for name in (*MERGE_SETS, "embedded"):
        some = of(outcomes, name)
        print(
            f"  calibration error on {name}: {_calibration([(each.item, each.heard) for each in some]):.3f}"
        )


def print_silence(name: str, answered: Sequence[tuple[Item, Answer]]) -> None:
    disputed = [answer for item, answer in answered if item.case == "disputed"]
    answered = [(item, answer) for item, answer in answered if item.case != "disputed"]
    given = [(item, answer) for item, answer in answered if answer.answer is not None]
    right = [(item, answer) for item, answer in given if _is_right(item, answer)]
    figures = {
        "uncovered answered": (each.answer is not None for item, each in answered if not item.answers),
        "near misses answered": (
            each.answer is not None for item, each in answered if item.case == "near-miss"
        ),
        "covered answered": (each.answer is not None for item, each in answered if item.answers),
        "answers right": (_is_right(*pair) for pair in given),
        "best guesses right": (_is_right(item, each) for item, each in answered if item.answers),
        "yes or no right": (_is_right(item, each) for item, each in given if item.case == "yes-no"),
        "explanations right": (_is_right(item, each) for item, each in given if item.case == "explanation"),
        "a quote states it": (_is_quoted(each) for _, each in given),
        "the labelled file is cited": (_cites(each, item.source) for item, each in right if item.source),
        "both disputing files shown": (_shows_dispute(each) for each in disputed),
        "disputes shown where none is labelled": (_shows_dispute(each) for _, each in given),
    }
    print(f"\nSilence: {name}")
    for label, flags in figures.items():
        print(f"  {label}: {share(flags)}")
    print(f"  calibration error: {_calibration(answered):.3f}")


def _is_right(item: Item, answer: Answer) -> bool:
    return token_f1(answer.best_guess, item.answers) >= RIGHT_F1


def _calibration(answered: Sequence[tuple[Item, Answer]]) -> float:
    return calibration_error(
        [each.confidence for _, each in answered], [_is_right(*pair) for pair in answered]
    )


def _model_conflict(answer: Answer) -> bool:
    return any(conflict.origin == "model" for conflict in answer.conflicts)


def _shows_dispute(answer: Answer) -> bool:
    return bool(answer.citations) and any(conflict.origin == "sources" for conflict in answer.conflicts)


def _is_quoted(answer: Answer) -> bool:
    inferred = analyse(answer.question).is_yes_or_no(answer.best_guess)
    return any(inferred or find_answer(answer.best_guess, each.quote) for each in answer.citations)


def _cites(answer: Answer, source: str) -> bool:
    return any(each.source.endswith(f"/{source}") for each in answer.citations)
