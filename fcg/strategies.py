"""Hypothesis strategies for terms, networks and small grammars. This module needs `hypothesis`.

A strategy here is Hypothesis's way to draw values, and has nothing to do with a search strategy.
Names come from small pools, so that two values drawn apart often have something in common.
"""

from __future__ import annotations

from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from fcg.build import construction
from fcg.construction import Construction, Direction, FeatureType, is_hashed
from fcg.grammar import Grammar
from fcg.logic import Network, Predicate, Real, Term, Text, Var, dotted, rename
from fcg.logic import variables as variables_of
from fcg.settings import DEFAULT_FEATURE_TYPES, Settings

__all__ = [
    "FEATURE_TYPES",
    "atoms",
    "constructions",
    "features",
    "grammars",
    "meanings",
    "networks",
    "term_pairs",
    "terms",
    "utterances",
    "variables",
    "variants",
]

FEATURE_TYPES = {**DEFAULT_FEATURE_TYPES, "tags": FeatureType("set")}

_CATEGORIES = st.sampled_from(["n", "v"])
_WORDS = st.sampled_from(["ba", "di", "gu"])


def variables() -> SearchStrategy[Var]:
    return st.sampled_from([Var(name) for name in "xyzw"])


def atoms() -> SearchStrategy[Term]:
    """Symbols, text and numbers, with some that look alike and differ."""
    return st.sampled_from(["a", "b", "f", Text("a"), 1, Real(1.0), "1", "?x", Text("ñ \"'")])


def terms(*, ground: bool = False, tails: bool = True, max_leaves: int = 8) -> SearchStrategy[Term]:
    """Any term. `tails` allows lists such as `(a . ?rest)`."""
    leaf = atoms() if ground else variables() | atoms()

    def lists(inner: SearchStrategy[Term]) -> SearchStrategy[Term]:
        items = st.lists(inner, max_size=3).map(tuple)
        return items | st.builds(dotted, items, leaf) if tails else items

    return st.recursive(leaf, lists, max_leaves=max_leaves)


@st.composite
def term_pairs(draw: DrawFn, *, tails: bool = True) -> tuple[Term, Term]:
    """Two terms of much the same shape. Unlike terms drawn apart, they often unify."""

    def blurred(term: Term) -> Term:
        choice = draw(st.integers(0, 11))
        if choice < 8:
            return tuple(map(blurred, term)) if type(term) is tuple else term
        if choice == 8:
            return draw(atoms())
        if choice == 9 and tails and type(term) is tuple:
            return dotted(tuple(map(blurred, term[:1])), draw(variables()))
        return draw(variables())

    shape = draw(st.lists(terms(tails=tails, max_leaves=4), min_size=1, max_size=4))
    return tuple(map(blurred, shape)), tuple(map(blurred, shape))


def networks(
    *, ground: bool = False, min_size: int = 0, max_size: int = 5
) -> SearchStrategy[Network]:
    """Distinct, flat predicates of one or two arguments."""
    constants = st.sampled_from(["i", "j", "k"])
    argument: SearchStrategy[Term] = constants if ground else variables() | constants
    predicate = st.tuples(st.sampled_from("pq"), argument) | st.tuples(
        st.sampled_from("rs"), argument, argument
    )
    return st.lists(predicate, min_size=min_size, max_size=max_size, unique=True).map(Network)


@st.composite
def variants(draw: DrawFn, network: Network) -> Network:
    """The same network in another order, with other names for its variables."""
    old = variables_of(network)
    new = draw(st.permutations([*old, *(Var(f"{variable.name}2") for variable in old)]))
    names: dict[Var, Term] = dict(zip(old, dict.fromkeys(new), strict=False))
    return Network(rename(tuple(draw(st.permutations(network))), names))


def features() -> SearchStrategy[dict[str, Any]]:
    """Features for `fcg.build.construction`: an atom, a sequence, a set and nested ones."""
    number = st.sampled_from(["?n", "sg", "pl", "?m"])
    options: dict[str, SearchStrategy[Any]] = {
        "number": number,
        "args": st.lists(st.sampled_from(["?x", "?y"]), min_size=1, max_size=2),
        "tags": st.lists(st.sampled_from(["s", "t", "?t"]), min_size=1, max_size=2, unique=True),
        "syn": st.dictionaries(st.sampled_from(["case", "gender"]), number, min_size=1),
    }
    return st.fixed_dictionaries({}, optional=options)


@st.composite
def _words(draw: DrawFn, name: str) -> Construction:
    meaning = draw(networks(min_size=1, max_size=2))
    return construction(
        name,
        {"?w": {"cat": draw(_CATEGORIES), "edge": "?w", **draw(features())}},
        {"?w": ({"#meaning": meaning}, {"#form": [("string", "?w", draw(_WORDS))]})},
    )


@st.composite
def _phrases(draw: DrawFn, name: str) -> Construction:
    parts = ["?a", "?b"][: draw(st.integers(1, 2))]
    contributing = {part: draw(features()) for part in parts}
    conditional: dict[str, Any] = {}
    for part in parts:
        lock = {"cat": draw(_CATEGORIES), "edge": f"{part}-edge"}
        lock.update(list(draw(features()).items())[: draw(st.integers(0, 1))])
        conditional[part] = lock, lock
    # Nothing asks for a phrase, so every search ends.
    contributing["?p"] = {"cat": "phrase", "subunits": parts, **draw(features())}
    if len(parts) == 2:
        conditional["?p"] = {}, {"#form": [("meets", "?a-edge", "?b-edge")]}
    return construction(name, contributing, conditional)


def constructions(name: str = "cxn") -> SearchStrategy[Construction]:
    """A word or a phrase, with neither negation nor overwrites, for `FEATURE_TYPES`."""
    return _words(name) | _phrases(name)


@st.composite
def grammars(draw: DrawFn, *, max_words: int = 3, max_phrases: int = 2) -> Grammar:
    words = [draw(_words(f"word-{i}")) for i in range(draw(st.integers(1, max_words)))]
    phrases = [draw(_phrases(f"phrase-{i}")) for i in range(draw(st.integers(0, max_phrases)))]
    return Grammar("drawn", words + phrases, Settings(feature_types=FEATURE_TYPES))


def _consumed(grammar: Grammar, direction: Direction) -> list[tuple[Term, ...]]:
    """The sets of predicates that the constructions take from the input."""
    return [
        feature[2]
        for cxn in grammar
        for unit in cxn.conditional
        for feature in unit.locks(direction)[0]
        if is_hashed(feature) and feature[1] == direction.input and type(feature[2]) is tuple
    ]


def utterances(grammar: Grammar, *, max_size: int = 3) -> SearchStrategy[list[str]]:
    """Lists of the words of any grammar that works on tokens, grammatical or not."""
    forms = [
        p for form in _consumed(grammar, Direction.COMPREHENSION) for p in form if type(p) is tuple
    ]
    words = {p[-1].value for p in forms if p[:1] == ("string",) and type(p[-1]) is Text}
    return st.lists(st.sampled_from(sorted(words)), min_size=1, max_size=max_size)


@st.composite
def meanings(draw: DrawFn, grammar: Grammar, *, max_size: int = 2) -> Network:
    """The meanings of up to `max_size` constructions of any grammar, about a few individuals."""
    parts = st.sampled_from(_consumed(grammar, Direction.FORMULATION))
    predicates: list[Predicate] = []
    for part in draw(st.lists(parts, min_size=1, max_size=max_size)):
        names: dict[Var, Term] = {v: draw(st.sampled_from("ijk")) for v in variables_of(part)}
        wanted = part[: part.index("not")] if "not" in part else part
        predicates += [p for p in rename(wanted, names) if type(p) is tuple and p[0] != "not"]
    return Network(dict.fromkeys(predicates))
