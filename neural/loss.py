"""What a step trains on, and the loss: L_LM + β·Σ_C (likelihood + λ·margin) + the gate's.

Take the pair "She gave him it" and "She gave it him", whose log-probabilities are -20 and -21. With
τ = 4 and a strength of 1, the good sentence should lead by 4 and leads by 1, so the margin is 3.
Once it leads by 4, the pair adds nothing more.

The other two terms keep the model from drifting while it learns that. L_LM is over running text,
and the likelihood over the good sentences. Each is the mean cross-entropy of the tokens or, with an
*anchor*, their divergence from that frozen copy of the pretrained model.

The formula is Yadla's, but for the margin, which as printed there is always 0.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

from fcg import InputError
from neural.batches import GATED, Batch, Pass, chunks
from neural.data import Data
from neural.model import Model
from neural.recipe import Recipe
from neural.scoring import passes, tokenise

MASKED_SHARE = 7  # one token in seven is hidden in running text, as in pretraining
T = TypeVar("T")


class TrainingExample(NamedTuple):
    good: str
    bad: str | None  # None for running text
    construction: int | None  # of a pair
    label: int | None  # the route that the gate should choose
    weight: float  # its share of its term's mean
    phase: int = 0  # of running text: which tokens get hidden, or whether it gets a BOS token
    strength: float = 1.0  # the share of the margin that a pair is to reach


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


def _turns(weights: Sequence[float]) -> tuple[list[int], list[tuple[int, int]]]:
    """Each construction's number of turns in a round, and the round as (turn, construction).

    >>> _turns([0.2, 0.1])
    ([2, 1], [(0, 0), (0, 1), (1, 0)])
    """
    least = min(filter(None, weights))
    shares = [round(min(weight / least, 1000)) for weight in weights]
    turns = [(turn, c) for c, share in enumerate(shares) for turn in range(share)]
    return shares, sorted(turns, key=lambda at: (at[0] + 0.5) / shares[at[1]])


class Schedule:
    """A step's examples follow from the seed and its number, so resuming needs no more state."""

    def __init__(self, data: Data, recipe: Recipe, only: Sequence[str] = ()) -> None:
        self._recipe, self._names = recipe, list(data.priors)
        self._pairs, training = [], data.split("train")
        for name in self._names:
            if not (pairs := [pair for pair in training if pair.construction == name]):
                raise InputError(
                    f"{name} has no pairs to train on: give its entry :violations, and either a"
                    " :vocabulary or a corpus in which it occurs"
                )
            self._pairs.append(_Epochs(pairs, f"{recipe.seed} {name}"))
        weights = [p**recipe.skew * (not only or n in only) for n, p in data.priors.items()]
        self._shares, self._round = _turns(weights)
        self._text = _Epochs(data.sentences, str(recipe.seed))
        self._text_batch = recipe.text_batch if data.sentences else 0

    def _turn(self, at: int) -> tuple[int, int]:
        """How many pairs of its construction came before this one, and the construction."""
        rounds, place = divmod(at, len(self._round))
        turn, c = self._round[place]
        return rounds * self._shares[c] + turn, c

    def step(self, number: int) -> list[TrainingExample]:
        size, names = self._recipe.batch, self._names
        turns = [self._turn(at) for at in range(number * size, (number + 1) * size)]
        examples, weight = [], len(names) / size
        for turn, c in turns:
            pair = self._pairs[c][turn]
            label = c if pair.instance else None
            examples.append(
                TrainingExample(pair.good, pair.bad, c, label, weight, 0, pair.strength)
            )
        for at in range(number * self._text_batch, (number + 1) * self._text_batch):
            sentence = self._text[at]
            frames = sentence.frames  # without any, it takes the last route, which is "none"
            label = names.index(frames[0]["construction"]) if frames else len(names)
            examples.append(
                TrainingExample(sentence.text, None, None, label, 1 / self._text_batch, at)
            )
        return examples


def _passes_of(model: Model, recipe: Recipe, examples: Sequence[TrainingExample]) -> list[Pass]:
    """Example i's good sentence has the owner 2i, and its bad one 2i + 1."""
    items = []
    for i, example in enumerate(examples):
        if example.bad is None or example.construction is None:
            # Text is also scored without a BOS token, so the model must stay as it was there too.
            bos = not recipe.anchored or example.phase % 2 == 0
            ways = passes(model, tokenise(model, [example.good], bos)[0], 2 * i, most=MASKED_SHARE)
            items += [ways[example.phase % len(ways)]] if ways else []
            continue
        route = example.construction if model.gate and recipe.routing == "forced" else GATED
        texts = [example.good] if recipe.margin == "none" else [example.good, example.bad]
        for owner, tokens in enumerate(tokenise(model, texts), 2 * i):
            items += passes(model, tokens, owner, route, recipe.passes)
    return items


def _batches(model: Model, items: Sequence[Pass]) -> list[Batch]:
    """One tree, or else rows of one length. Bad sentences go apart, as no anchor reads them."""
    if model.trees:
        return [model.batch(items)]
    sides = ([item for item in items if item.owner % 2 == side] for side in (0, 1))
    return [model.batch(rows) for side in sides for rows in chunks(side, False, sys.maxsize)]


def _by_sentence(values: Tensor, owners: Tensor, examples: int) -> tuple[Tensor, Tensor, Tensor]:
    """The sums for the good sentences and for the bad ones, and the means for the good."""
    zeros = values.new_zeros(2 * examples)
    totals = zeros.index_add(0, owners, values)
    counts = zeros.index_add(0, owners, torch.ones_like(values)).clamp(min=1)
    return totals[::2], totals[1::2], (totals / counts)[::2]


def _on_label(gates: Tensor, batch: Batch, examples: Sequence[TrainingExample]) -> Tensor:
    """For each wanted token, the log weight of the route that the gate should choose."""
    labels = batch.owner.new_tensor([e.label or 0 for e in examples])[batch.owner // 2]
    return gates.flatten(0, 1)[batch.inputs["places"][batch.place], labels]


def _mislabelling(
    model: Model, chosen: Tensor, owners: Tensor, examples: Sequence[TrainingExample]
) -> Tensor:
    """The gate's cross-entropy at every token. Running text counts as much as all the pairs."""
    weights = [
        0 if e.label is None else e.weight if e.bad is None else e.weight / len(model.priors)
        for e in examples
    ]
    return -(chosen.new_tensor(weights) * _by_sentence(chosen, owners, len(examples))[2]).sum()


def _divergence(anchor: Model, found: Tensor, batch: Batch) -> Tensor:
    """For each wanted token, the Kullback-Leibler divergence from the anchor's prediction.

    It is 0 for tokens that only a bad sentence has, where the model is free to move.
    """
    held = torch.unique(batch.place[batch.owner % 2 == 0])
    if not len(held):
        return found.new_zeros(len(batch.place))
    inputs = {**batch.inputs, "places": batch.inputs["places"][held]}
    with torch.no_grad():
        wanted: Tensor = anchor(**inputs)[0].logits[0].float().log_softmax(-1)
    ours, chances = found[held], wanted.exp()
    # Both distributions sum to 1, so their difference adds nothing. But it makes the gradient
    # exactly 0 where they agree; Adam would scale a rounding error up to a full step.
    divergences = (chances * (wanted - ours) + (ours.exp() - chances)).sum(-1)
    return found.new_zeros(len(found)).index_put((held,), divergences)[batch.place]


def gate_loss(model: Model, recipe: Recipe, examples: Sequence[TrainingExample]) -> Tensor:
    """The gate's term alone, which needs no pass through the network."""
    batch = model.batch(_passes_of(model, replace(recipe, margin="none"), examples))
    gates = model.log_gates(batch.inputs["input_ids"], batch.inputs["attention_mask"])
    return _mislabelling(model, _on_label(gates, batch, examples), batch.owner, examples)


def loss_terms(
    model: Model,
    recipe: Recipe,
    examples: Sequence[TrainingExample],
    call: Any = None,
    anchor: Model | None = None,
) -> dict[str, Tensor]:
    """The weighted terms, which add up to the loss. `call` is the model as a wrapper runs it.

    With an `anchor`, text and good sentences are to be as likely as it finds them, and no likelier.
    """
    batches = _batches(model, _passes_of(model, recipe, examples))
    scores, likeness, chosen = [], [], []
    for batch in batches:
        output, gates = (call or model)(**batch.inputs)
        found = output.logits[0].float().log_softmax(-1)
        scores.append(found[batch.place, batch.target])
        likeness.append(-_divergence(anchor, found, batch) if anchor else scores[-1])
        if gates is not None:
            chosen.append(_on_label(gates, batch, examples))
    owners = torch.cat([batch.owner for batch in batches])
    good, bad, _ = _by_sentence(torch.cat(scores), owners, len(examples))
    mean = _by_sentence(torch.cat(likeness), owners, len(examples))[2]
    text = good.new_tensor([e.weight * (e.bad is None) for e in examples])
    pairs = good.new_tensor([e.weight * (e.bad is not None) for e in examples])
    terms = {"language": -(text * mean).sum(), "likelihood": -recipe.beta * (pairs * mean).sum()}
    if recipe.margin != "none":
        target = recipe.tau * good.new_tensor([e.strength for e in examples])
        short = bad - recipe.tau if recipe.margin == "literal" else target - (good - bad)
        terms["margin"] = recipe.beta * recipe.lambda_ * (pairs * short.relu()).sum()
    if chosen:
        mislabelling = _mislabelling(model, torch.cat(chosen), owners, examples)
        terms["gate"] = recipe.gate_weight * mislabelling
    return terms
