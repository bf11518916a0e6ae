"""The composer's search: bottom-up enumeration in which programs that behave alike are one.

Programs grow from the scene towards the target, one size at a time. Each is kept as its values in
the scenes. In two scenes whose red things are all cubes,

    (filter (scene) red)  and  (filter (filter (scene) red) cube)

have the same values, so they are one item (a `Behaviour`), which is built on only once (Udupa et
al. 2013). An item is dropped if it is undefined, or if the size that is left cannot hold both the
way to the target's type and the rest of the partial network.

The target prunes the last step. A primitive that can run backwards says what its last argument must
be, and the items with that value are looked up. Any other is computed a scene at a time, and
dropped as soon as it has missed too often.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from operator import getitem
from typing import Any, Literal, NamedTuple, TypeAlias

from fcg.logic import Var, rename, variables
from irl.goals import ANY, Goal, Passing
from irl.ontology import Ontology
from irl.primitive import Primitive, Procedure
from irl.program import ProgramError
from irl.trees import Evaluator, Tree, steps, to_trees

Limit: TypeAlias = Literal["size", "items", "tries"]
_FAR = 1_000_000


class Chunk(NamedTuple):
    """A primitive, or a tree of them, as one operation on its open variables."""

    tree: Tree
    variables: Sequence[Var]
    type: str
    takes: Sequence[str]
    function: Callable[..., Any]
    size: int  # how many primitives it counts as
    binds: int = 0  # how many entities it names
    used: int = 0  # its bit, if it is a part of the partial network
    primitive: Primitive | None = None  # if it is just that


def chunk_of(tree: Tree, ontology: Ontology) -> Chunk:
    takes, primitives = {}, ontology.primitives
    for name, *arguments in steps(tree):
        pairs = zip(arguments, primitives[name].types[1:], strict=True)
        takes.update({x: kind for x, kind in pairs if type(x) is Var})
    evaluate = Evaluator([tree], ontology, list(takes))
    return Chunk(
        tree,
        tuple(takes),
        primitives[tree[0]].types[0],
        list(takes.values()),
        lambda scene, *inputs: evaluate(scene, inputs)[0],
        len(list(steps(tree))),
    )


class Behaviour:
    """The programs of one type that have these values, and use this much of the partial network."""

    __slots__ = ("binds", "gaps", "leaf", "used", "values", "ways")

    def __init__(self, values: tuple[Any, ...], used: int, binds: int, leaf: Tree = None) -> None:
        self.values = values
        self.used = used  # a bit for each part of the partial network
        self.binds = binds  # how many entities the first of the programs names
        self.leaf = leaf  # the entity or input, if no primitive is applied
        self.gaps = False  # whether a value is undefined in some scene
        self.ways: list[tuple[Chunk, tuple[Behaviour, ...]]] = []

    def trees(self, every: bool) -> Iterator[Tree]:
        if not self.ways:
            yield self.leaf
        for chunk, parts in self.ways if every else self.ways[:1]:
            for arguments in product(*[part.trees(every) for part in parts]):
                if chunk.size == 1 and chunk.tree[1:] == chunk.variables:
                    yield (chunk.tree[0], *arguments)
                else:
                    yield rename(chunk.tree, dict(zip(chunk.variables, arguments, strict=True)))


class Enumeration:
    """One search for one goal. With `every`, programs of different sizes are kept apart."""

    def __init__(
        self,
        ontology: Ontology,
        chunks: Iterable[Chunk],
        goal: Goal,
        every: bool,
        max_size: int,
        max_items: int,
        computed_entities: bool,
    ) -> None:
        self.ontology, self.goal, self.every = ontology, goal, every
        self.max_size, self.max_items = max_size, max_items
        self.limit: Limit | None = None
        self.tries = 0
        self.tests = goal.tests()
        self.chunks = list(chunks)
        self.items: dict[Any, Behaviour] = {}
        self.levels: list[dict[str, list[Behaviour]]] = [{}]  # by size, then by type
        self.pools: dict[tuple[int, str], list[Behaviour]] = {}
        self.by_value: dict[tuple[int, str], dict[Any, list[Behaviour]]] = {}
        self.sizes: list[int] = []  # of each part that must be used; its place is its bit
        self.once = -1  # the bits of the parts that may not be used again
        self.needs: dict[int, int] = {}  # what `_need` has worked out
        self.cramped = False  # whether a program has been dropped for want of room

        self._add_leaves()
        kinds = dict.fromkeys(entity.type for entity in ontology.entities.values())
        # The types of argument that take only an entity.
        self.named = {
            general
            for chunk in (() if computed_entities else self.chunks)
            for general in chunk.takes
            if any(ontology.is_a(kind, general) for kind in kinds)
        }
        self.widest = max((len(chunk.takes) for chunk in self.chunks), default=0)
        self.distances = self._distances()

    def _add_leaves(self) -> None:
        goal, ontology = self.goal, self.ontology
        for variable, kind, values, shared in goal.inputs:
            self._leaf(kind, Behaviour(tuple(values), bit := self._require(0), 0, variable))
            self.once &= ~(bit * shared)
        fragments = to_trees(goal.partial, ontology) if goal.partial else []
        opened = [x for tree in fragments for x in variables(tree)]
        if len(opened) != len(set(opened)):
            raise ProgramError("separate parts of a partial network cannot share an open variable")
        for tree in fragments:
            if type(tree) is tuple:
                chunk = chunk_of(tree, ontology)
                self.chunks.append(chunk._replace(used=self._require(chunk.size)))
            else:
                kind = next(str(p[1]) for p in goal.partial if p[0] == "bind" and p[3] == tree)
                value = Evaluator([tree], ontology)(None) * len(goal.scenes)
                kind = ontology.entities[tree].type if tree in ontology.entities else kind
                self._leaf(kind, Behaviour(tuple(value), self._require(0), 0, tree))
        for id, kind, value in ontology.entities.values() if goal.max_binds else ():
            self._leaf(kind, Behaviour((value,) * len(goal.scenes), 0, 1, id))

    def _require(self, size: int) -> int:
        """Notes a part that every program must use, and gives its bit."""
        self.sizes.append(size)
        return 1 << len(self.sizes) - 1

    def _leaf(self, kind: str, item: Behaviour) -> None:
        self.levels[0].setdefault(kind, []).append(item)

    def _computed(self, chunk: Chunk) -> list[bool]:
        """For each argument, whether a primitive may supply it."""
        computed = [kind not in self.named for kind in chunk.takes]
        return computed if any(computed) or len(computed) == 1 else [True] * len(computed)

    def _distances(self) -> dict[str, int]:
        """For each type, the fewest primitives between it and the target."""
        is_a, types = self.ontology.is_a, self.goal.types
        distances = {
            chunk.type: 0 if any(is_a(chunk.type, kind) for kind in types) else _FAR
            for chunk in self.chunks
        }
        edges = [
            (made, chunk)
            for chunk in self.chunks
            for kind, computed in zip(chunk.takes, self._computed(chunk), strict=True)
            for made in distances
            if computed and is_a(made, kind)
        ]
        for _ in range(len(distances)):
            for made, chunk in edges:
                distances[made] = min(distances[made], distances[chunk.type] + chunk.size)
        self.final = distances.keys() - {made for made, _ in edges}  # nothing builds on these
        return distances

    def _need(self, used: int) -> int:
        """At least how many primitives the unused parts of the partial network will add."""
        left = [size for bit, size in enumerate(self.sizes) if not used >> bit & 1]
        self.needs[used] = need = max(sum(left), -(-len(left) // max(1, self.widest - 1)))
        return need

    def _pool(self, size: int, general: str) -> list[Behaviour]:
        """The items of one size that have a type, or one of its subtypes."""
        if (size, general) not in self.pools:
            self.pools[size, general] = [
                item
                for kind, items in self.levels[size].items()
                if self.ontology.is_a(kind, general)
                for item in items
            ]
        return self.pools[size, general]

    def solutions(self) -> Iterator[Behaviour]:
        complete, largest = (1 << len(self.sizes)) - 1, 0
        allowed = len(self.tests) - self.goal.tolerance
        for size in range(1, self.max_size + 1):
            level: dict[str, list[Behaviour]] = {}
            self.levels.append(level)
            # What can be an answer goes first: a caller who wants one need not wait for the rest.
            later = []
            for chunk in self.chunks:
                if self.distances[chunk.type] == 0:
                    backward = self._backward(chunk)
                    self._apply(chunk, size, backward)
                    if not backward or chunk.type in self.final or size == self.max_size:
                        continue
                later.append(chunk)
            made = [item for items in level.values() for item in items]
            found = [x for x in made if x.used == complete]
            found = [x for x in found if sum(map(getitem, self.tests, x.values)) >= allowed]
            yield from sorted(found, key=lambda item: item.binds)
            for chunk in later:
                self._apply(chunk, size, None)
            # What was found backwards has now been found again.
            for item in made if self.by_value else ():
                item.ways = list({(id(way[0]), way[1]): way for way in item.ways}.values())
            if self.limit:
                return
            if any(items for kind, items in level.items() if kind not in self.final):
                largest = size
            # Past this size, no chunk can be filled with the items that exist.
            if size >= self.widest * largest + max([0, *(chunk.size for chunk in self.chunks)]):
                self.limit = "size" if self.cramped else None
                return
        self.limit = "size"

    def _backward(self, chunk: Chunk) -> Procedure | None:
        """How to get a primitive's last argument from its output, if the target is that output."""
        goal = self.goal
        if chunk.primitive is None or not chunk.takes or not goal.targets:
            return None
        if goal.tolerance or goal.key or (first := goal.targets[0]) is ANY:
            return None
        procedure = chunk.primitive.by_bound[(1 << len(chunk.takes)) - 1]
        exact = not isinstance(first, Passing)
        return procedure if exact and procedure and 0 in procedure.inputs else None

    def _wanted(
        self, procedure: Procedure, head: Sequence[Behaviour], size: int, kind: str
    ) -> list[Behaviour]:
        """The items that, as the last argument, give the target in the first scene."""
        if (index := self.by_value.get((size, kind))) is None:
            index = self.by_value[size, kind] = {}
            for item in self._pool(size, kind):
                index.setdefault(item.values[0], []).append(item)
        known = [self.goal.targets[0], *[part.values[0] for part in head]]
        function, inputs, outputs, branches = procedure
        result = function(self.goal.scenes[0], *[known[i] for i in inputs])
        rows = result if branches else () if result is None else (result,)
        values = rows if len(outputs) == 1 else (row[outputs.index(len(known))] for row in rows)
        return [item for value in dict.fromkeys(values) for item in index.get(value, ())]

    def _agreeing(self, values: Iterable[Any]) -> tuple[Any, ...] | None:
        """The values, unless too many miss their targets. The rest are then not computed."""
        allowed, kept = self.goal.tolerance, []
        for value, test in zip(values, self.tests, strict=False):
            if not test[value]:
                allowed -= 1
                if allowed < 0:
                    return None
            kept.append(value)
        return tuple(kept)

    def _apply(self, chunk: Chunk, size: int, backward: Procedure | None) -> None:
        """Adds the items of this size that end in a chunk."""
        room = self.max_size - size
        if size < chunk.size or self.distances[chunk.type] > room:
            self.cramped |= size >= chunk.size and self.distances[chunk.type] < _FAR
            return
        room = 0 if chunk.type in self.final else room
        made = self.levels[size].setdefault(chunk.type, [])
        for sizes in _shares(size - chunk.size, self._computed(chunk)):
            pools = list(map(self._pool, sizes, chunk.takes))
            for head in product(*pools[:-1]) if all(pools) else ():
                if len(self.items) >= self.max_items or self.tries >= self.goal.max_tries:
                    self.limit = "items" if len(self.items) >= self.max_items else "tries"
                    return
                last = pools[-1] if pools else None
                if backward:
                    last = self._wanted(backward, head, sizes[-1], chunk.takes[-1])
                self._extend(chunk, head, last, size, room, made)

    def _extend(
        self,
        chunk: Chunk,
        head: tuple[Behaviour, ...],
        pool: list[Behaviour] | None,
        size: int,
        room: int,
        made: list[Behaviour],
    ) -> None:
        """Applies a chunk to the arguments in `head` and to each of the `pool` as its last."""
        goal, function, items, needs = self.goal, chunk.function, self.items, self.needs
        taken, spare, gaps = chunk.used, goal.max_binds - chunk.binds, False
        for part in head:
            if taken & part.used & self.once:
                return
            taken, spare, gaps = taken | part.used, spare - part.binds, gaps or part.gaps
        if spare < 0:
            return
        # A primitive with no inputs has the scene as its last argument.
        columns = [goal.scenes, *[part.values for part in head]] if pool is not None else []
        alone = len(goal.scenes) == 1 and not gaps and partial(function, *[c[0] for c in columns])
        kind = (chunk.type, size) if self.every else chunk.type
        gather = tuple if room else self._agreeing
        spent = taken & self.once
        for last in [Behaviour(tuple(goal.scenes), 0, 0)] if pool is None else pool:
            if last.binds > spare or spent & last.used:
                continue
            used = taken | last.used
            if (needs[used] if used in needs else self._need(used)) > room:
                self.cramped |= chunk.type not in self.final
                continue
            self.tries += 1
            if gaps or last.gaps:
                values = gather(_partly(function, [*columns, last.values]))
            elif alone:
                values = gather((alone(last.values[0]),))
            else:
                values = gather(map(function, *columns, last.values))
            if values is None:
                continue
            item = items.get(key := (kind, used, values))
            if item is None:
                if (missing := values.count(None)) > goal.tolerance:
                    continue
                items[key] = item = Behaviour(values, used, goal.max_binds - spare + last.binds)
                item.gaps = missing > 0
                made.append(item)
            item.ways.append((chunk, () if pool is None else (*head, last)))


def _partly(function: Callable[..., Any], columns: Sequence[Sequence[Any]]) -> Iterator[Any]:
    for row in zip(*columns, strict=True):
        yield None if None in row[1:] else function(*row)


def _shares(total: int, computed: Sequence[bool]) -> Iterator[tuple[int, ...]]:
    """The ways to share a size among arguments, of which only the computed ones take any."""
    if not computed:
        if not total:
            yield ()
        return
    for first in range(total if computed[0] else 0, -1, -1):
        for rest in _shares(total - first, computed[1:]):
            yield (first, *rest)
