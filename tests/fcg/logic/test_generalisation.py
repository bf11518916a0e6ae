from collections import Counter

from hypothesis import given

from fcg import strategies
from fcg.logic import (
    Var,
    anti_unify,
    anti_unify_networks,
    dotted,
    match,
    rename,
    subsumes,
    to_term,
    variables,
)
from tests.fcg.logic import oracle

X, Y = Var("x"), Var("y")


@given(strategies.term_pairs())
def test_both_terms_are_instances_of_the_generalisation(pair):
    found = anti_unify(*pair)
    assert (rename(found.pattern, found.left), rename(found.pattern, found.right)) == pair
    swapped = anti_unify(*pair[::-1]).pattern
    assert subsumes(found.pattern, swapped) and subsumes(swapped, found.pattern)


@given(strategies.terms(tails=False), strategies.term_pairs(), strategies.term_pairs())
def test_no_generalisation_is_more_specific(general, xs, ys):
    one, other = (rename(general, {X: x, Y: y}) for x, y in zip(xs, ys, strict=True))
    assert subsumes(general, anti_unify(one, other).pattern)


def test_one_difference_gets_one_variable():
    assert anti_unify(("f", "a", "a"), ("f", "b", "b")).pattern == to_term(["f", "?g1", "?g1"])


@given(strategies.networks(), strategies.networks())
def test_a_generalised_network_and_the_rest_make_up_each_original(one, other):
    found = anti_unify_networks(one, other)
    assert Counter(rename(found.pattern, found.left) + found.left_rest) == Counter(one)
    assert Counter(rename(found.pattern, found.right) + found.right_rest) == Counter(other)
    assert {p[0] for p in found.left_rest}.isdisjoint(p[0] for p in found.right_rest)


@given(strategies.term_pairs())
def test_matching_is_unification_with_the_terms_variables_held_fixed(pair):
    pattern, term = pair
    frozen = rename(term, {variable: f"frozen-{variable.name}" for variable in variables(term)})
    found = match(pattern, term)
    assert (found is not None) == bool(oracle.unified(pattern, frozen, ()))
    assert found is None or rename(pattern, found) == term


def test_matching_goes_one_way():
    assert match((X, Y), (Y, X)) == {X: Y, Y: X}
    assert match(X, ("f", X)) == {X: ("f", X)}
    assert subsumes((X, Y), (X, X)) and not subsumes((X, X), (X, Y))
    assert subsumes(dotted(("a",), X), ("a", "b")) and not subsumes(("a", "b"), dotted(("a",), X))
