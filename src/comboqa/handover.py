"""What a worker is told so that it answers as this process would, and its checks that it can."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from socket import gethostname
from typing import Any, Self

from comboqa.errors import ComboQAError
from comboqa.generate.endpoint import Endpoint
from comboqa.index import sync
from comboqa.index.paths import in_scope
from comboqa.index.store import Store
from comboqa.models.kinds import DEFAULT_EMBEDDER, Embedder
from comboqa.models.load import load_embedder
from comboqa.records import Scope, shown_path
from comboqa.stages import Lazy, Setup, Stages
from comboqa.workers import Workers

_BYTES_COMPARED = 2**20


@dataclass(frozen=True)
class Commit:
    """One state of one index."""

    location: str
    embedder: str
    created: int
    revision: int


@dataclass(frozen=True)
class Handover:
    """It holds no secret: Ray may write it to disk."""

    folder: str
    setup: Setup
    models: tuple[tuple[str, str], ...]
    """Each model that is a path, with a digest of its content."""
    has_key: bool
    commit: Commit | None

    @classmethod
    def of(cls, setup: Setup, commit: Commit | None = None) -> Self:
        setup = replace(setup, embedder=commit.embedder) if commit else setup
        llm = None if setup.llm_url else setup.llm
        names = (llm, setup.embedder, setup.reranker, setup.reader, setup.scorer, setup.verdict)
        models = tuple((str(name), _digest(Path(name))) for name in names if name and Path(name).exists())
        return cls(str(Path.cwd()), setup, models, _has_key(setup), commit)

    def stages(self) -> Stages:
        """On a worker: the stages, which its process keeps from one task to the next."""
        self._settle_in()
        location = self.commit.location if self.commit else ""
        stages = _stages(location, self.setup, self.models)
        if self.commit:
            _check_index(stages.store, self.commit)
        return stages

    def embedder(self) -> Embedder:
        """On a worker, which needs no index for this."""
        self._settle_in()
        return _embedder(self.setup.embedder or DEFAULT_EMBEDDER, self.models)

    def _settle_in(self) -> None:
        os.environ["COMBOQA_SHOWN_FROM"] = self.folder
        with suppress(OSError):
            os.chdir(self.folder)
        for name, digest in self.models:
            if not Path(name).exists() or _digest(Path(name)) != digest:
                raise ComboQAError(
                    f"The Ray worker on {gethostname()} has no {name}, or another one. "
                    "Put the model at the same path on every node, or give its name on the hub."
                )
        if self.has_key and not _has_key(self.setup):
            raise ComboQAError(
                f"The Ray worker on {gethostname()} has no key for {self.setup.llm_url}, and keys are never "
                "sent. Set COMBOQA_API_KEY on every node before `ray start`."
            )


class TravellingEmbedder:
    """Gives the embedder of these stages; a pickled copy gives the worker's own."""

    def __init__(self, stages: Stages) -> None:
        self._stages = stages

    def __call__(self) -> Embedder:
        return self._stages.embedder()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (Handover.of(Setup(embedder=self._stages.store().embedder)).embedder,)


def fresh_commit(stages: Stages, scope: Scope, workers: Workers) -> Commit:
    """Workers may not see the indexed files, so those that changed are read again before any is asked."""
    store = stages.store()

    def stale() -> list[str]:
        visible = in_scope(store.catalog().files, scope.paths)
        return store.changed(source for source, record in visible.items() if record.rows)

    if changed := stale():
        sync.refresh(store, changed, TravellingEmbedder(stages), workers)
        if changed := stale():
            raise ComboQAError(
                f"{len(changed):,} of the indexed files cannot be checked, such as {shown_path(changed[0])}, "
                "and workers would answer from their old text. Bring them back, or use `comboqa remove`."
            )
    catalog = store.catalog()
    return Commit(store.location, store.embedder, catalog.created, catalog.revision)


class _TrustingStore(Store):
    """A worker never looks at the indexed files, and so never writes to the index."""

    def changed(self, sources: Iterable[str]) -> list[str]:
        return []


@lru_cache(maxsize=1)
def _stages(location: str, setup: Setup, models: object) -> Stages:
    stages = Stages(location, setup)
    stages.store = Lazy(lambda: _TrustingStore(location, setup.embedder))
    return stages


@lru_cache(maxsize=1)
def _embedder(name: str, models: object) -> Embedder:
    return load_embedder(name)


def _check_index(store: Callable[[], Store], commit: Commit) -> None:
    try:
        found = store().latest_catalog()
    except ComboQAError as error:
        raise ComboQAError(f"On the Ray worker on {gethostname()}: {error}") from error
    if found.created != commit.created or found.revision < commit.revision:
        raise ComboQAError(
            f"The Ray worker on {gethostname()} cannot see the index at {commit.location}, or sees an older "
            "copy. Keep it on a drive that every node mounts at that path, or give --index s3://BUCKET/NAME."
        )


def _has_key(setup: Setup) -> bool:
    return bool(setup.llm_url and Endpoint.parse(setup.llm_url, os.environ).key)


def _digest(model: Path) -> str:
    """Of each file's size and first megabyte, which tells two trainings apart without reading either."""
    hashed = hashlib.sha256()
    files = sorted(model.rglob("*")) if model.is_dir() else [model]
    for file in files:
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(model).parts):
            with file.open("rb") as stream:
                hashed.update(b"%d " % file.stat().st_size + stream.read(_BYTES_COMPARED))
    return hashed.hexdigest()
