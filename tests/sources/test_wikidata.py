import gzip
import json

import pytest

from comboqa.errors import UnreadableFileError
from comboqa.passages.build import passages_of
from comboqa.sources.wikidata import is_wikidata


def snak(key, kind, value, datatype=None):
    datavalue = {"type": kind, "value": value}
    return {"snaktype": "value", "property": key, "datavalue": datavalue, "datatype": datatype or kind}


def item(key, identifier):
    return snak(key, "wikibase-entityid", {"entity-type": "item", "id": identifier})


def time(key, stamp, precision):
    return snak(key, "time", {"time": f"{stamp}T00:00:00Z", "precision": precision})


def amount(key, number, unit="1"):
    return snak(key, "quantity", {"amount": number, "unit": unit})


def statement(main, *qualifiers, rank="normal"):
    return {"mainsnak": main, "rank": rank, "qualifiers": {each["property"]: [each] for each in qualifiers}}


def entity(identifier, label, *statements):
    claims = {}
    for each in statements:
        claims.setdefault(each["mainsnak"]["property"], []).append(each)
    labels = {"de": {"language": "de", "value": "Anders"}, "en": {"language": "en", "value": label}}
    return {"id": identifier, "type": "item", "labels": labels, "aliases": [], "claims": claims or []}


TOWN = entity("Q900001", "Elmby", statement(item("P6", "Q900002"), time("P580", "+2019-01-01", 9)))
MAYOR = entity("Q900002", "Ada Ng")


@pytest.fixture
def told(tmp_path):
    def sentences(*statements):
        path = tmp_path / "town.json"
        path.write_text(json.dumps(entity("Q900001", "Elmby", *statements), indent=2))
        identity, *passages = passages_of(path)
        assert identity.text == "Elmby Wikidata id: Q900001."
        return [passage.text.removeprefix("Elmby ") for passage in passages]

    return sentences


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"entities": {"Q900001": TOWN, "Q900002": MAYOR, "Q1": {"id": "Q1", "missing": ""}}}),
        f"[\n{json.dumps(TOWN)},\n{json.dumps(MAYOR)}\n]",
        json.dumps([TOWN, MAYOR], indent=2, sort_keys=True),
        f"{json.dumps(TOWN)}\n{json.dumps(MAYOR)}\n",
    ],
    ids=["api", "dump", "sorted", "lines"],
)
@pytest.mark.parametrize("name", ["towns.json.gz", "towns.jsonl.gz"])
def test_every_shape_resolves_labels_from_the_file(tmp_path, text, name):
    path = tmp_path / name
    path.write_bytes(gzip.compress(text.encode()))
    found = {passage.location: passage.text for passage in passages_of(path)}
    assert found["Q900001, P6 statement 1"] == "Elmby head of government: Ada Ng, start time: 2019."


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (time("P571", "+1852-03-11", 11), "inception: 11 March 1852."),
        (time("P571", "+1852-03-01", 10), "inception: March 1852."),
        (time("P571", "+1852-00-00", 8), "inception: 1850s."),
        (time("P571", "+1200-00-00", 7), "inception: 12th century."),
        (time("P571", "-0044-00-00", 9), "inception: 44 BC."),
        (
            amount("P2046", "+12500.5", "http://www.wikidata.org/entity/Q712226"),
            "area: 12,500.5 square kilometres.",
        ),
        (item("P17", "Q142"), "country: France."),
        ({"snaktype": "novalue", "property": "P36"}, "capital: none."),
        ({"snaktype": "somevalue", "property": "P112"}, "founded by: unknown."),
    ],
)
def test_values_are_put_into_words(told, main, expected):
    assert told(statement(main)) == [expected]


def test_an_id_without_a_label_stays_and_is_reported(told, caplog):
    assert told(statement(item("P138", "Q900009"))) == ["named after: Q900009."]
    assert "Q900009" in caplog.text


def test_the_preferred_value_also_stands_without_its_date(told):
    assert told(
        statement(amount("P1082", "+800"), time("P585", "+1990-01-01", 9)),
        statement(amount("P1082", "+950"), time("P585", "+2020-01-01", 9), rank="preferred"),
    ) == [
        "population: 800, point in time: 1990.",
        "population: 950.",
        "population: 950, point in time: 2020.",
    ]


def test_what_is_deprecated_or_only_bookkeeping_is_dropped(told):
    assert not told(
        statement(amount("P1082", "+1"), rank="deprecated"),
        statement(snak("P18", "string", "Elmby.jpg", "commonsMedia")),
        statement(snak("P9999", "string", "x17", "external-id")),
        statement(item("P910", "Q900003")),
    )


@pytest.mark.parametrize(
    "text", ['[{"id": "Q1", "labels": ["bug"], "claims": 3}]', '{"id": "Q4"', "", "oops"]
)
def test_other_json_is_not_taken_for_wikidata(tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    assert not is_wikidata(tmp_path / "other.json")


def test_a_cut_off_download_is_named(tmp_path):
    (tmp_path / "town.json").write_text(json.dumps(TOWN)[:-20])
    with pytest.raises(UnreadableFileError, match="not valid JSON"):
        list(passages_of(tmp_path / "town.json"))
