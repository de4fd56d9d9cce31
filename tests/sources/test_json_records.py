import json

import pytest
from table_files import chunks_of, parts_in, rows_of

from comboqa.errors import UnreadableFileError

STAFF = [
    {"name": "Ann", "start_year": 2019, "desk": {"floor": 2}, "skills": ["SQL", "Go"], "remote": True},
    {"start_year": 2021, "name": "Bo", "desk": None, "skills": [], "remote": False},
]
LINES = "".join(f"{json.dumps(each)}\n" for each in STAFF)


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.json", json.dumps(STAFF), "record 2"),
        ("a.json", json.dumps({"staff": STAFF}), "staff item 2"),
        ("a.json", LINES, "line 2"),
        ("a.jsonl", LINES.replace("\n", "\r\n\r\n"), "line 3"),
        ("a.jsonl", json.dumps(STAFF, indent=2), "record 2"),
    ],
    ids=["array", "under a key", "lines as .json", "lines", "array as .jsonl"],
)
def test_records_are_rows(name, text, place):
    first, second = parts_in(chunks_of(text, name))
    assert first.text == "name: Ann; start year: 2019; desk floor: 2; skills: SQL, Go; remote: true"
    assert (second.text, second.location) == ("name: Bo; start year: 2021; remote: false", place)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('[{"price": 1.50, "id": 12345678901234567890}]', "price: 1.50; id: 12345678901234567890"),
        ('{"ann": {"age": 30}, "bo": {"age": 41}}', "key: ann; age: 30"),
        ('[["Name", "Age"], ["Ann", 30], ["Bo", 41]]', "Name: Ann; Age: 30"),
        ('[{"note": "cut \\ud83d"}]', "note: cut ?"),
    ],
    ids=["numbers as written", "keyed records", "rows as arrays", "half an emoji"],
)
def test_other_shapes(text, first):
    assert rows_of(text, "a.json")[0] == first


def test_a_nested_record_names_the_record_around_it():
    orders = [{"id": "A7", "lines": [{"item": "Bolt", "qty": 4}, {"item": "Nut", "qty": 6}]}, {"id": "B2"}]
    row = parts_in(chunks_of(json.dumps(orders), "a.json"))[-1]
    assert (row.text, row.location) == ("parent id: A7; item: Nut; qty: 6", "record 1, lines item 2")


def test_a_long_string_is_prose_under_its_records_name():
    body = "The pump was mended. " * 20
    row, prose = chunks_of(json.dumps({"title": "Leak", "body": body}), "log.jsonl")
    assert (row.kind, prose.kind) == ("table", "text")
    assert (prose.title, prose.text, prose.location) == ("log > Leak > body", body.strip(), "line 1")


def test_many_records_are_one_table():
    chunks = chunks_of("".join(f'{{"part": {number}}}\n' for number in range(450)), "a.jsonl")
    assert [row.text for row in parts_in(chunks)] == [f"part: {number}" for number in range(450)]
    assert len({chunk.table for chunk in chunks}) == 1


def test_a_beir_file_is_a_corpus():
    (passage,) = chunks_of('{"_id": "d1", "title": "Duck", "text": "It swims."}\n', "corpus.jsonl")
    assert (passage.id, passage.title, passage.text, passage.kind) == ("d1", "Duck", "It swims.", "text")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n{"a": 2,, }\n', "line 2, column 9 is not valid JSON"),
        ('{"_id": "1", "title": "", "text": "A"}\n{"text": "B"}\n', 'line 2 lacks the "_id"'),
        ('{"a":' * 300 + "1" + "}" * 300, "nested more than 200 levels"),
    ],
    ids=["syntax", "corpus", "nesting"],
)
def test_a_refusal_names_its_cause(text, message):
    with pytest.raises(UnreadableFileError, match=message):
        chunks_of(text, "a.jsonl")


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("value", [r'"\udc3d"', "1e999999999999999999999", "1" * 5000], ids=len)
def test_an_odd_value_costs_no_other(name, value):
    assert "Ann" in chunks_of(f'{{"name": "Ann", "odd": {value}}}\n', name)[0].text
