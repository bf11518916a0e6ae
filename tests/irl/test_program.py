from itertools import permutations

import pytest

import dsl
from fcg.logic import Var
from irl import Ontology, Primitive, Program, ProgramError, evaluate

plus = Primitive("plus", total="number", a="number", b="number")
plus.computes("total")(lambda scene, a, b: a + b)
plus.computes("a")(lambda scene, total, b: total - b if total >= b else None)
plus.enumerates("a", "b")(lambda scene, total: ((a, total - a) for a in range(total + 1)))
even = Primitive("even", n="number")
even.tests(lambda scene, n: n % 2 == 0)
pet = Primitive("pet", pet="animal")
pet.enumerates("pet")(lambda scene: scene)
barks = Primitive("barks", loudness="number", dog="dog")
barks.computes("loudness")(lambda scene, dog: {"rex": 9}[dog])

ONTOLOGY = Ontology(
    [plus, even, pet, barks], {"dog": ["rex"], "cat": ["tom"]}, {"dog": "animal", "cat": "animal"}
)


def program(text, **options):
    return Program(dsl.read_meaning(text), ONTOLOGY, **options)


def values(text, scene=None):
    found = evaluate(dsl.read_meaning(text), ONTOLOGY, scene)
    return [{variable.name: value for variable, value in s.items()} for s in found]


def test_a_primitive_runs_in_whichever_direction_is_open():
    assert values("(plus ?c 2 3)") == [{"c": 5}]
    assert values("(plus 5 ?a 3)") == [{"a": 2}]
    assert values("(plus 2 ?a 3)") == []
    assert values("(plus 5 2 3)") == [{}]
    assert values("(plus 6 2 3)") == []
    assert values("(plus 4 ?a ?a)") == [{"a": 2}]


def test_all_solutions_in_any_order_of_the_predicates():
    for order in permutations(["(plus ?n 1 3)", "(plus ?n ?a ?b)", "(even ?a)", "(plus ?d ?b ?b)"]):
        found = sorted((s["a"], s["d"]) for s in values(" ".join(order)))
        assert found == [(0, 8), (2, 4), (4, 0)]


def test_a_network_that_cannot_start_has_no_solution():
    assert not program("(plus ?c ?a 1)").complete
    assert values("(plus ?c ?a 1)") == []


def test_given_variables_are_supplied_with_each_evaluation():
    successor = program("(plus ?c ?a 1)", given=[Var("a")])
    assert [s[Var("c")] for a in (1, 2) for s in successor.solutions(None, {Var("a"): a})] == [2, 3]


def test_subtypes_are_accepted_and_general_values_are_tested():
    assert values("(bind dog ?d rex) (pet ?d)", ["rex", "tom"]) == [{"d": "rex"}]
    for text in ("(pet ?p) (barks ?n ?p)", "(barks ?n ?p) (pet ?p)"):
        assert values(text, ["tom", "rex", "rex"]) == [{"p": "rex", "n": 9}]
    assert values("(bind animal ?p tom) (barks ?n ?p)") == []
    assert values("(bind animal ?p tom) (bind animal ?p rex)") == []


def test_the_target_is_the_one_open_output():
    assert program("(plus ?c ?a 1) (plus ?a 1 1)").target == Var("c")
    assert program("(plus ?c ?a 1) (plus ?a 1 1)").answers(None) == [3]
    assert program("(plus ?c 1 1) (plus ?d 1 1)").target is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(plus 2 1 1)", "no target"),
        ("(plus 3 1 1)", "no target"),
        ("(plus ?c 1 1) (plus ?d 1 1)", "no target"),
        ("(plus ?c ?a ?b)", "gives each its inputs"),
    ],
)
def test_a_network_that_cannot_be_answered_is_not_one_without_answers(text, message):
    with pytest.raises(ProgramError, match=message):
        program(text).answers(None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(minus ?a 1 1)", "no primitive minus"),
        ("(plus ?a 1)", r"expected \(plus total a b\)"),
        ("(bind dog ?d fido)", "no entity fido"),
        ("(bind dog ?d tom)", "tom is a cat, not a dog"),
        ("(pet ?p) (even ?p)", "not a number"),
        ("(bind dog rex)", "expected"),
    ],
)
def test_errors(text, message):
    with pytest.raises(ProgramError, match=message):
        program(text)
