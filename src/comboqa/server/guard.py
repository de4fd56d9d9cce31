"""Who may talk to the server. Any site's page can make a browser call localhost, so loopback is no shield."""

import secrets
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comboqa.server.problems import TOO_LARGE, Refusal
from comboqa.server.schemas import MAX_BODY_BYTES

_HEADERS = {
    # With Trusted Types required and none allowed, the browser itself refuses to parse a string as markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Replies quote the user's documents, which a browser must not keep on disk.
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    token: str = field(default="", repr=False)
    names: tuple[str, ...] = ()
    """Host names that the server answers to, besides localhost; in lower case."""

    def refusal(self, path: str, headers: Headers) -> Refusal | None:
        host = headers.get("host", "").lower()
        if not self._answers_to(host):
            return Refusal(
                403,
                f"This server does not answer to the host {host!r}. "
                "Call it as localhost, or start it with COMBOQA_TOKEN and --allow-host.",
            )
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return Refusal(403, f"A page from {origin!r} may not call this server. Only its own page may.")
        # The page's own files hold nothing of the user's, and the page is where the token is typed.
        is_open = path in ("/", "/health") or path.startswith("/static/")
        if self.token and not is_open and not self._bears_token(headers.get("authorization", "")):
            return Refusal(
                401,
                "This server needs its token. Send the header Authorization: Bearer TOKEN.",
                {"WWW-Authenticate": "Bearer"},
            )
        return Refusal(413, TOO_LARGE) if int(headers.get("content-length", 0)) > MAX_BODY_BYTES else None

    def _answers_to(self, host: str) -> bool:
        """Another site can point a name of its own at this machine (DNS rebinding), but not a number."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", *self.names) or ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return False

    def _bears_token(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        matches = secrets.compare_digest(given.strip().encode(), self.token.encode())
        return matches and scheme.lower() == "bearer"


class Guard:
    """Lets in what `access` allows, and puts the protective headers on every reply."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._access.refusal(scope["path"], Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send_protected)
