import email.utils
import logging
import threading
import time
import traceback

import pytest
from scripted_llm import DROP, Reply, ScriptedLLM, chat, dead_url, error

from comboqa.errors import ComboQAError, GenerationError, UsageError
from comboqa.generate.connection import _retry_after
from comboqa.generate.load import load_model
from comboqa.generate.prompts import ASK, GENREAD
from comboqa.generate.sampling import PromptedGenerator

KEY = "sk-very-secret-0123456789"
MANY = [f"question {number}" for number in range(40)]


def generator(url, prompt=GENREAD, name="scripted"):
    return PromptedGenerator(load_model(name, url), prompt)


def numbered(request):
    return f"Text {request.body['seed']}."


def in_turn(*replies):
    remaining = iter(replies)
    return lambda request: next(remaining)


def test_samples_come_in_one_request():
    with ScriptedLLM(lambda request: chat("A.", "B.", "C.")) as server:
        assert generator(server.url).generate(["who?"], 3) == [["A.", "B.", "C."]]
    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    assert (request.body["n"], request.body["temperature"], request.body["max_tokens"]) == (3, 0.95, 300)


@pytest.mark.parametrize(
    "answer_to_n",
    [
        chat("Text 1."),
        error(400, "'n' : number must be at most 1"),
        error(500, "Only one completion choice is allowed"),
        Reply({"detail": "Unsupported fields in the request: {'n'}"}, 422),
    ],
)
def test_n_ignored_or_refused(answer_to_n):
    with ScriptedLLM(
        lambda request: answer_to_n if "n" in request.body else chat(numbered(request))
    ) as server:
        writer = generator(server.url)
        assert writer.generate(["a"], 3) == [["Text 1.", "Text 2.", "Text 3."]]
        assert writer.generate(["b"], 2) == [["Text 1.", "Text 2."]]
    assert sum("n" in request.body for request in server.requests) == 1


def test_refused_options_are_dropped_and_remembered():
    def script(request):
        if "max_tokens" in request.body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return error(400, "Only the default (1) value is supported.", param="temperature")
        if "seed" in request.body:
            return error(400, 'Unknown name "seed": Cannot find field.')
        if request.body["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        return "Fine."

    with ScriptedLLM(script) as server:
        writer = generator(server.url, ASK)
        assert writer.generate(["a"], 1) == writer.generate(["b"], 1) == [["Fine."]]
    assert len(server.requests) == 6
    assert server.requests[-1].body["max_completion_tokens"] == ASK.max_tokens
    assert server.requests[-1].prompt == f"{ASK.system}\n\nb"


def test_a_complaint_about_one_question_changes_nothing_for_the_next():
    refusal = error(400, "max_tokens is not allowed with this prompt")
    with ScriptedLLM(lambda request: refusal if "odd" in request.prompt else "Fine.") as server:
        writer = generator(server.url)
        with pytest.raises(GenerationError, match="400"):
            writer.generate(["odd"], 1)
        writer.generate(["plain"], 1)
    assert "max_tokens" in server.requests[-1].body


@pytest.mark.parametrize(
    ("reply", "passages"),
    [
        (chat("<think>Lyon?</think>\nParis."), ["Paris."]),
        (chat("Lyon, maybe.\n</think>\n\nParis."), ["Paris."]),
        (chat("Paris.", reasoning_content="Lyon?"), ["Paris."]),
        (chat([{"type": "thinking", "thinking": "Lyon?"}, {"type": "text", "text": "Paris."}]), ["Paris."]),
        (chat("It is Paris. It lies on the", finish="length"), ["It is Paris."]),
        (chat("<think>Lyon, or", finish="length"), []),
        (chat("Okay, the user asks for a city. Lyon", finish="length"), []),
        (chat(""), []),
        (chat(None), []),
        (chat(None, refusal="No."), []),
        (chat("It is", finish="content_filter"), []),
        (chat("I don't know."), []),
    ],
)
def test_only_the_answer_becomes_a_passage(reply, passages):
    with ScriptedLLM(lambda request: reply) as server:
        assert generator(server.url).generate(["capital?"], 1) == [passages]


@pytest.mark.parametrize(
    ("starved", "whole"),
    [
        (chat("<think>Lyon, or", finish="length"), chat("<think>Lyon?</think>Paris.")),
        (chat("Let me see. Lyon. Or", finish="length"), chat("Let me see.</think>Paris.")),
        (chat(None, finish="length"), chat("Paris.", reasoning="Lyon?")),
    ],
)
@pytest.mark.parametrize("context", [2000, 100_000])
def test_a_reasoning_model_is_given_room(starved, whole, context):
    def script(request):
        if request.body["max_tokens"] > context:
            return error(400, f"This model's maximum context length is {context} tokens.")
        return whole if request.body["max_tokens"] > 1000 else starved

    with ScriptedLLM(script) as server:
        writer = generator(server.url)
        assert writer.generate(["a"], 1) == [["Paris."]]
        server.requests.clear()
        assert writer.generate(["b"], 1) == [["Paris."]]
    assert len(server.requests) == 1


def test_requests_overlap_and_results_keep_their_order():
    together = threading.Barrier(8, timeout=10)

    def script(request):
        together.wait()
        return request.prompt.splitlines()[-1]

    with ScriptedLLM(script) as server:
        assert generator(server.url).generate(MANY, 1) == [[question] for question in MANY]


def test_retry_after_is_obeyed():
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return "Fine." if len(arrivals) > 1 else error(429, "Quota per minute", {"retry-after": "1.2"})

    with ScriptedLLM(script) as server:
        assert generator(server.url).generate(["a"], 1) == [["Fine."]]
    assert arrivals[1] - arrivals[0] >= 1.2


def test_retry_after_may_be_a_date():
    date = email.utils.formatdate(time.time() + 1000, usegmt=True)
    assert 900 < _retry_after({"retry-after": date}) <= 1000
    assert _retry_after({"retry-after": "soon"}) is None


def test_a_long_retry_after_is_reported_and_respected():
    with ScriptedLLM(lambda request: error(429, "Slow down", {"retry-after": "3600"})) as server:
        writer = generator(server.url)
        for question in "ab":
            with pytest.raises(GenerationError, match="wait 3600 s"):
                writer.generate([question], 1)
    assert len(server.requests) == 1


def test_passing_faults_are_retried():
    with ScriptedLLM(in_turn(error(503, "Loading"), DROP, "Fine.")) as server:
        assert generator(server.url).generate(["a"], 1) == [["Fine."]]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401, "Incorrect API key provided"), "needs a key"),
        (error(400, "API key not valid."), "needs a key"),
        (error(403, "No access"), "may use this model"),
        (error(429, "Check your plan", {"retry-after": "1"}, code="insufficient_quota"), "quota is used up"),
        (error(429, "You exceeded your current quota"), "quota is used up"),
        (error(402, "Pay"), "quota is used up"),
        (error(404, "model 'scripted' not found"), "not found.*Check --llm"),
    ],
)
def test_a_hopeless_failure_stops_the_batch(reply, cause):
    with ScriptedLLM(lambda request: reply) as server, pytest.raises(ComboQAError, match=cause) as raised:
        generator(server.url).generate(MANY, 1)
    assert not isinstance(raised.value, GenerationError)
    assert len(server.requests) <= 8


def test_a_redirect_is_not_followed():
    with ScriptedLLM(lambda request: "Fine.") as other:
        moved = Reply({}, 307, {"location": f"{other.url}/chat/completions"})
        with ScriptedLLM(lambda request: moved) as server, pytest.raises(ComboQAError, match="307"):
            generator(server.url).generate(["a"], 1)
    assert not other.requests


@pytest.mark.parametrize(
    "reply", [error(400, "Filtered"), error(500, "Oops"), Reply(b"<html>"), Reply({"choices": []}), DROP]
)
def test_one_failed_question_loses_no_other(reply):
    with ScriptedLLM(lambda request: reply if "odd" in request.prompt else "Fine.") as server:
        writer = generator(server.url)
        with pytest.raises(GenerationError) as raised:
            writer.generate(["a", "odd", "b"], 1)
        assert raised.value.texts == [["Fine."], None, ["Fine."]]
        server.script = lambda request: "Mended."
        assert writer.generate(["a", "odd", "b"], 1) == [["Fine."], ["Mended."], ["Fine."]]


@pytest.mark.parametrize("name", ["scripted", None])
def test_a_server_that_is_down(name):
    with dead_url() as url, pytest.raises(GenerationError, match="cannot be reached"):
        generator(url, name=name).generate(MANY, 2)


def test_a_hung_server_is_waited_for_once(monkeypatch):
    monkeypatch.setenv("COMBOQA_LLM_TIMEOUT", "0.5")
    with ScriptedLLM(lambda request: server.closing.wait() and DROP) as server:
        writer = generator(server.url)
        for questions in (MANY, ["one more"]):
            with pytest.raises(GenerationError, match=r"no reply in 0\.5 s"):
                writer.generate(questions, 1)
        assert len(server.requests) <= 8


def test_the_servers_only_model_is_used():
    with ScriptedLLM(lambda request: "Fine.", models=["only"]) as server:
        generator(server.url, name=None).generate(["a"], 1)
        assert server.requests[0].body["model"] == "only"
        server.models = ["one", "two"]
        with pytest.raises(UsageError, match=r"one, two.*--llm"):
            generator(server.url, name=None).generate(["a"], 1)


@pytest.mark.parametrize("key", [KEY, ""])
def test_openai_variables_reach_no_other_host(monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "meant-for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: meant-for-openai\nAuthorization: meant-for-openai")
    monkeypatch.setenv("COMBOQA_API_KEY", key)
    with ScriptedLLM(lambda request: "Fine.") as server:
        generator(server.url).generate(["a"], 1)
    assert "meant-for-openai" not in server.sent
    assert server.requests[0].headers.get("authorization") == (f"Bearer {key}" if key else None)


def test_loopback_bypasses_a_proxy(monkeypatch):
    with ScriptedLLM(lambda request: "Proxy.") as proxy, ScriptedLLM(lambda request: "Direct.") as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert generator(server.url).generate(["a"], 1) == [["Direct."]]


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 429, 500])
def test_an_echoed_key_goes_nowhere(monkeypatch, caplog, generations, status):
    monkeypatch.setenv("COMBOQA_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    echo = f"{'x' * 180} {KEY}"
    reply = chat(echo) if status == 200 else error(status, echo, {"retry-after": "0"})
    with ScriptedLLM(lambda request: reply) as server:
        try:
            shown = str(generator(server.url).generate(["a"], 1))
        except ComboQAError as failure:
            shown = "".join(traceback.format_exception(failure))
    stored = "".join(path.read_text() for path in generations.rglob("*.json"))
    assert KEY in server.sent
    assert KEY[:12] not in shown + stored + caplog.text


def test_nothing_is_sent_when_nothing_is_wanted():
    with ScriptedLLM(lambda request: "Fine.") as server:
        assert generator(server.url).generate([], 3) == []
        assert generator(server.url).generate(["a"], 0) == [[]]
    assert not server.requests
