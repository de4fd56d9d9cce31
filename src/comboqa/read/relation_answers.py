"""What a person is told of a relation: its items with their citations, or why there are none."""

from collections.abc import Iterator
from dataclasses import replace

from comboqa.index.store import Store
from comboqa.merge.aliases import keys, same_answer
from comboqa.passages.facts import is_date_or_number, joined_locations, name_keys, words
from comboqa.read.relation_conditions import Selection
from comboqa.read.relation_items import Item, count_items
from comboqa.read.relation_wording import Request
from comboqa.records import Answer, Citation, Scope
from comboqa.retrieve.graph import NEIGHBOURS

_OTHERS_SHOWN = 5
_SEARCHED = 50


def picked_fact(answer: Answer) -> Citation | None:
    """The first cited fact of which the answer is a whole field."""
    facts = (each for each in answer.citations if each.kind == "fact")
    return next((fact for fact in facts if any(value == answer.answer for _, value in fact.fields)), None)


def with_the_others(answer: Answer, store: Store, scope: Scope) -> Answer:
    """Say so when the answer is one of several names that a plain fact has in its file."""
    picked = picked_fact(answer)
    if picked is None or len(picked.fields) != 2:
        return answer
    (_, subject), (predicate, target) = picked.fields
    open_end = 0 if answer.answer == subject else 1
    if name_keys(target) and not is_date_or_number(target):
        given, heading = (
            (subject, f"{subject} {predicate}") if open_end else (target, f"{predicate}: {target}")
        )
        facts = store.facts_about(name_keys(given)[:1], NEIGHBOURS, scope)
        facts = [fact for fact in facts if fact.parts[0].fields[1 - open_end][1] == given]
    elif not open_end and (asked := [key for key in keys(target) if key in keys(answer.question)]):
        # A date or a figure is no entity, and the question may give only a part of it, such as the year.
        heading = f"{predicate}: {' '.join(asked)}"
        facts = store.keyword_search(heading, _SEARCHED, replace(scope, kinds=("fact",)))
        facts = [fact for fact in facts if set(asked) <= set(keys(fact.parts[0].fields[1][1]))]
    else:
        return answer
    in_file = [fact.parts[0].fields for fact in facts if fact.source == picked.source]
    alike = [each[open_end][1] for each in in_file if len(each) == 2 and each[1][0] == predicate]
    if not (others := [name for name in dict.fromkeys(alike) if name != answer.answer]):
        return answer
    shown = ", ".join(others[:_OTHERS_SHOWN]) + " and more" * (len(others) > _OTHERS_SHOWN)
    return replace(answer, notes=(*answer.notes, f'Also under "{heading}": {shown}.'))


def withheld(answer: Answer, *notes: str) -> Answer:
    noted = replace(answer, notes=answer.notes + notes)
    return (
        noted
        if answer.answer is None
        else replace(noted, answer=None, confidence=0.0, basis="none", citations=())
    )


def completed(answer: Answer, request: Request, chosen: Selection) -> Answer:
    """The verdict's own pick stays first."""
    if not chosen.items:
        return withheld(answer, f"No fact matches: {_in_words(chosen)}.")
    spellings = {tuple(words(item.name)): item.name for item in chosen.items}
    names = sorted(spellings.values(), key=lambda name: name != answer.best_guess)
    text = str(count_items(chosen.items)) if request.wanted == "count" else ", ".join(names)
    agreeing = [text] if request.wanted == "count" else names
    return replace(
        answer,
        answer=text,
        best_guess=text,
        basis="both" if answer.basis == "both" and answer.best_guess in agreeing else "sources",
        citations=tuple(_citations(chosen)),
        conflicts=tuple(
            conflict
            for conflict in answer.conflicts
            if not any(same_answer(conflict.claim, each) for each in (text, *names))
        ),
        nearest=(),
    )


def _citations(chosen: Selection) -> Iterator[Citation]:
    """One for each file: what was gathered, and the items there."""
    by_source: dict[str, list[Item]] = {}
    for item in chosen.items:
        by_source.setdefault(item.fact.source, []).append(item)
    for source, items in by_source.items():
        names = ", ".join(dict.fromkeys(item.name for item in items))
        quote = f"{_in_words(chosen)}, {count_items(items):,} in all: {names}"
        yield Citation(source, joined_locations(item.fact.location for item in items), "fact", quote)


def _in_words(chosen: Selection) -> str:
    anchor, predicate, anchor_role, item_role = chosen.relation
    if anchor_role:
        gathered = f'{item_role.capitalize() or "Everything"} with "{anchor_role}: {anchor}"'
    else:
        gathered = " ".join(dict.fromkeys((anchor, predicate, item_role)))
    return gathered + (f" ({'; '.join(chosen.conditions)})" if chosen.conditions else "")
