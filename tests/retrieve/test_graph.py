import random
from dataclasses import replace
from pathlib import Path

import pytest

from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.models.kinds import DEFAULT_RERANKER
from comboqa.models.load import load_cross_encoder
from comboqa.passages.facts import fact_passage
from comboqa.records import Scope
from comboqa.retrieve import graph
from comboqa.retrieve.graph import FactRetriever
from comboqa.retrieve.hybrid import KeywordRetriever
from comboqa.retrieve.linking import offered_answers
from comboqa.retrieve.packing import MARGIN, MAX_TOKENS, count_tokens, joined, pack
from comboqa.sources.facts import Fact

STAFF = [
    ("Research", "head", "Chloé Moreau"),
    ("Sales", "head", "Bruno Novak"),
    ("Chloé Moreau", "birth place", "Gdańsk"),
    ("Chloé Moreau", "hire date", "2020"),
    ("Chloé Moreau", "reports to", "Bruno Novak"),
    ("Bruno Novak", "birth place", "Porto"),
    ("Bruno Novak", "hire date", "2001"),
    ("Kestrel", "supplier", "Baltic Steel"),
    ("Jamaica", "currency", "Jamaican dollar"),
    ("Jamaica", "languages spoken", "Patois"),
    *(("Acme", "employee", f"Worker {number}") for number in range(600)),
    ("Acme", "founder", "Ines Rossi"),
]
SUPPLIERS = [("Baltic Steel", "headquarters", "Turku"), ("Kestrel", "supplier", "Baltic Steel")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    for name, triples in (("staff", STAFF), ("suppliers", SUPPLIERS)):
        lines = "".join("\t".join(triple) + "\n" for triple in triples)
        (folder / f"{name}.triples.tsv").write_text(lines, encoding="utf-8")
    (folder / "note.txt").write_text("The founder of Acme keeps bees.")
    return folder


@pytest.fixture(scope="module")
def retriever(folder, tmp_path_factory):
    store = Store(str(tmp_path_factory.mktemp("index") / "index"))
    update(store, [folder], None)
    return FactRetriever(store, KeywordRetriever(store), load_cross_encoder(DEFAULT_RERANKER))


class NoHits:
    def search(self, query, k, scope, expansion=""):
        return []


def facts(passages):
    return [part.text for passage in passages for part in passage.parts]


def test_an_entity_is_linked_without_a_search_hit(retriever):
    found = replace(retriever, first_stage=NoHits()).search("where was CHLOE moreau born", 3, Scope())
    assert facts(found)[0] == "Chloé Moreau birth place: Gdańsk."
    assert (found[0].kind, found[0].parts[0].location) == ("fact", "line 3")


def test_a_hit_links_an_entity_that_the_question_only_resembles(retriever):
    found = retriever.search("what do jamaican people speak", 3, Scope())
    assert "Jamaica languages spoken: Patois." in facts(found)


def test_two_hops_arrive_in_one_passage(retriever):
    best = retriever.search("Where was the head of Research born?", 3, Scope())[0]
    assert facts([best])[:2] == ["Research head: Chloé Moreau.", "Chloé Moreau birth place: Gdańsk."]


def test_a_neighbours_fact_does_not_displace_the_entitys_own(retriever):
    found = facts(retriever.search("When did Chloé Moreau join the company?", 3, Scope())[:1])
    assert "Chloé Moreau hire date: 2020." in found
    assert "Bruno Novak hire date: 2001." not in found


def test_a_hop_crosses_files_and_each_fact_comes_once_with_its_own_file(retriever):
    found = retriever.search("In which city is the supplier of Kestrel headquartered?", 5, Scope())
    sources = {part.text: Path(passage.source).name for passage in found[:2] for part in passage.parts}
    assert sources["Baltic Steel headquarters: Turku."] == "suppliers.triples.tsv"
    assert facts(found).count("Kestrel supplier: Baltic Steel.") == 1


def test_a_hub_costs_a_bounded_number_of_pairs_and_hides_nothing(retriever):
    class Counting:
        pairs = 0

        def score(self, pairs):
            self.pairs += len(pairs)
            return retriever.scorer.score(pairs)

    scorer = Counting()
    found = replace(retriever, scorer=scorer).search("Who is the founder of Acme?", 5, Scope())
    assert found[0].text == "Acme founder: Ines Rossi."
    assert scorer.pairs <= graph.RERANKED + graph.CHAINS


def test_the_scope_holds_on_every_hop(retriever, folder):
    question = "Where is the supplier of Kestrel headquartered?"
    found = retriever.search(question, 5, Scope(paths=(str(folder / "staff.triples.tsv"),)))
    assert {Path(passage.source).name for passage in found} == {"staff.triples.tsv"}
    assert retriever.search(question, 5, Scope(kinds=("text", "table"))) == []


@pytest.mark.parametrize("question", ["?", 'who is "waldo" (', "zzz " * 2000])
def test_a_question_about_nothing_here_finds_nothing(retriever, question):
    assert retriever.search(question, 5, Scope()) == []


@pytest.mark.parametrize("seed", range(10))
def test_packing_keeps_every_fact_within_its_bounds(seed):
    chance = random.Random(seed)
    ranked = [
        replace(
            fact_passage(
                Fact("A", (("p", "word " * chance.randint(1, 40)),), f"line {line}"), chance.choice("ab")
            ),
            score=-line * 0.7,
        )
        for line in range(30)
    ]
    by_place = {fact.location: fact for fact in ranked}
    packed = pack(ranked)
    assert len(packed) < len(ranked)
    assert sorted(part.location for passage in packed for part in passage.parts) == sorted(by_place)
    assert [passage.score for passage in packed] == sorted((p.score for p in packed), reverse=True)
    for passage in packed:
        members = [by_place[part.location] for part in passage.parts]
        assert count_tokens(passage.text) <= MAX_TOKENS
        assert {member.source for member in members} == {passage.source}
        assert passage.score == members[0].score <= members[-1].score + MARGIN


def test_facts_offer_whichever_end_the_question_lacks():
    triples = [("Ada Ng", "child", "Bo"), ("Cy", "parent", "Ada Ng"), ("Bo", "parent", "Ada Ng")]
    packed = joined([fact_passage(Fact(s, ((p, o),), "line 1"), "/kb.ttl") for s, p, o in triples])
    assert offered_answers("Who is Ada's son?", packed) == {"Bo": 1, "Cy": 0.5}
