"""A real S3 server on loopback, SeaweedFS, and fixtures that point the AWS variables at it alone."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import pytest
from obstore.exceptions import BaseError
from obstore.store import S3Store

BUCKET = "indexes"
SECRET = "dummy-secret"
_INSTALLED = Path(__file__).parents[1] / ".venv" / "seaweedfs" / "bin"
_RIGHTS = {"writer": ["Admin", "Read", "List", "Write", "Tagging"], "reader": ["Read", "List"]}
_SERVICES = ("master", "volume", "filer", "s3")


def free_ports(count):
    with ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def settings(endpoint):
    """Everything is given, so that no client looks elsewhere."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "writer",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_METADATA_ENDPOINT": endpoint,
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


@contextmanager
def seaweedfs(weed):
    """Starts a server with the keys `writer` and `reader`. Gives a function that waits for its address."""
    # Not under pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": SECRET}], "actions": actions}
            for name, actions in _RIGHTS.items()
        ]
        Path(folder, "keys.json").write_text(json.dumps({"identities": identities}))
        names = [f"{service}.{port}" for service in _SERVICES for port in ("port", "port.grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        flags = {
            **ports,
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.electionTimeout": "500ms",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "filer.localSocket": f"{folder}/filer.sock",
            "s3": "true",
            "s3.config": f"{folder}/keys.json",
            "s3.localSocket": f"{folder}/s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [weed, "-logtostderr", "server", *(f"-{name}={value}" for name, value in flags.items())]
        log = Path(folder, "log")
        with log.open("w") as output:
            server = subprocess.Popen(command, cwd=folder, env={"HOME": folder}, stdout=output, stderr=output)
        try:
            endpoint = f"http://127.0.0.1:{ports['s3.port']}"
            yield lambda: _when_writable(server, endpoint, log)
        finally:
            server.kill()
            server.wait()
            # No flag moves these sockets into the folder.
            for service in _SERVICES:
                Path(f"/tmp/seaweedfs-{service}-grpc-{ports[f'{service}.port.grpc']}.sock").unlink(
                    missing_ok=True
                )


def _when_writable(server, endpoint, log):
    """The first write of an administrator also makes the bucket."""
    objects = S3Store(
        BUCKET,
        config={
            "endpoint": endpoint,
            "region": "us-east-1",
            "access_key_id": "writer",
            "secret_access_key": SECRET,
        },
        client_options={"allow_http": True},
        retry_config={"max_retries": 0},
    )
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            # While it warms up, it takes one write and holds the next.
            for name in ("first", "second"):
                objects.put(name, b"ready")
            return endpoint
        except (BaseError, FileNotFoundError):
            time.sleep(0.1)
    pytest.fail(f"SeaweedFS did not start:\n{log.read_text()[-3_000:]}")


@pytest.fixture(scope="session")
def s3_server_started():
    weed = shutil.which("weed", path=_INSTALLED) or shutil.which("weed")
    with seaweedfs(weed) if weed else nullcontext() as address:
        yield address


@pytest.fixture(scope="session", autouse=True)
def s3_server_started_early(request):
    """SeaweedFS warms up for 15 seconds, which it can do during other tests."""
    if any("s3_server" in test.fixturenames for test in request.session.items):
        request.getfixturevalue("s3_server_started")


@pytest.fixture(scope="session")
def s3_server(s3_server_started):
    """The server's address."""
    if not s3_server_started:
        missing = "SeaweedFS (weed) is neither on the PATH nor in .venv/seaweedfs/bin; see CONTRIBUTING.md"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    return s3_server_started()


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The location of a new index."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in settings(s3_server).items():
        monkeypatch.setenv(name, value)
    return f"s3://{BUCKET}/team/{uuid.uuid4().hex}"
