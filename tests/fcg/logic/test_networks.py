from collections import Counter
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from fcg import strategies
from fcg.logic import Var, connected, equivalent, fingerprint, fresh, rename, tidy, variables


def by_brute_force(one, other):
    old, new = variables(one), variables(other)
    return len(old) == len(new) and any(
        Counter(rename(one, dict(zip(old, order, strict=True)))) == Counter(other)
        for order in permutations(new)
    )


def rings(*sizes):
    return tuple(
        ("edge", Var(f"{ring}-{i}"), Var(f"{ring}-{(i + 1) % size}"))
        for ring, size in enumerate(sizes)
        for i in range(size)
    )


@given(strategies.networks(), st.data())
def test_names_and_order_make_no_difference(network, data):
    variant = data.draw(strategies.variants(network))
    assert equivalent(network, variant)
    assert fingerprint(network) == fingerprint(variant)
    assert connected(network) == connected(variant)
    assert equivalent(network, tidy(variant, {}))


@settings(max_examples=200)
@given(strategies.networks(min_size=1), st.data())
def test_equivalence_agrees_with_trying_every_renaming(network, data):
    changed = (*network[1:], (*network[0][:-1], data.draw(strategies.variables())))
    other = data.draw(strategies.variants(changed))
    assert equivalent(network, other) == equivalent(other, network)
    assert equivalent(network, other) == by_brute_force(network, other)


def test_networks_that_look_alike_at_every_variable_are_told_apart():
    assert not equivalent(rings(6), rings(3, 3))
    assert equivalent(rings(2, 4), rings(4, 2))
    assert connected(rings(6)) and not connected(rings(3, 3))


def test_tidying_resolves_bindings_and_keeps_namesakes_apart():
    a, b, c = fresh("x"), fresh("x"), fresh("y")
    assert repr(tidy([("r", a, b), ("p", c)], {c: ("f", a)})) == "((r ?x-1 ?x-2) (p (f ?x-1)))"
