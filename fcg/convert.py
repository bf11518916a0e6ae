"""Terms as JSON, and networks and structures as networkx graphs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from fcg.errors import InputError
from fcg.logic import MAX_DEPTH, Dotted, Term, Text, Var, check_depth, dotted, leaves, to_term
from fcg.logic.terms import too_deep
from fcg.structure import Structure

if TYPE_CHECKING:
    import networkx


def to_json(term: Term) -> Any:
    """A term in lists, dicts, strings and numbers, as `json.dumps` takes and `from_json` reads."""
    # Variables that only share a name must not become one, so all but the first get a number.
    names: dict[Var, str] = {}
    taken: set[str] = set()

    def convert(term: Term) -> Any:
        if type(term) is Var:
            if term not in names:
                name, number = repr(term) if term.name else "?_", 1
                while name in taken:
                    name, number = f"{term!r}#{number + 1}", number + 1
                names[term] = name
                taken.add(name)
            return names[term]
        if type(term) is Text:
            return {"text": term.value}
        if type(term) is Dotted:
            return {"items": convert(term.items), "tail": convert(term.tail)}
        if isinstance(term, tuple | list):
            return list(map(convert, term))
        if type(term) is str and term.startswith("?"):
            return {"symbol": term}
        return float(term) if isinstance(term, float) else term

    check_depth(term)
    return convert(term)


def from_json(value: object) -> Term:
    def convert(value: object, room: int) -> Term:
        if room < 0:
            raise too_deep()
        match value:
            case list():
                return tuple([convert(item, room - 1) for item in value])
            case {"text": str(text)}:
                return Text(text)
            case {"symbol": str(symbol)}:
                return symbol
            case {"items": list(items), "tail": tail}:
                return dotted(
                    tuple([convert(item, room - 1) for item in items]), convert(tail, room - 1)
                )
            case dict():
                raise InputError('an object in a term has "text", "symbol", or "items" and "tail"')
        return to_term(value)

    return convert(value, MAX_DEPTH)


def network_graph(predicates: Iterable[Term]) -> networkx.MultiDiGraph[Term]:
    """Each predicate is a node `("predicate", i)`, with an edge to each atom or variable in it.

    Nodes have a `kind` and a `label`. An edge's `place` is that of the argument, from 1.
    """
    import networkx

    graph: networkx.MultiDiGraph[Term] = networkx.MultiDiGraph()
    for i, predicate in enumerate(predicates):
        name, *arguments = predicate if type(predicate) is tuple and predicate else (predicate,)
        graph.add_node(("predicate", i), kind="predicate", label=str(name))
        for place, argument in enumerate(arguments, 1):
            for leaf in leaves(argument):
                kind = "variable" if type(leaf) is Var else "constant"
                graph.add_node(leaf, kind=kind, label=str(leaf))
                graph.add_edge(("predicate", i), leaf, place=place)
    return graph


def structure_graph(
    structure: Structure, hierarchy: Sequence[str] = ("subunits",)
) -> networkx.DiGraph[Term]:
    """Each unit is a node with its `features`, and has an edge to each unit that it lists."""
    import networkx

    graph: networkx.DiGraph[Term] = networkx.DiGraph()
    for name in structure.units:
        features = structure.unit(name)
        graph.add_node(name, features=features)
        for feature in hierarchy:
            below = [unit for unit in leaves(features.get(feature, ())) if unit in structure.units]
            graph.add_edges_from([(name, unit) for unit in below], feature=feature)
    return graph
