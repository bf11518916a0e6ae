"""A meaning as a drawing: a box for each row of its outline, placed and joined by Graphviz.

For ((dog ?x) (see ?x ?y) (cat ?y)) that is three boxes, one under the other, and two links.
Graphviz is given only numbers and sizes, never a user's text.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pygraphviz import AGraph
from rich.cells import cell_len

from fcg.logic import Term, show
from workbench.views.outline import MAX_INDENT, outline, wrapped

CHARACTER, LINE, PADDING, GAP = 7.3, 17, 6, 11  # pixels, for 12-pixel monospace type
INCH = 72
MAX_CHARACTERS = 64  # on a line of a box
MAX_LINKS = 400  # beyond this Graphviz takes seconds, so the boxes are only indented


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    lines: list[list[int]]  # the predicates, by their places in the meaning


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    links: list[str]  # SVG paths


def draw(meaning: Sequence[Term]) -> Drawing:
    texts, rows = [*map(show, meaning)], outline(meaning)
    boxes, top = [], 0
    for row in rows:
        lines = wrapped(row.members, texts, MAX_CHARACTERS)
        longest = max(cell_len(" ".join(texts[i] for i in line)) for line in lines)
        size = int(CHARACTER * longest) + 2 * PADDING, LINE * len(lines) + 2
        boxes.append(Box(16 * min(row.depth, MAX_INDENT), top, *size, lines))
        top += size[1] + 2
    links = [(above, i) for i, row in enumerate(rows) for above in dict.fromkeys(row.above)]
    if not links or len(links) > MAX_LINKS:
        return Drawing(max((box.left + box.width for box in boxes), default=0), top, boxes, [])
    return _placed(boxes, links)


def _placed(boxes: Sequence[Box], links: Sequence[tuple[int, int]]) -> Drawing:
    source = [
        f"digraph {{ ranksep={GAP / INCH}; nodesep=0.25; edge [dir=none]",
        'node [shape=box fixedsize=true label=""]',
        *(f"{i} [width={b.width / INCH} height={b.height / INCH}]" for i, b in enumerate(boxes)),
        *(f"{one} -> {other}" for one, other in links),
        "}",
    ]
    graph = AGraph(string="\n".join(source))
    graph.layout("dot")
    _, _, width, height = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> tuple[int, int]:
        x, y = map(float, text.split(","))
        return round(x), round(height - y)

    centres = [point(graph.get_node(i).attr["pos"]) for i in range(len(boxes))]
    placed = [
        box._replace(left=x - box.width // 2, top=y - box.height // 2)
        for box, (x, y) in zip(boxes, centres, strict=True)
    ]
    curves = [
        ["{} {}".format(*point(text)) for text in edge.attr["pos"].split()]
        for edge in graph.edges()
    ]
    paths = [f"M{start}C{' '.join(rest)}" for start, *rest in curves]
    return Drawing(round(width), round(height), placed, paths)
