"""The composer: from a target value to the programs that give it, simplest first.

Programs grow from the scene towards the target, one size at a time. Each is kept as its values in
the scenes, so that programs which behave alike there are one item, and are built on only once.
An item is dropped if it is undefined, or if the size that is left cannot hold both the way to the
target's type and the rest of the partial network. One that nothing can build on is dropped at the
first scene in which it misses the target.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from fcg.logic import Network, Predicate, Var, rename, variables
from irl.ontology import Ontology
from irl.program import ProgramError
from irl.trees import Evaluator, Tree, constants, forward, steps, to_network, to_trees

ANY: Any = ...  # as a target: every defined value will do
_FAR = 1_000


class Input(NamedTuple):
    """A variable that the program must use, with its value in each scene."""

    variable: Var
    type: str
    values: Sequence[Any]


@dataclass(frozen=True)
class Goal:
    """A program must have one of `types`, and give `targets[i]` in `scenes[i]`."""

    types: Sequence[str]
    scenes: Sequence[Any]
    targets: Sequence[Any]
    partial: Sequence[Predicate] = ()  # predicates that it must contain
    inputs: Sequence[Input] = ()
    max_binds: int = _FAR  # how many entities it may name besides those
    tolerance: int = 0  # in how many scenes it may fail
    key: Callable[[Any], Any] | None = None  # is applied to a value before it is compared


class Composition(NamedTuple):
    tree: Tree
    values: tuple[Any, ...]  # in each scene
    ontology: Ontology

    @property
    def network(self) -> Network:
        return to_network(self.tree, self.ontology)


class _Chunk(NamedTuple):
    """A primitive, or a tree of them, as one operation on its open variables."""

    tree: Tree
    variables: Sequence[Var]
    type: str
    takes: Sequence[str]
    function: Callable[..., Any]
    size: int
    binds: int = 0
    used: int = 0


class _Item:
    """The programs of one type that have these values, and use this much of the partial network."""

    __slots__ = ("binds", "gaps", "leaf", "used", "values", "ways")

    def __init__(self, values: tuple[Any, ...], used: int, binds: int, leaf: Tree = None) -> None:
        self.values = values
        self.used = used
        self.binds = binds
        self.leaf = leaf
        self.gaps = False
        self.ways: list[tuple[_Chunk, tuple[_Item, ...]]] = []

    def trees(self, every: bool) -> Iterator[Tree]:
        if not self.ways:
            yield self.leaf
        for chunk, parts in self.ways if every else self.ways[:1]:
            for arguments in product(*[part.trees(every) for part in parts]):
                if chunk.size == 1 and chunk.tree[1:] == chunk.variables:
                    yield (chunk.tree[0], *arguments)
                else:
                    yield rename(chunk.tree, dict(zip(chunk.variables, arguments, strict=True)))


class Survey:
    """What the programs for a goal have to offer, without listing them."""

    def __init__(self, solutions: Iterable[_Item]) -> None:
        self._solutions = list(solutions)

    def values(self) -> list[tuple[Any, ...]]:
        return list(dict.fromkeys(item.values for item in self._solutions))

    def entities(self) -> set[Hashable]:
        """The entities that at least one of the programs names, other than those that it must."""
        seen, stack = set(self._solutions), list(self._solutions)
        while stack:
            for _, parts in stack.pop().ways:
                for part in parts:
                    if part not in seen:
                        seen.add(part)
                        stack.append(part)
        return {item.leaf for item in seen if not item.ways and not item.used}


class Composer:
    """`chunks` are networks that it may use as if they were primitives.

    `max_size` bounds a program's number of primitives, and `max_items` the search. An argument
    whose type has entities takes a bind statement; it takes another primitive's output only with
    `computed_entities`, or where all arguments are of such types, as in a comparison.
    """

    def __init__(
        self,
        ontology: Ontology,
        primitives: Iterable[str] | None = None,
        chunks: Iterable[Sequence[Predicate]] = (),
        max_size: int = 7,
        max_items: int = 200_000,
        computed_entities: bool = False,
    ) -> None:
        self.ontology = ontology
        self.max_size = max_size
        self.max_items = max_items
        self.computed_entities = computed_entities
        self._chunks: list[_Chunk] = []
        for name in ontology.primitives if primitives is None else primitives:
            if (primitive := ontology.primitives.get(name)) is None:
                raise ProgramError(f"there is no primitive {name}")
            if function := forward(primitive):
                kind, *takes = primitive.types
                inputs = tuple(map(Var, primitive.arguments[1:]))
                self._chunks.append(_Chunk((name, *inputs), inputs, kind, takes, function, 1))
        for network in chunks:
            self.add_chunk(network)

    @property
    def argument_types(self) -> set[str]:
        return {kind for chunk in self._chunks for kind in chunk.takes}

    def add_chunk(self, network: Sequence[Predicate]) -> None:
        """A chunk counts as one primitive, so the programs that use it come sooner."""
        trees = to_trees(network, self.ontology)
        if len(trees) != 1 or type(trees[0]) is not tuple:
            raise ProgramError("a chunk needs a primitive, and exactly one output that is not used")
        self._chunks.append(self._chunk(trees[0])._replace(size=1, binds=len(constants(trees[0]))))

    def _chunk(self, tree: Tree) -> _Chunk:
        takes, primitives = {}, self.ontology.primitives
        for name, *arguments in steps(tree):
            pairs = zip(arguments, primitives[name].types[1:], strict=True)
            takes.update({x: kind for x, kind in pairs if type(x) is Var})
        evaluate = Evaluator([tree], self.ontology, list(takes))
        return _Chunk(
            tree,
            tuple(takes),
            primitives[tree[0]].types[0],
            list(takes.values()),
            lambda scene, *inputs: evaluate(scene, inputs)[0],
            len(list(steps(tree))),
        )

    def compose(self, goal: Goal, every: bool = False) -> Iterator[Composition]:
        """One program for each way to behave, or with `every` all of them. Lazy."""
        for item in _Search(self, goal, every).solutions():
            for tree in item.trees(every):
                yield Composition(tree, item.values, self.ontology)

    def survey(self, goal: Goal) -> Survey:
        return Survey(_Search(self, goal, False).solutions())


class _Search:
    def __init__(self, composer: Composer, goal: Goal, every: bool) -> None:
        if len(goal.scenes) != len(goal.targets):
            raise ValueError("a goal needs one target for each scene")
        self.composer, self.goal, self.every = composer, goal, every
        self.ontology = ontology = composer.ontology
        self.chunks = list(composer._chunks)
        self.items: dict[Any, _Item] = {}
        self.levels: list[dict[str, list[_Item]]] = [{}]  # by size, then by type
        self.pools: dict[tuple[int, str], list[_Item]] = {}
        self.sizes: list[int] = []  # of each part that must be used; its place is its bit
        self.needs: dict[int, int] = {}

        for variable, kind, values in goal.inputs:
            self._leaf(kind, _Item(tuple(values), self._require(0), 0, variable))
        fragments = to_trees(goal.partial, ontology) if goal.partial else []
        opened = [x for tree in fragments for x in variables(tree)]
        if len(opened) != len(set(opened)):
            raise ProgramError("separate parts of a partial network cannot share an open variable")
        for tree in fragments:
            if type(tree) is tuple:
                chunk = composer._chunk(tree)
                self.chunks.append(chunk._replace(used=self._require(chunk.size)))
            else:
                kind = next(str(p[1]) for p in goal.partial if p[0] == "bind" and p[3] == tree)
                value = Evaluator([tree], ontology)(None) * len(goal.scenes)
                kind = ontology.entities[tree].type if tree in ontology.entities else kind
                self._leaf(kind, _Item(tuple(value), self._require(0), 0, tree))
        for id, kind, value in ontology.entities.values() if goal.max_binds else ():
            self._leaf(kind, _Item((value,) * len(goal.scenes), 0, 1, id))

        kinds = dict.fromkeys(entity.type for entity in ontology.entities.values())
        self.named = {
            general
            for general in composer.argument_types
            if not composer.computed_entities and any(ontology.is_a(k, general) for k in kinds)
        }
        self.widest = max((len(chunk.takes) for chunk in self.chunks), default=0)
        self.distances = self._distances()

    def _require(self, size: int) -> int:
        self.sizes.append(size)
        return 1 << len(self.sizes) - 1

    def _leaf(self, kind: str, item: _Item) -> None:
        self.levels[0].setdefault(kind, []).append(item)

    def _computed(self, chunk: _Chunk) -> list[bool]:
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

    def _pool(self, size: int, general: str) -> list[_Item]:
        if (size, general) not in self.pools:
            self.pools[size, general] = [
                item
                for kind, items in self.levels[size].items()
                if self.ontology.is_a(kind, general)
                for item in items
            ]
        return self.pools[size, general]

    def solutions(self) -> Iterator[_Item]:
        complete = (1 << len(self.sizes)) - 1
        for size in range(1, self.composer.max_size + 1):
            level: dict[str, list[_Item]] = {}
            self.levels.append(level)
            # What can be an answer goes first: a caller who wants one need not wait for the rest.
            for answering in (True, False):
                for chunk in self.chunks:
                    if (self.distances[chunk.type] == 0) is answering:
                        self._apply(chunk, size, level.setdefault(chunk.type, []))
                if answering:
                    found = [x for items in level.values() for x in items if x.used == complete]
                    found = [item for item in found if self._agreeing(item.values) is not None]
                    yield from sorted(found, key=lambda item: item.binds)
            if len(self.items) >= self.composer.max_items:
                return

    def _agreeing(self, values: Iterable[Any]) -> tuple[Any, ...] | None:
        """The values, unless too many miss their targets. The rest are then not computed."""
        key, allowed, kept = self.goal.key, self.goal.tolerance, []
        for value, target in zip(values, self.goal.targets, strict=True):
            if value is None or (target is not ANY and (key(value) if key else value) != target):
                allowed -= 1
                if allowed < 0:
                    return None
            kept.append(value)
        return tuple(kept)

    def _apply(self, chunk: _Chunk, size: int, made: list[_Item]) -> None:
        """Adds the items of this size that end in a chunk."""
        room = self.composer.max_size - size
        if size < chunk.size or self.distances[chunk.type] > room:
            return
        room = 0 if chunk.type in self.final else room
        for sizes in _shares(size - chunk.size, self._computed(chunk)):
            pools = list(map(self._pool, sizes, chunk.takes))
            for head in product(*pools[:-1]):
                if len(self.items) >= self.composer.max_items:
                    return
                self._extend(chunk, head, pools[-1] if pools else None, size, room, made)

    def _extend(
        self,
        chunk: _Chunk,
        head: tuple[_Item, ...],
        pool: list[_Item] | None,
        size: int,
        room: int,
        made: list[_Item],
    ) -> None:
        """The innermost loop: all arguments but the last are chosen."""
        goal, function, items, needs = self.goal, chunk.function, self.items, self.needs
        taken, spare, gaps = chunk.used, goal.max_binds - chunk.binds, False
        for part in head:
            if taken & part.used:
                return
            taken, spare, gaps = taken | part.used, spare - part.binds, gaps or part.gaps
        # A primitive with no inputs has the scene as its last argument.
        columns = [goal.scenes, *[part.values for part in head]] if pool is not None else []
        alone = len(goal.scenes) == 1 and not gaps and partial(function, *[c[0] for c in columns])
        kind = (chunk.type, size) if self.every else chunk.type
        gather = self._agreeing if chunk.type in self.final else tuple
        for last in [_Item(tuple(goal.scenes), 0, 0)] if pool is None else pool:
            if last.binds > spare or taken & last.used:
                continue
            used = taken | last.used
            if (needs[used] if used in needs else self._need(used)) > room:
                continue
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
                items[key] = item = _Item(values, used, goal.max_binds - spare + last.binds)
                item.gaps = missing > 0
                made.append(item)
            item.ways.append((chunk, () if pool is None else (*head, last)))


def _partly(function: Callable[..., Any], columns: Sequence[Sequence[Any]]) -> Iterator[Any]:
    for scene, *inputs in zip(*columns, strict=True):
        yield None if any(x is None for x in inputs) else function(scene, *inputs)


def _shares(total: int, computed: Sequence[bool]) -> Iterator[tuple[int, ...]]:
    """The ways to share a size among arguments, of which only the computed ones take any."""
    if not computed:
        if not total:
            yield ()
        return
    for first in range(total if computed[0] else 0, -1, -1):
        for rest in _shares(total - first, computed[1:]):
            yield (first, *rest)
