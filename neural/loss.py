"""What a step trains on, and the loss: L_LM + β·Σ_C (likelihood + λ·margin) + the gate's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

from fcg import InputError
from neural.batches import GATED, Batch, Item
from neural.data import Data
from neural.model import Model
from neural.recipe import Recipe
from neural.scoring import passes, read_off, tokenise

MASKED_SHARE = 7  # one token in seven is hidden in running text, as in pretraining
T = TypeVar("T")


class Example(NamedTuple):
    good: str
    bad: str | None  # None for running text
    construction: int | None  # of a pair
    label: int | None  # the route that the gate should choose
    weight: float  # its share of its term's mean
    phase: int = 0  # which tokens of running text a masked model gets hidden


class _Epochs(Generic[T]):
    """An endless sequence: the things, shuffled anew each time round."""

    def __init__(self, things: Sequence[T], seed: str) -> None:
        self._things, self._seed = things, seed
        self._epoch, self._order = -1, list(things)

    def __getitem__(self, at: int) -> T:
        epoch, at = divmod(at, len(self._things))
        if epoch != self._epoch:
            random = Random(f"{self._seed} {epoch}")
            self._epoch, self._order = epoch, random.sample(self._things, len(self._things))
        return self._order[at]


class Curriculum:
    """A step's examples follow from the seed and its number, so resuming needs no more state."""

    def __init__(self, data: Data, recipe: Recipe) -> None:
        self._recipe, self._names = recipe, list(data.priors)
        self._pairs, training = [], data.split("train")
        for name in self._names:
            if not (pairs := [pair for pair in training if pair.construction == name]):
                raise InputError(
                    f"{name} has no pairs to train on: give its entry :violations, and either a"
                    " :vocabulary or a corpus in which it occurs"
                )
            self._pairs.append(_Epochs(pairs, f"{recipe.seed} {name}"))
        self._text = _Epochs(data.sentences, str(recipe.seed))
        self._text_batch = recipe.text_batch if data.sentences else 0

    def step(self, number: int) -> list[Example]:
        size, names = self._recipe.batch, self._names
        turns = [divmod(at, len(names)) for at in range(number * size, (number + 1) * size)]
        counts = Counter(c for _, c in turns)
        examples = []
        for turn, c in turns:
            pair = self._pairs[c][turn]
            label = c if pair.instance else None
            examples.append(Example(pair.good, pair.bad, c, label, 1 / counts[c]))
        for at in range(number * self._text_batch, (number + 1) * self._text_batch):
            sentence = self._text[at]
            route = names.index(sentence.frames[0]["construction"]) if sentence.frames else -1
            label = route % (len(names) + 1)
            examples.append(Example(sentence.text, None, None, label, 1 / self._text_batch, at))
        return examples


def _items(model: Model, recipe: Recipe, examples: Sequence[Example]) -> list[Item]:
    """Example i's good sentence has the owner 2i, and its bad one 2i + 1."""
    items = []
    for i, example in enumerate(examples):
        if example.bad is None or example.construction is None:
            ways = passes(model, tokenise(model, [example.good])[0], 2 * i, most=MASKED_SHARE)
            items += [ways[example.phase % len(ways)]] if ways else []
            continue
        route = example.construction if model.gate and recipe.routing == "forced" else GATED
        texts = [example.good] if recipe.margin == "none" else [example.good, example.bad]
        for owner, tokens in enumerate(tokenise(model, texts), 2 * i):
            items += passes(model, tokens, owner, route, recipe.passes)
    return items


def _by_sentence(values: Tensor, batch: Batch, examples: int) -> tuple[Tensor, Tensor, Tensor]:
    """The sums for the good sentences and for the bad ones, and the means for the good."""
    zeros = values.new_zeros(2 * examples)
    totals = zeros.index_add(0, batch.owner, values)
    counts = zeros.index_add(0, batch.owner, torch.ones_like(values)).clamp(min=1)
    return totals[::2], totals[1::2], (totals / counts)[::2]


def _mislabelling(gates: Tensor, batch: Batch, examples: Sequence[Example]) -> Tensor:
    """The gate's cross-entropy at every token. Running text counts as much as all the pairs."""
    constructions = gates.shape[-1] - 1
    labels = batch.owner.new_tensor([e.label or 0 for e in examples])[batch.owner // 2]
    chosen = gates.flatten(0, 1)[batch.inputs["places"][batch.place], labels]
    weights = [
        0 if e.label is None else e.weight if e.bad is None else e.weight / constructions
        for e in examples
    ]
    return -(chosen.new_tensor(weights) * _by_sentence(chosen, batch, len(examples))[2]).sum()


def _divergence(anchor: Model, logits: Tensor, batch: Batch) -> Tensor:
    """For each wanted token, the Kullback-Leibler divergence from the anchor's prediction."""
    with torch.no_grad():
        wanted: Tensor = anchor(**batch.inputs)[0].logits[0].float().log_softmax(-1)
    found = logits[0].float().log_softmax(-1)
    # Both distributions sum to 1, so their difference adds nothing. But it makes the gradient
    # exactly 0 where they agree; Adam would scale a rounding error up to a full step.
    chances = wanted.exp()
    return (chances * (wanted - found) + (found.exp() - chances)).sum(-1)[batch.place]


def gate_loss(model: Model, recipe: Recipe, examples: Sequence[Example]) -> Tensor:
    """The gate's term alone, which needs no pass through the network."""
    batch = model.batch(_items(model, replace(recipe, margin="none"), examples))
    gates = model.log_gates(batch.inputs["input_ids"], batch.inputs["attention_mask"])
    return _mislabelling(gates, batch, examples)


def loss_terms(
    model: Model,
    recipe: Recipe,
    examples: Sequence[Example],
    call: Any = None,
    anchor: Model | None = None,
) -> dict[str, Tensor]:
    """The weighted terms, which add up to the loss. `call` is the model as a wrapper runs it.

    With an `anchor`, text and good sentences are to be as likely as it finds them, and no likelier.
    """
    batch = model.batch(_items(model, recipe, examples))
    output, gates = (call or model)(**batch.inputs)
    good, bad, mean = _by_sentence(read_off(output.logits, batch), batch, len(examples))
    if anchor:
        mean = -_by_sentence(_divergence(anchor, output.logits, batch), batch, len(examples))[2]
    text = good.new_tensor([e.weight * (e.bad is None) for e in examples])
    pairs = good.new_tensor([e.weight * (e.bad is not None) for e in examples])
    terms = {"language": -(text * mean).sum(), "likelihood": -recipe.beta * (pairs * mean).sum()}
    if recipe.margin != "none":
        short = recipe.tau - (good - bad) if recipe.margin == "paired" else bad - recipe.tau
        terms["margin"] = recipe.beta * recipe.lambda_ * (pairs * short.relu()).sum()
    if gates is not None:
        terms["gate"] = recipe.gate_weight * _mislabelling(gates, batch, examples)
    return terms
