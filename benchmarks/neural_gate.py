"""The experiment's two jobs on what the gate is good for.

If constructions interfere in one adapter, then an adapter for each, forced on, does better. And if
the gate protects what was learned, then only the one adapter forgets when a construction is added.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from neural import Data, Evaluation, Model, Recipe
from neural.evaluation.pairs import constructions
from neural.training import Trainer

LATE = "causative-inchoative"
EARLY_STEPS, LATE_STEPS, TESTED = 60, 20, 100


def _save(model: Model, data: Data, label: str, path: Path, forced: bool = False) -> None:
    measures = {"constructions": constructions(model, data, TESTED, forced)}
    Evaluation(model.recipe.model, label, measures=measures).save(path)


def forced(data_folder: Path, model_folder: Path, path: Path) -> None:
    _save(Model.load(model_folder), Data.load(data_folder), "forced", path, forced=True)


def _taught(data: Data, recipe: Recipe, names: list[str], earlier: Model | None = None) -> Model:
    """The gate learns every construction's label in the first run, and stays so in the second."""
    run = Trainer(data, recipe, only=names)
    if earlier:
        run.model.load_state_dict(earlier.trainable(), strict=False)
        if run.model.gate:
            run.model.gate.requires_grad_(False)
    for _ in range(recipe.steps):
        run.step()
    return run.model


def later(data_folder: Path, recipe: Recipe, folder: Path) -> None:
    """Teaches all the constructions but one, and then that one from its pairs alone."""
    data, method = Data.load(data_folder), recipe.method
    early = [name for name in data.priors if name != LATE]
    first = _taught(data, replace(recipe, steps=EARLY_STEPS), early)
    _save(first, data, f"{method} before", folder / f"{method}-before.json")
    # Running text would go through the gate, and so reach the other adapters.
    again = replace(recipe, steps=LATE_STEPS, text_batch=0, gate_steps=0)
    second = _taught(data, again, [LATE], first)
    _save(second, data, f"{method} after", folder / f"{method}-after.json")
