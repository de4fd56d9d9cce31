"""The web page, in headless Chromium."""

import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from scripted_llm import ScriptedLLM
from server import staged
from server.staged import PATIENCE, Staged

from comboqa.options import Options
from comboqa.records import Conflict, Passage
from comboqa.server.service import Service

LYON = "When did the Lyon plant open?"
MARKUP = "<img src=x onerror=alert(1)><b>"

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on the PATH. Debian's package has that name."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(reduced_motion="reduce")


@pytest.fixture
def visit(tab):
    """Opens a server's page. No test may end with a script error, or with a request to another server."""
    origins, requested, errors = [], [], []
    listeners = {
        "request": lambda request: requested.append(request.url),
        "pageerror": lambda e: errors.append(e),
    }

    def open_page(client, width=1100):
        origins.append(str(client.base_url.join("/")))
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(origins[-1])
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == []
    assert all(url.startswith(tuple(origins)) for url in requested)


def ask(page, question):
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")


def show(page, answer):
    ask(page, answer.question)
    expect(page.locator(".verdict")).to_be_visible()


def test_a_sentence_a_row_and_a_fact_are_each_drawn_in_their_shape(visit, client):
    page = visit(client)
    ask(page, LYON)
    expect(page.locator(".verdict h2")).to_have_text("2019")
    expect(page.locator(".witnesses")).to_contain_text("%")
    expect(page.locator("blockquote mark.answer").first).to_have_text("2019")
    expect(page.locator("blockquote").first).to_contain_text("Maelle Garnier")
    expect(page.get_by_role("region", name="Cross-check")).to_have_count(0)

    ask(page, "Who is the manager of the Porto plant?")
    expect(page.locator("td:has(mark.answer)")).to_have_text("Beatriz Antunes")
    expect(page.locator(".rows th")).to_contain_text(["Plant", "Manager"])

    ask(page, "Where is Voltara headquartered?")
    expect(page.locator(".graph .node")).to_have_text(["Voltara", "Gdańsk"])
    expect(page.locator(".graph .edge")).to_contain_text("headquartered")


def test_progress_is_shown_while_the_model_writes_and_then_the_matching(visit, serve, qa, monkeypatch):
    may_write = threading.Event()

    class Mistaken:
        def generate(self, questions, samples):
            assert may_write.wait(PATIENCE)
            return [["The Lyon plant opened in 2016."] for _ in questions]

    monkeypatch.setattr(qa.stages, "generator", Mistaken())
    page = visit(serve(Service(qa, Options(passages=2))))
    page.get_by_label("Always cross-check").check()
    ask(page, LYON)
    expect(page.locator(".steps .done", has_text="Searching your files")).to_be_visible()
    expect(page.locator(".steps .busy")).to_have_text("Asking the language model")
    may_write.set()
    expect(page.locator(".verdict h2")).to_have_text("2019")
    expect(page.locator(".witnesses")).to_contain_text("Says “2016” instead")
    expect(page.locator(".generated .passage.conflicting mark.rival")).to_have_text("2016")


def test_the_matching_joins_each_pair_and_has_its_scores_a_click_away(visit, serve, qa):
    page = visit(serve(Staged(qa)))
    show(page, staged.OVERRULED)
    expect(page.locator(".wire")).to_have_count(3)
    colours = set()
    for relation in ("compatible", "conflicting", "non-evidential"):
        wire = page.locator(f".wire.{relation} path[d]")
        ends = wire.evaluate(
            """path => [0, path.getTotalLength()]
                .map(length => path.getPointAtLength(length).matrixTransform(path.getScreenCTM()).y)"""
        )
        boxes = [
            page.locator(f".{side} .passage.{relation}").bounding_box() for side in ("generated", "retrieved")
        ]
        assert ends == pytest.approx([box["y"] + box["height"] / 2 for box in boxes], abs=1.5)
        colours.add(wire.evaluate("path => getComputedStyle(path).stroke"))
    assert len(colours) == 3

    page.get_by_role("button", name="Scores").press("Enter")
    expect(page.locator(".matrix tbody tr").nth(1).locator(".score")).to_contain_text(
        ["0.88", "0.12", "0.03"]
    )
    expect(page.locator(".score.paired")).to_contain_text(["0.97", "0.12", "non-evidential"])
    expect(page.locator(".candidates li")).to_contain_text(["2019", "2016"])


def test_answers_that_are_withheld_or_unchecked_say_why(visit, serve, qa):
    page = visit(serve(Staged(qa)))
    show(page, staged.UNANSWERED)
    expect(page.locator(".verdict h2")).to_have_text("Not in your sources")
    expect(page.locator(".verdict")).not_to_contain_text(staged.UNANSWERED.best_guess)
    expect(page.locator(".near .name")).to_have_text(["history.txt", "handbook.md", "suppliers.ttl"])

    show(page, staged.DISPUTED)
    expect(page.locator(".verdict h2")).to_have_text("Your sources disagree")
    expect(page.locator(".claim mark")).to_have_text(["2019", "2021"])
    expect(page.locator(".claim .name")).to_have_text(["history.txt", "minutes.md"])

    show(page, staged.UNCHECKED)
    expect(page.locator(".verdict")).to_contain_text("Could not be asked")
    expect(page.locator(".note code")).to_have_text("--llm-url")


def test_chains_calculations_and_gathered_facts_show_their_working(visit, serve, qa):
    page = visit(serve(Staged(qa)))
    show(page, staged.TWO_HOPS)
    expect(page.locator(".retrieved .passage").first.locator(".name")).to_have_text(
        ["handbook.md", "suppliers.ttl"]
    )
    expect(page.locator(".chain > li mark.bridge")).to_have_text(["Voltara", "Voltara"])
    expect(page.locator("[data-hop='2'] .node mark.answer")).to_have_text("Gdańsk")

    show(page, staged.COMPUTED)
    expect(page.locator(".quotation mark")).to_have_text(["225"])
    expect(page.locator(".quotation tbody tr")).to_contain_text(["Lyon", "Porto"])
    expect(page.locator(".witnesses")).to_contain_text("Computed from a table")

    show(page, staged.GATHERED)
    expect(page.locator(".computed mark")).to_have_text(["batteries", "chargers", "motors"])


def test_an_answer_with_no_matching_is_not_asked_for_again_and_again(visit, serve, qa):
    service = Staged(qa, [replace(staged.OVERRULED, explanation=None)])
    page = visit(serve(service))
    show(page, staged.OVERRULED)
    expect(page.get_by_role("region", name="Cross-check")).to_have_count(0)
    assert [choices["explain"] for _, _, choices in service.asked] == [False, True]


def test_text_from_files_and_models_stays_text(visit, serve, qa):
    text = Passage(f"😀 {MARKUP} opened in 2019.", MARKUP, f"{MARKUP}.txt", MARKUP)
    explanation = replace(
        staged.OVERRULED.explanation, generated=(MARKUP,) * 3, retrieved=(text,) * 3, candidates={MARKUP: 1.0}
    )
    answer = staged.answered(
        LYON,
        f"{MARKUP} opened",
        *map(
            staged.cite, (text, staged.row(MARKUP, **{MARKUP: MARKUP}), staged.fact(MARKUP, MARKUP, MARKUP))
        ),
        generation="used",
        conflicts=(Conflict(MARKUP, "model", MARKUP),),
        notes=(f"`{MARKUP}`",),
        explanation=explanation,
    )
    page = visit(serve(Staged(qa, [answer])))
    show(page, answer)
    expect(page.locator(".picture")).to_be_visible()
    for place in (".verdict h2", ".note", ".name", ".rows th", ".rows td", ".edge", ".node", ".passage"):
        expect(page.locator(place).first).to_contain_text(MARKUP)
    expect(page.locator("blockquote").first).to_have_text(text.text)
    page.get_by_role("button", name="Scores").click()
    expect(page.locator(".candidates")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.locator("main").evaluate("(main, markup) => main.innerHTML = markup", MARKUP)


def test_files_are_listed_with_those_left_out_and_can_be_filtered_on(visit, serve, sharing_models):
    qa = sharing_models("index")
    service = Staged(qa)
    page = visit(serve(service))
    expect(page.locator(".notice")).to_contain_text("Nothing is indexed yet")

    Path("files").mkdir()
    for name in (f"{MARKUP}.txt", "dam.txt", "broken.pdf"):
        Path("files", name).write_text("The Orla dam was finished in 1962.")
    (left_out,) = qa.index("files", embed=False).left_out
    page.locator("#open-files").click()
    expect(page.get_by_role("region", name="Indexed").locator(".name")).to_have_text(
        [f"{MARKUP}.txt", "dam.txt"]
    )
    expect(page.locator(".left-out li")).to_have_text(f"files/broken.pdf{left_out.cause}".replace("`", ""))
    page.get_by_label("Find a file").fill("DAM")
    expect(page.locator("#files .name")).to_have_text(["dam.txt"])
    page.get_by_role("button", name="dam.txt").click()
    page.get_by_label("Tables").check()
    show(page, staged.COMPUTED)
    ((_, within, choices),) = service.asked
    assert (within, choices["kinds"]) == (("files/dam.txt",), ("table",))


def test_a_file_that_was_read_in_part_is_listed_with_the_reason(visit, serve, qa, monkeypatch):
    service, warning = Staged(qa), {"source": "scan.pdf", "warning": "Page 2 is a picture."}
    status = service.collection.status() | {"warnings": [warning]}
    monkeypatch.setattr(service.collection, "status", lambda: status)
    page = visit(serve(service))
    page.locator("#open-files").click()
    expect(page.get_by_role("region", name="Read in part")).to_contain_text("scan.pdfPage 2 is a picture.")


def test_the_keyboard_asks_and_cancels_and_failures_can_be_retried(visit, serve, qa):
    service = Staged(qa)
    service.go.clear()
    client = serve(service, workers=1, waiting=0)
    page = visit(client)
    page.locator("#open-files").focus()
    page.keyboard.type(f"/{staged.COMPUTED.question}\n")
    assert service.begun.acquire(timeout=PATIENCE)
    page.keyboard.press("Escape")
    expect(page.locator(".welcome")).to_be_visible()

    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The server is busy")
    service.go.set()
    staged.wait_until_holding(client, 0)
    page.get_by_role("button", name="Try again").press("Enter")
    expect(page.get_by_role("status")).to_have_text("225")

    ask(page, "A question that meets a bug")
    expect(page.get_by_role("alert")).to_contain_text("failed unexpectedly")
    client.stop()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


def test_the_page_asks_for_the_token(visit, serve, qa):
    page = visit(serve(Staged(qa), token="0123456789abcdef"))
    page.get_by_label("Token", exact=True).fill("mistyped")
    page.keyboard.press("Enter")
    expect(page.locator("#unlock-hint")).to_contain_text("refused")
    page.get_by_label("Token", exact=True).fill("0123456789abcdef")
    page.keyboard.press("Enter")
    expect(page.locator("#open-files")).to_have_text("4 files indexed")


def test_every_answer_fits_a_phone_in_light_and_dark(visit, serve, qa):
    page = visit(serve(Staged(qa)), width=340)
    page.get_by_label("Always cross-check").check()
    for answer in staged.ANSWERS:
        show(page, answer)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, answer.question
    reds = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        reds += [int(page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0]"))]
    assert reds[0] > 200 > 50 > reds[1]


def test_another_sites_page_cannot_reach_the_documents(tab, serve, qa):
    service = Staged(qa)
    client = serve(service)
    with ScriptedLLM(lambda request: "") as other_site:
        tab.goto(other_site.url)
        outcomes = tab.evaluate(
            """([url, body]) => Promise.allSettled([
                fetch(`${url}status`),
                fetch(`${url}ask`, {method: "POST", mode: "no-cors", body}),
                fetch(`${url}ask`, {method: "POST", headers: {"Content-Type": "application/json"}, body}),
                fetch(location),
            ]).then(all => all.map(each => each.status))""",
            [str(client.base_url.join("/")), f'{{"question": "{LYON}"}}'],
        )
    assert (outcomes, service.asked) == (["rejected"] * 3 + ["fulfilled"], [])
