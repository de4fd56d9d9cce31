"""Each mistake in reaching a bucket gets one message, with no secret in it. No request leaves loopback."""

import socket
from pathlib import Path

import pytest
from index_contents import write
from s3_relay import answering
from s3_server import SECRET, free_ports

from comboqa.cli.main import run
from comboqa.index.s3 import settings


@pytest.fixture
def refusal(bucket, capfd, monkeypatch):
    """What `index` says, given these variables; None unsets one."""

    def said(location=bucket, **variables):
        for name, value in variables.items():
            monkeypatch.delenv(name) if value is None else monkeypatch.setenv(name, value)
        write(Path(), {"a.txt": "Alpha."})
        assert run(["index", "a.txt", "--no-embed", "--index", location]) in (1, 2)
        message = " ".join(capfd.readouterr().err.split())
        assert message.startswith("Error: ")
        assert SECRET not in message
        assert list(Path().iterdir()) == [Path("a.txt")]
        return message

    return said


def error(status, code):
    body = f"<?xml version='1.0'?><Error><Code>{code}</Code><Token>{SECRET}</Token></Error>"
    return status, {}, body.encode()


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("s3://no-such-bucket/index", "has no such bucket"),
        ("gs://indexes/index", "starts with gs://, which is not supported"),
        (f"http://writer:{SECRET}@127.0.0.1/indexes", "goes in AWS_ENDPOINT_URL"),
        (f"s3://writer:{SECRET}@indexes/index", "Keys go in AWS_ACCESS_KEY_ID"),
        ("s3://", "not of the form"),
        ("s3://indexes/a/../b", "not of the form"),
        ("s3://indexes/a#b", "not of the form"),
    ],
)
def test_a_wrong_location(refusal, location, message):
    assert message in refusal(location)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("AWS_ACCESS_KEY_ID", "stranger", "rejects the keys"),
        ("AWS_SECRET_ACCESS_KEY", f"{SECRET}-mistyped", "rejects the keys"),
        ("AWS_SECRET_ACCESS_KEY", f"{SECRET}\r", "AWS_SECRET_ACCESS_KEY is empty, or holds a space"),
        ("AWS_SECRET_ACCESS_KEY", None, "Set both"),
        ("AWS_ALLOW_HTTP", None, "unencrypted. Use https, or set AWS_ALLOW_HTTP=true"),
        ("AWS_ENDPOINT_URL", "127.0.0.1:1", "not of the form https://HOST"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:99999", "not of the form https://HOST"),
        ("AWS_ENDPOINT_URL", f"http://writer:{SECRET}@127.0.0.1:1", "not of the form https://HOST"),
        ("AWS_REGION", "us/east", "not the name of a region"),
    ],
)
def test_a_wrong_variable(refusal, variable, value, message):
    assert message in refusal(**{variable: value})


def test_no_credentials_on_a_machine_that_has_no_role(refusal):
    def no_role(request, body):
        asked.append(request.path)
        return 404, {}, b""

    asked = []
    with answering(no_role) as mock:
        message = refusal(AWS_METADATA_ENDPOINT=mock, AWS_ACCESS_KEY_ID=None, AWS_SECRET_ACCESS_KEY=None)
    assert "no credentials were found. Set AWS_ACCESS_KEY_ID" in message
    assert asked == ["/latest/api/token"]


def test_a_server_that_is_down_or_silent(refusal, monkeypatch):
    assert "does not answer" in refusal(AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_ports(1)[0]}")
    monkeypatch.setattr(settings, "_SILENT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "does not answer" in refusal(AWS_ENDPOINT_URL=f"http://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(301, "PermanentRedirect"), "not in the region us-east-1"),
        (error(400, "ExpiredToken"), "Renew AWS_SESSION_TOKEN"),
        (error(403, "AccessDenied"), "may list the bucket"),
        (error(500, "InternalError"), "Check the server"),
        ((404, {}, b"<html>Not an S3 server</html>"), "Check the server and AWS_ENDPOINT_URL"),
    ],
)
def test_a_refusal_of_the_servers(refusal, reply, message):
    with answering(lambda request, body: reply) as endpoint:
        assert message in refusal(AWS_ENDPOINT_URL=endpoint)


def test_a_server_that_ignores_conditions_is_given_no_index(refusal):
    def careless(request, body):
        if request.command == "PUT":
            written.append(Path(request.path).name)
            return 200, {"ETag": '"any"'}, b""
        return (200, {}, b"<ListBucketResult/>") if "?" in request.path else error(404, "NoSuchKey")

    written = []
    with answering(careless) as endpoint:
        assert "lacks conditional writes" in refusal(AWS_ENDPOINT_URL=endpoint)
    assert set(written) == {"comboqa-index.clock"}
