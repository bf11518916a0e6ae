"""Finding out what a grammar can ask, by having it formulate programs.

Programs are tried by *outline*, in which a type stands for any of its entities. Small outlines are
listed. Larger ones are grafted together from those that can be said:

    (capital state)  with  (largest (borders state))  for its  state

First each primitive is tried in each place. Then subtrees are swapped at random between places of
one kind, which nests questions as deeply as their size allows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count, islice, product
from math import prod
from random import Random
from typing import TypeAlias

from fcg import Grammar
from fcg.logic import Network, Var, fresh, leaves, rename
from games.world import World
from irl import Composer, Goal, Ontology
from irl.trees import Tree, depth, narrows, replaced, steps, to_network

MAX_LISTED = 20_000
MAX_REFUSED = 300  # listed outlines that cannot be said
SWAPS = 1_500
MAX_MEANINGS = 8_000

Address: TypeAlias = tuple[int, ...]
Argument: TypeAlias = tuple[str, int]  # a primitive, and which of its arguments


class Outlines:
    def __init__(
        self, grammar: Grammar, world: World, primitives: Iterable[str] | None, max_size: int
    ) -> None:
        self._grammar, self._world, self._max_size = grammar, world, max_size
        self._ontology = ontology = world.ontology
        self._primitives = list(ontology.primitives if primitives is None else primitives)
        self._random = Random(0)
        self._kinds: dict[str, list[Hashable]] = {}
        self._shared: set[Argument] = set()
        mentioned = set[object]()
        for cxn in grammar:
            mentioned.update(leaves((cxn.conditional, cxn.contributing)))
            self._shared.update(_shared_inputs(cxn.conditional, ontology))
        for entity in ontology.entities.values():
            if entity.id in mentioned:
                self._kinds.setdefault(entity.type, []).append(entity.id)
        self._outlined = Ontology(
            ontology.primitives.values(), {k: [k] for k in self._kinds}, ontology.supertypes
        )
        self._sayable: dict[Tree, None] = {}
        self._tried: set[Tree] = set()
        complete = self._list()
        state = self._random.getstate()
        if self._graft() or not complete:
            self._swap()
        self._random.setstate(state)
        self.are_nested = any(depth(outline, ontology) for outline in self._sayable)

    def meanings(self) -> list[Tree]:
        """A sample of the outlines' instances."""
        share = max(2 if self.are_nested else 500, MAX_MEANINGS // max(1, len(self._sayable)))
        found = (tree for outline in self._sayable for tree in self._instances(outline, share))
        return list(islice(found, 4 * MAX_MEANINGS))

    def network(self, program: Tree) -> Network:
        """An entity that the grammar gives to two steps, as in "the same color", is bound once."""
        binds = []

        def sharing(tree: Tree) -> Tree:
            if type(tree) is not tuple:
                return tree
            tree = (tree[0], *map(sharing, tree[1:]))
            if i := self._twins(tree):
                kind = self._ontology.entities[entity := tree[1][i]].type
                binds.append(("bind", kind, variable := fresh(kind), entity))
                return _put(_put(tree, (1, i), variable), (2, i), variable)
            return tree

        network = to_network(sharing(program) if self._shared else program, self._ontology)
        return Network([*binds, *network]) if binds else network

    def _twins(self, tree: Tree) -> int | None:
        """The argument that a step's two inputs share, if any."""
        if len(tree) == 3 and type(tree[1]) is type(tree[2]) is tuple and tree[1][0] == tree[2][0]:
            named = (i for i, x in enumerate(tree[1]) if type(x) is not tuple)
            return next((i for i in named if (tree[1][0], i) in self._shared), None)
        return None

    def _instances(self, outline: Tree, most: int) -> Iterator[Tree]:
        """The outline with entities for its types: in every way, or in `most` random ones."""
        numbers, choices = count(), dict[Var, list[Hashable]]()

        def opened(tree: Tree) -> Tree:
            if type(tree) is tuple:
                tree = (tree[0], *map(opened, tree[1:]))
                if i := self._twins(tree):
                    choices.pop(tree[2][i], None)
                    return _put(tree, (2, i), tree[1][i])
                return tree
            choices[variable := Var(str(next(numbers)))] = self._kinds[tree]
            return variable

        pattern = opened(outline)
        rows: Iterable[Sequence[Tree]] = product(*choices.values())
        if prod(map(len, choices.values())) > most:
            drawn = (tuple(map(self._random.choice, choices.values())) for _ in range(most))
            rows = dict.fromkeys(drawn)
        return (rename(pattern, dict(zip(choices, row, strict=True))) for row in rows)

    def _try(self, outline: Tree, trials: int = 2) -> bool:
        """Whether an outline is new, and can be said."""
        if outline in self._tried or _size(outline) > self._max_size:
            return False
        self._tried.add(outline)
        if any(self._grammar.formulate(self.network(x)) for x in self._instances(outline, trials)):
            self._sayable[outline] = None
        return outline in self._sayable

    def _list(self) -> bool:
        """Tries the outlines that compute no entity, and says whether it came to their end."""
        composer = Composer(self._outlined, self._primitives, (), self._max_size, MAX_LISTED, False)
        outlines = composer.compose(Goal(self._world.answer_types, (), ()), every=True)
        obligatory: dict[str, int] = {}  # how many steps the simplest question of each kind has
        for i, (outline, _, _) in enumerate(outlines):
            if i == MAX_LISTED or (
                self._sayable and len(self._tried) - len(self._sayable) > MAX_REFUSED
            ):
                return False
            # A long outline is tried only if it can be said without any one of its optional steps.
            optional = [step for step in steps(outline) if narrows(step, self._ontology)]
            lacking = sum(replaced(outline, s, s[1]) not in self._sayable for s in optional)
            worth_trying = len(optional) <= 2 or lacking <= obligatory.get(outline[0], 0)
            if worth_trying and self._try(outline, 2 if len(optional) > 1 else 8):
                obligatory.setdefault(outline[0], max(1, len(optional)))
        return True

    def _type(self, tree: Tree) -> str:
        return self._ontology.primitives[tree[0]].types[0] if type(tree) is tuple else str(tree)

    def _fits(self, tree: Tree, place: Argument) -> bool:
        return self._ontology.is_a(
            self._type(tree), self._ontology.primitives[place[0]].types[place[1]]
        )

    def _pieces(self) -> list[Tree]:
        """Each primitive on the smallest subtrees that are said, or else on the smallest of all."""
        said = (step for outline in self._sayable for step in steps(outline))
        smallest = {step[0]: step for step in sorted(said, key=_size, reverse=True)}
        parts, pieces = [*smallest.values(), *self._kinds], dict[str, list[Tree]]()
        for _ in self._primitives:
            unbuilt = [name for name in self._primitives if not pieces.get(name)]
            for name in unbuilt:
                places = range(1, len(self._ontology.primitives[name].types))
                choices = [[x for x in parts if self._fits(x, (name, i))] for i in places]
                pieces[name] = [(name, *row) for row in islice(product(*choices), 50)]
            parts += [x for name in unbuilt if name not in smallest for x in pieces[name][:1]]
        return [*smallest.values(), *[piece for some in pieces.values() for piece in some]]

    def _graft(self) -> bool:
        """Tries each primitive in the places where it has not been said, and says if any fits."""
        known, grown = len(self._sayable), True
        while grown:
            grown, hosts, met = False, dict[tuple[str, Argument], tuple[Tree, Address]](), set()
            for outline in sorted(self._sayable, key=_size):
                met.add(outline[0])
                for path, place, part in _parts(outline):
                    hosts.setdefault((outline[0], place), (outline, path))
                    met.add((place, part[0]) if type(part) is tuple else None)
            for piece in self._pieces():
                if self._world.is_answer(self._type(piece)) and piece[0] not in met:
                    grown |= self._try(piece)
                for (_, place), (host, path) in hosts.items():
                    new = (place, piece[0]) not in met and self._fits(piece, place)
                    if new and self._try(_put(host, path, piece)):
                        grown = True
                        met.add((place, piece[0]))
        return len(self._sayable) > known

    def _swap(self) -> None:
        """Each kind of question, and each primitive in a place, is as likely as any other."""
        hosts: dict[str, list[Tree]] = {}
        fillers: dict[Argument, dict[str, dict[Tree, None]]] = {}

        def take(outline: Tree) -> None:
            hosts.setdefault(outline[0], []).append(outline)
            for _, place, part in _parts(outline):
                root = part[0] if type(part) is tuple else part
                fillers.setdefault(place, {}).setdefault(root, {})[part] = None

        for outline in self._sayable:
            take(outline)
        choice = self._random.choice
        for _ in range(SWAPS if hosts else 0):
            if parts := list(_parts(host := choice(choice(list(hosts.values()))))):
                path, place, _ = choice(parts)
                filler = choice(list(choice(list(fillers[place].values()))))
                if self._try(outline := _put(host, path, filler), 1):
                    take(outline)


def _size(tree: Tree) -> int:
    return len(list(steps(tree)))


def _parts(tree: Tree, path: Address = ()) -> Iterator[tuple[Address, Argument, Tree]]:
    for i, part in enumerate(tree[1:] if type(tree) is tuple else (), 1):
        yield (*path, i), (tree[0], i), part
        yield from _parts(part, (*path, i))


def _put(tree: Tree, path: Address, part: Tree) -> Tree:
    if not path:
        return part
    return (*tree[: path[0]], _put(tree[path[0]], path[1:], part), *tree[path[0] + 1 :])


def _shared_inputs(locks: Tree, ontology: Ontology) -> list[Argument]:
    """The arguments in which two predicates of one primitive have the same variable."""
    uses, stack = Counter[tuple[str, int, Var]](), [locks]
    seen = set()
    while stack:
        if isinstance(term := stack.pop(), tuple) and term and term not in seen:
            seen.add(term)
            stack += term
            if type(term[0]) is str and term[0] in ontology.primitives:
                uses.update((term[0], i, x) for i, x in enumerate(term[2:], 1) if type(x) is Var)
    return [(name, i) for (name, i, _), times in uses.items() if times > 1]
