from dataclasses import replace

import pytest

from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.read import relation_items
from comboqa.read.citations import cite
from comboqa.read.relations import WORDED_CONFIDENCE, complete_relation
from comboqa.records import Answer, Citation, Scope
from comboqa.retrieve.hybrid import KeywordRetriever

STAFF = """
@prefix : <https://acme.example/> .
:Acme :employeeCount 600 ; :office :Lyon, :Porto, :Turku ; :supplies :Metro_Bikes ;
    :board [ :member :Ada_Okafor ; :role "chair" ; :since 2015 ],
        [ :member :Bo_Lind ; :role "director" ; :since 2010 ; :until 2016 ],
        [ :member :Cy_Tran ; :role "director" ; :since 2019 ] .
:Ada_Okafor a :Engineer ; :worksIn :Research ; :reportsTo :Omar_Haddad ; :speaks :French, :Igbo ;
    :parent :Ngozi_Okafor, :Emeka_Okafor .
:Bo_Lind a :Engineer ; :worksIn :Research ; :reportsTo :Ada_Okafor ; :marriedTo :Eva_Berg .
:Cy_Tran a :Designer ; :worksIn :Research ; :reportsTo :Ada_Okafor .
:Uche_Okafor :parent :Ada_Okafor .
:Voltara :supplies :Acme .
:Brakewell :supplies :Acme .
:Porto :manager :Ines_Rossi .
:Dee_Park :hired "2019-03-04" . :Eli_Roth :hired "2019-11-20" . :Fay_Wu :hired "2020-01-06" .
"""
BRANCH = "Acme\toffices\tOslo\nAcme\toffices\tLyon\nPorto\tmanager\tRui Costa\n"
PARTS = [f"Part {number}" for number in range(1_500)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    (folder / "staff.ttl").write_text(STAFF)
    (folder / "branch.triples.tsv").write_text(BRANCH)
    (folder / "parts.triples.tsv").write_text("".join(f"Kestrel\tcomponent\t{part}\n" for part in PARTS))
    return folder


@pytest.fixture(scope="module")
def store(folder, tmp_path_factory):
    store = Store(str(tmp_path_factory.mktemp("index") / "index"))
    update(store, [folder], None)
    return store


@pytest.fixture
def complete(store, folder):
    """What becomes of a pick that the verdict drew from the fact which starts with the given words."""

    def completed(question, pick, fact, files=("staff.ttl",), stands=True):
        scope = Scope(paths=tuple(str(folder / name) for name in files))
        hits = KeywordRetriever(store).search(fact, 20, scope)
        passage = next(hit for hit in hits if hit.text.startswith(fact))
        answer = Answer(question, None, pick, 0.2, "none", nearest=(passage,))
        if stands:
            answer = Answer(question, pick, pick, 0.6, "sources", citations=(cite(question, pick, passage),))
        return complete_relation(answer, store, scope)

    return completed


def items(answer):
    return set(answer.answer.split(", "))


@pytest.mark.parametrize("stands", [True, False])
@pytest.mark.parametrize(
    ("question", "pick", "fact", "expected"),
    [
        ("What are Acme's offices?", "Porto", "Acme office: Porto", "Lyon, Porto, Turku"),
        ("where does acme have offices", "Porto", "Acme office: Porto", "Lyon, Porto, Turku"),
        ("What does Ada speak?", "Igbo", "Ada Okafor speaks: Igbo", "French, Igbo"),
        ("Who works in Research?", "Lind", "Bo Lind works in", "Ada Okafor, Bo Lind, Cy Tran"),
        ("List the engineers who work in Research", "Cy Tran", "Cy Tran works in", "Ada Okafor, Bo Lind"),
        ("Who is on the board of Acme?", "Cy Tran", "Acme board member: Cy", "Ada Okafor, Cy Tran"),
        ("Who are the former board members of Acme?", "Cy Tran", "Acme board member: Cy", "Bo Lind"),
        ("Who was on Acme's board in 2015?", "Cy Tran", "Acme board member: Cy", "Ada Okafor, Bo Lind"),
        ("Who were the directors on Acme's board?", "Cy Tran", "Acme board member: Cy", "Bo Lind, Cy Tran"),
        ("How many people work in Research?", "Bo Lind", "Bo Lind works in", "3"),
        ("How many engineers are there?", "one", "Bo Lind type", "2"),
        ("How many board members does Acme have?", "Cy Tran", "Acme board member: Cy", "2"),
        ("How many board members has Acme ever had?", "Cy Tran", "Acme board member: Cy", "3"),
        ("How many offices does Acme have?", "600", "Acme employee count", "3"),
    ],
)
def test_a_relation_is_answered_whole(complete, question, pick, fact, expected, stands):
    answer = complete(question, pick, fact, stands=stands)
    assert items(answer) == set(expected.split(", "))
    assert answer.basis == "sources"
    assert [citation.kind for citation in answer.citations] == ["fact"]


@pytest.mark.parametrize(
    ("question", "pick", "fact", "expected"),
    [
        ("Who are Acme's suppliers?", "Metro Bikes", "Acme supplies", {"Voltara", "Brakewell"}),
        ("Who supplies Acme?", "Metro Bikes", "Acme supplies", {"Voltara", "Brakewell"}),
        ("Who reports to Ada Okafor?", "Omar Haddad", "Ada Okafor reports", {"Bo Lind", "Cy Tran"}),
        ("Who does Ada Okafor report to?", "Omar Haddad", "Ada Okafor reports", {"Omar Haddad"}),
        (
            "Who are Ada Okafor's parents?",
            "Uche Okafor",
            "Uche Okafor parent",
            {"Ngozi Okafor", "Emeka Okafor"},
        ),
        ("Who are Ada Okafor's children?", "Emeka Okafor", "Ada Okafor parent: Emeka", {"Uche Okafor"}),
        ("Who is married to Bo Lind?", "Eva Berg", "Bo Lind married", {"Eva Berg"}),
    ],
)
def test_a_relation_is_read_in_the_direction_that_was_asked(complete, question, pick, fact, expected):
    assert items(complete(question, pick, fact)) == expected


def test_a_fact_that_points_the_other_way_is_no_answer(complete):
    assert complete("Who reports to Cy Tran?", "Ada Okafor", "Cy Tran reports").answer is None


@pytest.mark.parametrize(
    ("question", "pick", "fact", "note"),
    [
        ("Which offices of Acme are rented?", "Porto", "Acme office: Porto", "Not listed"),
        ("How many rented offices does Acme have?", "Porto", "Acme office: Porto", "Not counted"),
        ("How many rented offices does Acme have?", "600", "Acme employee count", "Not counted"),
    ],
)
def test_a_condition_that_no_fact_decides_is_named_and_nothing_is_answered(
    complete, question, pick, fact, note
):
    answer = complete(question, pick, fact)
    assert (answer.answer, answer.citations) == (None, ())
    assert answer.notes == (f'{note}: the facts about Acme cannot decide "rented".',)


@pytest.mark.parametrize("question", ["How many employees does Acme have?", "How many staff has Acme got?"])
def test_a_stated_figure_stays_a_look_up(complete, question):
    answer = complete(question, "600", "Acme employee count")
    assert (answer.answer, answer.citations[0].quote) == ("600", "Acme employee count: 600.")


def test_a_word_that_may_choose_among_values_keeps_the_pick_and_names_the_rest(complete):
    answer = complete("Who is Ada Okafor's mother?", "Ngozi Okafor", "Ada Okafor parent: Ngozi")
    assert (answer.answer, answer.notes) == (
        "Ngozi Okafor",
        ('Also under "Ada Okafor parent": Emeka Okafor.',),
    )


def test_others_with_the_date_that_was_asked_for_are_named(complete):
    answer = complete("Who was hired in 2019?", "Dee Park", "Dee Park hired")
    assert (answer.answer, answer.notes) == ("Dee Park", ('Also under "hired: 2019": Eli Roth.',))
    assert not complete("Who was hired in March 2019?", "Dee Park", "Dee Park hired").notes


def test_a_relation_in_other_words_is_listed_only_if_the_pick_stood(complete):
    case = ("What kind of site does Acme run?", "Porto", "Acme office: Porto")
    assert (items(complete(*case)), complete(*case).confidence) == ({"Porto", "Lyon", "Turku"}, 0.6)
    assert complete(*case, stands=False).answer is None


def test_a_doubtful_guess_that_no_fact_holds_gives_way_to_the_first_fact(complete):
    answer = complete("Who is Bo Lind's boss?", "the king", "Bo Lind reports", stands=False)
    assert (answer.answer, answer.best_guess) == (None, "Ada Okafor")


def test_files_are_gathered_together_and_cited_apart(complete):
    files = ("staff.ttl", "branch.triples.tsv")
    answer = complete("How many offices does Acme have?", "Porto", "Acme office: Porto", files)
    assert answer.answer == "4"
    assert {each.location for each in answer.citations} == {"line 3", "lines 1-2"}


def test_files_that_disagree_do_not_make_a_list(complete):
    files = ("staff.ttl", "branch.triples.tsv")
    assert complete("Who manages Porto?", "Ines Rossi", "Porto manager: Ines", files).answer == "Ines Rossi"


def test_a_hub_is_listed_whole_with_the_pick_first(complete):
    pick = PARTS[1_234]
    case = (pick, f"Kestrel component: {pick}.", ("parts.triples.tsv",))
    listed = complete("List the components of Kestrel", *case)
    assert sorted(listed.answer.split(", ")) == sorted(PARTS)
    assert listed.answer.startswith(f"{pick}, ")
    assert (listed.confidence, listed.citations[0].location) == (WORDED_CONFIDENCE, "lines 1-1500")


def test_past_the_limit_nothing_is_counted(complete, monkeypatch):
    monkeypatch.setattr(relation_items, "MAX_FACTS", 1_000)
    case = ("Part 7", "Kestrel component: Part 7.", ("parts.triples.tsv",))
    answer = complete("How many components does Kestrel have?", *case)
    assert (answer.answer, answer.notes) == (None, ("Not counted: there are 1,000 facts or more to gather.",))


def test_an_answer_from_text_is_left_alone(store):
    answer = Answer("What are Acme's offices?", "Lyon", "Lyon", 0.7, "sources")
    answer = replace(answer, citations=(Citation("/notes.md", "line 1", "text", "Acme is in Lyon."),))
    assert complete_relation(answer, store, Scope()) is answer


def test_the_pipeline_lists_and_counts(sharing_models, tmp_path):
    graph = tmp_path / "band.ttl"
    graph.write_text("PREFIX : <https://music.example/> :The_Larks :member :Ada_Ng, :Bo_Lind, :Cy_Tran .")
    questions = ["Who are the members of the Larks?", "How many members do the Larks have?"]
    listed, counted = sharing_models(tmp_path / "index").ask_many(questions, graph, generate="never")
    assert (items(listed), counted.answer) == ({"Ada Ng", "Bo Lind", "Cy Tran"}, "3")
