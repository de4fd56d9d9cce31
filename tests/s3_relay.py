"""Loopback servers that stand between a client and the S3 server, or in its place."""

import http.client
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def answering(reply):
    """Gives the address of a server that answers with `reply(request, body)`: status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            status, headers, body = reply(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response_only(status)
            for name, value in ({"Content-Length": len(body)} | headers | {"Connection": "close"}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer  # noqa: N815

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def passed_on(endpoint, request, body):
    """The real server's answer. The Host header goes along as it is, so the signature holds."""
    connection = http.client.HTTPConnection(endpoint.removeprefix("http://"))
    try:
        connection.request(request.command, request.path, body, dict(request.headers))
        reply = connection.getresponse()
        headers = {name: value for name, value in reply.getheaders() if name != "Transfer-Encoding"}
        return reply.status, headers, reply.read()
    finally:
        connection.close()
