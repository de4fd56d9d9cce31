"""The HTTP API, on a real server with the default models."""

import json
from pathlib import Path

import jsonschema
import pytest
from scripted_llm import ScriptedLLM
from server.staged import ANSWERS, Staged

from comboqa.cli.main import run
from comboqa.options import MAX_PASSAGES, MAX_QUESTION_CHARACTERS, MAX_RESULTS, Options
from comboqa.server.schemas import MAX_BODY_BYTES
from comboqa.server.service import Service

LYON = "When did the Lyon plant open?"
DAM = "When was the Orla dam finished?"
JSON = {"Content-Type": "application/json"}
NEVER = Options(generate="never")


def found(client, query="plant", **fields):
    reply = client.post("/search", json={"query": query, **fields})
    return {Path(passage["source"]).name for passage in reply.raise_for_status().json()}


def described(client, shape):
    """The published schema of a reply, with no field allowed that it does not name."""
    shapes = client.get("/openapi.json").json()["components"]["schemas"]
    closed = {name: {"additionalProperties": False} | each for name, each in shapes.items()}
    return {"$ref": f"#/components/schemas/{shape}", "components": {"schemas": closed}}


@pytest.mark.parametrize(
    ("command", "method", "body"),
    [
        (["ask", LYON, "--generate", "never"], "POST", {"question": LYON}),
        (["search", "silk mill", "-k", "3"], "POST", {"query": "silk mill", "k": 3}),
        (["status"], "GET", None),
    ],
    ids=["ask", "search", "status"],
)
def test_replies_are_what_the_command_line_prints(client, qa, monkeypatch, capsys, command, method, body):
    monkeypatch.setattr("comboqa.api.ComboQA", lambda index, **models: qa)
    assert run([*command, "--json", "--index", qa.status().location]) == 0
    assert client.request(method, f"/{command[0]}", json=body).json() == json.loads(capsys.readouterr().out)


def test_the_schema_describes_the_replies(qa, serve):
    client = serve(Staged(qa))
    schema = described(client, "Answer")
    for answer in ANSWERS:
        jsonschema.validate(
            client.post("/ask", json={"question": answer.question, "explain": True}).json(), schema
        )
    for address, shape in {"/status": "Status", "/files": "Files", "/health": "Health"}.items():
        jsonschema.validate(client.get(address).json(), described(client, shape))


def test_filters_narrow_a_search(client, examples):
    assert found(client, kinds=["table"]) == {"plants.csv"}
    assert found(client, within=[str(examples / "history.txt")]) == {"history.txt"}
    assert [Path(file["source"]).name for file in client.get("/files?match=S.CSV").json()["files"]] == [
        "plants.csv"
    ]


def test_a_request_with_its_own_passages_needs_no_index(serve, sharing_models):
    client = serve(Service(sharing_models("index"), Options()))
    ctxs = [{"title": "Orla dam", "text": "The dam was finished in 1962."}]
    asked = {"question": DAM, "ctxs": ctxs, "generated": ["The Orla dam was finished in 1950."]}
    record = client.post("/ask", json=asked).json()
    assert (record["answer"], record["conflicts"][0]["claim"]) == ("1962", "1950")


def test_changes_to_the_index_are_seen_without_a_restart(serve, sharing_models):
    client, indexer = serve(Service(sharing_models("index"), NEVER)), sharing_models("index")
    empty = client.post("/ask", json={"question": DAM})
    assert (empty.status_code, "comboqa index" in empty.json()["detail"]) == (409, True)

    Path("dam.txt").write_text("The Orla dam was finished in 1962.")
    Path("mill.txt").write_text("The mill grinds rye.")
    indexer.index("dam.txt", "mill.txt")
    assert client.post("/ask", json={"question": DAM}).json()["answer"] == "1962"

    indexer.remove("dam.txt")
    assert found(client, DAM) == {"mill.txt"}
    assert client.get("/status").json()["files"] == 1


def test_a_file_that_is_added_to_a_served_folder_is_found(serve, sharing_models):
    Path("papers").mkdir()
    Path("papers/mill.txt").write_text("The mill grinds rye.")
    service = Service(sharing_models("index"), NEVER, [Path("papers")])
    service.start()
    client = serve(service)
    assert client.get("/files").json()["total"] == 1

    Path("papers/dam.txt").write_text("The Orla dam was finished in 1962.")
    assert "dam.txt" in found(client, DAM)
    assert client.get("/files").json()["total"] == 2


def test_with_paths_nothing_else_of_the_index_is_served(serve, sharing_models):
    for name in ("public/plant.txt", "private/pay.txt", "private/scan.tiff"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"The plant keeps {name}.")
    qa = sharing_models("index")
    qa.index("private")
    client = serve(Service(qa, NEVER, [Path("public")]))
    assert found(client) == found(client, within=["."]) == found(client, within=["/"]) == {"plant.txt"}
    for outside in ("private", "public/../private/pay.txt"):
        assert client.post("/search", json={"query": "plant", "within": [outside]}).status_code == 422
    assert "private" not in client.get("/status").text + client.get("/files").text


def test_a_request_cannot_have_a_file_read(client):
    Path("secret.txt").write_text("The Orla dam was finished in 1962.")
    existing, missing = (
        client.post("/ask", json={"question": DAM, "within": [name]}) for name in ("secret.txt", "absent.txt")
    )
    assert existing.status_code == 422
    assert existing.text.replace("secret", "absent") == missing.text
    assert "secret" not in client.get("/files").text


@pytest.mark.parametrize("field", ["llm_url", "llm", "reader", "verdict", "index", "paths"])
def test_a_request_cannot_name_a_model_a_url_or_an_index(client, field):
    with ScriptedLLM(lambda request: "2016") as model:
        reply = client.post("/ask", json={"question": LYON, field: model.url})
    assert (reply.status_code, model.requests) == (422, [])
    assert f"{field!r} is not a field" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("address", "body", "named"),
    [
        ("/ask", {}, "question"),
        ("/ask", [LYON], "JSON object"),
        ("/ask", {"question": 7}, "string"),
        ("/ask", {"question": " ? "}, "empty"),
        ("/ask", {"question": "a" * (MAX_QUESTION_CHARACTERS + 1)}, "limit is 20,000"),
        ("/ask", {"question": "Who is \ud83d?"}, "Unicode"),
        ("/ask", {"question": LYON, "\ud83d": 1}, "JSON object"),
        ("/ask", {"question": LYON, "passages": MAX_PASSAGES + 1}, "passages"),
        ("/ask", {"question": LYON, "ctxs": [{"text": "a"}] * (MAX_PASSAGES + 1)}, "ctxs"),
        ("/ask", {"question": LYON, "kinds": ["image"]}, "'table'"),
        ("/ask", {"question": LYON, "within": ["a\0b"]}, "No indexed file"),
        ("/ask", {"question": LYON, "generate": "always"}, "--generate never"),
        ("/search", {"query": ""}, "empty"),
        ("/search", {"query": "plant", "k": MAX_RESULTS + 1}, "1000"),
        ("/page/ask", {"question": ""}, "empty"),
    ],
)
def test_a_bad_request_is_told_its_mistake(client, address, body, named):
    reply = client.post(address, content=json.dumps(body), headers=JSON)
    assert reply.status_code == 422
    assert named in reply.json()["detail"]


@pytest.mark.parametrize(
    ("content", "headers", "status", "named"),
    [
        (b'{"question": ', JSON, 422, "not valid JSON"),
        (b'{"question": "\xe9t\xe9"}', JSON, 400, "UTF-8"),
        (b"[" * 100_000, JSON, 400, "JSON"),
        (b'{"question": "Who?"}', {"Content-Type": "text/plain"}, 422, "application/json"),
        (b" " * (MAX_BODY_BYTES + 1), JSON, 413, "1,000,000"),
        ([b" " * MAX_BODY_BYTES, b"{}"], JSON, 413, "1,000,000"),
    ],
    ids=["cut short", "Latin-1", "deep", "plain text", "large", "large in chunks"],
)
def test_a_bad_body_is_told_its_mistake(client, content, headers, status, named):
    reply = client.post("/ask", content=content, headers=headers)
    assert reply.status_code == status
    assert named in reply.json()["detail"]


@pytest.mark.parametrize(
    ("address", "status"), [("/ask", 405), ("/docs", 404), ("/static/%2e%2e/app.py", 404)]
)
def test_a_wrong_address_gets_a_sentence(client, address, status):
    reply = client.get(address)
    assert (reply.status_code, reply.json()["detail"][-1]) == (status, ".")


def test_a_bug_is_a_500_that_tells_nothing_and_frees_its_place(qa, serve):
    client = serve(Staged(qa), workers=1, waiting=0)
    reply = client.post("/ask", json={"question": "Unstaged?"}, headers={"Connection": "close"})
    assert (reply.status_code, "KeyError" in reply.text) == (500, False)
    assert client.post("/ask", json={"question": LYON}).status_code == 200
