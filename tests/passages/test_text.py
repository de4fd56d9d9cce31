import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comboqa.passages.sentences import sentence_spans
from comboqa.passages.text import MAX_WORDS, prose_passages, word_count
from comboqa.sources.blocks import Place, Prose


def prose(text, line=1, **fields):
    return Prose(text, Place("line", line, line), **fields)


def passages(*blocks):
    return list(prose_passages(blocks, "a.txt"))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. R. R. Tolkien met Mr. Smith in St. Louis.", "They spoke."],
        ["It cost $3.50, e.g. Fig. 2 on p. 14.", "No. 5 sold out."],
        ["She moved to the U.S.", "The U.S. Navy hired her."],
        ["John A. Macdonald joined Acme Inc. in May.", "He left."],
        ['"Who?" she asked.', '"Me!"', "Nobody said so.", "2019 was quiet.[3]", "(It rained.)"],
        ["See example.com/a.b for v2.1.", "Thanks."],
        ["数据库很大。", "检索很快！"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_each_list_item_is_a_sentence():
    text = "Steps:\n1. Stop the line\n2. Leave\n- or\nwait"
    found = [text[start:end] for start, end in sentence_spans(text)]
    assert found == ["Steps:", "1. Stop the line", "2. Leave", "- or\nwait"]


def test_passages_are_about_100_words_and_end_with_sentences():
    found = passages(
        prose(" ".join(f"Sentence {number} has just seven words here." for number in range(100)))
    )
    assert all(90 <= word_count(passage.text) <= 115 for passage in found)
    assert all(passage.text.startswith("Sentence") and passage.text.endswith("here.") for passage in found)


@pytest.mark.parametrize(
    "text", ["数据库检索系统" * 500, "word " * 1000, "x" * 20_000, "ภาษาไทย" * 900], ids=range(4)
)
def test_text_without_spaces_or_sentence_ends_is_cut_to_size(text):
    found = passages(prose(text))
    assert len(found) > 5
    assert "".join("".join(passage.text.split()) for passage in found) == "".join(text.split())


def test_a_passage_never_crosses_a_heading():
    found = passages(
        prose("Monthly.", headings=("Staff", "Pay")), prose("Long.", headings=("Staff", "Hours"))
    )
    assert [(each.title, each.text) for each in found] == [
        ("Staff > Pay", "Monthly."),
        ("Staff > Hours", "Long."),
    ]


def test_a_long_list_repeats_its_lead_in_and_names_its_own_lines():
    items = [prose(f"- item number {line}", line, is_list=True) for line in range(2, 102)]
    found = passages(prose("We are careful. These are banned:"), *items)
    assert len(found) > 3
    assert found[0].text.startswith("We are careful. These are banned:\n- item number 2\n")
    for passage in found[1:]:
        lead_in, first, *_, last = passage.text.split("\n")
        assert (passage.kind, lead_in) == ("list", "These are banned:")
        assert passage.location == f"lines {first.split()[-1]}-{last.split()[-1]}"


def test_a_lead_in_never_ends_a_passage():
    text = "Some words fill this. " * 24 + "Bring these:"
    found = passages(prose(text), prose("- " + "hat " * 60, 2, is_list=True))
    assert [passage.text.count("Bring these:\n- hat") for passage in found] == [0, 1]


def test_an_unmarked_heading_goes_with_the_text_below_it():
    text = "Some words fill this. " * 24
    found = passages(prose(text), prose("Elastic Stop Nut", 2), prose(text, 3))
    assert [(each.text[:16], each.location) for each in found] == [
        ("Some words fill ", "line 1"),
        ("Elastic Stop Nut", "lines 2-3"),
    ]


def test_a_line_with_a_colon_goes_with_the_text_below_it():
    text = "Some words fill this. " * 24
    found = passages(prose(text), prose("See section 4", 2), prose("Tips:", 3), prose(text, 4))
    assert [each.location for each in found] == ["lines 1-2", "lines 3-4"]


TOKENS = st.sampled_from(
    ["word ", "End. ", "Dr. ", "\n", " ", "数据", "。", "?", "1. ", "a" * 30, "Go on " * 40]
)
TEXTS = st.lists(TOKENS, max_size=40).map("".join)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(TEXTS, max_size=4), st.booleans())
def test_nothing_is_lost_doubled_or_oversized(texts, is_list):
    found = passages(*(prose(text, is_list=is_list) for text in texts))
    assert "".join("".join(passage.text.split()) for passage in found) == "".join("".join(texts).split())
    assert all(0 < word_count(passage.text) <= MAX_WORDS for passage in found)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(st.tuples(TEXTS, st.booleans()), max_size=5))
def test_lead_ins_never_make_a_passage_oversized(blocks):
    found = passages(*(prose(text, is_list=is_list) for text, is_list in blocks))
    assert all(0 < word_count(passage.text) <= MAX_WORDS for passage in found)
