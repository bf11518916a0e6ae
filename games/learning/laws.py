"""What the learner finds out about a world's primitives by trying them, and the one way in which it
then writes programs that behave alike. In CLEVR,

    (intersect (filter (scene) red) (relate ?x left))   becomes   (filter (relate ?x left) red)

because `intersect` lets a filter pass, and does nothing with the whole scene. Pattern finding can
only see that two meanings share a part if both write it in the same way.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, product
from random import Random
from typing import Any

from games.learning.hypotheses import slot
from games.world import World
from irl import ANY, Composer, Goal
from irl.trees import Evaluator, Tree

SCENES = 8
TRIALS = 30  # in each scene
PROBE_SIZE = 4


class Laws:
    def __init__(self, world: World, primitives: Sequence[str], scenes: Sequence[Any]) -> None:
        self.ontology = ontology = world.ontology
        self._composer = Composer(ontology, primitives, max_size=PROBE_SIZE, max_items=1_000)
        self._scenes = scenes[:SCENES]
        self._values: dict[tuple[str, int], list[Any]] = {}
        types = {name: ontology.primitives[name].types for name in primitives}
        self.sources = {kinds[0]: name for name, kinds in types.items() if len(kinds) == 1}
        # A filter takes a value and an entity, and gives a value of the same type.
        self.filters = [
            name
            for name, kinds in types.items()
            if len(kinds) == 3
            and kinds[0] == kinds[1] != kinds[2]
            and ontology.entities_of(kinds[2])
        ]
        self.commuting = [
            name
            for name in self.filters
            if self._same(
                (name, (name, 0, 1), 2), (name, (name, 0, 2), 1), *types[name][1:], types[name][2]
            )
        ]
        # An entity such as "thing", with which a filter keeps everything.
        self.neutral: dict[Hashable, str] = {
            entity.id: name
            for name in self.filters
            for entity in ontology.entities_of(types[name][2])
            if self._same((name, 0, [entity.id]), 0, types[name][0])
        }
        binary = [name for name, kinds in types.items() if len(kinds) == 3 and kinds[1] == kinds[2]]
        self.converses = {
            one: other
            for one, other in product(binary, binary)
            if types[one] == types[other]
            and self._same((one, 0, 1), (other, 1, 0), *types[one][1:])
        }
        self.meets = {
            name: step
            for name, step in product(binary, self.commuting)
            if types[name][:2] == types[step][:2] and self._is_meet(name, step)
        }
        # Such as `unique`: a step that mostly fails, so that its success is no accident.
        self.presupposing = [
            name for name, kinds in types.items() if len(kinds) == 2 and self._mostly_fails(name)
        ]

    def is_empty(self, program: Tree) -> bool:
        """Whether a program says nothing: it is the whole scene, or the entity that keeps that."""
        return len(program) == 1 if type(program) is tuple else program in self.neutral

    def _some_values(self, kind: str, scene: int) -> list[Any]:
        if (kind, scene) not in self._values:
            programs = self._composer.compose(Goal([kind], [self._scenes[scene]], [ANY]))
            named = [entity.value for entity in self.ontology.entities_of(kind)]
            self._values[kind, scene] = named or [found.values[0] for found in islice(programs, 40)]
        return self._values[kind, scene]

    def _trials(self, trees: Sequence[Tree], kinds: Sequence[str]) -> Iterator[list[Any]]:
        """The trees' values on random inputs. A number is an input, and a list holds an entity."""

        def opened(tree: Tree) -> Tree:
            if type(tree) is tuple:
                return (tree[0], *map(opened, tree[1:]))
            return slot(tree) if type(tree) is int else tree[0]

        inputs, random = list(map(slot, range(len(kinds)))), Random(0)
        evaluate = Evaluator(list(map(opened, trees)), self.ontology, inputs)
        for place, scene in enumerate(self._scenes):
            pools = [self._some_values(kind, place) for kind in kinds]
            for _ in range(TRIALS if all(pools) else 0):
                yield evaluate(scene, map(random.choice, pools))

    def _same(self, one: Tree, other: Tree, *kinds: str) -> bool:
        tried = False
        for a, b in self._trials([one, other], kinds):
            if a != b:
                return False
            tried |= a is not None
        return tried

    def _is_meet(self, name: str, step: str) -> bool:
        kind, _, entity = self.ontology.primitives[step].types
        return (
            self.converses.get(name) == name
            and kind in self.sources
            and self._same((name, (self.sources[kind],), 0), 0, kind)
            and self._same((name, (step, 0, 2), 1), (step, (name, 0, 1), 2), kind, kind, entity)
        )

    def _mostly_fails(self, name: str) -> bool:
        values = [v for (v,) in self._trials([(name, 0)], self.ontology.primitives[name].types[1:])]
        return values.count(None) > len(values) / 2
