"""CLEVR's primitives, over percepts and an agent's own concepts, categories and relations.

As in `games.clevr`, an object is its index and a set of objects is a bitmask. The primitives that
do not look at the objects are the same ones.
"""

from __future__ import annotations

from collections.abc import Iterator

from games import clevr
from games.grounded.repertoire import Repertoire
from irl import Entity, Ontology, Primitive
from irl.repertoire import Percept

# What a word such as "thing" can come to mean. It is no grounded concept: it keeps every object.
ANYTHING = "anything"


class Kept(int):
    """The objects `among` some that are judged to have the `concepts`, for `unique` to weigh."""

    among: int
    concepts: tuple[str, ...]


def _narrowed(one: int, other: int, concepts: tuple[str, ...] = (), having: int = -1) -> Kept:
    """The objects that are in both sets, and among those `having` the concepts."""
    kept = Kept(one & other & having)
    kept.among = getattr(one, "among", one) & getattr(other, "among", other)
    kept.concepts = (*getattr(one, "concepts", ()), *getattr(other, "concepts", ()), *concepts)
    return kept


def grounded_ontology(repertoire: Repertoire) -> Ontology:
    """The primitives follow the repertoire as it changes; the entities do with `update`."""
    filter_ = Primitive("filter", kept="set", source="set", concept="concept")
    unique = Primitive("unique", object="object", source="set")
    query = Primitive("query", value="concept", object="object", attribute="attribute")
    relate = Primitive("relate", related="set", object="object", relation="relation")
    same = Primitive("same", alike="set", object="object", attribute="attribute")
    intersect = Primitive("intersect", result="set", one="set", other="set")
    read, likeliest = repertoire.read, repertoire.likeliest

    @filter_.computes("kept")
    def keep(scene: Percept, source: int, concept: str) -> int:
        if concept == ANYTHING:
            return source
        reading = read(scene)
        if reading.is_certain:
            return source & reading.having[concept]
        return _narrowed(source, scene.everything, (concept,), reading.having[concept])

    @filter_.enumerates("kept", "concept")
    def _(scene: Percept, source: int) -> Iterator[tuple[int, str]]:
        return ((keep(scene, source, concept), concept) for concept in repertoire.rows)

    @intersect.computes("result")
    def _(scene: Percept, one: int, other: int) -> int:
        return _narrowed(one, other) if Kept in (type(one), type(other)) else one & other

    @unique.computes("object")
    def _(scene: Percept, source: int) -> int | None:
        if source.bit_count() == 1:
            return source.bit_length() - 1
        if type(source) is Kept:
            return repertoire.referent(scene, source.among, source.concepts)
        return None

    @query.computes("value")
    def _(scene: Percept, object: int, attribute: str) -> str:
        return likeliest(scene, attribute)[object]

    @query.enumerates("value", "attribute")
    def _(scene: Percept, object: int) -> Iterator[tuple[str, str]]:
        return ((likeliest(scene, name)[object], name) for name in repertoire.categories)

    @relate.computes("related")
    def related(scene: Percept, object: int, relation: str) -> int:
        return repertoire.related(scene, relation)[object]

    @relate.enumerates("related", "relation")
    def _(scene: Percept, object: int) -> Iterator[tuple[int, str]]:
        return ((related(scene, object, name), name) for name in repertoire.relations.entities())

    @same.computes("alike")
    def alike(scene: Percept, object: int, attribute: str) -> int:
        concepts = likeliest(scene, attribute)
        own = concepts[object]
        return sum([1 << i for i, concept in enumerate(concepts) if concept == own and i != object])

    @same.enumerates("alike", "attribute")
    def _(scene: Percept, object: int) -> Iterator[tuple[int, str]]:
        return ((alike(scene, object, name), name) for name in repertoire.categories)

    own = {x.name: x for x in (filter_, unique, query, relate, same, intersect)}
    ontology = Ontology((clevr.ONTOLOGY.primitives | own).values(), {"boolean": ("yes", "no")})
    if repertoire.threshold is None:  # the paper's learner leaves "thing" in its patterns
        ontology.add(Entity(ANYTHING, "concept", ANYTHING))
    update(ontology, repertoire)
    return ontology


def update(ontology: Ontology, repertoire: Repertoire) -> None:
    """Adds the concepts, categories and relations that the repertoire has gained."""
    for kind, names in (
        ("concept", repertoire.rows),
        ("attribute", repertoire.categories),
        ("relation", repertoire.relations.entities()),
    ):
        for name in names:
            ontology.add(Entity(name, kind, name))
