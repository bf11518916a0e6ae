"""A Prolog program as a world: its predicates are the primitives, and its atoms the entities."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from fcg import InputError
from fcg.logic import Term
from fcg.logic.prolog import PrologError, Service
from fcg.logic.prolog.values import decode, encode, spell
from games.world import World
from irl import Entity, Ontology, Primitive, Procedure

MAX_INFERENCES = 20_000_000
THING = "thing"

_PROLOG = Service("holophrase_world", Path(__file__).with_suffix(".pl"))


class KnowledgeBase:
    """A Prolog file, loaded into a module of its own. Loading it runs its directives.

    A call that takes more than `max_inferences` raises `PrologError`.
    """

    def __init__(self, path: str | os.PathLike[str], max_inferences: int = MAX_INFERENCES) -> None:
        self.path = Path(path).resolve()
        self.max_inferences = max_inferences
        if not self.path.is_file():
            raise InputError(f"cannot load {path}: no such file")
        # Prolog lets a file be loaded into only one module, so the path names it.
        self._module = "file_" + sha256(os.fsencode(self.path)).hexdigest()[:16]
        errors, predicates = _PROLOG.call("load", self._module, str(self.path))
        if errors:
            raise InputError(self._without_module("\n".join(errors[:10])))
        if not predicates:
            raise InputError(f"{path} defines no predicates; its lines must end in LF or CRLF")
        # By name and arity, the declared modes: each lists the places that must be bound.
        self.predicates: dict[tuple[str, int], list[list[int]]] = {
            (name, arity): modes for name, arity, modes in predicates
        }

    def primitive(self, predicate: str, /, **arguments: str) -> Primitive:
        """One predicate with named, typed arguments, to stand among primitives in Python."""
        if (predicate, len(arguments)) not in self.predicates:
            raise InputError(f"{self.path.name} does not define {predicate}/{len(arguments)}")
        return _Relation(predicate.replace("_", "-"), self, predicate, arguments)

    def ontology(self) -> Ontology:
        """Every predicate of the file as a primitive, without types."""
        primitives = []
        arities = Counter(name for name, _ in self.predicates)
        for predicate, arity in self.predicates:
            arguments = {f"argument-{i + 1}": THING for i in range(arity)}
            name = predicate if arities[predicate] == 1 else f"{predicate}/{arity}"
            primitives.append(_Relation(name, self, predicate, arguments))
            if "_" in name and predicate.replace("_", "-") not in arities:
                primitives.append(_Relation(name.replace("_", "-"), self, predicate, arguments))
        return _OpenOntology(primitives)

    def solve(self, predicate: str, arity: int, given: dict[int, Term]) -> list[tuple[Term, ...]]:
        """The values of the other arguments in each solution, given some by place, from 0."""
        known = [(place, encode(value)) for place, value in given.items()]
        limit = self.max_inferences
        try:
            rows = _PROLOG.call("solve", self._module, predicate, arity, known, limit)
        except PrologError as error:
            where = f"{self.path.name}, {predicate}/{arity}"
            raise PrologError(f"{where}: {self._without_module(error.message)}") from None
        return list(map(decode, rows))

    def _without_module(self, message: str) -> str:
        return message.replace(f"{self._module}:", "")


def prolog_world(path: str | os.PathLike[str]) -> World:
    """The world of one Prolog file. The file is its only scene, so any scene will do."""
    base = KnowledgeBase(path)
    return World(
        base.path.stem,
        base.ontology(),
        answer_types=(THING,),
        make_scene=lambda _: None,
        describe=lambda _: f"the facts and rules of {base.path.name}",
        spell=spell,
    )


class _Relation(Primitive):
    def __init__(
        self, name: str, base: KnowledgeBase, predicate: str, arguments: dict[str, str]
    ) -> None:
        super().__init__(name)
        self.arguments, self.types = tuple(arguments), tuple(arguments.values())
        directions = _Directions(base, predicate, len(arguments))
        self.by_bound = directions  # type: ignore[assignment]
        self.procedures = [directions.procedure(mode) for mode in directions.modes]


class _Directions(dict[int, Procedure | None]):
    """A procedure for each set of bound arguments, made on first use, since there are 2^arity."""

    def __init__(self, base: KnowledgeBase, predicate: str, arity: int) -> None:
        self.modes = base.predicates[predicate, arity] or [[]]
        self._solve = partial(base.solve, predicate, arity)
        self._places = range(arity)

    def __missing__(self, bound: int) -> Procedure | None:
        inputs = [i for i in self._places if bound >> i & 1]
        allowed = any(set(mode) <= set(inputs) for mode in self.modes)
        return self.setdefault(bound, self.procedure(inputs) if allowed else None)

    def procedure(self, inputs: Sequence[int]) -> Procedure:
        outputs = tuple(i for i in self._places if i not in inputs)

        def run(scene: Any, *values: Term) -> Any:
            rows = self._solve(dict(zip(inputs, values, strict=True)))
            return [row[0] for row in rows] if len(outputs) == 1 else rows

        return Procedure(run, tuple(inputs), outputs, branches=bool(outputs))


class _Everything(dict[Hashable, Entity]):
    def get(self, name: Hashable, default: Any = None) -> Any:
        return super().get(name) or Entity(name, THING, name)


class _OpenOntology(Ontology):
    """As in Prolog, any constant names itself, and may stand anywhere."""

    def __init__(self, primitives: Sequence[Primitive]) -> None:
        super().__init__(primitives)
        self.entities = _Everything()

    def is_a(self, kind: str, general: str) -> bool:
        return True
