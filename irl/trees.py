"""Programs as trees, the form in which the composer builds them and a learner compares them.

`(count (filter (scene) cube))` is the network in which `scene` feeds `filter`, and `filter` feeds
`count`. A tuple is a primitive with its inputs, a variable is an input that is still open, and
anything else names an entity.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from fcg.logic import Network, Predicate, Term, Text, Var, fresh, show, tidy
from irl.ontology import Ontology
from irl.primitive import Primitive
from irl.program import Program, ProgramError

Tree: TypeAlias = Any


def forward(primitive: Primitive) -> Callable[..., Any] | None:
    """A primitive as a function of a scene and its inputs, if it can compute its output.

    The function gives None unless there is exactly one output.
    """
    procedure = primitive.by_bound[len(primitive.by_bound) - 2] if primitive.types else None
    if procedure is None:
        return None
    function, inputs, outputs, branches = procedure
    if outputs == (0,) and not branches:
        return function

    def only_output(scene: Any, *given: Any) -> Any:
        result = function(scene, *[given[i - 1] for i in inputs])
        found = set()
        for row in result if branches else () if result is None else (result,):
            first, *rest = row if len(outputs) > 1 else (row,)
            if rest == [given[i - 1] for i in outputs[1:]]:
                found.add(first)
        return found.pop() if len(found) == 1 else None

    return only_output


def steps(tree: Tree) -> Iterator[Tree]:
    """The subtrees that are primitives, outermost first."""
    if type(tree) is tuple:
        yield tree
        for argument in tree[1:]:
            yield from steps(argument)


def constants(tree: Tree) -> list[Hashable]:
    """The entities that a tree names, with repeats."""
    return [x for step in steps(tree) for x in step[1:] if type(x) not in (tuple, Var)]


def replaced(tree: Tree, old: Tree, new: Tree) -> Tree:
    """The tree with `new` for every subtree, entity or variable that equals `old`."""
    if tree == old:
        return new
    if type(tree) is not tuple:
        return tree
    return (tree[0], *[replaced(argument, old, new) for argument in tree[1:]])


def narrows(step: Tree, ontology: Ontology) -> bool:
    """Whether a step gives the type that it takes first, so that a program can do without it."""
    types = ontology.primitives[step[0]].types
    return len(types) > 1 and types[0] == types[1]


def depth(tree: Tree, ontology: Ontology) -> int:
    """How deeply a program nests: the most steps of one primitive above another of that primitive.

    A step that narrows by a further argument does not count, so a row of filters is flat.
    """

    def deepest(tree: Tree, above: tuple[str, ...]) -> int:
        if type(tree) is not tuple:
            return 0
        own = 0 if len(tree) > 2 and narrows(tree, ontology) else above.count(tree[0])
        return max([own, *[deepest(argument, (*above, tree[0])) for argument in tree[1:]]])

    return deepest(tree, ())


def to_network(tree: Tree, ontology: Ontology) -> Network:
    """The tree's predicates, innermost first. Its open variables keep their names."""
    predicates: list[Predicate] = []

    def add(tree: Tree) -> Tree:
        if type(tree) is tuple:
            primitive = ontology.primitives[tree[0]]
            arguments = [add(argument) for argument in tree[1:]]
            predicates.append((tree[0], output := fresh(primitive.types[0]), *arguments))
        elif type(tree) is Var:
            return _Open(tree)
        elif entity := ontology.entities.get(tree):
            predicates.append(("bind", entity.type, output := fresh(entity.type), tree))
        else:
            return tree
        return output

    add(tree)
    tidied: Iterable[Tree] = tidy(predicates, {})
    return Network(tuple([x.variable if type(x) is _Open else x for x in p]) for p in tidied)


class _Open:
    """Hides a variable from `tidy`."""

    def __init__(self, variable: Var) -> None:
        self.variable = variable


def to_trees(network: Iterable[Predicate], ontology: Ontology) -> list[Tree]:
    """One tree for each output that nothing uses. What two primitives share is written twice."""
    network = Program(network, ontology).network  # which checks names and types
    makers: dict[Term, Predicate] = {}
    for predicate in network:
        if makers.setdefault(predicate[2 if predicate[0] == "bind" else 1], predicate) != predicate:
            raise ProgramError(f"two predicates have the output of {show(predicate)}")
    reached: set[Term] = set()

    def tree(term: Term, above: tuple[Term, ...]) -> Tree:
        if (maker := makers.get(term)) is None:
            return term
        if term in above:
            raise ProgramError(f"{show(maker)} depends on its own output")
        reached.add(term)
        if maker[0] == "bind":
            return maker[3]
        return (maker[0], *[tree(argument, (*above, term)) for argument in maker[2:]])

    used = {x for predicate in network if predicate[0] != "bind" for x in predicate[2:]}
    trees = [tree(output, ()) for output in makers if output not in used]
    for output in [output for output in makers if output not in reached]:
        tree(output, ())  # it can only be part of a circle, which this reports
    return trees


class Evaluator:
    """Evaluates trees together, and what they share only once. An undefined value is None."""

    def __init__(self, trees: Sequence[Tree], ontology: Ontology, inputs: Sequence[Var] = ()):
        self._ontology = ontology
        self._places: dict[Tree, int] = {variable: i for i, variable in enumerate(inputs)}
        self._initial: list[Any] = []
        self._steps: list[tuple[int, Callable[..., Any], int, list[int]]] = []
        self._outputs = [self._place(tree) for tree in trees]

    def _place(self, tree: Tree) -> int:
        if tree in self._places:
            return self._places[tree]
        value = None
        if type(tree) is tuple:
            arguments = [self._place(argument) for argument in tree[1:]]
            if (function := forward(self._ontology.primitives[tree[0]])) is None:
                raise ProgramError(f"{tree[0]} cannot compute its first argument from the others")
            self._steps.append((len(self._places), function, len(arguments), arguments))
        elif entity := self._ontology.entities.get(tree):
            value = entity.value
        elif type(tree) is not Var:
            value = tree.value if type(tree) is Text else tree
        self._initial.append(value)
        return self._places.setdefault(tree, len(self._places))

    def __call__(self, scene: Any, inputs: Iterable[Any] = ()) -> list[Any]:
        values = [*inputs, *self._initial]
        for place, function, count, arguments in self._steps:
            if count == 2:  # the usual cases, without building a list
                one = values[arguments[0]]
                if one is not None and (other := values[arguments[1]]) is not None:
                    values[place] = function(scene, one, other)
            elif count == 1:
                if (one := values[arguments[0]]) is not None:
                    values[place] = function(scene, one)
            elif all(values[i] is not None for i in arguments):
                values[place] = function(scene, *[values[i] for i in arguments])
        return list(map(values.__getitem__, self._outputs))
