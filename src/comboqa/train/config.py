"""Settings from a TOML file and from the command line, in layers."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from comboqa.errors import UnreadableFileError, UsageError
from comboqa.merge.arrange import PAPER_METHODS
from comboqa.merge.discriminators import JOBS, Job
from comboqa.options import PaperMethod, check_choice
from comboqa.sources.files import read_text
from comboqa.train.settings import (
    DiscriminatorTraining,
    InputSettings,
    MiningSettings,
    ReaderTraining,
    RecipeSettings,
    RetrieverTraining,
    Section,
)

Layer = Mapping[str, Mapping[str, Any]]
Settings = TypeVar("Settings", bound=Section)

SHIPPED = {path.stem: path for path in sorted((Path(__file__).parent / "configs").glob("*.toml"))}

_SECTIONS: dict[str, type[Section]] = {
    "inputs": InputSettings,
    "mining": MiningSettings,
    "recipe": RecipeSettings,
    "retriever": RetrieverTraining,
    **dict.fromkeys(["reader", *(f"reader-{method}" for method in PAPER_METHODS)], ReaderTraining),
    **dict.fromkeys(["discriminators", *JOBS], DiscriminatorTraining),
}


class Config:
    """A later layer overrides an earlier one. Within a layer, `[reader-direct]` overrides `[reader]`."""

    def __init__(self, *layers: Layer) -> None:
        self._layers = layers
        for layer in layers:
            for name, values in layer.items():
                _check_section(name, values)
        self.inputs = self._merged(InputSettings, "inputs")
        self.mining = self._merged(MiningSettings, "mining")
        self.recipe = self._merged(RecipeSettings, "recipe")
        self.retriever = self._merged(RetrieverTraining, "retriever")

    def reader(self, method: PaperMethod) -> ReaderTraining:
        return self._merged(ReaderTraining, "reader", f"reader-{method}")

    def discriminator(self, job: Job) -> DiscriminatorTraining:
        return self._merged(DiscriminatorTraining, "discriminators", job)

    def _merged(self, kind: type[Settings], *names: str) -> Settings:
        merged: dict[str, Any] = {}
        for values in (layer.get(name, {}) for layer in self._layers for name in names):
            if "epochs" in values:
                merged.pop("steps", None)
            merged |= values
        return kind(**merged)


def read_layer(name: str) -> Layer:
    """A TOML file, or the name of one that ships with the package."""
    path = SHIPPED.get(name, Path(name))
    if not path.is_file():
        raise UsageError(f"There is no config {name}. Give a TOML file, or one of: {', '.join(SHIPPED)}.")
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, UnreadableFileError) as error:
        raise UsageError(f"{name} is not valid TOML: {error}.") from None


def parse_layer(assignments: Sequence[str]) -> Layer:
    """From the likes of `reader.lora_rank=16`."""
    layer: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        name, equals, value = (piece.strip() for piece in assignment.partition("="))
        section, dot, key = name.partition(".")
        if not (equals and dot):
            raise UsageError(f"Could not read {assignment!r}. Write a setting as reader.lora_rank=16.")
        layer.setdefault(section, {})[key.replace("-", "_")] = _value(value)
    return layer


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        # The shell has taken the quotes off.
        return text


def _check_section(name: str, values: Any) -> None:
    check_choice("a section of the settings", name, list(_SECTIONS))
    if not isinstance(values, Mapping):
        raise UsageError(f"{name} is a section of the settings. Write [{name}], and its settings below.")
    kind = _SECTIONS[name]
    for key in values:
        check_choice(f"a setting of [{name}]", key, list(kind.model_fields))
    try:
        kind(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{name}.{fault['loc'][0]} cannot be {fault['input']!r}. {fault['msg']}.") from None
