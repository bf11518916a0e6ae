"""Meanings in PENMAN, the notation of AMR.

`(dog ?d)` is the node `(d / dog)`, and `(arg0 ?b ?d)` the edge `:ARG0` from b to d. Any other
predicate becomes a node of its own with the edges `:term1`, `:term2`..., so that nothing is lost.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import Any

from dsl.reader import MAX_NESTING, read
from fcg import InputError, Position
from fcg.logic import Network, Term, Text, Var, show, variables

_OPENING = re.compile(r"\s*(?:#[^\n]*\n\s*)*\(\s*[^\s()/]+\s*(?:/|\s:\S+\s*\()")
_SYMBOL = re.compile(r'[^\s"()/:~#][^\s"()/:~]*')
_TERM = re.compile(r":term([0-9]{1,4})")
_ALSO = ":also-instance"  # PENMAN has room for one concept in a node


def is_penman(text: str) -> bool:
    return bool(_OPENING.match(text))


def to_penman(meaning: Sequence[Term], indent: bool = True) -> str:
    """One graph for each connected piece. A constant that has a concept becomes a node too."""
    import networkx
    import penman

    taken = {item for predicate in meaning for item in predicate if type(item) is str}

    def name(stem: str) -> str:
        letter = stem[0] if stem[:1].isascii() and stem[:1].isalpha() else "x"
        names = (letter + str(i) * (i > 1) for i in count(1))
        taken.add(free := next(name for name in names if name not in taken))
        return free

    concepts = {p[1]: str(p[0]) for p in meaning[::-1] if len(p) == 2 and type(p[1]) in (str, Var)}
    things = [*variables(tuple(meaning)), *(x for x in list(concepts)[::-1] if type(x) is str)]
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
        elif len(values) == 2 and arguments[0] in nodes and (role := _role(head)):
            edges.append((values[0], role, values[1]))
        else:
            instances[node := name(head)] = head
            edges += [(node, f":term{i}", value) for i, value in enumerate(values, 1)]
            edges += [(node, ":term0", "-")] * (not values)

    links: Any = networkx.Graph()
    links.add_nodes_from(instances)
    links.add_edges_from((a, b) for a, _, b in edges if b in instances)
    targets, graphs = {edge[2] for edge in edges}, []
    for piece in networkx.connected_components(links):
        ordered = [node for node in instances if node in piece]
        triples = [
            triple
            for node in ordered
            for triple in [
                (node, ":instance", instances[node]),
                *(e for e in edges if e[0] == node),
            ]
        ]
        top = min(ordered, key=targets.__contains__)
        graphs.append(penman.encode(penman.Graph(triples, top), indent=-1 if indent else None))
    return ("\n\n" if indent else " ").join(graphs)


def _role(head: str) -> str | None:
    if re.fullmatch(r"arg[0-9]+(-of)?", head):
        return ":ARG" + head[3:]
    # These would be read back as something else.
    special = head.endswith("-of") or head == "instance" or _TERM.fullmatch(f":{head}")
    return None if special or f":{head}" == _ALSO else f":{head}"


def _atom(term: Term) -> str:
    text = show(term)
    if isinstance(term, tuple) or not (type(term) is Text or _SYMBOL.fullmatch(text)):
        raise InputError(f"PENMAN cannot hold {text[:60]} as a concept, role or constant")
    return text


def from_penman(text: str, predicates: Container[str] = ()) -> Network:
    """The predicates of one or more graphs.

    An inverted role such as `:ARG0-of` is turned round, unless it is among the `predicates`.
    """
    import logging

    import penman

    if not (logger := logging.getLogger("penman")).handlers:  # what it would print is raised below
        logger.addHandler(logging.NullHandler())
    try:
        trees = list(penman.iterparse(text))
    except penman.DecodeError as error:
        lines = text.splitlines(True)[: max((error.lineno or 1) - 1, 0)]
        offset = min(sum(map(len, lines)) + (error.offset or 0), len(text))
        message = f"this is not PENMAN: {error.message}"
        raise InputError(message, Position("<meaning>", text, offset)) from None
    except RecursionError:
        raise InputError(f"a graph may be nested {MAX_NESTING} deep") from None
    if not trees or not text.rstrip().endswith(")"):
        raise InputError("expected a PENMAN graph such as (d / dog)")
    nodes = {node[0] for tree in trees for node in tree.nodes()}

    def term(value: Any) -> Term:
        if value is None:
            raise InputError("a PENMAN node, concept or role is left empty")
        value = re.sub(r"~[a-z.]*[0-9,]+$", "", value)  # an alignment with the sentence
        if value in nodes:
            return Var(value)
        return read(value)[0] if value[0] == '"' or not set(value) & set("';`,") else value.lower()

    reified: dict[Term, dict[int, Term]] = {}
    found: list[Term] = []
    for source, role, target in (edge for tree in trees for edge in _edges(tree.node)):
        role = role.partition("~")[0].lower()
        if role in ("/", _ALSO):
            concept = target.lower() if target in nodes else term(target)
            found.append((concept, term(source)))
            continue
        if role.endswith("-of") and role[1:] not in predicates and role != ":consist-of":
            source, role, target = target, role.removesuffix("-of"), source
        if numbered := _TERM.fullmatch(role):
            reified.setdefault(term(source), {})[int(numbered[1])] = term(target)
        else:
            found.append((role[1:], term(source), term(target)))
    return Network(
        (p[0], *(x for i, x in sorted(reified[p[1]].items()) if i))
        if len(p) == 2 and p[1] in reified
        else p
        for p in found
    )


def _edges(node: Any) -> Iterator[tuple[Any, str, Any]]:
    source, branches = node
    for role, target in branches:
        yield source, role, target[0] if type(target) is tuple else target
        if type(target) is tuple:
            yield from _edges(target)
