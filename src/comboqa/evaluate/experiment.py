"""What an evaluation is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from comboqa.errors import UsageError
from comboqa.options import MAX_PASSAGES, MAX_RESULTS, Options, When, check_choice, check_count
from comboqa.records import Kind

PromptName = Literal["ask", "genread", "query2doc", "chain"]

RETRIEVERS = ("keyword", "dense", "hybrid", "default")
MAX_SEEDS = 20


@dataclass(frozen=True)
class Experiment:
    """The options of `comboqa eval`, which docs/evaluation.md explains."""

    files: Sequence[Path]
    limit: int | None = None
    regex: bool | None = None
    ignore: Sequence[str] = ()
    out: Path | None = None

    paths: Sequence[Path] = ()
    corpus: Path | None = None
    own_source: bool = False
    kinds: Sequence[Kind] = ()
    by_kind: bool = False

    methods: Sequence[str] = ()
    passages: Sequence[int] = (Options.passages,)
    samples: int = Options.samples
    hops: int | None = None
    seeds: int = 1
    max_pairs: int | None = None

    retrievers: Sequence[str] = ()
    qrels: Path | None = None
    split: str = "test"
    measures: Sequence[str] = ()
    depth: int | None = None

    generate: When = Options.generate
    prompt: PromptName | None = None
    examples: Path | None = None
    replay: Path | None = None

    def __post_init__(self) -> None:
        self.options()  # which check themselves
        for name, given, allowed in (
            ("--retriever", self.retrievers, RETRIEVERS),
            ("--ignore", self.ignore, ("ctxs", "generated")),
            ("--prompt", [self.prompt_name], get_args(PromptName)),
        ):
            for each in given:
                check_choice(name, each, allowed)
        for count in self.passages:
            check_count("--passages", count, MAX_PASSAGES)
        for name, number, most in (
            ("--seeds", self.seeds, MAX_SEEDS),
            ("--max-pairs", self.max_pairs, MAX_PASSAGES),
            ("--depth", self.depth, MAX_RESULTS),
            ("--limit", self.limit, 10**9),
        ):
            if number is not None:
                check_count(name, number, most)
        self._check_together()

    def options(self) -> Options:
        """Those that every method shares."""
        return Options(generate=self.generate, samples=self.samples, hops=self.hops, kinds=self.kinds)

    @property
    def prompt_name(self) -> PromptName:
        return self.prompt or ("query2doc" if self.examples else "chain" if self.hops == 2 else "ask")

    @property
    def searches(self) -> bool:
        """Whether rankings are scored, and not answers."""
        asked = self.retrievers or self.qrels or self.measures or self.depth
        return bool(asked) or any(file.is_dir() for file in self.files)

    def _check_together(self) -> None:
        for_answers = self.methods or self.hops or self.max_pairs or self.seeds > 1 or len(self.passages) > 1
        judged = self.qrels or any(file.is_dir() for file in self.files)
        for wrong, message in (
            (not self.files, "Give a file of questions, or a BEIR folder."),
            (
                any(file.is_dir() and not beir_file(file, "queries.jsonl").exists() for file in self.files),
                "A folder is read as a BEIR data set, and this one has no queries.jsonl. "
                "To answer from a folder, give it as --path.",
            ),
            (judged and len(self.files) > 1, "Judgements belong to one set of queries. Give one FILE."),
            (
                self.searches and for_answers,
                "--method, --passages, --hops, --seeds and --max-pairs score answers; --retriever, --qrels, "
                "--depth and BEIR folders score search. Run the two apart.",
            ),
            (self.measures and not judged, "--measure needs relevance judgements. Give them as --qrels."),
            (self.by_kind and self.kinds, "--by-kind chooses the kinds itself. Leave out --kind."),
            (
                self.replay and (self.prompt or self.examples),
                "--replay gives the generated texts, not a prompt. Leave out --prompt and --examples.",
            ),
            (
                self.examples and self.prompt not in (None, "query2doc"),
                "--examples are for Query2doc's prompt. Leave out --prompt.",
            ),
        ):
            if wrong:
                raise UsageError(message)


def beir_file(folder: Path, name: str) -> Path:
    """A file of a BEIR data set, gzipped or not."""
    packed = folder / f"{name}.gz"
    return packed if packed.exists() else folder / name
