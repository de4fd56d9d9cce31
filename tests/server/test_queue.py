"""Overload, clients that leave, and stopping."""

import json
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from server.staged import OVERRULED, PATIENCE, Staged, wait_until_holding

from comboqa.server.listen import open_port

ASKED = {"question": OVERRULED.question}


def test_replies_are_not_held_back_for_an_acknowledgement():
    listener, _ = open_port("127.0.0.1", 0, "", [])
    with listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.fixture
def busy(qa, serve):
    """A server with one worker, which is held in a question, and one place to wait."""
    service = Staged(qa)
    service.go.clear()
    client = serve(service, workers=1, waiting=1)
    with ThreadPoolExecutor() as others:

        def ask():
            return others.submit(client.post, "/ask", json=ASKED)

        first = ask()
        assert service.begun.acquire(timeout=PATIENCE)
        yield service, client, ask, first
        service.go.set()


def test_a_full_queue_says_when_to_come_back(busy):
    service, client, ask, first = busy
    second = ask()
    wait_until_holding(client, 2)
    for address, body in {"/ask": ASKED, "/page/ask": ASKED, "/search": {"query": "plant"}}.items():
        refused = client.post(address, json=body)
        assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    assert client.get("/status").status_code == 200
    service.go.set()
    assert [reply.result().json()["answer"] for reply in (first, second)] == ["2019", "2019"]
    assert ask().result().status_code == 200


@pytest.mark.parametrize("address", ["/ask", "/page/ask"])
def test_a_client_that_leaves_gives_up_its_place(busy, address):
    service, client, _, first = busy
    body = json.dumps(ASKED)
    head = f"POST {address} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    with socket.create_connection((client.base_url.host, client.base_url.port)) as leaving:
        leaving.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_until_holding(client, 2)
    wait_until_holding(client, 1)
    service.go.set()
    first.result()
    wait_until_holding(client, 0)
    assert len(service.asked) == 1


def test_stopping_finishes_what_has_begun_and_turns_away_what_waits(busy):
    service, client, ask, first = busy
    second = ask()
    wait_until_holding(client, 2)
    with ThreadPoolExecutor() as operator:
        stopping = operator.submit(client.stop)
        assert (second.result().status_code, "Retry-After" in second.result().headers) == (503, True)
        assert not stopping.done()
        service.go.set()
    assert first.result().json()["answer"] == "2019"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_serves_on_loopback_and_ends_quietly(stop):
    command = [Path(sys.executable).with_name("comboqa"), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            assert httpx2.get(f"{url}/health", timeout=PATIENCE, trust_env=False).json()["status"] == "ok"
            process.send_signal(stop)
            assert process.communicate(timeout=PATIENCE) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 0
