"""Where a model server is, and what may be sent to it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from comboqa.errors import UsageError

_TIMEOUT = 120.0
# Local servers are often given a placeholder such as "none" for a key, which may be a word of a passage.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(default="", repr=False)
    timeout: float = _TIMEOUT
    """Seconds to wait for a reply."""

    @classmethod
    def parse(cls, url: str, environment: Mapping[str, str]) -> Self:
        url = _base_url(url)
        names = ["COMBOQA_API_KEY", "OPENAI_API_KEY"] if is_openai(url) else ["COMBOQA_API_KEY"]
        name = next((name for name in names if environment.get(name, "").strip()), names[0])
        key = environment.get(name, "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise UsageError(f"{name} holds spaces or characters that no key has. Copy the key again.")
        return cls(url, key, _timeout(environment))

    def without_key(self, text: str) -> str:
        """Servers echo what they were sent, in errors above all."""
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text

    def quote(self, message: str) -> str:
        """A server's message, fit for one line of an error."""
        message = self.without_key(message)
        if self.key:
            message = re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", "[key]", message)
        return "".join(filter(str.isprintable, " ".join(message.split())))[:200].rstrip(".")


def is_openai(url: str) -> bool:
    """Whether this is OpenAI's own service, or one of its regions."""
    parts = urlsplit(url)
    return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")


def _base_url(given: str) -> str:
    # No message repeats the URL before it is known to hold no secret.
    if re.search(r"[@?#]", given):
        raise UsageError(
            "--llm-url holds a login or a query. Give the bare URL, and put the key in COMBOQA_API_KEY."
        )
    try:
        parts = urlsplit(given.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[^\s\\]+", given.strip()):
        raise UsageError(f"--llm-url is {given!r}. Expected a URL such as http://localhost:11434/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    return parts._replace(path=path).geturl()


def _timeout(environment: Mapping[str, str]) -> float:
    given = environment.get("COMBOQA_LLM_TIMEOUT") or _TIMEOUT
    try:
        if 0 < float(given) < math.inf:
            return float(given)
    except ValueError:
        pass
    raise UsageError(f"COMBOQA_LLM_TIMEOUT is {given!r}. Expected a number of seconds, such as 300.")
