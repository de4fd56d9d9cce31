"""Where the benchmark runs: its folders, the peers' environment, and what is prepared once and not timed."""

import hashlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from comboqa.cache import cache_folder

from .worker import Outcome

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PRODUCT = ROOT / "src/comboqa"
COMBOQA = Path(sys.executable).with_name("comboqa")

# Ends of the names of variables that would slow a side down.
_BRAKES = ("_THREADS", "TOKENIZERS_PARALLELISM", "PYTHONDONTWRITEBYTECODE")


def fingerprint(paths: Iterable[Path]) -> str:
    """Changes when one of the files does, or a file in one of the folders."""
    files = sorted(file for path in paths for file in [path, *path.rglob("*")] if file.is_file())
    content = b"".join(file.read_bytes() for file in files if "__pycache__" not in file.parts)
    return hashlib.sha256(content).hexdigest()[:12]


def timed_run(command: Iterable[object], environment: Mapping[str, str], given: str = "") -> Outcome:
    """A whole process, from its start to its end. The one output is what it printed."""
    words = list(map(str, command))
    before, start = _children_cpu(), time.perf_counter()
    done = subprocess.run(words, input=given, capture_output=True, text=True, env=environment, cwd=ROOT)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{done.stderr}\nThis failed: {' '.join(words)}")
    return Outcome([done.stdout], seconds, _children_cpu() - before)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Workspace:
    data: Path
    work: Path
    peer: Path

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.work, prefix="scratch-") as folder:
            yield Path(folder)

    @contextmanager
    def environment(self) -> Iterator[dict[str, str]]:
        """For either side: every core, no GPU, and a cache that holds converted models and nothing else."""
        models = cache_folder().absolute() / "models"
        models.mkdir(parents=True, exist_ok=True)
        with self.scratch() as cache:
            (cache / "models").symlink_to(models)
            inherited = {
                name: value
                for name, value in os.environ.items()
                if not name.endswith(_BRAKES) and not name.startswith("COMBOQA_")
            }
            yield inherited | {
                "COMBOQA_CACHE": str(cache),
                "COMBOQA_DEVICE": "cpu",
                "CUDA_VISIBLE_DEVICES": "",
                "PYTHONPATH": str(PRODUCT.parent),
            }

    @cached_property
    def peer_python(self) -> Path:
        python = self.peer / "bin/python"
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", self.peer], check=True)
        install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
        subprocess.run([python, *install, "-r", HERE / "peer/requirements.txt"], check=True)
        return python

    @cached_property
    def peer_store(self) -> Path:
        store = self.work / "peer-index/store.json"
        if not store.exists():
            module = f"{__package__}.peer.store"
            self._prepare(self.peer_python, "-m", module, self.data / "open/passages.tsv", store.parent)
        return store

    @cached_property
    def open_index(self) -> Path:
        return self.index_of(self.data / "open/passages.tsv", "open-index")

    def index_of(self, source: Path, name: str) -> Path:
        self._prepare(COMBOQA, "index", source, "--index", self.work / name)
        return self.work / name

    def _prepare(self, *command: str | Path) -> None:
        with self.environment() as environment:
            subprocess.run(command, env=environment, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
