"""The laws of unification and set matching, on both back ends."""

from functools import partial
from itertools import islice

import pytest
from hypothesis import Phase, assume, find, given, settings
from hypothesis import strategies as st

from fcg import InputError, strategies
from fcg.logic import (
    MAX_DEPTH,
    Real,
    Text,
    Var,
    dotted,
    rename,
    substitute,
    subsumes,
    unify,
    variables,
)
from tests.fcg.logic import oracle

X, Y, Z, W = ALL = tuple(map(Var, "xyzw"))
pairs = strategies.term_pairs() | st.tuples(strategies.terms(), strategies.terms())


def outcome(bindings):
    """What bindings say about every variable, up to renaming, as the oracle spells it."""
    return [] if bindings is None else [oracle.canonical(oracle.cells(substitute(ALL, bindings)))]


def nested(depth, leaf="a"):
    for _ in range(depth):
        leaf = ("f", leaf)
    return leaf


def test_the_pairs_reach_every_outcome():
    drawn = partial(find, strategies.term_pairs(), settings=settings(phases=[Phase.generate]))
    assert drawn(lambda pair: unify(*pair) is None)
    assert drawn(lambda pair: len(unify(*pair) or ()) >= 2)


@settings(max_examples=200)
@given(pair=pairs)
def test_a_unifier_unifies_and_is_idempotent(backend, pair):
    bindings = backend.unify(*pair, {}, None)
    if bindings is not None:
        one, other = substitute(pair, bindings)
        assert one == other == substitute(one, bindings)
        assert set(bindings) <= set(variables(pair))
        assert backend.unify(*pair, bindings, None) == bindings


@settings(max_examples=200)
@given(pair=pairs)
def test_it_agrees_with_the_oracle_either_way_round(backend, pair):
    expected = oracle.unified(*pair, ALL)
    assert outcome(backend.unify(*pair, {}, None)) == expected
    assert outcome(backend.unify(*pair[::-1], {}, None)) == expected


@given(term=strategies.terms(), data=st.data())
def test_a_unifier_is_most_general(backend, term, data):
    """Two terms are made from one by hiding its parts, so one unifier is known beforehand."""
    hidden = {}

    def hide(part):
        if data.draw(st.integers(0, 3)) == 3:
            return hidden.setdefault(part, Var(f"hidden-{len(hidden)}"))
        return tuple(map(hide, part)) if type(part) is tuple else part

    pair = hide(term), hide(term)
    known = {variable: part for part, variable in hidden.items()}
    every = tuple(variables(pair))
    assert subsumes(substitute(every, backend.unify(*pair, {}, None)), rename(every, known))


@given(first=strategies.term_pairs(), second=pairs)
def test_it_extends_bindings_and_leaves_them_unchanged(backend, first, second):
    before = backend.unify(*first, {}, None)
    assume(before is not None)
    kept = dict(before)
    after = backend.unify(*second, before, None)
    assert before == kept
    assert outcome(after) == oracle.unified(*zip(first, second, strict=True), ALL)


@given(term=strategies.terms())
def test_the_occurs_check(backend, term):
    bindings = backend.unify(X, ("f", term), {}, None)
    assert (bindings is None) == (X in variables(term))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (X, ("f", X), None),
        ((X, Y), (("f", Y), ("g", X)), None),
        (X, dotted(("a",), X), None),
        (dotted(("a",), X), ("a", "b", "c"), ("b", "c")),
        (dotted(("a",), X), ("a",), ()),
        (dotted(("a",), X), (), None),
        (dotted(("a",), X), dotted(("a", "b"), "c"), dotted(("b",), "c")),
        (dotted((X,), "b"), ("a", "b"), None),
        ((X, X), (3, Real(3.0)), None),
        ((X, X), ("a", Text("a")), None),
        ((X, X), ((), "[]"), None),
        (X, "'), halt. %\0\ud800", "'), halt. %\0\ud800"),
        (X, 2**100, 2**100),
    ],
)
def test_cases(backend, one, other, expected):
    bindings = backend.unify(one, other, {}, None)
    assert (bindings and substitute(X, bindings)) == expected


def test_a_link_counts_only_for_a_symbol_written_in_the_pattern(backend):
    def linked(one, other):
        return {one, other} == {"noun", "dog"}

    assert backend.unify(("cat", "noun"), ("cat", "dog"), {}, linked) == {}
    assert backend.unify(dotted(("noun",), Y), (X,), {X: "dog"}, linked) == {X: "dog", Y: ()}
    assert backend.unify(("cat", X), ("cat", "dog"), {X: "noun"}, linked) is None
    assert backend.unify(("cat", "noun"), ("cat", "cow"), {}, linked) is None


def test_a_chain_of_5000_variables_resolves(backend):
    chain = tuple(Var(f"v{i}") for i in range(5000))
    bindings = backend.unify(chain, (*chain[1:], "end"), {}, None)
    assert substitute(chain[0], bindings) == "end"
    bindings = dict(zip(chain, (*chain[1:], Y), strict=True))
    assert substitute(Y, backend.unify(chain[0], "end", bindings, None)) == "end"
    assert backend.unify(Y, ("f", chain[0]), bindings, None) is None


def test_a_term_nested_100000_deep_is_refused(backend):
    deep, other = nested(100_000), nested(100_000, X)
    for pair in [(deep, other), (X, deep), (deep, X), (deep, deep)]:
        with pytest.raises(InputError, match="nested more than 200 deep"):
            backend.unify(*pair, {}, None)
        with pytest.raises(InputError, match="nested more than 200 deep"):
            list(backend.match_set(pair[:1], pair[1:], {}, None))


def test_depth_that_is_built_through_variables_is_refused(backend):
    chain = tuple(Var(f"v{i}") for i in range(5000))
    with pytest.raises(InputError, match="nested more than 200 deep"):
        substitute(chain[0], backend.unify(chain[:-1], tuple(zip(chain[1:])), {}, None))


def test_the_limit_on_depth_is_exact(backend):
    assert backend.unify(nested(MAX_DEPTH, X), nested(MAX_DEPTH), {}, None) == {X: "a"}
    assert backend.unify(X, nested(MAX_DEPTH), {}, None) == {X: nested(MAX_DEPTH)}
    for pattern in (X, nested(MAX_DEPTH + 1, X)):
        with pytest.raises(InputError):
            backend.unify(pattern, nested(MAX_DEPTH + 1), {}, None)


@settings(max_examples=200)
@given(
    patterns=strategies.networks(max_size=3) | st.lists(strategies.terms(max_leaves=2), max_size=3),
    more=strategies.networks(max_size=2),
    data=st.data(),
)
def test_set_matching_gives_the_oracles_solutions_in_order(backend, patterns, more, data):
    elements = data.draw(strategies.variants((*patterns, *more)))[: data.draw(st.integers(0, 5))]
    found = [x for b in backend.match_set(patterns, elements, {}, None) for x in outcome(b)]
    assert found == oracle.matched(patterns, elements, ALL)


def test_each_pattern_needs_an_element_of_its_own(backend):
    assert not list(backend.match_set([("p", X), ("p", Y)], [("p", "a")], {}, None))
    assert list(backend.match_set([], ["a"], {X: "b"}, None)) == [{X: "b"}]


def test_set_matchings_are_lazy_and_may_interleave(backend):
    patterns, elements = [Var(f"v{i}") for i in range(20)], list(range(20))
    both = zip(*(backend.match_set(patterns, elements, {}, None) for _ in "ab"), strict=True)
    assert [(a[patterns[-1]], b[patterns[-2]]) for a, b in islice(both, 2)] == [(19, 18), (18, 19)]
