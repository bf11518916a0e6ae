"""Laying a meaning out as a network: a box for each predicate, a line for each shared argument."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

from fcg.logic import Term, Var, show

CHARACTER, HEIGHT, ROW, GAP = 7.3, 24, 54, 14  # pixels, for 12-pixel monospace type


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[tuple[int, int, int, str]]  # left, top, width, text
    lines: list[tuple[str, int, str]]  # an SVG path, its hue, and the argument that it stands for


def _shared(meaning: Sequence[Term]) -> dict[Term, list[int]]:
    """The predicates that hold each variable or, where there are none, each constant."""
    holders: dict[Term, list[int]] = defaultdict(list)
    for i, predicate in enumerate(meaning):
        for argument in dict.fromkeys(predicate[1:] if type(predicate) is tuple else ()):
            holders[argument].append(i)
    # In formulation, a variable of the input has become a constant with a # in it.
    open_ = {x: at for x, at in holders.items() if type(x) is Var or (type(x) is str and "#" in x)}
    return {x: at for x, at in (open_ or holders).items() if len(at) > 1}


def draw(meaning: Sequence[Term]) -> Drawing:
    """Each piece is a tree from its best-connected predicate, with the other links added."""
    texts = [show(predicate) for predicate in meaning]
    cells = [sum(1 + (east_asian_width(c) in "WF") for c in text) for text in texts]
    widths = [int(CHARACTER * count) + 16 for count in cells]
    holders = _shared(meaning)
    arguments: list[list[Term]] = [[] for _ in meaning]
    for argument, at in holders.items():
        for i in at:
            arguments[i].append(argument)

    depths: dict[int, int] = {}
    children: list[list[int]] = [[] for _ in meaning]
    links, order, tops = [], [], []
    for top in sorted(range(len(meaning)), key=lambda i: -len(arguments[i])):
        if top in depths:
            continue
        depths[top], piece = 0, [top]
        for one in piece:
            for argument in arguments[one]:
                for other in holders.pop(argument, ()):
                    links += [(one, other, argument)] * (other != one)
                    if other not in depths:
                        depths[other] = depths[one] + 1
                        children[one].append(other)
                        piece.append(other)
        order += piece
        tops.append(top)

    spans = list(widths)
    for i in reversed(order):
        spans[i] = max(widths[i] + GAP, sum(spans[child] for child in children[i]))
    starts, total = {}, 0
    for top in tops:
        starts[top], total = total, total + spans[top]
    for i in order:
        left = starts[i] + (spans[i] - sum(spans[child] for child in children[i])) // 2
        for child in children[i]:
            starts[child], left = left, left + spans[child]
    centres = {i: (starts[i] + spans[i] // 2, 4 + ROW * depths[i]) for i in order}

    hues: dict[Term, int] = {}
    lines = []
    for one, other, argument in links:
        (x, y), (u, v) = centres[one], centres[other]
        y, v, bend = y + HEIGHT, v + HEIGHT * (v == y), 18 if v == y else -18
        hue = hues.setdefault(argument, (210 + 137 * len(hues)) % 360)
        lines.append((f"M{x} {y}C{x} {y + 18} {u} {v + bend} {u} {v}", hue, show(argument)))
    boxes = [(x - widths[i] // 2, y, widths[i], texts[i]) for i, (x, y) in centres.items()]
    return Drawing(total, ROW * (max(depths.values(), default=-1) + 1), boxes, lines)
