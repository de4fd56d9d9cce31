"""Who is let in. Every request goes to the test's own server, whatever its headers claim."""

import socket

import pytest

from comboqa.cli.main import run
from comboqa.options import Options
from comboqa.server.service import Service

TOKEN = "0123456789abcdef"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8765", 200),
        ("LOCALHOST", 200),
        ("[::1]:8765", 200),
        ("rebound.example", 403),
        ("localhost.rebound.example", 403),
        ("127.0.0.1.rebound.example", 403),
        ("192.0.2.1", 403),
        ("[", 403),
    ],
)
def test_only_this_machines_names_are_answered(client, host, status):
    assert client.get("/status", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("origin", ["https://other.example", "http://127.0.0.1", "null"])
def test_another_sites_page_is_refused(client, origin):
    for method in ("POST", "OPTIONS"):
        reply = client.request(method, "/search", json={"query": "plant"}, headers={"Origin": origin})
        assert (reply.status_code, "access-control-allow-origin" in reply.headers) == (403, False)


def test_replies_are_not_to_be_stored_framed_or_embedded(client):
    headers = client.get("/status").headers
    assert (headers["cache-control"], headers["cross-origin-resource-policy"]) == ("no-store", "same-origin")
    assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]


def test_a_token_guards_all_but_the_empty_page_and_health(qa, serve):
    client = serve(Service(qa, Options()), token=TOKEN, names=["QA.example"])
    for address in ("/", "/health", "/static/main.js"):
        assert client.get(address).status_code == 200
    for address in ("/ask", "/search", "/page/ask"):
        assert client.post(address, json={}).status_code == 401
    for address in ("/status", "/files", "/openapi.json", "/page/settings"):
        assert client.get(address).status_code == 401
        assert client.get(address, headers=BEARER).status_code == 200
    for wrong in (TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}", "Bearer", "Bearer é".encode()):
        assert client.get("/status", headers={"Authorization": wrong}).status_code == 401
    assert client.get("/static/%2e%2e/status").status_code == 404

    hosts = {"qa.example:443": 200, "192.0.2.1": 200, "other.example": 403}
    assert {
        host: client.get("/status", headers=BEARER | {"Host": host}).status_code for host in hosts
    } == hosts


@pytest.mark.parametrize(
    ("options", "token", "named"),
    [
        (["--host", "0.0.0.0"], "", "needs a token"),
        (["--allow-host", "qa.example"], "", "needs a token"),
        ([], "short", "16 or more"),
        (["--host", "not..a.host"], "", "not an address"),
    ],
)
def test_an_unsafe_or_wrong_start_is_refused(monkeypatch, capsys, options, token, named):
    monkeypatch.setenv("COMBOQA_TOKEN", token)
    monkeypatch.delattr(socket, "create_server")
    assert run(["serve", "--port", "0", *options]) == 2
    assert named in capsys.readouterr().err


def test_a_port_in_use_gets_one_line(client, capsys):
    assert run(["serve", "--port", str(client.base_url.port)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "--port" in line
