"""Constructions, as they are written. `fcg.compiler` turns them into something that runs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, TypeAlias, TypeGuard

from fcg.errors import Position
from fcg.logic import Term, Var

# A feature in Babel's notation: `("cat", "noun")`, `("hash", "form", (...))`.
Feature: TypeAlias = tuple[Term, ...]
# What a construction calls a unit. In a structure, a unit has the term that its name was bound to.
Name: TypeAlias = str | Var

HASH = "hash"


def is_hashed(feature: Term) -> TypeGuard[Feature]:
    """Whether a feature is `(HASH NAME PREDICATES)`, which stands for part of the input."""
    return type(feature) is tuple and len(feature) > 2 and feature[0] == HASH


class Direction(Enum):
    COMPREHENSION = ("form", "meaning")
    FORMULATION = ("meaning", "form")

    def __init__(self, reads: str, writes: str) -> None:
        self.input = reads
        self.output = writes
        self.barred_set = "formulation-only" if reads == "form" else "comprehension-only"


class FeatureType(NamedTuple):
    """How a feature's pattern is read, and the procedural attachment that rewrites it."""

    kind: str
    attachment: str | None = None


class ContributingUnit(NamedTuple):
    name: Name
    features: tuple[Feature, ...]


class ConditionalUnit(NamedTuple):
    name: Name
    formulation_lock: tuple[Feature, ...] = ()
    comprehension_lock: tuple[Feature, ...] = ()

    def locks(self, direction: Direction) -> tuple[tuple[Feature, ...], tuple[Feature, ...]]:
        """The lock that is matched in this direction, and the one that is merged."""
        if direction is Direction.FORMULATION:
            return self.formulation_lock, self.comprehension_lock
        return self.comprehension_lock, self.formulation_lock


@dataclass(frozen=True, slots=True)
class Construction:
    name: str
    contributing: tuple[ContributingUnit, ...]
    conditional: tuple[ConditionalUnit, ...]
    score: float = 0.5
    sets: tuple[str, ...] = ("cxn",)
    automatic_footprints: bool = True
    feature_types: Mapping[str, FeatureType] = field(default_factory=dict, hash=False)
    attributes: Mapping[str, Term] = field(default_factory=dict, hash=False)
    description: str = ""
    position: Position | None = field(default=None, compare=False, repr=False)
    # Of a variant: the name of the definition that it comes from, and the values that were chosen.
    definition: str = field(default="", compare=False, repr=False)
    choice: str = field(default="", compare=False, repr=False)

    @property
    def written_name(self) -> str:
        return self.definition or self.name

    @property
    def label(self) -> str:
        """What to call it in a message, as in `article-cxn ("den", case acc)`."""
        return f"{self.written_name} ({self.choice})" if self.choice else self.written_name
