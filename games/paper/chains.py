"""Chains: runs of one narrowing primitive, such as filter on filter, whose order may not matter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from fcg.logic import Var, variables
from irl import Ontology
from irl.trees import Evaluator, Tree, narrows, replaced, steps


class Chain(NamedTuple):
    """`arguments` go from the base outwards."""

    primitive: str
    base: Tree
    arguments: tuple[Tree, ...]

    def tree(self, arguments: Iterable[Tree] | None = None) -> Tree:
        tree = self.base
        for argument in self.arguments if arguments is None else arguments:
            tree = (self.primitive, tree, argument)
        return tree


def only_chain(program: Tree, ontology: Ontology) -> Chain | None:
    """A program's chain, if it has just one, and that one starts from no slot."""
    links = [s for s in steps(program) if len(s) == 3 and narrows(s, ontology)]
    links = [step for step in links if type(step[2]) is not tuple]
    if not links or variables(links[-1][1]):
        return None
    chain = Chain(links[0][0], links[-1][1], tuple([step[2] for step in reversed(links)]))
    return chain if chain.tree() == links[0] else None


def commutes(chain: Chain, ontology: Ontology, scene: Any) -> bool:
    """Whether any two entities give the same result in either order, in a scene."""
    entities = [e.id for e in ontology.entities_of(ontology.primitives[chain.primitive].types[2])]
    pairs = list(combinations(entities[:30], 2))
    one = Evaluator([chain.tree(pair) for pair in pairs], ontology)
    other = Evaluator([chain.tree(pair[::-1]) for pair in pairs], ontology)
    return one(scene) == other(scene)


def aligned(program: Tree, shared: Sequence[Tree], ontology: Ontology) -> Tree:
    """The program with its chain in a standard order: slots, shared entities, and the others."""
    if (chain := only_chain(program, ontology)) is None:
        return program
    order = sorted(chain.arguments, key=lambda x: (type(x) is not Var, x not in shared, str(x)))
    return replaced(program, chain.tree(), chain.tree(order))
