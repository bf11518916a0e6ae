"""A transient structure over a dependency tree, drawn as the constituents of others are."""

from __future__ import annotations

from dsl.treebanks.units import reads_trees
from fcg import Grammar, Node
from fcg.logic import Term
from workbench.views.constituents import Constituent, ConstituentTree, Leaf, constituents


def dependencies(node: Node) -> ConstituentTree:
    """Each word is a unit over itself and its dependents, with the constructions that it got."""
    start = {name: x for name, x in node.path[0].structure.units.items() if name != "root"}
    words = [
        Leaf(str(x.get("text") or x.get("lemma") or name), name, False) for name, x in start.items()
    ]
    units = {name: Constituent(name, str(x.get("relation", "")), []) for name, x in start.items()}
    for step in node.path:
        before = step.parent.structure.units if step.parent else start
        touched = [name for name in step.touched if name in units]
        changed = [name for name in touched if step.structure.units[name] != before[name]]
        # A construction that gives roles touches the predicate first. It is shown at the fillers.
        for name in [name for name in changed if name != touched[0]] or changed:
            units[name].constructions += [step.construction] if step.construction else []
    below: dict[Term, list[Term]] = {name: [] for name in units}
    for name in units:
        if (head := node.structure.units[name].get("head")) in below:
            below[head].append(name)
    return ConstituentTree(words, units, below)


def tree_of(grammar: Grammar, node: Node) -> ConstituentTree:
    return dependencies(node) if reads_trees(grammar) else constituents(grammar, node)
