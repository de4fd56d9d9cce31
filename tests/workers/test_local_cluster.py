import ipaddress
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from index_contents import corpus
from scripted_llm import dead_url

from comboqa.cli.main import run

COMMAND = [Path(sys.executable).with_name("comboqa"), "index", "notes.jsonl", "--ray", "--json"]


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_it_keeps_to_loopback_and_ctrl_c_leaves_nothing(guarded):
    Path("notes.jsonl").write_text(corpus(f"Note {number} " * 40 for number in range(4_000)))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    with subprocess.Popen(
        COMMAND,
        env=environment | guarded | {"COMBOQA_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # Started in the background, the tests would hand on a Ctrl-C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            driver, deadline = psutil.Process(command.pid), time.monotonic() + 300
            while not any(each.name().startswith("ray::MapBatch") for each in driver.children(True)):
                assert command.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            started = [driver, *driver.children(recursive=True)]
            sockets = [socket for each in started for socket in each.net_connections()]
            (raylet,) = (each for each in started if each.name() == "raylet")
            folder = Path(dict(word.partition("=")[::2] for word in raylet.cmdline())["--temp_dir"])
            logs = {file.stem for file in folder.glob("session_latest/logs/*")}
            assert (raylet.environ()["RAY_AUTH_MODE"], folder.parent.stat().st_mode & 0o077) == ("token", 0)
            os.killpg(command.pid, signal.SIGINT)
            out, error = command.communicate(timeout=120)
        finally:
            command.kill()

    assert sum(socket.status == psutil.CONN_LISTEN for socket in sockets) >= 4
    assert all(is_loopback(end.ip) for socket in sockets for end in (socket.laddr, socket.raddr) if end)
    assert "gcs_server" in logs and "dashboard" not in logs
    assert (command.returncode, out, error.strip()) == (130, b"", b"")
    _, alive = psutil.wait_procs(started[1:], timeout=30)
    assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    assert not folder.parent.exists()


@pytest.mark.parametrize(("scheme", "status", "named"), [("", 1, "refused"), ("ray://", 2, "HOST:PORT")])
def test_a_bad_address_gets_one_line(guarded, scheme, status, named):
    Path("notes.jsonl").write_text(corpus(["A note."]))
    with dead_url() as url:
        address = {"RAY_ADDRESS": scheme + url.split("/")[2]}
        result = subprocess.run(COMMAND, env=os.environ | guarded | address, capture_output=True, text=True)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (status, "", 1)
    assert "RAY_ADDRESS" in result.stderr and named in result.stderr


def test_without_the_extra_the_install_command_is_given(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert run(["index", ".", "--ray"]) == 1
    assert 'pip install ".[ray]"' in capsys.readouterr().err
