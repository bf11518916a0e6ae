"""The composer: from a target value to the programs that give it, simplest first.

>>> from irl import Primitive
>>> add = Primitive("add", total="number", one="number", other="number")
>>> _ = add.computes("total")(lambda scene, one, other: one + other)
>>> composer = Composer(Ontology([add], {"number": [2]}))
>>> next(composer.compose(Goal(["number"], scenes=[None], targets=[6]))).tree
('add', ('add', 2, 2), 2)

`irl.search` explains how they are found.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fcg.logic import Network, Predicate, Var
from irl.goals import Goal
from irl.ontology import Ontology
from irl.program import ProgramError
from irl.search import Behaviour, Chunk, Enumeration, Limit, chunk_of
from irl.trees import Tree, constants, forward, to_network, to_trees


class Composition(NamedTuple):
    tree: Tree
    values: tuple[Any, ...]  # in each scene
    ontology: Ontology

    @property
    def network(self) -> Network:
        return to_network(self.tree, self.ontology)


class Compositions(Iterator[Composition]):
    """The programs for a goal, found as they are asked for."""

    def __init__(self, search: Enumeration) -> None:
        self._search = search
        self._found = (
            Composition(tree, item.values, search.ontology)
            for item in search.solutions()
            for tree in item.trees(search.every)
        )

    def __next__(self) -> Composition:
        return next(self._found)

    @property
    def limit(self) -> Limit | None:
        """Once they have run out: the limit that kept further programs untried, if one did."""
        return self._search.limit

    @property
    def tries(self) -> int:
        """How many programs have been evaluated so far."""
        return self._search.tries


class Overview:
    """The values and entities of all programs for a goal, found without listing the programs."""

    def __init__(self, search: Enumeration) -> None:
        self._solutions: list[Behaviour] = list(search.solutions())
        self.limit = search.limit

    def values(self) -> list[tuple[Any, ...]]:
        return list(dict.fromkeys(item.values for item in self._solutions))

    def entities(self) -> set[Hashable]:
        """The entities that at least one of the programs names, besides the required ones."""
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

    `max_size` bounds a program's number of primitives, and `max_items` the search's memory.
    Without `computed_entities`, an argument whose type has entities takes only a bind statement,
    unless all arguments are of such types, as in a comparison.
    """

    def __init__(
        self,
        ontology: Ontology,
        primitives: Iterable[str] | None = None,
        chunks: Iterable[Sequence[Predicate]] = (),
        max_size: int = 7,
        max_items: int = 200_000,
        computed_entities: bool = True,
    ) -> None:
        self.ontology = ontology
        self.max_size = max_size
        self.max_items = max_items
        self.computed_entities = computed_entities
        self._chunks: list[Chunk] = []
        for name in ontology.primitives if primitives is None else primitives:
            if (primitive := ontology.primitives.get(name)) is None:
                raise ProgramError(f"there is no primitive {name}")
            if function := forward(primitive):
                kind, *takes = primitive.types
                inputs = tuple(map(Var, primitive.arguments[1:]))
                chunk = Chunk((name, *inputs), inputs, kind, takes, function, 1)
                self._chunks.append(chunk._replace(primitive=primitive))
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
        chunk = chunk_of(trees[0], self.ontology)
        self._chunks.append(chunk._replace(size=1, binds=len(constants(trees[0]))))

    def compose(self, goal: Goal, every: bool = False) -> Compositions:
        """One program for each way to behave, or with `every` all of them. Lazy."""
        return Compositions(self._search(goal, every))

    def survey(self, goal: Goal) -> Overview:
        return Overview(self._search(goal, False))

    def _search(self, goal: Goal, every: bool) -> Enumeration:
        limits = self.max_size, self.max_items
        return Enumeration(
            self.ontology, self._chunks, goal, every, *limits, self.computed_entities
        )
