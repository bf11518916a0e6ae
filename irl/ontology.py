"""What programs can speak of: types, the entities that bind statements name, and primitives."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from irl.primitive import Primitive


class Entity(NamedTuple):
    """`value` is what primitives receive. For a plain symbol it is the id itself."""

    id: Hashable
    type: str
    value: Any


class Ontology:
    """`types` maps each type to its supertype, and `entities` each type to its symbols.

    A type that is not listed has no supertype.
    """

    def __init__(
        self,
        primitives: Iterable[Primitive] = (),
        entities: Mapping[str, Iterable[Hashable]] | None = None,
        types: Mapping[str, str] | None = None,
    ) -> None:
        self.primitives = {primitive.name: primitive for primitive in primitives}
        self.supertypes = dict(types or {})
        self.entities: dict[Hashable, Entity] = {}
        self._ancestors: dict[str, frozenset[str]] = {}
        for kind, ids in (entities or {}).items():
            for id in ids:
                self.add(Entity(id, kind, id))

    def add(self, entity: Entity) -> None:
        """Adds an entity, in place of any with the same id."""
        self.entities[entity.id] = entity

    def is_a(self, kind: str, general: str) -> bool:
        """Whether `kind` is `general` or one of its subtypes."""
        if kind not in self._ancestors:
            chain = [kind]
            while chain[-1] in self.supertypes and self.supertypes[chain[-1]] not in chain:
                chain.append(self.supertypes[chain[-1]])
            self._ancestors[kind] = frozenset(chain)
        return general in self._ancestors[kind]

    def entities_of(self, kind: str) -> list[Entity]:
        return [entity for entity in self.entities.values() if self.is_a(entity.type, kind)]

    def admits(self, kind: str, value: Any) -> bool:
        """Whether a value is that of an entity of this type."""
        return any(entity.value == value for entity in self.entities_of(kind))
