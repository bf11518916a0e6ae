"""Comprehending a dependency tree, and reading the frames off the solution.

A grammar states frames in its meaning, with the units of `dsl.treebanks.units` as their words:

    (frame word-2 "give.01")  (role word-2 "ARG0" word-1)  (role word-2 "ARG2" word-3)

A roleset may be in parts, which are joined by stops: `(frame word-2 zorch "01")`. Or, as the
grammars of `fcg neural` do, the predicate's unit names its construction and lists its slots:

    (word-2 (construction ditransitive) (slots ((agent word-1) (verb word-2) (recipient word-3))))
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Unpack, cast

from dsl.treebanks.trees import DependencyTree, Frame, FrameRole
from dsl.treebanks.units import OTHER, initial_structure, unit_name
from fcg import Grammar, Options, Result
from fcg.compiler.shape import Card
from fcg.logic import Term, Text, substitute
from fcg.node import Node

# What a copula's complement governs in UD, though it belongs to the clause.
_CLAUSAL = frozenset(
    ["nsubj", "csubj", "expl", "aux", "cop", "mark", "cc", "advcl", "parataxis", "discourse"]
)


def sense(roleset: str) -> str:
    """The category that stands for a roleset."""
    return f"sense={roleset.lower()}"


def comprehend_tree(
    grammar: Grammar,
    tree: DependencyTree,
    given: Iterable[Frame] | None = None,
    **options: Unpack[Options],
) -> Result:
    """With `given`, the predicates and their rolesets are those, and only roles are looked for."""
    units = initial_structure(tree, grammar)
    if given is not None:
        for unit in units.values():
            unit["evokes"] = "nothing"
        for frame in given:
            name, category = unit_name(frame.predicate), sense(frame.roleset)
            units[name]["sense"] = category if category in grammar.categories else OTHER
            units[name]["meaning"] = (("frame", name, Text(frame.roleset)),)
    return grammar.comprehend(units, **options)


def frames_in(end: Node, tree: DependencyTree) -> list[Frame]:
    """The frames that a node states, in the order of the sentence."""
    words: dict[Term, int] = {unit_name(at): at for at in range(len(tree))}
    sources: dict[Term, str] = {}  # the construction that first stated each predicate
    for node in end.path:
        units, source = node.structure.units, node.construction.name if node.construction else ""
        for name in node.touched or units:
            if type(meaning := units[name].get("meaning")) is tuple:
                for predicate in meaning:
                    sources.setdefault(predicate, source)
    rolesets: dict[int, str] = {}
    roles: dict[int, list[FrameRole]] = {}
    bindings = end.structure.bindings
    for predicate, source in sources.items():
        match substitute(predicate, bindings) if bindings else predicate:
            case ("frame", word, *parts) if word in words:
                rolesets[words[word]] = ".".join(map(_text, parts))
            case ("role", word, label, filler) if word in words and filler in words:
                roles.setdefault(words[word], []).append(
                    FrameRole(_text(label), words[filler], source)
                )
    for name, at in words.items():
        if "slots" in end.structure.units[name]:
            unit: Any = end.structure.unit(name)
            rolesets[at] = source = _text(unit.get("construction", "frame"))
            slots = [slot for slot in unit["slots"] if slot != ("verb", name)]
            roles[at] = [FrameRole(label, words[x], source) for label, x in slots if x in words]
    return [
        Frame(at, rolesets[at], tuple(sorted(roles.get(at, ()), key=lambda role: role.head)))
        for at in sorted(rolesets)
    ]


def labels_of(card: Card) -> list[str]:
    """The labels of the roles that a construction gives. It need not be built for this."""
    labels = []
    for _, features in cast(Any, card.shape.body[0]):
        for name, items in (feature for feature in features if len(feature) == 2):
            for item in items if name in ("meaning", "slots") and type(items) is tuple else ():
                match name, card.atom(item):
                    case ("meaning", ("role", _, str(label), _)) | ("slots", (str(label), _)):
                        labels += [_text(label)] * (label != "verb")
    return labels


def _text(term: Term) -> str:
    return term.value if type(term) is Text else str(term)


def find_frames(
    grammar: Grammar, tree: DependencyTree, given: Iterable[Frame] | None = None
) -> list[Frame]:
    """If the search fails or reaches a limit, these are the frames that it had found."""
    node = comprehend_tree(grammar, tree, given).node
    return frames_in(node, tree) if node else []


def role_words(tree: DependencyTree, frame: Frame) -> list[list[int]]:
    """The words of each role: its head with all below it, down to the predicate or another role.

    A head above the predicate has the clause below it too, as "good" has in "it is good, I think".
    That is left out, and so is punctuation at either end.
    """
    below: list[list[int]] = [[] for _ in tree]
    for at, word in enumerate(tree):
        if word.head >= 0:
            below[word.head].append(at)
    above, at = set(), frame.predicate
    while at >= 0 and at not in above:
        above.add(at)
        at = tree[at].head
    stops = above | {role.head for role in frame.roles}
    spans = []
    for role in frame.roles:
        words = [role.head]
        for at in words:
            if at != frame.predicate:
                apart = _apart(tree, at, below, frame.predicate) if at in above else ()
                words += [x for x in below[at] if x not in stops and x not in apart]
        words.sort()
        inner = [at for at in words if at == role.head or tree[at].upos != "punct"]
        spans.append([at for at in words if inner[0] <= at <= inner[-1]])
    return spans


def _apart(tree: DependencyTree, head: int, below: list[list[int]], predicate: int) -> list[int]:
    """The dependents of a word above the predicate that are no part of its role."""
    clause = any(tree[at].relation == "cop" for at in below[head])
    return [
        at
        for at in below[head]
        if (relation := tree[at].relation.partition("-")[0]) in _CLAUSAL
        or (relation == "conj" and any(tree[x].relation.startswith("nsubj") for x in below[at]))
        or (relation == "case" and not (clause and tree[predicate].relation == "cop"))
        or at < predicate < head
    ]
