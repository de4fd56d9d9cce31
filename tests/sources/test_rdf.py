import gzip
import json
import random
import socket

import pyoxigraph
import pytest

from comboqa.errors import UnreadableFileError
from comboqa.passages.build import passages_of
from comboqa.sources import triple_graph

PREFIXES = (
    "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . "
    "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . "
    "@prefix owl: <http://www.w3.org/2002/07/owl#> . "
    "@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix dc: <http://purl.org/dc/terms/> .\n"
)
STAFF = """:ada rdfs:label "Ada Müller" ;
    :birthDate "1984-03-22"^^xsd:date ;
    :employment [ :employer :Acme_Ltd ;
                  :since 2019 ] .
"""
STAFF_FACTS = [
    "Ada Müller birth date: 22 March 1984.",
    "Ada Müller employment employer: Acme Ltd, since: 2019.",
]
XML = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE rdf:RDF [{entities}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://example.org/">
  <rdf:Description rdf:about="http://example.org/Acme">
    <e:motto>&motto;</e:motto>
  </rdf:Description>
</rdf:RDF>"""


@pytest.fixture
def read(tmp_path):
    def passages(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(passages_of(path))

    return passages


@pytest.fixture
def told(read):
    return lambda turtle: [passage.text for passage in read("graph.ttl", PREFIXES + turtle)]


def test_a_fact_knows_its_lines_and_fields(read):
    birth, job = read("staff.ttl", PREFIXES + STAFF)
    assert [birth.text, job.text] == STAFF_FACTS
    assert (birth.kind, birth.location, job.location) == ("fact", "line 3", "lines 4-5")
    assert job.parts[0].fields == (("", "Ada Müller"), ("employment employer", "Acme Ltd"), ("since", "2019"))


@pytest.mark.parametrize("name", ["a.nt", "a.rdf", "a.owl", "a.jsonld", "A.TTL.GZ"])
def test_every_syntax_tells_the_same_facts(read, name):
    syntax = {"nt": "nt", "rdf": "rdf", "owl": "ttl", "jsonld": "jsonld", "GZ": "ttl"}[
        name.rpartition(".")[2]
    ]
    quads = pyoxigraph.parse(PREFIXES + STAFF, pyoxigraph.RdfFormat.TURTLE)
    content = pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.from_extension(syntax))
    passages = read(name, gzip.compress(content) if name.endswith("GZ") else content)
    assert [passage.text for passage in passages] == STAFF_FACTS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings_read_alike(read, encoding):
    content = (PREFIXES + STAFF).replace("\n", "\r\n").encode(encoding)
    assert [passage.text for passage in read("staff.ttl", content)] == STAFF_FACTS


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        (':a :in :b . :b rdfs:label "Köln"@de, "Cologne"@en .', ["a in: Cologne."]),
        (':a :in :b . :b rdfs:label "Köln"@de .', ["a in: Köln."]),
        (':a :motto "Vite"@fr, "Fast"@en-GB .', ["a motto: Fast."]),
        (':a :p7 :b . :p7 rdfs:label "supplier" .', ["a supplier: b."]),
        (':a :firstName "Ada" ; :lastName "Ng" .', ["Ada Ng first name: Ada.", "Ada Ng last name: Ng."]),
        (':a dc:title "Handbook" ; :title "Dr" .', ["Handbook title: Dr."]),
        (':IBM :name "Big Blue" ; :label "Apple" .', ["Big Blue identifier: IBM.", "Big Blue label: Apple."]),
        (':E1042 :name "Ada" .', ["Ada identifier: E1042."]),
        (":JohnSmith :hasManager :Paul_McCartney .", ["John Smith manager: Paul McCartney."]),
        (":a :likes <http://example.org/Caf%C3%A9_Noir> .", ["a likes: Café Noir."]),
        (":a :homepage <https://example.org/about_us> .", ["a homepage: https://example.org/about_us."]),
        (":a :mbox <mailto:a_b@example.org> .", ["a email: a_b@example.org."]),
        (":a a owl:NamedIndividual, :Car ; owl:sameAs :b ; :range 400 .", ["a type: Car.", "a range: 400."]),
        (":a :p :b, :b .", ["a p: b."]),
        (":a :open true ; :mass 2.5E3 .", ["a open: yes.", "a mass: 2500."]),
        (':a :takes "PT1H30M"^^xsd:duration .', ["a takes: 1 hour 30 minutes."]),
        (':a :at "2020-05-01T09:30:00Z"^^xsd:dateTime .', ["a at: 1 May 2020 at 09:30 UTC."]),
        (':a :on "soon"^^xsd:date ; :code "007" .', ["a on: soon.", "a code: 007."]),
    ],
)
def test_triples_are_put_into_words(told, turtle, expected):
    assert told(turtle) == expected


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        (':a :weight [ a :QuantitativeValue ; :unitText "kg" ; :value 2.5 ] .', ["a weight: 2.5 kg."]),
        (":a :job [ :at :b ; :pay [ :amount 90 ; :currency :EUR ] ] .", ["a job at: b, pay amount: 90 EUR."]),
        (':a :spec [ :name "Voltage" ; :value 18 ; :unit "V" ] .', ["a spec: 18 V, name: Voltage."]),
        (":a :spouse _:m . :b :spouse _:m . _:m :spouse :a, :b .", ["a spouse: b.", "b spouse: a."]),
        (":a :role :m.0x7k . :m.0x7k :film :b ; :part :c .", ["a role film: b, part: c."]),
        (":a :order :order7 . :order7 :total 12 .", ["a order: order7, total: 12."]),
        (":a :authors ( :b :c ) .", ["a authors: b, position: 1.", "a authors: c, position: 2."]),
        (":a :ceo :b {| :since 2020 |} .", ["a ceo: b, since: 2020."]),
        (
            "[] rdf:subject :a ; rdf:predicate :ceo ; rdf:object :b ; :since 2020 .",
            ["a ceo: b, since: 2020."],
        ),
        ("[] a :Sale ; :buyer :b ; :total 5 .", ["Sale buyer: b, total: 5."]),
        (':a :knows [ :name "Bo" ; :age 7 ] .', ["Bo age: 7.", "a knows: Bo."]),
        (":a :p _:x . _:x :n 1 ; :q _:y . _:y :m 2 ; :q _:x .", ["a p n: 1, q m: 2."]),
        (":a :p _:x . _:x rdf:first :b ; rdf:rest _:x .", ["a p: b, position: 1."]),
    ],
)
def test_an_n_ary_fact_is_one_sentence(told, turtle, expected):
    assert told(turtle) == expected


@pytest.mark.parametrize("seed", range(25))
def test_no_value_is_lost_or_multiplied_in_a_tangle_of_blank_nodes(told, seed):
    chance = random.Random(seed)
    nodes = [":a", ":b", *(f"_:n{number}" for number in range(30))]
    links = [f"{chance.choice(nodes)} :p{chance.randrange(3)} {chance.choice(nodes)} ." for _ in range(60)]
    values = [f'{node} :note "v{number}x" .' for number, node in enumerate(nodes)]
    facts = told("\n".join(links + values))
    assert all(f"v{number}x" in " ".join(facts) for number in range(len(nodes)))
    assert len(facts) <= len(links + values)


def test_a_long_chain_of_blank_nodes_is_told_to_its_end(told):
    chain = "".join(f"_:n{number} :next _:n{number + 1} .\n" for number in range(3000))
    assert any("the end" in fact for fact in told(f':a :next _:n0 .\n{chain}_:n3000 :note "the end" .'))


def test_a_long_literal_is_cut_between_sentences(told):
    sentences = [f"Sentence {number} has a few more words in it." for number in range(30)]
    facts = told(f':a :description "{" ".join(sentences)}" .')
    assert len(facts) > 3
    assert " ".join(fact.removeprefix("a description: ") for fact in facts) == " ".join(sentences)


def test_a_syntax_error_names_its_line(told):
    with pytest.raises(UnreadableFileError, match="line 3"):
        told(":a :p :b .\n:a :p .\n")


def test_too_many_triples_are_refused(told, monkeypatch):
    monkeypatch.setattr(triple_graph, "MAX_TRIPLES", 2)
    with pytest.raises(UnreadableFileError, match="more than 2 triples"):
        told(":a :p 1, 2, 3 .")


def test_xml_entities_and_declared_encodings_are_read(read):
    content = XML.format(encoding="ISO-8859-1", entities="<!ENTITY motto 'Qualité &amp; vitesse'>")
    (passage,) = read("a.rdf", content.encode("latin-1"))
    assert (passage.text, passage.location) == ("Acme motto: Qualité & vitesse.", "line 5")


def test_an_external_entity_is_refused(read, tmp_path):
    (tmp_path / "motto.txt").write_text("private")
    entities = f'<!ENTITY motto SYSTEM "{(tmp_path / "motto.txt").as_uri()}">'
    with pytest.raises(UnreadableFileError, match="never fetched"):
        read("a.rdf", XML.format(encoding="UTF-8", entities=entities))


def test_entities_that_multiply_are_refused(read):
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(6))
    entities = f'<!ENTITY e0 "{"x" * 1000}">{levels}<!ENTITY motto "&e6;">'
    with pytest.raises(UnreadableFileError, match="amplification"):
        read("a.rdf", XML.format(encoding="UTF-8", entities=entities))


def test_a_remote_context_is_not_fetched(read, caplog):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        context = f"http://127.0.0.1:{server.getsockname()[1]}/context.jsonld"
        document = {"@context": context, "name": "Acme", "address": {"type": "PostalAddress", "city": "Lyon"}}
        (passage,) = read("a.jsonld", json.dumps(document))
        with pytest.raises(BlockingIOError):
            server.accept()
    assert passage.text == "Acme address city: Lyon."
    assert passage.location.startswith("triple ")
    assert "is not fetched" in caplog.text


def test_json_ld_nodes_meet_across_a_large_graph(read):
    nodes = [{"@id": f"_:n{number}", "name": f"N{number}", "next": "_:n0"} for number in range(1500)]
    context = {"next": {"@id": "http://example.org/next", "@type": "@id"}}
    passages = read("a.jsonld", json.dumps({"@context": context, "@graph": nodes}))
    assert passages[-1].text == "N1499 next: N0."


def test_deep_json_ld_is_refused(read):
    with pytest.raises(UnreadableFileError, match="nested"):
        read("a.jsonld", '{"p":' * 300 + "1" + "}" * 300)


def test_json_ld_saved_as_json_is_a_graph(read):
    (passage,) = read("a.json", json.dumps({"@context": "https://schema.org", "name": "Acme", "staff": 40}))
    assert (passage.kind, passage.text) == ("fact", "Acme staff: 40.")
