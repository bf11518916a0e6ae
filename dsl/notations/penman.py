"""Meanings in PENMAN, the notation of AMR.

`(dog ?d)` is the node `(d / dog)`, and `(arg0 ?b ?d)` the edge `:ARG0` from b to d. Any other
predicate becomes a node of its own with the edges `:term1`, `:term2`..., so that nothing is lost.

penman's model of AMR says which roles are inverted: `:ARG0-of` is, and `:consist-of` is not.

>>> from_penman("(d / dog :ARG0-of (b / bark-01))")
((dog ?d) (arg0 ?b ?d) (bark-01 ?b))
>>> to_penman(_, indent=False)
'(d / dog :ARG0-of (b / bark-01))'

The `penman` library (Goodman 2020) parses and lays out the graphs.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import Any

from dsl.reader import MAX_NESTING, read
from fcg import InputError, Position
from fcg.logic import Network, Predicate, Term, Text, Var, show, variables
from fcg.logic.terms import NUMBER

_OPENING = re.compile(r"[\s\ufeff]*(?:#[^\n]*\n\s*)*\(\s*[^\s()/]+\s*(?:/|\s:\S+\s*\()")
_SYMBOL = re.compile(r'[^\s"()/:~#][^\s"()/:~]*')
_BARRED = re.compile(r"\|(?:[^|\\]|\\.)*\|")
_TERM = re.compile(r":term([0-9]{1,4})")
_ALSO = ":also-instance"  # PENMAN has room for one concept in a node
_CONCEPT_ROLES = ("/", ":instance", _ALSO)


class Graphs(Network):
    """A network that was read from PENMAN, and knows the top of each graph.

    `(b / boy :ARG0-of (s / sing-01))` and `(s / sing-01 :ARG0 (b / boy))` have the same predicates,
    but one is about a boy and the other about singing. A further predicate could say so, but no
    grammar would formulate it.
    """

    tops: tuple[Var, ...] = ()


def is_penman(text: str) -> bool:
    return bool(_OPENING.match(text))


def to_penman(meaning: Sequence[Predicate], indent: bool = True) -> str:
    """One graph for each connected piece. A constant that has a concept becomes a node too.

    The top is the one that `from_penman` found, or else a node that no edge leads to.
    """
    import networkx
    import penman
    from penman.models.amr import model

    taken = {item for predicate in meaning for item in predicate if type(item) is str}
    numbers = defaultdict[str, Iterator[int]](lambda: count(1))

    def name(stem: str) -> str:
        """A new name after a concept's first letter: d, d2, d3..."""
        letter = stem[0].lower() if stem[:1].isascii() and stem[:1].isalpha() else "x"
        names = (f"{letter}{i}" if i > 1 else letter for i in numbers[letter])
        return next(name for name in names if name not in taken)

    concepts = {p[1]: str(p[0]) for p in meaning[::-1] if len(p) == 2 and type(p[1]) in (str, Var)}
    things: list[Term] = [
        *variables(tuple(meaning)),
        *(x for x in list(concepts)[::-1] if type(x) is str),
    ]
    nodes = {x: name(concepts.get(x, "x")) for x in things}
    instances: dict[str, str | None] = dict.fromkeys(nodes.values())
    edges = []
    for head, *arguments in meaning:
        values = [nodes.get(x) or _atom(x) for x in arguments]
        head = _atom(head)
        if len(values) == 1 and arguments[0] in nodes:
            if instances[values[0]]:
                edges.append((values[0], _ALSO, head))
            instances[values[0]] = instances[values[0]] or head
        elif len(values) == 2 and arguments[0] in nodes and (role := _role(head, model)):
            edges.append((values[0], role, values[1]))
        else:
            instances[node := name(head)] = head
            edges += [(node, f":term{i}", value) for i, value in enumerate(values, 1)]
            edges += [(node, ":term0", "-")] * (not values)

    links: Any = networkx.Graph()
    links.add_nodes_from(instances)
    links.add_edges_from((a, b) for a, _, b in edges if b in instances)
    triples: dict[str, list[Any]] = {x: [(x, ":instance", instances[x])] for x in instances}
    for edge in edges:
        triples[edge[0]].append(edge)
    order = {node: i for i, node in enumerate(instances)}
    tops = {nodes.get(top) for top in meaning.tops} if isinstance(meaning, Graphs) else set()
    targets, graphs = {edge[2] for edge in edges}, []
    for piece in networkx.connected_components(links):
        ordered = sorted(piece, key=order.__getitem__)
        top = min(ordered, key=lambda node: (node not in tops, node in targets))
        try:
            graph = penman.Graph([triple for node in ordered for triple in triples[node]], top)
            graphs.append(penman.encode(graph, model=model, indent=-1 if indent else None))
        except RecursionError:
            raise InputError("this meaning is too deep to be written in PENMAN") from None
    return ("\n\n" if indent else " ").join(graphs)


def _role(head: str, model: Any) -> str | None:
    """The role for a predicate of two arguments, unless it would be read back as something else."""
    role = re.sub(r"^:arg(?=[0-9]+(-of)?$)", ":ARG", f":{head}")
    if role in _CONCEPT_ROLES or _TERM.fullmatch(role) or _BARRED.fullmatch(head):
        return None
    # A grammar that has :part-of means AMR's inverse of :part, but :capital-of is no inverse.
    return None if model.is_role_inverted(role) and not model.has_role(role) else role


def _atom(term: Term) -> str:
    """Bars are only for a symbol that would be read back as another term without them."""
    plain = type(term) is str and _SYMBOL.fullmatch(term) and _constant(term) == term
    text = str(term) if plain else show(term)
    fits = len(text.splitlines()) == 1 if type(term) is Text else _SYMBOL.fullmatch(text)
    if isinstance(term, tuple) or not fits:
        raise InputError(f"PENMAN cannot hold {text[:60]} as a concept, role or constant")
    return text


def _constant(text: str) -> Term:
    """In PENMAN, nil, ?x and o'clock are symbols like any other."""
    is_lisp = text[0] == '"' or NUMBER.fullmatch(text) or _BARRED.fullmatch(text)
    return read(text)[0] if is_lisp else text.lower()


def from_penman(text: str, predicates: Container[Term] = ()) -> Graphs:
    """The predicates of one or more graphs, each of which has variables of its own.

    An inverted role such as `:ARG0-of` is turned round, unless it is among the `predicates`.
    """
    trees = _trees(text.removeprefix("\ufeff"))
    written = {node[0] for tree in trees for node in tree.nodes()}
    used: set[str] = set()
    numbers = defaultdict[str, Iterator[int]](lambda: count(2))
    found, tops = [], []
    for tree in trees:
        nodes = {}
        for node in dict.fromkeys(node[0] for node in tree.nodes()):
            others = (name for i in numbers[node] if (name := f"{node}-{i}") not in written)
            used.add(name := next(n for n in others if n not in used) if node in used else node)
            nodes[node] = Var(name)
        found += _predicates(tree, nodes, predicates)
        tops.append(nodes.get(tree.node[0]))
    graphs = Graphs(found)
    graphs.tops = tuple(filter(None, tops))
    return graphs


def _trees(text: str) -> list[Any]:
    import logging

    import penman

    if not (logger := logging.getLogger("penman")).handlers:  # its warnings become errors here
        logger.addHandler(logging.NullHandler())
    try:
        # penman stops without an error at text that opens no graph. An extra graph at the end
        # shows whether it got that far.
        trees = list(penman.iterparse(text + "\n(end / of-the-text)"))
    except penman.DecodeError as error:
        lines = text.splitlines(True)[: max((error.lineno or 1) - 1, 0)]
        offset = min(sum(map(len, lines)) + (error.offset or 0), len(text))
        message = f"this is not PENMAN: {error.message}"
        raise InputError(message, Position("<meaning>", text, offset)) from None
    except RecursionError:
        raise InputError(f"a graph may be nested {MAX_NESTING} deep") from None
    if trees and trees[-1].node != ("end", [("/", "of-the-text")]):
        raise InputError(f"this is not PENMAN: what follows graph {len(trees)} is no graph")
    if len(trees) < 2:
        raise InputError("expected a PENMAN graph such as (d / dog)")
    return trees[:-1]


def _predicates(tree: Any, nodes: dict[str, Var], known: Container[Term]) -> list[Predicate]:
    from penman.models.amr import model

    edges = list(_edges(tree.node))
    for node, times in Counter(source for source, role, _ in edges if role == "/").items():
        if times > 1:
            raise InputError(f"a PENMAN graph has {times} nodes called {node}")
    reified: dict[Term, dict[int, Term]] = {}
    found: list[Predicate] = []
    for source, role, target in edges:
        if role in _CONCEPT_ROLES:
            found.append((_constant(target), nodes[source]))
            continue
        if model.is_role_inverted(role) and role[1:] not in known and target in nodes:
            source, role, target = model.invert((source, role, target))
        value = nodes[target] if target in nodes else _constant(target)
        if numbered := _TERM.fullmatch(role):
            reified.setdefault(nodes[source], {})[int(numbered[1])] = value
        else:
            found.append((role[1:], nodes[source], value))
    return [
        (p[0], *(x for i, x in sorted(reified[p[1]].items()) if i))
        if len(p) == 2 and p[1] in reified
        else p
        for p in found
    ]


def _edges(node: Any) -> Iterator[tuple[str, str, str]]:
    """A tree's edges as they are written, less their alignments with the sentence."""
    source, branches = node
    for role, target in branches:
        value = target[0] if type(target) is tuple else target
        if value is None or role == ":":
            raise InputError("a PENMAN node, concept or role is left empty")
        yield source, role.partition("~")[0].lower(), re.sub(r"~[a-z.]*[0-9,]+$", "", value)
        if type(target) is tuple:
            yield from _edges(target)
