"""An OpenAI-compatible server on loopback that replies as a test tells it to, and records what it was sent.

    with ScriptedLLM(lambda request: "It opened in 2016.") as server:
        load_model(None, server.url) ...
        assert "secret" not in server.sent

A script returns a text (repeated `n` times), or a Reply from `chat` or `error`.
"""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        """The last message."""
        return self.body["messages"][-1]["content"]


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


DROP = Reply(None)
"""Closes the connection without a word."""


def chat(*texts, finish="stop", logprobs=None, **message):
    """A completion with one choice for each text. `logprobs` is a list of {token: log-probability}."""
    tokens = [
        {"token": next(iter(step)), "logprob": next(iter(step.values()))}
        | {"top_logprobs": [{"token": token, "logprob": value} for token, value in step.items()]}
        for step in logprobs or ()
    ]
    choices = [
        {
            "index": index,
            "finish_reason": finish,
            "message": {"role": "assistant", "content": text, **message},
            "logprobs": {"content": tokens} if tokens else None,
        }
        for index, text in enumerate(texts)
    ]
    return Reply({"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": choices})


def error(status, message, headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


@contextlib.contextmanager
def dead_url():
    """The URL of a port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"


class ScriptedLLM:
    def __init__(self, script, models=("scripted",)):
        self.script, self.models = script, models
        self.requests = []
        """The chat requests, in order of arrival."""
        self.closing = threading.Event()
        """A script that should hang waits for this."""
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def sent(self):
        """Everything that was received, as one text."""
        return json.dumps([vars(request) for request in self.requests], ensure_ascii=False)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = [{"id": name, "object": "model"} for name in self.server.owner.models]
        self._send(Reply({"object": "list", "data": models}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.owner.requests.append(request)
        reply = self.server.owner.script(request)
        if reply is not DROP:
            self._send(chat(*[reply] * body.get("n", 1)) if isinstance(reply, str) else reply)

    def _send(self, reply):
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        # The client may have given up.
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            headers = {"content-type": "application/json", "content-length": len(data)} | reply.headers
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass
