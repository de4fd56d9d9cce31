import pytest

from comboqa.read.completion import completed
from comboqa.records import Part, Passage

TEXT = Passage("Rooms are small. To book one, invite it to your meeting in the calendar. Lunch is at noon.")


@pytest.mark.parametrize(
    ("question", "read", "whole"),
    [
        ("How do I book a room?", "invite it to your", "invite it to your meeting in the calendar"),
        ("How do I book a room?", "the calendar", "To book one, invite it to your meeting in the calendar"),
        ("Where is a room booked?", "the calendar", "the calendar"),
        ("What is at noon?", "“Lunch,”", "Lunch"),
        ("Why are rooms small?", "to save rent", "to save rent"),
    ],
)
def test_an_explanation_runs_to_the_end_of_its_sentence(question, read, whole):
    assert completed(question, read, TEXT) == whole


def test_a_cell_keeps_its_sign():
    row = Part("Item: Tax; Cost: $(1,200)", "line 2", (("Item", "Tax"), ("Cost", "$(1,200)")))
    assert (
        completed("What did tax cost?", "1,200", Passage(row.text, kind="table", parts=(row,))) == "$(1,200)"
    )
