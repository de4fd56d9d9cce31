import pytest

from comboqa.passages.build import passages_of


@pytest.fixture
def read(tmp_path):
    def passages(text):
        path = tmp_path / "site_notes.md"
        path.write_text(text, encoding="utf-8")
        return list(passages_of(path))

    return passages


def test_inline_markup_goes_and_the_authors_brackets_stay(read):
    text = "A **bold** [link](b.md) ![logo](a.png) to `<b>` is ~~old~~ a List<String>.[^a]\n\n[^a]: Or [^b]."
    assert read(text)[0].text == "A bold link to <b> is a List<String>.\nNote: Or [^b]."


def test_front_matter_gives_the_title_and_keeps_its_other_fields(read):
    front, body = read('---\ntitle: "Site notes"\nowner: Ada Roy\n---\n\n## History\n\nIt opened\nin 2019.\n')
    assert (front.title, front.text, front.location) == ("Site notes", "owner: Ada Roy", "line 3")
    assert (body.title, body.text, body.location) == (
        "Site notes > History",
        "It opened in 2019.",
        "lines 8-9",
    )


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Plain.", ["site notes"]),
        (
            "# Site notes\n## Pay\nMonthly.\n### Bonus\nYearly.\n## Hours\nLong.",
            ["Site notes > Pay", "Site notes > Pay > Bonus", "Site notes > Hours"],
        ),
        ("# Pay\nMonthly.\n# Hours\nLong.", ["site notes > Pay", "site notes > Hours"]),
    ],
)
def test_titles(read, text, titles):
    assert [passage.title for passage in read(text)] == titles


def test_a_heading_that_states_something_is_not_lost(read):
    texts = [passage.text for passage in read("## The audit is on 5 May\n## Notes\n## Staff\nTen.")]
    assert texts == ["The audit is on 5 May", "Ten."]


def test_lists_and_code_keep_their_lines(read):
    listed, code = read(
        "Bring:\n\n- a hat\n  and boots\n  1. left\n\n## Setup\n\n```sh\n# comment\nmake <all>\n```\n"
    )
    assert (listed.kind, listed.location) == ("list", "lines 1-5")
    assert listed.text == "Bring:\n- a hat and boots\n  1. left"
    assert (code.text, code.location) == ("# comment\nmake <all>", "lines 10-11")


def test_row_290_has_the_header_and_not_the_section_heading(read):
    rows = "".join(f"| P{number} | **{7 * number}** |\n" for number in range(1, 301))
    passages = read(f"## Stores\n\n| Part | Stock |\n|---|---|\n{rows}")
    (passage,) = [passage for passage in passages if "P290" in passage.text]
    assert (passage.text.split("\n")[0], passage.title) == ("Part, Stock", "site notes > Stores")
    (part,) = [part for part in passage.parts if "P290" in part.text]
    assert (part.fields, part.location) == ((("Part", "P290"), ("Stock", "2030")), "line 294")


def test_an_embedded_html_table_takes_the_line_that_announces_it(read):
    _, table = read("Staff in 2024:\n\n<table>\n<tr><th>Site<th>Staff\n\n<tr><td>Lyon<td>140\n</table>\n")
    assert (table.title, table.text) == ("site notes > Staff in 2024", "Site, Staff\nLyon, 140")
    assert table.location == "line 6"
