"""CLEVR scenes. An object is its index, and a set of objects is a bitmask."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

ATTRIBUTES = {
    "size": ("large", "small"),
    "color": ("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"),
    "material": ("metal", "rubber"),
    "shape": ("cube", "sphere", "cylinder"),
}
ANY_SHAPE = "thing"
RELATIONS = ("left", "right", "front", "behind")

# CLEVR's renderer counts one object as beside another only past this distance.
MARGIN = 0.2
AXES = {"left": (-1, 0, 0), "right": (1, 0, 0), "front": (0, -1, 0), "behind": (0, 1, 0)}


class Scene:
    """`objects` are as in CLEVR's JSON. `relationships[r][i]` lists the objects r of object i."""

    __slots__ = ("everything", "having", "objects", "related", "source")

    def __init__(
        self,
        objects: Sequence[Mapping[str, Any]],
        relationships: Mapping[str, Sequence[Sequence[int]]],
        source: Mapping[str, Any] | None = None,
    ) -> None:
        self.objects = objects
        self.source = source or {}  # the scene's other entries in its file
        self.everything = (1 << len(objects)) - 1
        self.having = {value: 0 for values in ATTRIBUTES.values() for value in values}
        for i, thing in enumerate(objects):
            for attribute in ATTRIBUTES.keys() & thing.keys():
                self.having[thing[attribute]] |= 1 << i
        self.having[ANY_SHAPE] = self.everything
        self.related = {
            relation: [sum(1 << j for j in set(others)) for others in rows]
            for relation, rows in relationships.items()
        }

    def __str__(self) -> str:
        lines = []
        for i, thing in enumerate(self.objects):
            words = " ".join(thing[name] for name in ATTRIBUTES if name in thing) or "object"
            lines.append(f"{i:>2}  {words}")
        for first, last in (("left", "right"), ("front", "back")):
            if rows := self.related.get(first):
                order = sorted(range(len(rows)), key=lambda i: rows[i].bit_count())
                lines.append(f"{first} to {last}: {' '.join(map(str, order))}")
        return "\n".join(lines)


def relationships_from(
    objects: Sequence[Mapping[str, Any]], directions: Mapping[str, Sequence[float]]
) -> dict[str, list[list[int]]]:
    """The spatial relations that follow from the objects' coordinates."""
    relationships = {}
    for relation in RELATIONS:
        along = [
            sum(a * b for a, b in zip(thing["3d_coords"], directions[relation], strict=True))
            for thing in objects
        ]
        relationships[relation] = [
            [j for j, there in enumerate(along) if there - here > MARGIN] for here in along
        ]
    return relationships


def make_scene(random: Random) -> Scene:
    """Three to ten objects on a plane, spaced so that every spatial relation is clear."""
    count = random.randint(3, 10)
    across, deep = (random.sample(range(-6, 7), count) for _ in "xy")
    objects: list[dict[str, Any]] = []
    for x, y in zip(across, deep, strict=True):
        thing: dict[str, Any] = {name: random.choice(values) for name, values in ATTRIBUTES.items()}
        thing["3d_coords"] = [x / 2, y / 2, 0.7 if thing["size"] == "large" else 0.35]
        thing["rotation"] = random.uniform(0, 360)
        objects.append(thing)
    return Scene(objects, relationships_from(objects, AXES))
