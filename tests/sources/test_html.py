import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from comboqa.passages.build import passages_of
from comboqa.sources import html
from comboqa.sources.grid import Cell, Grid


@pytest.fixture
def page(tmp_path):
    def write(markup):
        path = tmp_path / "page.html"
        path.write_text(markup, encoding="utf-8")
        return path

    return write


def grids(path):
    return [block for block in html.read(path) if isinstance(block, Grid)]


@pytest.mark.parametrize(
    "noise",
    [
        "<script>var noise = '<p>noise</p>'</script>",
        "<style>.noise {}</style>",
        "<nav>noise</nav>",
        "<div role=navigation>noise</div>",
        "<ul class=top-menu><li><a href=/a>noise</a><li><a href=/b>noise</a></ul>",
        "<p hidden>noise</p>",
        "<p style='color: red; DISPLAY : none'>noise</p>",
        "<span aria-hidden=true>noise</span>",
        "<!-- noise -->",
        "<del>noise</del>",
        "<button>noise</button>",
        "<p class='hidden wide'>noise</p>",
        "<sup class=reference><a href=#note-1>[1]</a></sup>",
        "<a href=#note-1><sup>1</sup></a>",
    ],
)
def test_what_nobody_reads_is_left_out(page, noise):
    assert [passage.text for passage in passages_of(page(f"<body>It opened in 2019.{noise}"))] == [
        "It opened in 2019."
    ]


def test_content_with_a_name_like_a_menus_is_kept(page):
    path = page("<div class=menu>Soup costs 4 euros.</div><footer>We are at 3 Quay Street.</footer>")
    assert [passage.text for passage in passages_of(path)] == [
        "Soup costs 4 euros.\nWe are at 3 Quay Street."
    ]


def test_folded_questions_and_text_for_wide_screens_are_read(page):
    path = page("<h2><button>Can I park?</button></h2><div class='hidden md:block'>Yes, at gate 2.</div>")
    assert [(each.title, each.text) for each in passages_of(path)] == [
        ("page > Can I park?", "Yes, at gate 2.")
    ]


def test_inline_markup_neither_splits_nor_glues_words(page):
    (passage,) = passages_of(
        page("<p>Un<b>tied</b> <i>AT&amp;T</i>\n<a href=x>pumps</a> 10<sup>6</sup>&nbsp;l.<p>Next")
    )
    assert passage.text == "Untied AT&T pumps 10^6 l.\nNext"


def test_title_headings_lists_and_lines(page):
    markup = """<title>Lyon | Norvale</title>
        <script>
        </script><div>Sign in</div><main><h1>Lyon</h1>
        <h2>Safety</h2>
        <p
          class=lead>Do this:</p>
        <ol start=3><li>Stop<ul><li>the line</li></ul></li>
        <li><p>Leave</p></li></ol>
        <h2>Hours</h2><dl><dt>Monday</dt>
        <dd>closed</dd></dl></main>"""
    assert [(each.title, each.text, each.location) for each in passages_of(page(markup))] == [
        ("Lyon > Safety", "Do this:\n3. Stop\n  - the line\n4. Leave", "lines 6-8"),
        ("Lyon > Hours", "Monday: closed", "lines 9-10"),
    ]


def test_a_grid_is_faithful_to_its_table(page):
    (grid,) = grids(
        page("""<table><caption>Staff</caption>
        <tfoot><tr><td colspan=2>All<td>30</tfoot>
        <thead><tr><td colspan="2px">Place<th>Head<br>count</thead>
        <tr><th rowspan=99>North<td>Lille<br>Arras<td>10<td hidden>x
        <tr style=display:none><td>Old<td>5
        <tr><td><td>20</table>""")
    )
    assert grid.caption == "Staff"
    assert [(row.location, row.cells) for row in grid.rows] == [
        ("line 3", [Cell("Place", columns=2, is_header=True), Cell("Head count", is_header=True)]),
        ("line 4", [Cell("North", rows=2, is_header=True), Cell("Lille; Arras"), Cell("10")]),
        ("line 6", [Cell(""), Cell("20")]),
        ("line 2", [Cell("All", columns=2), Cell("30")]),
    ]


def test_a_merged_cell_reaches_each_of_its_rows(page):
    rows = "<tr><td rowspan=3>North<td>Lille<td>10<tr><td>Arras<td>20<tr><td>Lens<td>30"
    (passage,) = passages_of(page(f"<table><tr><th>Region<th>Site<th>Staff{rows}</table>"))
    assert [dict(part.fields)["Region"] for part in passage.parts] == ["North"] * 3
    assert passage.parts[2].location == "line 1, table 1, row 4"


def test_an_infobox_gives_labelled_values(page):
    rows = "<tr><th>Founded<td>1987<tr><th>Owners<td><ul><li>Ada Roy<li>Bo Lind</ul><tr><th>Seat<td>Lyon"
    (passage,) = passages_of(page(f"<table class=infobox><tr><th colspan=2>Norvale{rows}</table>"))
    assert "Norvale" in passage.title
    assert ("Owners", "Ada Roy; Bo Lind") in [field for part in passage.parts for field in part.fields]


def test_a_layout_table_is_text_and_a_nested_table_stands_alone(page):
    inner = "<table><tr><th>Shift<th>Start<tr><td>Night<td>22:00</table>"
    data = f"<table><caption>Sites</caption><tr><th>Site<th>Shifts<tr><td>Lyon<td>{inner}</table>"
    path = page(f"<table><tr><td>Welcome.<td>Hello.<tr><td>{data}<td>Bye.</table>")
    assert [grid.caption for grid in grids(path)] == ["Sites", "Sites | Lyon"]
    passages = list(passages_of(path))
    assert [passage.kind for passage in passages] == ["text", "table", "table", "text"]
    assert passages[1].table != passages[2].table


def test_reading_fetches_nothing(page):
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        markup = (
            f'<!DOCTYPE html SYSTEM "{url}"><link href={url}><img src={url}><iframe src={url}></iframe>Hi.'
        )
        texts = [passage.text for passage in passages_of(page(markup))]
        server.shutdown()
    assert (texts, requests) == (["Hi."], [])


def test_inline_elements_that_are_never_closed_are_read(tmp_path):
    lines = [f"Line {number}." for number in range(2000)]
    (tmp_path / "old.html").write_text("".join(f"<font size=2>{line}<br>" for line in lines))
    assert "\n".join(passage.text for passage in passages_of(tmp_path / "old.html")).split("\n") == lines
