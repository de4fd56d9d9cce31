"""Complete lists and counts from a knowledge base. The reader sees a few facts; the index holds them all."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from comboqa.index.store import Store
from comboqa.merge.aliases import find_answer, keys
from comboqa.passages.facts import is_date_or_number, name_keys, whole_name
from comboqa.passages.table_wording import Fields
from comboqa.read.relation_answers import completed, picked_fact, with_the_others, withheld
from comboqa.read.relation_conditions import Selection, select
from comboqa.read.relation_items import Gatherer, IncompleteError, Item
from comboqa.read.relation_wording import (
    Relation,
    Request,
    fit,
    is_backwards,
    naming,
    points_the_right_way,
    request_of,
    roots,
)
from comboqa.records import Answer, Scope
from comboqa.retrieve.graph import NEIGHBOURS
from comboqa.retrieve.linking import named_keys, offered_answers

WORDED_CONFIDENCE = 0.9
"""For a relation that accounts for every word of the question. docs/graphs.md measures lists."""

_RELATIONS_TRIED = 6
_FIGURE = re.compile(r"((about|around|approximately|over|under|nearly|up|(more|less|fewer) than|least) )?\d")


def complete_relation(answer: Answer, store: Store, scope: Scope) -> Answer:
    """An answer from facts with its entity's whole name and, where several are asked for, with all of them.

    Any other answer is returned as it is, and the index is not read.
    """
    facts = _facts_behind(answer)
    if not facts:
        return answer
    answer = _with_an_entity_as_guess(_with_whole_name(answer, facts))
    request = request_of(answer.question)
    if request is None or _is_looked_up(request, answer):
        return with_the_others(answer, store, scope)
    picked = picked_fact(answer)
    if picked and is_backwards(request, picked.fields[0][1], picked.fields[1][0]):
        answer = withheld(answer)
    neighbours = store.facts_about(sorted(named_keys(answer.question)), NEIGHBOURS, scope)
    facts += [fact.parts[0].fields for fact in neighbours]
    whole = _gathered(
        answer, request, _relations(request, answer.best_guess, facts), Gatherer(store, scope, request.wanted)
    )
    return with_the_others(whole, store, scope)


def _facts_behind(answer: Answer) -> list[Fields]:
    """The cited facts or, with no answer, the nearest ones."""
    if answer.answer is not None:
        return [each.fields for each in answer.citations if each.kind == "fact" and each.fields]
    return [part.fields for passage in answer.nearest if passage.kind == "fact" for part in passage.parts]


def _with_whole_name(answer: Answer, facts: Sequence[Fields]) -> Answer:
    best = answer.nearest[0] if answer.answer is None else answer.citations[0]
    name = whole_name(answer.best_guess, (field for fields in facts for field in fields), answer.question)
    if best.kind != "fact" or name == answer.best_guess:
        return answer
    return replace(answer, answer=answer.answer and name, best_guess=name)


def _with_an_entity_as_guess(answer: Answer) -> Answer:
    """With only facts to go on, a doubtful reading that the best ones lack yields to the first fact."""
    is_doubtful = answer.basis == "none" and not answer.citations
    if not is_doubtful or any(passage.kind != "fact" for passage in answer.nearest):
        return answer
    offered = offered_answers(answer.question, answer.nearest[0])
    if answer.best_guess in offered or is_date_or_number(answer.best_guess):
        return answer
    return replace(answer, best_guess=next(iter(offered), answer.best_guess))


def _is_looked_up(request: Request, answer: Answer) -> bool:
    """A figure that a source states outranks a count, since a graph may list only some of what there is."""
    if request.wanted != "count" or answer.answer is None:
        return False
    cited = answer.citations[0]
    # "Employee count: 600" is a figure, but not one of offices.
    stated = roots(" ".join(predicate for predicate, _ in cited.fields))
    is_of_the_thing = not stated.isdisjoint(roots(" ".join(request.said[:2])))
    return cited.kind != "fact" or (_is_figure(answer.answer) and is_of_the_thing)


def _is_figure(text: str) -> bool:
    return bool(_FIGURE.match(" ".join(keys(text))))


def _relations(request: Request, guess: str, facts: Sequence[Fields]) -> list[Relation]:
    """Those that the question may mean: by how well it names their anchor and predicate, then by size."""
    sizes: Counter[Relation] = Counter()
    guessed = set()
    for fields in facts:
        anchor_role, anchor = max(fields, key=lambda field: naming(request, field[1]))
        if naming(request, anchor) < 0.5:
            continue
        for role, value in fields:
            if role != anchor_role and name_keys(value):
                relation = Relation(anchor, fields[1][0], anchor_role, role)
                sizes[relation] += 1
                if value == guess or (", " in guess and find_answer(value, guess)):
                    guessed.add(relation)
    merits = {}
    for relation, size in sizes.items():
        laid = fit(request, relation)
        if points_the_right_way(laid, relation):
            said = len(laid.anchor | laid.predicate)
            is_named = bool(laid.predicate) and not laid.unsaid
            merits[relation] = (naming(request, relation.anchor), said, is_named, relation in guessed, size)
    return sorted(merits, key=lambda relation: merits[relation], reverse=True)[:_RELATIONS_TRIED]


def _gathered(answer: Answer, request: Request, relations: Sequence[Relation], gatherer: Gatherer) -> Answer:
    """The first relation that the question spells out; else the one that the verdict's pick came from."""
    picked: Selection | None = None
    for relation in relations:
        try:
            items = gatherer.items(relation)
            if not _are_several(request, answer, items):
                continue
            chosen = select(request, relation, items, gatherer)
        except IncompleteError as error:
            return _doubted(answer, request, str(error), is_sure=False)
        if chosen.is_worded(request):
            whole = completed(answer, request, chosen)
            return (
                replace(whole, confidence=max(answer.confidence, WORDED_CONFIDENCE))
                if chosen.items
                else whole
            )
        holds_pick = any(item.name == answer.best_guess for item in items)
        if picked is None and len(items) > 1 and (holds_pick or chosen.laid.predicate):
            picked = chosen
    return _by_the_verdict(answer, request, picked) if picked else answer


def _are_several(request: Request, answer: Answer, items: Sequence[Item]) -> bool:
    """Whether there is anything to list or count. "Employees: 600" is a figure to look up."""
    if request.wanted == "count":
        return not all(_is_figure(item.name) for item in items)
    if request.wanted == "list":
        return bool(items)
    # With the number left open, several may be a succession, or files that disagree.
    stated = {(item.fact.source, item.name) for item in items}
    names = {name for _, name in stated}
    is_in_one_file = len(names) in Counter(source for source, _ in stated).values()
    is_plain = not any(item.qualifiers for item in items)
    is_new = answer.answer is None or (len(names) > 1 and answer.answer in names)
    is_disputed = answer.answer is None and any(each.origin == "sources" for each in answer.conflicts)
    return is_new and is_in_one_file and is_plain and not is_disputed


def _by_the_verdict(answer: Answer, request: Request, chosen: Selection) -> Answer:
    """Only the verdict's pick ties this relation to the question, so the list stands only if the pick did."""
    laid = chosen.laid
    if chosen.unmet:
        reason = f'the facts about {chosen.relation.anchor} cannot decide "{chosen.unmet}"'
        is_cited_alone = {each.fields for each in answer.citations} <= {
            item.fact.parts[0].fields for item in chosen.items
        }
        is_sure = laid.head in laid.predicate and (is_cited_alone or request.wanted == "count")
        return _doubted(answer, request, reason, is_sure=is_sure)
    if request.wanted == "count" or not any(item.name == answer.best_guess for item in chosen.items):
        return answer
    whole = completed(answer, request, chosen)
    return whole if answer.answer is not None else replace(answer, best_guess=whole.best_guess)


def _doubted(answer: Answer, request: Request, reason: str, *, is_sure: bool) -> Answer:
    """`is_sure` says that the question is about this relation, and nothing shows that the pick meets it."""
    if request.wanted == "count":
        is_stated = answer.answer is not None and _is_figure(answer.answer)
        return answer if is_stated and not is_sure else withheld(answer, f"Not counted: {reason}.")
    if request.wanted == "any":
        return answer
    if is_sure or answer.answer is None:
        return withheld(answer, f"Not listed: {reason}.")
    return replace(answer, notes=(*answer.notes, f"This may be one of several: {reason}."))
