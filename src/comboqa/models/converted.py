"""The cache of int8 models: each is converted once, and appears whole or not at all."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

from comboqa.cache import cache_folder
from comboqa.errors import ComboQAError
from comboqa.models import hub
from comboqa.progress import waiting

Task = Literal["embedding", "classification", "extraction", "seq2seq", "causal"]

# Raise this when a converter's output changes, so that older conversions are made again.
_FORMAT = 1


def converted_folder(name: str, task: Task) -> Path:
    """The folder with the model's int8 graphs, tokenizer and configuration."""
    revision = hub.local_revision(name)
    if revision and (folder := _folder(name, task, revision)).is_dir():
        return folder

    from filelock import FileLock

    models = cache_folder() / "models"
    models.mkdir(parents=True, exist_ok=True)
    original = hub.fetch(name)
    # One conversion at a time, since each holds a float model in memory.
    with FileLock(models / "convert.lock"):
        folder = _folder(name, task, hub.local_revision(name) or original.name)
        if not folder.is_dir():
            unfinished = models / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            _convert(name, task, original, unfinished)
            unfinished.rename(folder)
    return folder


def _folder(name: str, task: Task, revision: str) -> Path:
    label = re.sub(r"[^\w.-]+", "-", Path(name).name)
    return cache_folder() / "models" / f"{label}-{task}-{revision}-v{_FORMAT}"


def _convert(name: str, task: Task, original: Path, target: Path) -> None:
    # In a process of its own, so that torch and the float weights leave memory when it ends.
    command = [sys.executable, "-P", "-m", "comboqa.models.convert", task, str(original), str(target)]
    with waiting(f"Converting {name} to int8 (once)"):
        result = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"HF_HUB_OFFLINE": "1"}, check=False
        )
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2] if result.returncode > 0 else "it ran out of memory"
        raise ComboQAError(f"Could not convert the model {name}: {cause}")
