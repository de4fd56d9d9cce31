"""The folder that a model is trained into: new, under way, or finished."""

import json
import logging
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from comboqa.errors import UsageError
from comboqa.models import hub
from comboqa.models.checkpoint import RECORD, description
from comboqa.train.journal import digest, make_private
from comboqa.train.processes import main_alone

logger = logging.getLogger(__name__)

Summary = dict[str, Any]
"""What a run did: its examples and steps, and the dev set's figures along the way."""

UNFINISHED = "unfinished"
CHECKPOINT = "checkpoint.pt"


def model_identity(name: str) -> str:
    """Changes when the model does. A model trained here keeps its identity when its folder moves."""
    if not Path(name).is_dir():
        return name
    recorded = description(Path(name), RECORD).get("training", {}).get("fingerprint")
    return str(recorded or hub.local_revision(name))


def check_vacant(folder: Path, ours: Iterable[str]) -> None:
    """Refuse a folder with anything in it, unless one of `ours` shows that training made it."""
    if not folder.exists() or any((folder / name).exists() for name in ours):
        return
    if folder.is_file() or any(not path.name.startswith(".") for path in folder.iterdir()):
        raise UsageError(f"{folder} is in use, and was not made by training. Give a new or empty folder.")


class Output:
    """Nothing that took training to make is ever overwritten."""

    def __init__(self, folder: Path, inputs: Iterable[object]) -> None:
        """`inputs` is everything that decides the weights."""
        self.folder, self.work = folder, folder / UNFINISHED
        self._fingerprint = digest(inputs)
        self.summary: Summary | None = None
        """Set if an earlier run has done this very job."""
        recorded = description(folder, RECORD).get("training")
        if recorded and not self.work.exists():
            self._check_same(recorded["fingerprint"], "a model")
            self.summary = recorded["summary"]
            logger.info("%s is already trained.", folder)
            return
        check_vacant(folder, [UNFINISHED])
        if any(self.work.glob(f"**/{CHECKPOINT}")):
            self._check_same(description(self.work, RECORD).get("fingerprint"), "an unfinished run")
        with main_alone() as main:
            if main:
                make_private(self.work)
                (self.work / RECORD).write_text(json.dumps({"fingerprint": self._fingerprint}))

    def finish(
        self, save: Callable[[Path], None], described: Mapping[str, Any], settings: object, summary: Summary
    ) -> Summary:
        training = {"fingerprint": self._fingerprint, "settings": settings, "summary": summary}
        with main_alone() as main:
            if main:
                # The record comes first, so that the weights are never there without their template.
                record = json.dumps({**described, "training": training}, indent=2)
                (self.work / "record").write_text(record + "\n")
                (self.work / "record").replace(self.folder / RECORD)
                save(self.folder)
                shutil.rmtree(self.work)
        return summary

    def _check_same(self, fingerprint: str | None, what: str) -> None:
        if fingerprint != self._fingerprint:
            raise UsageError(
                f"{self.folder} holds {what} with other data or settings. "
                "Repeat the command that made it, give another folder, or delete this one."
            )
