from itertools import islice, product

import pytest
from hypothesis import given, settings

from fcg import InputError, strategies
from fcg.logic import Facts, Var, fresh, query, rename, substitute, to_term, variables
from tests.fcg.logic import oracle

X, Y = Var("x"), Var("y")


@settings(max_examples=200)
@given(
    strategies.networks(max_size=3),
    strategies.networks(ground=True, min_size=4, max_size=8) | strategies.networks(min_size=3),
)
def test_a_query_agrees_with_trying_every_choice_of_facts(goals, facts):
    expected = []
    for chosen in product(facts, repeat=len(goals)):
        apart = tuple(rename(f, {v: fresh("v") for v in variables(f)}) for f in chosen)
        expected += oracle.unified(goals, apart, goals)
    found = [oracle.canonical(oracle.cells(substitute(goals, b))) for b in query(goals, facts)]
    assert sorted(map(str, found)) == sorted(map(str, expected))


def test_a_query_is_lazy():
    facts = Facts(("digit", i) for i in range(10))
    goals = [("digit", Var(f"d{i}")) for i in range(30)]
    assert [answer[Var("d29")] for answer in islice(facts.query(goals), 3)] == [0, 1, 2]


def test_the_narrowest_goal_goes_first():
    facts = Facts(("next", i, i + 1) for i in range(3000))
    steps = [Var(f"n{i}") for i in range(6)]
    goals = [("next", steps[i], steps[i + 1]) for i in (0, 2, 4, 1, 3)] + [("next", steps[5], 99)]
    assert [answer[steps[0]] for answer in facts.query(goals)] == [93]


def test_facts_come_and_go():
    facts = Facts([("dog", "rex"), ("dog", "rex"), ("cat", "tom")])
    facts.add(("dog", "fido"))
    facts.discard(("dog", "rex"))
    facts.discard(("dog", "rex"))
    assert facts == {("cat", "tom"), ("dog", "fido")}
    assert list(facts.query([("dog", X)])) == [{X: "fido"}]
    assert list(facts.query([(Y, "tom")])) == [{Y: "cat"}]


@pytest.mark.parametrize("bad", ["dog", (), ["dog", "rex"]])
def test_only_predicates_are_facts_or_goals(bad):
    with pytest.raises(InputError, match="expected a tuple"):
        Facts([bad])
    with pytest.raises(InputError, match="expected a tuple"):
        query([bad], to_term([["dog", "rex"]]))
