"""Calls to an OpenAI-compatible server: which failures to wait out, which to report, and which end a run."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import openai

from comboqa.errors import ComboQAError, GenerationError
from comboqa.generate.endpoint import Endpoint, is_openai

_CONNECT_SECONDS = 5.0
_ATTEMPTS = 3
_ATTEMPTS_WHEN_LIMITED = 6
_FIRST_DELAY = 0.25
_LONGEST_DELAY = 60.0
_FAILURES_BEFORE_REST = 3
# After a failure that took t seconds, calls fail at once for 10 t. A dead server then costs a tenth of a run
# at most, and one that merely refused the connection is used again as soon as it is back.
_REST_FACTOR = 10
_LONGEST_REST = 900.0

_PLAIN_HEADERS = {"accept", "accept-encoding", "connection", "content-length", "content-type", "host"}
_NO_CREDIT = re.compile(r"insufficient.(?:quota|credit|balance|funds)|credit balance is", re.IGNORECASE)
# Some servers answer 500 to an option that they lack.
_UNSUPPORTED = re.compile(r"unsupported|not supported|only one completion", re.IGNORECASE)
_BAD_KEY = re.compile(r"(?:invalid|incorrect).api.key|api.key.(?:not.valid|invalid)", re.IGNORECASE)


class RejectedError(GenerationError):
    """The server would not take this request, though it might take it in another form."""

    def __init__(self, message: str, complaint: str) -> None:
        super().__init__(message)
        self.complaint = complaint


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._server = f"The model server at {endpoint.url}"
        parts = urlsplit(endpoint.url)
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            # Left empty, the SDK would take OPENAI_API_KEY, whatever the host.
            api_key=endpoint.key or "none",
            # Its own retries would wait out an exhausted quota, and cannot be stopped.
            max_retries=0,
            timeout=openai.Timeout(endpoint.timeout, connect=min(endpoint.timeout, _CONNECT_SECONDS)),
            http_client=openai.DefaultHttpxClient(
                event_hooks={"request": [self._set_headers]},
                follow_redirects=False,
                # What is meant for this machine must not leave it through HTTP_PROXY.
                trust_env=parts.hostname not in ("localhost", "127.0.0.1", "::1") or parts.scheme == "https",
            ),
        )
        self._last_success = self._paused_until = -math.inf
        self._rest = -math.inf, ""
        self._failures = 0

    def model_names(self) -> list[str]:
        match self._call(lambda: self._client.get("/models", cast_to=str), threading.Event()):
            case {"data": list(models)}:
                return [str(model["id"]) for model in models if isinstance(model, dict) and "id" in model]
        return []

    def chat(self, body: Mapping[str, Any], stop: threading.Event) -> Any:
        """The reply as plain JSON, since servers stray from the SDK's types. `stop` ends any waiting."""
        return self._call(lambda: self._client.post("/chat/completions", body=body, cast_to=str), stop)

    def _set_headers(self, request: Any) -> None:
        """The SDK adds headers from OPENAI_* variables and about this machine, which are for OpenAI alone."""
        if not is_openai(self._endpoint.url):
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
            request.headers["user-agent"] = "comboqa"
            if self._endpoint.key:
                request.headers["authorization"] = f"Bearer {self._endpoint.key}"

    def _call(self, send: Callable[[], str], stop: threading.Event) -> Any:
        started, delay = time.monotonic(), 0.0
        for attempt in count(1):
            if time.monotonic() < self._rest[0]:
                raise GenerationError(self._rest[1])
            if stop.wait(max(delay, self._paused_until - time.monotonic())):
                raise GenerationError("The batch was stopped.")
            try:
                text = send()
                break
            except openai.APIStatusError as error:
                delay = self._after_status(error, attempt, started)
            except openai.APIConnectionError as error:
                delay = self._after_silence(error, attempt, started)
        self._last_success, self._failures = time.monotonic(), 0
        try:
            return json.loads(text)
        except ValueError:
            raise GenerationError(f"{self._server} did not reply in JSON. Check --llm-url.") from None

    def _after_silence(self, error: openai.APIConnectionError, attempt: int, started: float) -> float:
        """The seconds to wait before trying again, if that is worth it."""
        # By name, since the SDK's versions are built on different HTTP packages.
        if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError"):
            cause = self._endpoint.quote(str(error.__cause__))
            message = f"{self._server} cannot be reached ({cause}). Start it, or check --llm-url."
            raise self._failure(message, started, conclusive=True) from None
        if isinstance(error, openai.APITimeoutError):
            message = (
                f"{self._server} gave no reply in {self._endpoint.timeout:g} s. "
                "If it is only slow, raise COMBOQA_LLM_TIMEOUT."
            )
            raise self._failure(message, started, conclusive=True) from None
        if attempt >= _ATTEMPTS:
            raise self._failure(
                f"{self._server} keeps dropping the connection. See its log.", started
            ) from None
        return _FIRST_DELAY * attempt

    def _after_status(self, error: openai.APIStatusError, attempt: int, started: float) -> float:
        """Likewise. Causes are not chained, because the SDK's error holds whatever the server echoed."""
        status, asked = error.status_code, _retry_after(error.response.headers)
        said = self._endpoint.quote(_message(error.body))
        answered = f"{self._server} answered {status}" + (f" ({said})" if said else "")
        if reason := self._hopeless(error, answered, waiting_helps=asked is not None):
            raise ComboQAError(reason) from None
        if (status < 500 and status not in (408, 409, 429)) or _UNSUPPORTED.search(said):
            raise RejectedError(f"{answered}.", f"{error.param or ''} {said}") from None
        if asked is not None and asked > _LONGEST_DELAY:
            message = f"{answered}, and asks to wait {asked:.0f} s. Try again then."
            self._rest = time.monotonic() + asked, message
            raise GenerationError(message) from None
        limited = status == 429 or asked is not None
        if attempt >= (_ATTEMPTS_WHEN_LIMITED if limited else _ATTEMPTS):
            raise self._failure(f"{answered} {attempt} times. Try again later.", started) from None
        delay = asked if asked is not None else (1.0 if limited else _FIRST_DELAY) * 2.0 ** (attempt - 1)
        if limited:
            # A rate limit is on all the threads together.
            self._paused_until = max(self._paused_until, time.monotonic() + delay)
        return delay

    def _hopeless(self, error: openai.APIStatusError, answered: str, waiting_helps: bool) -> str | None:
        status, body = error.status_code, f"{error.code} {error.type} {_message(error.body)}"
        if status == 401 or (status == 400 and _BAD_KEY.search(body)):
            # Without the server's words, which tend to show part of the key.
            problem = "refused the key" if self._endpoint.key else "needs a key"
            return f"{self._server} {problem} ({status}). Set COMBOQA_API_KEY to a valid one."
        spent = status in (403, 429) and not waiting_helps and "quota" in body.lower()
        if spent or status == 402 or _NO_CREDIT.search(body):
            return f"{answered}: the quota is used up. Add credit, or use another model."
        if status == 403:
            return f"{answered}. Check that COMBOQA_API_KEY may use this model."
        if status < 400 or status in (404, 405):
            return f"{answered}. Check --llm, and --llm-url, which usually ends in /v1."
        return None

    def _failure(self, message: str, started: float, conclusive: bool = False) -> GenerationError:
        """The error to raise. If nothing else is getting through either, later calls are spared the wait."""
        if self._last_success < started:
            self._failures += 1
            if conclusive or self._failures >= _FAILURES_BEFORE_REST:
                now = time.monotonic()
                self._rest = now + min(_REST_FACTOR * (now - started), _LONGEST_REST), message
        return GenerationError(message)


def _message(body: object) -> str:
    if isinstance(body, dict):
        body = body.get("message") or body.get("detail") or body
    # A proxy's error page says nothing that its status does not.
    return "" if not body or str(body).lstrip().startswith("<") else str(body)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from a header that holds either those or a date."""
    given = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(?:\.\d+)?", given):
        return float(given)
    try:
        return max(0.0, parsedate_to_datetime(given).timestamp() - time.time())
    except ValueError:
        return None
