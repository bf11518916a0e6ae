"""Everything that decides the outcome of a training run, but the data."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dsl.files import lines
from fcg import InputError
from neural.files import expecting

SHIPPED = Path(__file__).parent / "recipes"
CHOICES = {
    "method": ("ca-lora", "lora", "matched-lora", "full"),
    "margin": ("paired", "literal", "none"),
    "targets": ("pretrained", "text"),
    "routing": ("forced", "gated"),
    "precision": ("fp32", "bf16"),
}
_MAY_BE_ZERO = (
    "beta",
    "lambda_",
    "tau",
    "skew",
    "gate_weight",
    "gate_steps",
    "text_batch",
    "seed",
    "passes",
    "learning_rate",
)
# The settings that the paper searches.
GRID = {
    "beta": (0.1, 0.3, 0.5),
    "lambda": (1.0,),
    "tau": (0.5, 1.0, 2.0),
    "learning_rate": (1e-4, 3e-4, 5e-4),
}


@dataclass(frozen=True)
class Recipe:
    model: str = ""
    method: str = "lora"
    attention_rank: int = 16
    feed_forward_rank: int = 32

    beta: float = 0.05
    lambda_: float = 1.0
    tau: float = 4.0
    margin: str = "paired"
    targets: str = "pretrained"  # whose next tokens the model is held to: see `anchored`
    routing: str = "forced"
    gate_weight: float = 1.0
    gate_steps: int = 150  # in which the gate trains alone, before the rest
    passes: int = 4  # a masked model scores a sentence in this many; 0 is one for each token

    steps: int = 150
    batch: int = 16  # pairs in a step, over all processes
    text_batch: int = 4  # sentences of running text in a step
    accumulate: int = 1  # the parts that each process splits its share of a step into
    learning_rate: float = 0.0  # 0 is the method's own: see `rate`
    precision: str = "fp32"
    seed: int = 0
    skew: float = 0.5  # a construction's share of the pairs goes by its frequency to this power

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in CHOICES and value not in CHOICES[name]:
                raise InputError(f"{name} must be one of {', '.join(CHOICES[name])}, not {value}")
            if isinstance(value, str):
                continue
            if name == "skew" and value > 1:
                raise InputError(f"skew must be from 0 to 1, not {value}")
            if value >= 2**32:
                raise InputError(f"{name.rstrip('_')} is too large")
            if not math.isfinite(value) or value < 0 or (value == 0 and name not in _MAY_BE_ZERO):
                least = "0 or more" if name in _MAY_BE_ZERO else "more than 0"
                raise InputError(f"{name.rstrip('_')} must be {least}, not {value}")

    def changed(self, settings: Mapping[str, Any]) -> Recipe:
        """With settings as a person writes them: `{"learning-rate": "1e-4", "lambda": 1}`."""
        known = {field.name.rstrip("_"): field for field in fields(self)}
        changes: dict[str, Any] = {}
        for key, value in settings.items():
            field = known.get(key.strip().lower().replace("-", "_").rstrip("_"))
            if field is None:
                close = get_close_matches(key, known, 1) or known
                raise InputError(f"{key} is not a setting; did you mean {', '.join(close)}?")
            kind: Any = type(field.default)
            with expecting(key, "a whole number" if kind is int else "a number"):
                changes[field.name] = kind(str(value).strip())
            if field.name in CHOICES:
                changes[field.name] = changes[field.name].lower()
        return replace(self, **changes)

    @classmethod
    def load(cls, name: str) -> Recipe:
        """From a TOML file, or the name of a shipped recipe."""
        shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
        path = shipped.get(name, Path(name))
        if not path.is_file():
            raise InputError(f"{name}: no such file; the shipped recipes are {', '.join(shipped)}")
        with expecting(path, "TOML"):
            return cls().changed(tomllib.loads("".join(lines(path))))

    @classmethod
    def stored(cls, settings: Mapping[str, Any]) -> Recipe:
        """From a model or a checkpoint. A setting that it predates gets the old behaviour."""
        return cls(**{"method": "ca-lora", "targets": "text", "skew": 0.0, **settings}).used()

    def used(self) -> Recipe:
        """With the values that training takes in place of those that it works out or overrides."""
        targets = "pretrained" if self.anchored else "text"
        return replace(self, learning_rate=self.rate, targets=targets)

    @property
    def anchored(self) -> bool:
        """Whether training holds the model to the pretrained one's predictions.

        That needs the paired margin, since nothing else would move the model.
        """
        return self.targets == "pretrained" and self.margin == "paired"

    @property
    def rate(self) -> float:
        return self.learning_rate or (5e-5 if self.method == "full" else 1e-3)

    @property
    def label(self) -> str:
        """The method and the loss, which together name a column of results."""
        if self.margin == "paired":
            return self.method + ", with margin" * (self.method != "ca-lora")
        return f"{self.method}, {'no' if self.margin == 'none' else self.margin} margin"
