import pytest

from comboqa.merge.aliases import find_answer, same_answer


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Röntgen", "Wilhelm Rontgen"),
        ("J. R. Smith", "John Robert Smith"),
        ("UK", "the United Kingdom"),
        ("2019-03-04", "March 4th, 2019"),
        ("2019", "4 March 2019"),
        ("seven", "7"),
        ("1,200.50", "1200.5"),
        ("Mt Everest", "Mount Everest"),
    ],
)
def test_two_spellings_are_one_answer(first, second):
    assert same_answer(first, second) and same_answer(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2019", "2016"),
        ("4 March 2019", "5 March 2019"),
        ("12", "120"),
        ("3", "3 million"),
        ("1.5", "15"),
        ("Anna Berg", "Karl Berg"),
        ("Mali", "Malibu"),
        ("Car Park A", "Car Park C"),
        ("Vitamin A", "Vitamin D"),
        ("-500", "500"),
        ("$60", "€60"),
        ("5%", "$5"),
        ("C++", "C#"),
        ("approved", "not approved"),
        ("", ""),
    ],
)
def test_different_answers_stay_different(first, second):
    assert not same_answer(first, second) and not same_answer(second, first)


def test_an_answer_is_found_as_whole_words_in_any_spelling():
    text = "It opened on March 4th, 2019 with 120 staff."
    start, end = find_answer("2019-03-04", text)
    assert text[start:end] == "March 4th, 2019"
    assert find_answer("12", text) is None
