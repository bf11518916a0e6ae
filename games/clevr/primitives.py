"""The operations that CLEVR questions are made of."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any

from fcg import InputError
from games.clevr.scene import ANY_SHAPE, ATTRIBUTES, RELATIONS, Scene
from irl import Ontology, Primitive

scene_ = Primitive("scene", objects="set")
filter_ = Primitive("filter", kept="set", source="set", concept="concept")
unique = Primitive("unique", object="object", source="set")
query = Primitive("query", value="concept", object="object", attribute="attribute")
count = Primitive("count", number="number", source="set")
exist = Primitive("exist", answer="boolean", source="set")
relate = Primitive("relate", related="set", object="object", relation="relation")
same = Primitive("same", alike="set", object="object", attribute="attribute")


@scene_.computes("objects")
def _(scene: Scene) -> int:
    return scene.everything


@filter_.computes("kept")
def _(scene: Scene, source: int, concept: str) -> int:
    return source & scene.having[concept]


@filter_.enumerates("kept", "concept")
def _(scene: Scene, source: int) -> Iterator[tuple[int, str]]:
    return ((source & having, concept) for concept, having in scene.having.items())


@unique.computes("object")
def _(scene: Scene, source: int) -> int | None:
    return source.bit_length() - 1 if source.bit_count() == 1 else None


@query.computes("value")
def _(scene: Scene, object: int, attribute: str) -> str | None:
    return scene.objects[object].get(attribute)


@query.enumerates("value", "attribute")
def _(scene: Scene, object: int) -> Iterator[tuple[str, str]]:
    thing = scene.objects[object]
    return ((thing[attribute], attribute) for attribute in ATTRIBUTES if attribute in thing)


@count.computes("number")
def _(scene: Scene, source: int) -> int:
    return source.bit_count()


@exist.computes("answer")
def _(scene: Scene, source: int) -> str:
    return "yes" if source else "no"


@relate.computes("related")
def _(scene: Scene, object: int, relation: str) -> int:
    if relation not in scene.related:
        raise InputError(f'the scene has no "{relation}" relationships, nor coordinates for them')
    return scene.related[relation][object]


@relate.enumerates("related", "relation")
def _(scene: Scene, object: int) -> Iterator[tuple[int, str]]:
    return ((rows[object], relation) for relation, rows in scene.related.items())


@same.computes("alike")
def _alike(scene: Scene, object: int, attribute: str) -> int | None:
    value = scene.objects[object].get(attribute)
    return None if value is None else scene.having[value] & ~(1 << object)


@same.enumerates("alike", "attribute")
def _(scene: Scene, object: int) -> Iterator[tuple[int | None, str]]:
    known = (attribute for attribute in ATTRIBUTES if attribute in scene.objects[object])
    return ((_alike(scene, object, attribute), attribute) for attribute in known)


def _combination(name: str, operation: Callable[[int, int], int]) -> Primitive:
    primitive = Primitive(name, result="set", one="set", other="set")
    primitive.computes("result")(lambda scene, one, other: operation(one, other))
    return primitive


def _comparison(name: str, kind: str, holds: Callable[[Any, Any], bool]) -> Primitive:
    primitive = Primitive(name, answer="boolean", one=kind, other=kind)
    primitive.computes("answer")(lambda scene, one, other: "yes" if holds(one, other) else "no")
    return primitive


ONTOLOGY = Ontology(
    primitives=[
        *(scene_, filter_, unique, query, count, exist, relate, same),
        _combination("intersect", operator.and_),
        _combination("union", operator.or_),
        _comparison("equal", "concept", operator.eq),
        _comparison("equal-integer", "number", operator.eq),
        _comparison("less-than", "number", operator.lt),
        _comparison("greater-than", "number", operator.gt),
    ],
    entities={
        **ATTRIBUTES,
        "shape": (*ATTRIBUTES["shape"], ANY_SHAPE),
        "attribute": ATTRIBUTES,
        "relation": RELATIONS,
        "boolean": ("yes", "no"),
    },
    types=dict.fromkeys(ATTRIBUTES, "concept"),
)
