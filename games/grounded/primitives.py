"""CLEVR's primitives for counting and querying, over percepts and an agent's own concepts."""

from __future__ import annotations

from collections.abc import Iterator

from games.clevr.primitives import count, exist, scene_
from games.grounded.repertoire import Repertoire
from irl import Entity, Ontology, Primitive
from irl.repertoire import Percept

# What a word such as "thing" can come to mean. It is no grounded concept: it keeps every object.
ANYTHING = "anything"


class Kept(int):
    """A set of objects that remembers the concepts it was filtered by, for `unique` to weigh."""

    concepts: tuple[str, ...] = ()


def grounded_ontology(repertoire: Repertoire) -> Ontology:
    """The primitives follow the repertoire as it changes; the entities do with `update`."""
    filter_ = Primitive("filter", kept="set", source="set", concept="concept")
    unique = Primitive("unique", object="object", source="set")
    query = Primitive("query", value="concept", object="object", attribute="attribute")
    read = repertoire.read

    @filter_.computes("kept")
    def keep(scene: Percept, source: int, concept: str) -> int:
        if concept == ANYTHING:
            return source
        kept = Kept(source & read(scene).having[concept])
        kept.concepts = (*getattr(source, "concepts", ()), concept)
        return kept

    @filter_.enumerates("kept", "concept")
    def _(scene: Percept, source: int) -> Iterator[tuple[int, str]]:
        return ((keep(scene, source, concept), concept) for concept in repertoire.rows)

    @unique.computes("object")
    def _(scene: Percept, source: int) -> int | None:
        if source.bit_count() == 1:
            return source.bit_length() - 1
        return repertoire.referent(scene, source, source.concepts) if type(source) is Kept else None

    @query.computes("value")
    def likeliest(scene: Percept, object: int, attribute: str) -> str:
        margins = read(scene).margins
        return max(repertoire.categories[attribute], key=lambda concept: margins[concept][object])

    @query.enumerates("value", "attribute")
    def _(scene: Percept, object: int) -> Iterator[tuple[str, str]]:
        return ((likeliest(scene, object, name), name) for name in repertoire.categories)

    ontology = Ontology([scene_, filter_, unique, query, count, exist], {"boolean": ("yes", "no")})
    if repertoire.threshold is None:  # the paper's learner leaves "thing" in its patterns
        ontology.add(Entity(ANYTHING, "concept", ANYTHING))
    update(ontology, repertoire)
    return ontology


def update(ontology: Ontology, repertoire: Repertoire) -> None:
    """Adds the concepts and categories that the repertoire has gained."""
    for kind, names in (("concept", repertoire.rows), ("attribute", repertoire.categories)):
        for name in names:
            ontology.add(Entity(name, kind, name))
