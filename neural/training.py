"""Training on accelerate: one loop for every method, on one process or many."""

from __future__ import annotations

import io
import math
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from statistics import fmean
from time import perf_counter, process_time
from typing import Any, NamedTuple, TypeAlias

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import DistributedDataParallelKwargs

import dsl
from fcg import InputError
from neural.data import Data
from neural.files import VERSION, check_document, read_document, write_document
from neural.loss import Schedule, gate_loss, loss_terms
from neural.model import CARD, KIND, WEIGHTS, Model
from neural.pretrained import choose_device, load_pretrained
from neural.recipe import GRID, Recipe
from neural.scoring import preferences

CHECKPOINT = "checkpoint.pt"
TRIALS, TRIALS_KIND = "grid.json", "holophrase-neural-grid"
GATE_BATCH, GATE_RATE = 20, 3e-3  # while the gate trains alone
WARM_UP = 0.1  # the share of the steps in which the learning rate rises


class StepReport(NamedTuple):
    number: int  # from 1
    recipe: Recipe
    terms: dict[str, float]


Observer: TypeAlias = Callable[[StepReport], object]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """New layers draw on PyTorch's own generator, which is put back afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def pace(step: int, steps: int) -> float:
    """The share of the learning rate: a short rise, then a straight fall."""
    rise = math.ceil(WARM_UP * steps)
    return min((step + 1) / rise, (steps - step) / (steps - rise + 1))


def _used(recipe: Recipe, data: Data) -> Recipe:
    """The recipe as it applies to this data, which may have no running text."""
    return replace(recipe.used(), text_batch=recipe.text_batch if data.sentences else 0)


class Trainer:
    """One run of training, step by step. `only` limits the pairs to those of some constructions."""

    def __init__(
        self, data: Data, recipe: Recipe, device: str | None = None, only: Sequence[str] = ()
    ) -> None:
        recipe = _used(recipe, data)
        self.recipe, self._data = recipe, data
        self._schedule = Schedule(data, recipe, only)
        self.accelerator = Accelerator(
            cpu=choose_device(device).type == "cpu",
            kwargs_handlers=[DistributedDataParallelKwargs(broadcast_buffers=False)],
        )
        self._parts = self.accelerator.num_processes * recipe.accumulate
        if self._parts > recipe.batch:
            raise InputError(f"a batch of {recipe.batch} cannot be split into {self._parts} parts")
        with seeded(recipe.seed):
            self.model = Model(*load_pretrained(recipe.model), recipe, data.priors)
        self.model.to(self.accelerator.device)
        self._anchor = None
        if recipe.anchored:
            self._anchor = Model(*load_pretrained(recipe.model)).to(self.accelerator.device)
        self.done = 0
        self._times = {"seconds": 0.0, "cpu_seconds": 0.0}
        with self._timed():
            self._start_gate()
        self._call = self.accelerator.prepare(self.model)
        self._optimiser = torch.optim.AdamW(
            self.model.trainable().values(), weight_decay=0, fused=True
        )

    @contextmanager
    def _timed(self) -> Iterator[None]:
        wall, cpu = perf_counter(), process_time()
        yield
        self._times["seconds"] += perf_counter() - wall
        self._times["cpu_seconds"] += process_time() - cpu

    def _start_gate(self) -> None:
        """The gate learns the labels first, so that each adapter meets its own construction."""
        if not self.model.gate:
            return
        recipe = replace(self.recipe, batch=GATE_BATCH, text_batch=GATE_BATCH)
        schedule = Schedule(self._data, recipe)
        optimiser = torch.optim.AdamW(self.model.gate.parameters(), GATE_RATE)
        for number in range(recipe.gate_steps):
            torch.autograd.backward(gate_loss(self.model, recipe, schedule.step(number)))
            optimiser.step()
            optimiser.zero_grad()

    def step(self) -> StepReport:
        with self._timed():
            return self._step()

    def _step(self) -> StepReport:
        recipe, accelerator = self.recipe, self.accelerator
        examples = self._schedule.step(self.done)
        totals: dict[str, torch.Tensor] = {}
        for part in range(recipe.accumulate):
            share = examples[accelerator.process_index * recipe.accumulate + part :: self._parts]
            with (
                nullcontext() if part == recipe.accumulate - 1 else accelerator.no_sync(self._call)
            ):
                half = recipe.precision == "bf16"
                with torch.autocast(self.model.device.type, torch.bfloat16, enabled=half):
                    terms = loss_terms(self.model, recipe, share, self._call, self._anchor)
                # The terms are shares of the whole step's loss, but gradients are averaged.
                accelerator.backward(sum(terms.values()) * accelerator.num_processes)
            totals = {name: totals.get(name, 0) + term.detach() for name, term in terms.items()}
        norm = torch.nn.utils.clip_grad_norm_(self.model.trainable().values(), 1.0)
        if not norm.isfinite():
            raise InputError(f"training diverged at step {self.done + 1}; lower the learning rate")
        for group in self._optimiser.param_groups:
            group["lr"] = recipe.rate * pace(self.done, recipe.steps)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self.done += 1
        losses = {name: float(accelerator.reduce(term, "sum")) for name, term in totals.items()}
        return StepReport(self.done, recipe, losses)

    def checkpoint(self, path: Path) -> None:
        state = {
            "version": VERSION,
            "recipe": asdict(self.recipe),
            "data": self._data.digest,
            "done": self.done,
            "times": self._times,
            "weights": {name: p.detach() for name, p in self.model.trainable().items()},
            "optimiser": self._optimiser.state_dict(),
        }
        torch.save(state, buffer := io.BytesIO())
        dsl.save(path, buffer.getvalue())

    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            raise InputError(f"{path}: this checkpoint is damaged") from None
        if not isinstance(state, dict) or not {"version", "recipe", "data"} <= state.keys():
            raise InputError(f"{path}: this is not a checkpoint of `fcg neural train`")
        if state["version"] != VERSION:
            raise InputError(f"{path}: version {state['version']} is not supported")
        _check_same(path, self.recipe, self._data, state["recipe"], state["data"])
        self.model.load_state_dict(state["weights"], strict=False)
        self._optimiser.load_state_dict(state["optimiser"])
        self.done, self._times = state["done"], state["times"]

    def record(self) -> dict[str, Any]:
        model, memory = self.model, _peak_memory(self.model.device)
        margins = preferences(model, [(p.good, p.bad) for p in self._data.split("validation")])
        return {
            "data": self._data.digest,
            "trainable_parameters": sum(p.numel() for p in model.trainable().values()),
            "parameters": sum(p.numel() for p in model.parameters()),
            **self._times,
            "peak_bytes": memory,
            "device": model.device.type,
            "processes": self.accelerator.num_processes,
            "validation": fmean(margin > 0 for margin in margins) if margins else None,
        }


def _peak_memory(device: torch.device) -> int | None:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def _check_same(
    path: Path, recipe: Recipe, data: Data, settings: Mapping[str, Any], digest: str
) -> None:
    """Refuses to go on with a run that had other data or settings."""
    if digest != data.digest:
        raise InputError(f"{path}: this run was begun on other data")
    for name, value in asdict(_used(Recipe.stored(settings), data)).items():
        if getattr(recipe, name) != value and name != "accumulate":
            raise InputError(f"{path}: this run was begun with {name} = {value}")


def _check_out(out: Path, resume: bool, *signs: str) -> None:
    """A folder is written to only if it has no model, or one of the `signs` of a run to resume."""
    if any((out / name).exists() for name in signs):
        if not resume:
            raise InputError(f"{out} holds a model already; choose another folder, or --resume")
    elif any((out / name).exists() for name in (CARD, WEIGHTS, "config.json")):
        raise InputError(f"{out} holds a model already; choose another folder")


def train(
    data: Data,
    recipe: Recipe,
    out: Path,
    *,
    resume: bool = False,
    checkpoint_every: int = 100,
    device: str | None = None,
    observer: Observer | None = None,
) -> dict[str, Any]:
    """Trains a model and saves it in `out`. Returns its size, cost and validation accuracy."""
    if Path(recipe.model).is_dir():
        recipe = replace(recipe, model=str(Path(recipe.model).resolve()))
    recipe = _used(recipe, data)
    _check_out(out, resume, CARD, CHECKPOINT)
    if (out / CARD).exists():
        card = read_document(out / CARD, KIND)
        _check_same(out, recipe, data, card["recipe"], card["training"]["data"])
        return dict(card["training"])
    run = Trainer(data, recipe, device)
    main = run.accelerator.is_main_process
    out.mkdir(parents=True, exist_ok=True)
    if resume and (out / CHECKPOINT).exists():
        run.restore(out / CHECKPOINT)
    while run.done < recipe.steps:
        step = run.step()
        if main and run.done % checkpoint_every == 0 and run.done < recipe.steps:
            run.checkpoint(out / CHECKPOINT)
        if main and observer:
            observer(step)
    if main:
        run.model.record = run.record()
        run.model.save(out)
        (out / CHECKPOINT).unlink(missing_ok=True)
    run.accelerator.wait_for_everyone()
    return dict(read_document(out / CARD, KIND)["training"])


def search(
    data: Data,
    recipe: Recipe,
    out: Path,
    grid: Mapping[str, Sequence[Any]] = GRID,
    **options: Any,
) -> list[dict[str, Any]]:
    """Trains every point of the grid under `out`, and makes `out` the best on validation pairs."""
    if not data.split("validation"):
        raise InputError("the data has no validation pairs to choose by")
    check_document(out / TRIALS, TRIALS_KIND)
    _check_out(out, options.get("resume", False), TRIALS)
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    recipes = [recipe.changed(point) for point in points]
    trials = [
        {"folder": f"trial-{i}", "settings": point, **train(data, r, out / f"trial-{i}", **options)}
        for i, (point, r) in enumerate(zip(points, recipes, strict=True))
    ]
    trials.sort(key=lambda trial: -trial["validation"])
    if PartialState().is_main_process:
        write_document(out / TRIALS, TRIALS_KIND, {"trials": trials})
        for name in (WEIGHTS, CARD):
            dsl.save(out / name, (out / trials[0]["folder"] / name).read_bytes())
    return trials
