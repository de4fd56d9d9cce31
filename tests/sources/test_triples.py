import tracemalloc

import pytest

from comboqa.errors import UnreadableFileError
from comboqa.passages.build import passages_of


@pytest.fixture
def read(tmp_path):
    def passages(text, encoding="utf-8"):
        path = tmp_path / "kb.triples.tsv"
        path.write_bytes(text.encode(encoding))
        return list(passages_of(path))

    return passages


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Ng\tborn in\tSão Paulo",
        "Zoë_Ng\tbornIn\tSão_Paulo\n",
        "<Zoë_Ng>\t<bornIn>\t<São_Paulo>\t.\n",
        "Zoë Ng\tBORN_IN\tSão Paulo\t\t\r\n",
        "Our people\n\n# checked\nSubject\tPredicate\tObject\n\t\t\n"
        '"Zoë Ng"\tborn_in\t São Paulo \nBo\tborn in\t\n',
        "head\ttail\trelation\nZoë Ng\tSão Paulo\tborn in\n",
        "Zoë Ng\tpeople.person.born_in\tSão Paulo\nZoë Ng\ttype.object.key\tzoe\n",
        "m.01\tpeople.person.born_in\tm.02\nm.01\ttype.object.name\tZoë Ng\n"
        'm.02\trdfs:label\t"São Paulo"@en\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_however_it_is_saved_the_fact_is_the_same(read, text, encoding):
    assert [passage.text for passage in read(text, encoding)] == ["Zoë Ng born in: São Paulo."]


def test_a_compound_node_is_gathered_from_anywhere_in_the_file(read):
    job, city = read(
        "_:j\tbusiness.tenure.company\tAcme\nAda\tpeople.person.jobs\t_:j\nAda\tcity\tLyon\n_:j\tfrom\t2019\n"
    )
    assert (job.text, job.location) == ("Ada jobs company: Acme, from: 2019.", "lines 1-4")
    assert (city.text, city.location) == ("Ada city: Lyon.", "line 3")


@pytest.mark.parametrize(
    "value",
    ['"Weird Al" Yankovic', "iPhone", "plan_b.pdf", "a_b@example.org", "https://example.org/a_b", "#1"],
)
def test_a_value_stays_as_written(read, value):
    assert read(f"Acme\tcontact\t{value}\n")[0].parts[0].fields[1] == ("contact", value)


def test_a_name_does_not_replace_a_subject_that_is_one(read):
    assert [
        passage.text for passage in read("Prince\tfull name\tPrince Nelson\nPrince\tplays\tguitar\n")
    ] == [
        "Prince full name: Prince Nelson.",
        "Prince plays: guitar.",
    ]


@pytest.mark.parametrize(
    ("text", "line"), [("a,b,c\nd,e,f\n", 1), ("a\tb\tc\nd\te\n", 2), ("a\tb\tc\td\n", 1)]
)
def test_a_line_that_is_no_triple_is_named(read, text, line):
    with pytest.raises(UnreadableFileError, match=f"line {line} .* tab-separated"):
        read(text)


def test_a_large_graph_takes_little_memory_for_each_triple(tmp_path):
    path, things = tmp_path / "kb.triples.tsv", 3000
    lines = "Q{0}\tname\tThing {0}\nQ{0}\tpart\tQ{1}\nQ{0}\tjob\t_:{0}\n_:{0}\tat\tQ{1}\n_:{0}\tfrom\t1990\n"
    path.write_text("".join(lines.format(number, number // 7) for number in range(things)))
    passages = passages_of(path)
    tracemalloc.start()
    next(passages)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 300 * 5 * things
