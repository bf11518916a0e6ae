"""Fine-tuning a copy of a model under a new head, for tasks that need one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import torch

from neural.model import Model
from neural.training import pace, seeded

Encoding = dict[str, Any]


@dataclass(frozen=True)
class Tuning:
    """Every weight is tuned, adapters and gate included, so that all methods are treated alike."""

    epochs: int = 3
    batch: int = 16
    learning_rate: float = 2e-5
    max_tokens: int = 384
    size: int | None = None  # examples to train on, and again to test on
    seed: int = 0
    device: str | None = None


def with_head(name: str, head: str, tuning: Tuning, **settings: Any) -> Model:
    with seeded(tuning.seed):
        return Model.load(name, tuning.device, head, **settings).requires_grad_(True)


def _outputs(model: Model, features: Sequence[Encoding], batch: int) -> Iterator[Any]:
    for at in range(0, len(features), batch):
        inputs = model.tokenizer.pad(list(features[at : at + batch]), return_tensors="pt")
        yield model(**inputs.to(model.device))[0]


def fit(model: Model, features: Sequence[Encoding], tuning: Tuning) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), tuning.learning_rate, fused=True)
    steps = tuning.epochs * -(-len(features) // tuning.batch)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: pace(step, steps))
    random = Random(tuning.seed)
    for _ in range(tuning.epochs):
        for output in _outputs(model, random.sample(features, len(features)), tuning.batch):
            output.loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()


@torch.inference_mode()
def predict(model: Model, features: Sequence[Encoding], tuning: Tuning, *names: str) -> list[Any]:
    """For each example, its row of each named output."""
    return [
        row
        for output in _outputs(model, features, tuning.batch)
        for row in zip(*(output[name].cpu() for name in names), strict=True)
    ]
