"""Opening the port, and serving on it until told to stop."""

import os
import socket
from collections.abc import Sequence
from ipaddress import ip_address

import uvicorn

from comboqa.errors import ComboQAError, UsageError
from comboqa.server.app import create_app
from comboqa.server.guard import Access, Guard
from comboqa.server.service import Service
from comboqa.server.work import WorkQueue

_SHORTEST_TOKEN = 16
_GRACE_SECONDS = 30
_MAKE_A_TOKEN = "Set COMBOQA_TOKEN to a long random secret, such as `openssl rand -hex 24` prints"


def open_port(host: str, port: int, token: str, names: Sequence[str]) -> tuple[socket.socket, Access]:
    """The listening socket, and who may use it. Without a token, only this machine is let in."""
    if token and (len(token) < _SHORTEST_TOKEN or not all("!" <= letter <= "~" for letter in token)):
        raise UsageError(
            f"The token must be {_SHORTEST_TOKEN} or more ASCII characters, with no space. {_MAKE_A_TOKEN}."
        )
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise UsageError(f"--host {host!r} is not an address. Give one such as 127.0.0.1.") from None
    if not token and (names or not ip_address(address[0]).is_loopback):
        option = f"--allow-host {names[0]}" if names else f"--host {host}"
        raise UsageError(
            f"{option} would let other machines read your documents, so it needs a token. "
            f"{_MAKE_A_TOKEN}, or leave that option out."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise ComboQAError(
            f"Cannot listen on {host}, port {port} ({os.strerror(error.errno or 0)}). "
            "Give another --port or --host."
        ) from None
    # Connections inherit this. Without it, each reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, Access(token, tuple(name.lower() for name in (host, *names)))


def url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = "localhost" if ip_address(host).is_unspecified else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """On stopping, it finishes the requests that have begun and turns away those that wait."""

    def __init__(self, service: Service, access: Access, queue: WorkQueue) -> None:
        self._queue = queue
        config = uvicorn.Config(
            Guard(create_app(service, queue), access),
            lifespan="off",
            ws="none",
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._queue.close()
        await super().shutdown(sockets)
