import pytest

from comboqa.passages.facts import fact_passage
from comboqa.retrieve.tense import without_superseded
from comboqa.sources.facts import Fact

FACTS = {
    "former": (("chair", "Ines Rossi"), ("from", "2009"), ("until", "3 May 2018")),
    "sitting": (("chair", "Omar Haddad"), ("from", "2018"), ("until", "2999")),
    "old figure": (("staff", "400"), ("year", "2015")),
    "new figure": (("staff", "600"), ("year", "2021")),
    "no successor": (("auditor", "Bo Lind"), ("end time", "2001")),
    "old award": (("award", "Red Dot"), ("year", "2015")),
    "new award": (("award", "Green Star"), ("year", "2021")),
}


@pytest.mark.parametrize(
    ("question", "dropped"),
    [
        ("Who is the chair of Acme?", {"former", "old figure"}),
        ("Where is Acme based?", {"former", "old figure"}),
        ("What is the role of Ines Rossi?", {"old figure"}),
        ("Who is the chair of Acme 300 in Budapest?", {"former", "old figure"}),
        ("What is the highest staff of Acme?", set()),
        ("Who chaired Acme?", set()),
        ("Who is the former chair of Acme?", set()),
        ("Staff of Acme in 2015", set()),
    ],
)
def test_the_present_tense_drops_only_what_has_been_replaced(question, dropped):
    facts = [fact_passage(Fact("Acme", clauses, name), "/kb.ttl") for name, clauses in FACTS.items()]
    assert FACTS.keys() - {fact.location for fact in without_superseded(question, facts)} == dropped
