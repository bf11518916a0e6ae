"""The categorial network: undirected, weighted links that let different symbols match."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from fcg.errors import GrammarError
from fcg.logic import Term, show

if TYPE_CHECKING:
    import networkx

Linking: TypeAlias = Literal["neighbours", "positive-neighbours", "path", "positive-path", "any"]


class CategorialNetwork:
    def __init__(self) -> None:
        self._links: dict[str, dict[str, float]] = {}
        self._components: dict[tuple[str, bool], dict[str, None]] = {}
        self._strong: dict[float, CategorialNetwork] = {}
        self.floor: float | None = None  # the least weight, if `strong` has made it
        self.version = object()  # replaced whenever it may change which categories match

    def __contains__(self, category: object) -> bool:
        return category in self._links

    def __iter__(self) -> Iterator[str]:
        return iter(self._links)

    def __len__(self) -> int:
        return len(self._links)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CategorialNetwork) and self._links == other._links

    def __copy__(self) -> CategorialNetwork:
        network = CategorialNetwork()
        network._links = {category: others.copy() for category, others in self._links.items()}
        return network

    def add(self, *categories: str) -> None:
        for category in categories:
            if category not in self._links:
                self._links[category] = {}
                self._changed()

    def remove(self, category: str) -> None:
        """Removes a category with its links."""
        for other in list(self._links[category]):
            self.unlink(category, other)
        del self._links[category]
        self._changed()

    def link(self, one: str, other: str, weight: float = 0.5) -> None:
        """Adds a link between two declared categories, or changes its weight."""
        for category in (one, other):
            if category not in self._links:
                raise GrammarError(f"{show(category)} is linked, but is not a declared category")
        old = self._links[one].get(other)
        self._links[one][other] = self._links[other][one] = weight
        self._strong.clear()
        if old is None or (old > 0) != (weight > 0):
            self._changed()

    def unlink(self, one: str, other: str) -> None:
        del self._links[one][other]
        self._links[other].pop(one, None)
        self._changed()

    def _changed(self) -> None:
        self._components.clear()
        self._strong.clear()
        self.version = object()

    def strong(self, floor: float) -> CategorialNetwork:
        """The network without the links of a lower weight."""
        if floor not in self._strong:
            part = CategorialNetwork()
            part.floor = floor
            for category, others in self._links.items():
                part._links[category] = {x: w for x, w in others.items() if w >= floor}
            self._strong.setdefault(floor, self if part == self else part)
        return self._strong[floor]

    def weight(self, links: Iterable[tuple[str, str]]) -> float:
        """The sum of the links' weights. Categories that only a path joins add nothing."""
        return sum([self._links[one].get(other, 0.0) for one, other in links])

    def neighbours(self, category: str) -> Mapping[str, float]:
        """The directly linked categories, each with the weight of its link."""
        return self._links.get(category, {})

    @property
    def neighbourhoods(self) -> Mapping[Any, dict[str, float]]:
        """`neighbours` for every category, to read where a call for each would be too slow."""
        return self._links

    def links(self) -> Iterator[tuple[str, str, float]]:
        """Each link once."""
        for one, others in self._links.items():
            yield from ((one, other, weight) for other, weight in others.items() if one <= other)

    def to_networkx(self) -> networkx.Graph[str]:
        """A copy as a graph, whose edges have a `weight`."""
        import networkx

        graph: networkx.Graph[str] = networkx.Graph()
        graph.add_nodes_from(self._links)
        graph.add_weighted_edges_from(self.links())
        return graph

    def matches(self, linking: Linking, category: Term | None) -> Collection[str]:
        """The categories that match this one."""
        if not isinstance(category, str) or (others := self._links.get(category)) is None:
            return ()
        if linking == "neighbours":
            return others
        if linking == "positive-neighbours":
            return [other for other, weight in others.items() if weight > 0]
        if linking == "any":
            return self._links
        return self._component(category, linking == "positive-path")

    def linked(self, linking: Linking, one: Term, other: Term) -> bool:
        if not isinstance(one, str) or (others := self._links.get(one)) is None:
            return False
        if linking == "neighbours":
            return other in others
        if linking == "any":
            return other in self._links
        if linking == "positive-neighbours":
            return isinstance(other, str) and others.get(other, 0) > 0
        return other in self.matches(linking, one)

    def _component(self, start: str, positive: bool) -> dict[str, None]:
        if (start, positive) not in self._components:
            found, stack = {start: None}, [start]
            while stack:
                for other, weight in self._links[stack.pop()].items():
                    if other not in found and (weight > 0 or not positive):
                        found[other] = None
                        stack.append(other)
            self._components.update({(category, positive): found for category in found})
        return self._components[start, positive]
