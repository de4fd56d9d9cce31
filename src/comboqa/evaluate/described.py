"""What a reader of the figures needs to know about how they were made."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.tasks import Task
from comboqa.evaluate.variants import Variant
from comboqa.models.kinds import DEFAULT_LLM
from comboqa.records import shown_path
from comboqa.stages import Setup


def settings_of(
    setup: Setup, experiment: Experiment, tasks: Sequence[Task], variants: Sequence[Variant]
) -> dict[str, str]:
    """A server's URL is left out, since a report is made to be passed on."""
    counts = ", ".join(dict.fromkeys(str(variant.passages) for variant in variants))
    if experiment.searches:
        reranks = any(variant.method == "default" for variant in variants)
        generates = any(variant.expanded for variant in variants)
        settings = {"depth": counts, "reranker": setup.judges()["reranker"] if reranks else ""}
    else:
        generates = experiment.generate != "never"
        settings = {"passages": counts, "samples": str(experiment.samples) if generates else ""}
        settings |= {"generate": experiment.generate, **setup.judges()}
    settings |= {
        "generated texts": _writer(setup, experiment, tasks) if generates else "",
        "embedder": setup.embedder or "",
        "verdict": str(setup.verdict or ""),
        "fact quota": "" if setup.fact_quota is None else str(setup.fact_quota),
        "hops": str(experiment.hops or ""),
        "max pairs": str(experiment.max_pairs or ""),
        "kinds": ", ".join(experiment.kinds),
        "paths": ", ".join(shown_path(str(path)) for path in experiment.paths),
        "comboqa": version("comboqa"),
    }
    return {name: value for name, value in settings.items() if value}


def notes_on(
    experiment: Experiment, tasks: Sequence[Task], variants: Sequence[Variant], scored: int
) -> Iterator[str]:
    if unscored := len(tasks) - scored:
        yield f"Not scored, as they have no answers: {unscored:,} of {len(tasks):,} questions."
    if patterned := dict.fromkeys(task.dataset for task in tasks if task.example.regex):
        yield f"The answers of {', '.join(patterned)} are matched as regular expressions."
    if any(variant.method == "no-sorting" for variant in variants) and not experiment.max_pairs:
        yield (
            "Fusion-in-Decoder cannot see the order of its pairs, so no-sorting can differ from combo only "
            "when --max-pairs cuts the list."
        )


def _writer(setup: Setup, experiment: Experiment, tasks: Sequence[Task]) -> str:
    if experiment.replay:
        return f"replayed from {experiment.replay.name}"
    if all(task.example.question.generated is not None for task in tasks):
        return "given with the questions"
    model = setup.llm or ("the server's model" if setup.llm_url else DEFAULT_LLM)
    examples = f" with examples from {experiment.examples.name}" if experiment.examples else ""
    return f"{model}, {experiment.prompt_name} prompt{examples}"
