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
        ("Twenty-one", "21"),
        ("the twenty-first century", "21st century"),
        ("Indian", "India"),
        ("5 to 7", "from 5 to 7 days"),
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
        ("Niger", "Nigeria"),
        ("Daniel", "Daniela"),
        ("twenty-one", "20"),
        ("2-1", "1-2"),
        ("04/05/2020", "05/04/2020"),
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


@pytest.mark.parametrize(
    ("answer", "text", "is_stated"),
    [
        ("$60", "It costs €60.", False),
        ("$60", "It costs 60 € a day.", False),
        ("$60", "It cost $60 million.", False),
        ("5", "It fell to -5 overnight.", False),
        ("-5", "It rose to 5 by noon.", False),
        ("60", "It costs €60.", True),
        ("$60 million", "It cost $60 million.", True),
        ("5 days", "It takes 3-5 days.", True),
        ("-5", "It fell to −5 overnight.", True),
        ("12%", "Up 12 percent.", True),
        ("2019", "In 2019 $5 was enough.", True),
    ],
)
def test_a_figure_is_not_stated_by_another_with_the_same_digits(answer, text, is_stated):
    assert bool(find_answer(answer, text)) is is_stated
