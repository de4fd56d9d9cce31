import textwrap

import pytest

from comboqa.passages.build import passages_of


@pytest.fixture
def read(tmp_path):
    def passages(text):
        path = tmp_path / "notes.txt"
        path.write_text(text, encoding="utf-8")
        return list(passages_of(path))

    return passages


def test_wrapped_lines_are_joined_and_short_ones_are_not(read):
    wrapped = (
        "The plant that the company runs in Lyon was opened by\n"
        "Ada Roy, with a staff that numbered no more than\n12. It grew."
    )
    (passage,) = read(f"{wrapped}\n\nAda Roy\nQuay Street\n\n数据库\n检索系统。")
    assert passage.text == wrapped.replace("\n", " ") + "\nAda Roy\nQuay Street\n数据库检索系统。"
    assert passage.kind == "text"


def test_underlined_headings_and_typed_lists(read):
    (passage,) = read(
        "Lyon\n====\n\nSafety\n------\nWear:\n* a helmet with\n  Norvale's badge\n• boots\nThanks."
    )
    assert (passage.title, passage.kind, passage.location) == ("notes > Lyon > Safety", "list", "lines 6-10")
    assert passage.text == "Wear:\n- a helmet with Norvale's badge\n- boots\nThanks."


def test_a_log_is_cut_between_its_lines(read):
    lines = [
        f"2024-05-01 10:00:{index % 60:02} worker {index} took job {index} from the queue"
        for index in range(200)
    ]
    passages = read("\n".join(lines))
    assert [line for passage in passages for line in passage.text.split("\n")] == lines
    assert passages[1].location == "lines 11-20"


def test_a_passage_from_a_long_paragraph_names_its_own_lines(read):
    lines = [f"Sentence {number} begins on this line of the file and ends here." for number in range(1, 101)]
    passages = read("\n".join(lines))
    assert len(passages) > 5
    for passage in passages:
        first, last = map(int, passage.location.removeprefix("lines ").split("-"))
        assert passage.text == " ".join(lines[first - 1 : last])


def test_an_empty_file_has_no_passages(read):
    assert read(" \n\n") == []


def test_jottings_without_full_stops_stay_apart(read):
    notes = ["car serviced on 3 May by Dave from the corner garage", "key is under the mat", "bins on Friday"]
    (passage,) = read("\n".join(notes))
    assert passage.text.split("\n") == [f"- {note}" for note in notes]


def test_a_wrapped_transcript_without_full_stops_is_joined(read):
    speech = "so then we went over to the new site and looked at what they had built " * 5
    (passage,) = read(textwrap.fill(speech))
    assert passage.text == speech.strip()
