"""The ways in which OpenAI-compatible servers differ, in what they take and in what they send back."""

import math
import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from comboqa.generate.cleaning import without_reasoning
from comboqa.generate.model import Completion, Request

# The most that every server with log-probabilities allows.
_ALTERNATIVES = 5
# Extra tokens for a model to reason in; fewer where its context cannot hold so many.
_ROOM, _SMALL_ROOM = 4096, 1024
_TOO_LONG = re.compile(r"context|too large|at most|less than", re.IGNORECASE)
_OPTIONAL = ("max_tokens", "temperature", "seed", "top_logprobs", "logprobs", "system", "n")
_REFUSING = re.compile(
    r"unsupported|not (?:\w+ )?(?:support|permit|allow|enabled)|unknown|unrecogni|unexpected"
    r"|instead|\bonly\b",
    re.IGNORECASE,
)
# Where the template holds the opening tag, reasoning that was cut short has no tag at all.
_THINKING_ALOUD = re.compile(
    r"\A\W*(?:okay|ok|alright|hmm+|so),|\b(?:the user (?:is|asks|wants)|let me|let's (?:see|think)"
    r"|(?:I|we) (?:need|should|have to|recall|remember|think))\b",
    re.IGNORECASE,
)


def request_body(request: Request, count: int, reasoning: bool, refused: Set[str]) -> dict[str, Any]:
    """A chat request for `count` samples that avoids what was refused."""
    room = (_SMALL_ROOM if "room" in refused else _ROOM) if reasoning else 0
    chat = list(request.chat)
    if "system" in refused and chat[0][0] == "system":
        chat[:2] = [(chat[1][0], f"{chat[0][1]}\n\n{chat[1][1]}")]
    # The older name comes first: a server that lacks it says so, whereas the newer is ignored in silence.
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    options = {
        limit: request.max_tokens + room,
        "temperature": request.temperature,
        "seed": request.sample + 1,
    }
    if count > 1:
        options["n"] = count
    if request.scored and "logprobs" not in refused:
        options |= {"logprobs": True, "top_logprobs": _ALTERNATIVES}
    messages = [{"role": role, "content": content} for role, content in chat]
    return {"messages": messages} | {name: value for name, value in options.items() if name not in refused}


def refused_option(complaint: str, body: dict[str, Any]) -> str | None:
    """The part of a request that a server's complaint is about, if the request can do without it."""
    sent = {*body, body["messages"][0]["role"]}
    if _TOO_LONG.search(complaint) and (body.get("max_tokens") or body["max_completion_tokens"]) > _ROOM:
        return "room"
    if _REFUSING.search(complaint):
        for name in _OPTIONAL:
            if name in sent and re.search(rf"\b{name}\b", complaint, re.IGNORECASE):
                return name
    # These two are refused in too many wordings to list, so they are simply tried without.
    return next((name for name in ("n", "logprobs") if name in sent), None)


@dataclass(frozen=True)
class Choice:
    completion: Completion
    reasoned: bool
    """Whether the model spent tokens on something other than its answer."""
    unfinished_thought: bool
    """Whether the text looks like reasoning, though no tag says so."""


def choices(reply: Any) -> list[Choice]:
    """Raises ValueError when the reply is no chat completion."""
    try:
        details = (reply.get("usage") or {}).get("completion_tokens_details") or {}
        found = [_choice(choice, bool(details.get("reasoning_tokens"))) for choice in reply["choices"]]
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError from error
    if not found:
        raise ValueError
    return found


def _choice(choice: Any, counted_reasoning: bool) -> Choice:
    message, finish = choice["message"], choice.get("finish_reason")
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    declined = message.get("refusal") or finish == "content_filter"
    text, truncated = "" if declined else without_reasoning(content), finish == "length"
    tagged = not declined and text != content.strip()
    apart = counted_reasoning or message.get("reasoning_content") or message.get("reasoning")
    reasoned = bool(tagged or apart or (truncated and not text))
    tokens = _answer_tokens((choice.get("logprobs") or {}).get("content") or [], text)
    openings: dict[str, float] = {}
    for option in (tokens[0].get("top_logprobs") or tokens[:1]) if tokens else ():
        openings[option["token"]] = openings.get(option["token"], 0.0) + math.exp(min(option["logprob"], 0))
    probability = math.exp(min(sum(token["logprob"] for token in tokens), 0)) if tokens else None
    return Choice(
        Completion(text, truncated, probability, openings),
        reasoned,
        unfinished_thought=truncated and not reasoned and bool(_THINKING_ALOUD.search(text)),
    )


def _answer_tokens(tokens: list[Any], answer: str) -> list[Any]:
    """The tokens from where the answer starts: some servers list those of the reasoning too."""
    written = "".join(token["token"] for token in tokens)
    start = written.rfind(answer)
    if not answer or start < 0:
        return []
    for position, token in enumerate(tokens):
        start -= len(token["token"])
        if start < 0:
            return tokens[position:]
    return []
