"""The pipeline's stages. Each is loaded when it is first needed, and once."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

from comboqa.generate.generator import Generator
from comboqa.generate.load import load_model
from comboqa.generate.prompts import CHAIN
from comboqa.generate.sampling import PromptedGenerator
from comboqa.index.store import Store
from comboqa.merge.discriminators import Discriminator, TrainedScorer, check_scorer_folder
from comboqa.merge.prompted import PromptedScorer
from comboqa.merge.scorer import Scorer
from comboqa.models import load
from comboqa.models.kinds import DEFAULT_EXTRACTOR, DEFAULT_READER, DEFAULT_RERANKER
from comboqa.read.exact import TableCalculator
from comboqa.read.fid import FidReader
from comboqa.read.prompted import PromptedReader
from comboqa.read.reader import Reader
from comboqa.read.verdict import Verdict
from comboqa.retrieve.fresh import FreshRetriever
from comboqa.retrieve.retriever import Retriever

logger = logging.getLogger(__name__)

Stage = TypeVar("Stage")

# As the name of the reader or the scorer, this gives the job to the language model.
_LLM = "llm"


@dataclass(frozen=True)
class Setup:
    """Which models to use. Each is a name on the Hugging Face hub or a folder; None is the default."""

    llm: str | None = None
    llm_url: str | None = None
    embedder: str | None = None
    reranker: str | None = None
    reader: str | None = None
    scorer: str | None = None
    verdict: str | Path | None = None
    fact_quota: float | None = None

    def judges(self) -> dict[str, str]:
        """The models whose outputs a verdict is fitted to."""
        return {
            "reader": self.reader or DEFAULT_READER,
            "reranker": self.reranker or DEFAULT_RERANKER,
            "scorer": self.scorer or "agreement",
        }


class Lazy(Generic[Stage]):
    """Calling it gives the stage. Of several threads, one loads it and the others wait."""

    def __init__(self, make: Callable[[], Stage]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._made: list[Stage] = []

    def __call__(self) -> Stage:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]


class Stages:
    def __init__(self, index: str, setup: Setup) -> None:
        self.setup = setup
        self.store = Lazy(lambda: Store(index, setup.embedder))
        self.embedder = Lazy(lambda: load.load_embedder(self.store().embedder))
        self.reranker = Lazy(lambda: load.load_cross_encoder(setup.judges()["reranker"]))
        self.retriever = Lazy(self._retriever)
        self.llm = load_model(setup.llm, setup.llm_url)
        self.generator: Generator = PromptedGenerator(self.llm)
        self.chain_generator: Generator = PromptedGenerator(self.llm, CHAIN)
        self.scorer = self._scorer()
        self.reader = Lazy(self._reader)
        self.calculator = Lazy(
            lambda: TableCalculator(self.store(), self.llm if setup.reader == _LLM else None)
        )
        self.extractor = Lazy(lambda: load.load_extractor(DEFAULT_EXTRACTOR))
        self.verdict = Lazy(self._verdict)

    @staticmethod
    def load_together(*stages: Callable[[], object]) -> None:
        """Much of loading is reading files, so stages load faster side by side."""
        with ThreadPoolExecutor(max(len(stages), 1)) as loaders:
            for loading in [loaders.submit(stage) for stage in stages]:
                loading.result()

    def _retriever(self) -> Retriever:
        from comboqa.retrieve.search import Search

        # Importing LanceDB takes about as long as loading the models.
        self.load_together(lambda: import_module("comboqa.index.snapshot"), self.embedder, self.reranker)
        search = Search(self.store(), self.embedder(), self.reranker(), self.setup.fact_quota)
        return FreshRetriever(search, self.store(), self.embedder)

    def _scorer(self) -> Scorer | None:
        """None is agreement, which needs each question's own readings."""
        name = self.setup.judges()["scorer"]
        if name == "agreement":
            return None
        if name == _LLM:
            return PromptedScorer(self.llm)
        folder = Path(name)
        check_scorer_folder(folder)
        return TrainedScorer(
            Lazy(lambda: Discriminator.load(folder / "evidentiality", "evidentiality")),
            Lazy(lambda: Discriminator.load(folder / "consistency", "consistency")),
        )

    def _reader(self) -> Reader:
        name = self.setup.judges()["reader"]
        return PromptedReader(self.llm) if name == _LLM else FidReader.load(name)

    def _verdict(self) -> Verdict:
        verdict = Verdict.load(self.setup.verdict)
        for job, name in self.setup.judges().items():
            if verdict.fitted_with[job] != name:
                logger.warning(
                    "The verdict was fitted with the %s %s, not %s, so its confidence may be off. "
                    "Fit one on your questions with `comboqa train verdict`, and pass it as --verdict.",
                    job,
                    verdict.fitted_with[job],
                    name,
                )
        return verdict
