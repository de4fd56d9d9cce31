"""Completions on disk, one small file each, so that threads and processes need no lock."""

import hashlib
import json
import logging
import tempfile
from pathlib import Path

from comboqa.cache import cache_folder
from comboqa.generate.model import Completion, Request

_log = logging.getLogger(__name__)

# Raise this when the files, or the texts that a model gives for the same request, change.
_FORMAT = 1


class CompletionCache:
    def __init__(self, identity: str) -> None:
        self._identity = identity
        self._folder = cache_folder() / f"generations-v{_FORMAT}"
        self._warned = False

    def get(self, request: Request) -> Completion | None:
        try:
            stored = json.loads(self._path(request).read_bytes())
            return Completion(stored["text"], stored["truncated"])
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def put(self, request: Request, completion: Completion) -> None:
        path = self._path(request)
        try:
            # Replies tell what was asked, so the folder is private.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
                json.dump({"text": completion.text, "truncated": completion.truncated}, file)
            Path(file.name).replace(path)
        except OSError as error:
            if not self._warned:
                _log.warning(
                    "Generated texts are not being kept: cannot write to %s (%s). "
                    "Set COMBOQA_CACHE to another folder.",
                    self._folder,
                    error.strerror,
                )
            self._warned = True

    def _path(self, request: Request) -> Path:
        key = [self._identity, request.chat, request.max_tokens, request.temperature, request.sample]
        digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        return self._folder / digest[:2] / f"{digest[2:]}.json"
