"""Every failure as one shape of reply: a status, and {"detail": a sentence that says what to do}."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from comboqa.errors import ComboQAError, UsageError
from comboqa.server.collection import EmptyIndexError
from comboqa.server.schemas import MAX_BODY_BYTES
from comboqa.server.work import DroppedError, OverloadedError

TOO_LARGE = f"The request is larger than the limit of {MAX_BODY_BYTES:,} bytes. Send less text."
EXPECTED = (ComboQAError, RequestValidationError, HTTPException)

_RETRY = {"Retry-After": "2"}
_MISTAKES_NAMED = 3
_HTTP_DETAILS = {
    400: "The body could not be read. Send JSON in UTF-8.",
    404: "There is nothing at this address. /openapi.json lists what there is.",
    405: "This address does not take that method. Use POST for /ask and /search, and GET for the rest.",
    413: TOO_LARGE,
}


class Reply(JSONResponse):
    """Written as the command line writes it: in ASCII, which can carry even half a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


class Refusal(Reply):
    def __init__(self, status: int, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__({"detail": detail}, status, headers)


def refusal_for(error: Exception) -> Refusal:
    match error:
        case RequestValidationError():
            return Refusal(422, " ".join(map(_mistake, error.errors()[:_MISTAKES_NAMED])))
        case HTTPException():
            detail = _HTTP_DETAILS.get(error.status_code, error.detail)
            return Refusal(error.status_code, detail, error.headers)
        case UsageError():
            return Refusal(422, str(error))
        case EmptyIndexError():
            return Refusal(409, str(error))
        case OverloadedError():
            return Refusal(429, str(error), _RETRY)
        case DroppedError():
            return Refusal(503, str(error), _RETRY)
        case ComboQAError():
            return Refusal(503, str(error))
    return Refusal(500, "ComboQA failed unexpectedly. The server's log has the details.")


def _mistake(error: Mapping[str, Any]) -> str:
    field = ".".join(map(str, error["loc"][1:]))
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON ({error['ctx']['error']}, at character {field})."
    if not field:
        return "Send a JSON object, with the header Content-Type: application/json."
    if error["type"] == "extra_forbidden":
        return f"{field!r} is not a field of this request; /openapi.json lists the fields."
    return f"{field}: {error['msg']}."
