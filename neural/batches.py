"""Laying sentences out for the network so that nothing is computed twice, or for nothing.

A causal model gets a tree of prefixes: "She gave him it" and "She gave it him" become the row
`BOS She gave him it`, in which each token attends to its own ancestors. Last tokens are left out,
as nothing is predicted from them.

>>> passes = [Pass([0, 5, 6, 7], [1, 2, 3], owner=0), Pass([0, 5, 7, 6], [1, 2, 3], owner=1)]
>>> inputs = as_trees(passes, torch.device("cpu")).inputs
>>> inputs["input_ids"].tolist(), inputs["position_ids"].tolist()
([[0, 5, 6, 7]], [[0, 1, 2, 2]])
>>> inputs["attention_mask"][0, 3].tolist()  # the 7 does not see the 6
[True, True, False, True]
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

GATED = -1  # as a route: the gate mixes the adapters
ROW = 256  # attention is quadratic in a row's length, so a larger tree is cut into several


class Pass(NamedTuple):
    """Tokens to be scored in one pass. A masked model has all of `wanted` hidden at once."""

    ids: Sequence[int]
    wanted: Sequence[int]  # rising positions in `ids`
    owner: int  # the number of its sentence
    route: int = GATED  # or the adapter to force on


@dataclass
class Batch:
    inputs: dict[str, Tensor]  # for `Model.forward`
    # For each wanted token: which of the computed logits predict it, its id, sentence and position.
    place: Tensor
    target: Tensor
    owner: Tensor
    position: Tensor


def _shared(one: Pass | None, other: Pass) -> int:
    """The length of the prefix that two passes can compute together."""
    if one is None or one.route != other.route:
        return 0
    both = zip(one.ids[: one.wanted[-1]], other.ids[: other.wanted[-1]], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], both))


def _in_prefix_order(items: Sequence[Pass]) -> list[Pass]:
    return sorted(items, key=lambda item: (item.route, list(item.ids[: item.wanted[-1]])))


def _new_tokens(items: Sequence[Pass]) -> list[int]:
    """How many tokens each pass adds to the tree of those before it."""
    return [b.wanted[-1] - _shared(a, b) for a, b in zip([None, *items], items, strict=False)]


def _cut(items: Sequence[Pass], sizes: Sequence[int], most: int) -> Iterator[list[Pass]]:
    """Cuts the passes into runs of about equal total size, which is about `most` or less."""
    total = max(sum(sizes), 1)
    parts, done, at = -(-total // most), 0, 0
    run: list[Pass] = []
    for item, size in zip(items, sizes, strict=True):
        if run and size and (part := (2 * done + size) * parts // (2 * total)) != at:
            yield run
            run, at = [], part
        run.append(item)
        done += size
    if run:
        yield run


def chunks(items: Sequence[Pass], trees: bool, tokens: int) -> Iterator[list[Pass]]:
    """Batches of about this many tokens: of like prefixes for trees, else of one length.

    Rows are not padded, as padding reaches the other tokens in a network with convolutions.
    """
    if trees:
        ordered = _in_prefix_order(items)
        yield from _cut(ordered, _new_tokens(ordered), tokens)
        return
    ordered = sorted(items, key=lambda item: len(item.ids))
    for length, group in groupby(ordered, lambda item: len(item.ids)):
        alike = list(group)
        yield from _cut(alike, [length] * len(alike), tokens)


def as_trees(items: Sequence[Pass], device: torch.device, row: int = ROW) -> Batch:
    """Each row is a tree of prefixes, with about `row` tokens at most."""
    ordered = _in_prefix_order(items)
    rows, targets = [], []
    for r, run in enumerate(_cut(ordered, _new_tokens(ordered), row)):
        nodes: list[tuple[int, int, int, int]] = []  # token, position, route, parent
        path: list[int] = []
        for last, item in zip([None, *run], run, strict=False):
            del path[_shared(last, item) :]
            for position in range(len(path), item.wanted[-1]):
                nodes.append((item.ids[position], position, item.route, path[-1] if path else -1))
                path.append(len(nodes) - 1)
            targets += [(r, path[at - 1], item.ids[at], item.owner, at) for at in item.wanted]
        rows.append(nodes)
    width = max(map(len, rows))
    grid = np.zeros((len(rows), width, 4), np.int64)
    visible = np.tile(np.eye(width, dtype=bool), (len(rows), 1, 1))
    for r, nodes in enumerate(rows):
        grid[r, : len(nodes)] = nodes
        for at, (*_, parent) in enumerate(nodes):
            if parent >= 0:
                visible[r, at] |= visible[r, parent]
    inputs = {
        "input_ids": grid[..., 0],
        "position_ids": grid[..., 1],
        "forced": grid[..., 2],
        "attention_mask": visible,
    }
    return _batch(inputs, targets, device)


def as_rows(items: Sequence[Pass], device: torch.device, pad: int, mask: int | None) -> Batch:
    """A row for each item. With `mask` its wanted tokens are hidden; without, it is causal."""
    shape = len(items), max(len(item.ids) for item in items)
    ids, present = np.full(shape, pad), np.zeros(shape, np.int64)
    targets = []
    for r, item in enumerate(items):
        ids[r, : len(item.ids)], present[r, : len(item.ids)] = item.ids, 1
        if mask is not None:
            ids[r, list(item.wanted)] = mask
        targets += [(r, at - (mask is None), item.ids[at], item.owner, at) for at in item.wanted]
    forced = np.array([[item.route] for item in items])
    return _batch({"input_ids": ids, "attention_mask": present, "forced": forced}, targets, device)


def _batch(
    arrays: dict[str, np.ndarray], targets: Sequence[Sequence[int]], device: torch.device
) -> Batch:
    inputs = {name: torch.tensor(array, device=device) for name, array in arrays.items()}
    row, column, *rest = torch.tensor(targets, device=device).T
    flat = row * inputs["input_ids"].shape[1] + column
    inputs["places"], place = torch.unique(flat, return_inverse=True)
    return Batch(inputs, place, *rest)
