"""A node of the search: a transient structure and how it came about."""

from __future__ import annotations

from collections.abc import Sequence

from fcg.construction import Construction, Direction
from fcg.logic import Network, Term, substitute, tidy
from fcg.structure import Structure


class Node:
    __slots__ = (
        "construction",
        "depth",
        "direction",
        "parent",
        "stage",
        "structure",
        "touched",
        "weight",
    )

    def __init__(
        self,
        structure: Structure,
        direction: Direction,
        parent: Node | None = None,
        construction: Construction | None = None,
        touched: Sequence[Term] = (),
        stage: int = 0,
    ) -> None:
        self.structure = structure
        self.direction = direction
        self.parent = parent
        self.construction = construction
        self.touched = touched  # the units that the construction matched or made
        self.stage = stage  # the place of the current construction set in the order
        self.depth: int = parent.depth + 1 if parent else 0
        self.weight = 0.0  # of the whole path, in a grammar that is ranked by weights

    @property
    def path(self) -> list[Node]:
        """The nodes from the initial one to this one."""
        path = [self]
        while path[-1].parent:
            path.append(path[-1].parent)
        return path[::-1]

    @property
    def applied(self) -> list[Construction]:
        return [node.construction for node in self.path if node.construction]

    @property
    def meaning(self) -> Network:
        """The meaning in the units; in formulation, the part that has been expressed."""
        return tidy(self.structure.gather("meaning"), self.structure.bindings)

    @property
    def form(self) -> list[Term]:
        """The form in the units; in comprehension, the part that has been understood."""
        form, bindings = self.structure.gather("form"), self.structure.bindings
        return list(substitute(tuple(form), bindings)) if bindings else form

    @property
    def leftover(self) -> Network:
        """The strings, stretches of text or meaning predicates that are still in root."""
        structure, feature = self.structure, self.direction.input
        left = tuple(structure.root.leftover(feature, structure.present))
        return Network(substitute(left, structure.bindings))
