from itertools import product
from random import Random

import pytest

import dsl
from fcg.logic import Var, equivalent
from games.clevr import ONTOLOGY, make_scene
from irl import ANY, Composer, Goal, Input, Ontology, Passing, Primitive, Program, ProgramError
from irl.trees import Evaluator, constants, steps, to_network, to_trees

SIX = ["scene", "filter", "unique", "query", "count", "exist"]
SCENES = [make_scene(Random(seed)) for seed in range(12)]
RED_CUBES = ("count", ("filter", ("filter", ("scene",), "cube"), "red"))


def values(tree, scenes):
    return [Evaluator([tree], ONTOLOGY)(scene)[0] for scene in scenes]


@pytest.mark.parametrize("target", [0, 1, 2])
def test_every_program_is_found_as_brute_force_finds_it(target):
    concepts, expected = [e.id for e in ONTOLOGY.entities_of("concept")], set()
    for filters in (p for n in range(3) for p in product(concepts, repeat=n)):
        tree = ("scene",)
        for concept in filters:
            tree = ("filter", tree, concept)
        if Program(to_network(("count", tree), ONTOLOGY), ONTOLOGY).answers(SCENES[0]) == [target]:
            expected.add(("count", tree))
    goal = Goal(["number"], SCENES[:1], [target])
    found = [c.tree for c in Composer(ONTOLOGY, SIX, max_size=4).compose(goal, every=True)]
    assert set(found) == expected and len(found) == len(expected) > 0


def test_simplest_first_and_each_behaviour_once():
    found = list(
        Composer(ONTOLOGY, SIX, max_size=5).compose(Goal(["number"], SCENES[:3], [ANY] * 3))
    )
    sizes = [len(list(steps(c.tree))) for c in found]
    assert sizes == sorted(sizes) and found[0].tree == ("count", ("scene",))
    assert len({c.values for c in found}) == len(found)
    for c in found:
        assert [Program(c.network, ONTOLOGY).answers(s)[0] for s in SCENES[:3]] == list(c.values)


def test_several_scenes_leave_one_program():
    goal = Goal(["number"], SCENES, values(RED_CUBES, SCENES))
    assert sorted(constants(next(Composer(ONTOLOGY, SIX).compose(goal)).tree)) == ["cube", "red"]


def test_tolerance():
    targets = [99, *values(("count", ("filter", ("scene",), "metal")), SCENES[1:])]
    compose = Composer(ONTOLOGY, SIX, max_size=4).compose
    assert not list(compose(Goal(["number"], SCENES, targets)))
    assert constants(next(compose(Goal(["number"], SCENES, targets, tolerance=1))).tree) == [
        "metal"
    ]


def test_a_partial_network_is_contained():
    partial = dsl.read_meaning("((bind color ?c red) (filter ?a ?b ?s) (bind shape ?s cube))")
    found = list(Composer(ONTOLOGY, SIX).compose(Goal(["boolean"], SCENES[:1], [ANY], partial)))
    assert found and all({"red", "cube"} <= set(constants(c.tree)) for c in found)


def test_inputs_vary_with_the_scene():
    colours, x = ["red", "blue", "gray"] * 4, Var("x")
    targets = [s.having[c].bit_count() for s, c in zip(SCENES, colours, strict=True)]
    goal = Goal(["number"], SCENES, targets, inputs=[Input(x, "color", colours)])
    assert next(Composer(ONTOLOGY, SIX).compose(goal)).tree == ("count", ("filter", ("scene",), x))


def test_a_chunk_counts_as_one_primitive():
    chunk = dsl.read_meaning("((scene ?s) (filter ?a ?s ?x) (filter ?b ?a ?y))")
    goal = Goal(["number"], SCENES, values(RED_CUBES, SCENES))
    assert not list(Composer(ONTOLOGY, SIX, max_size=2).compose(goal))
    (found,) = Composer(ONTOLOGY, SIX, [chunk], max_size=2).compose(goal)
    assert sorted(constants(found.tree)) == ["cube", "red"]


def test_another_world_lazily():
    calls = []
    number, add = Primitive("number", n="n"), Primitive("add", total="n", one="n", other="n")
    number.computes("n")(lambda scene: scene)
    add.computes("total")(lambda scene, one, other: calls.append(1) or one + other)
    composer = Composer(Ontology([number, add]), max_size=1_000)
    found = next(composer.compose(Goal(["n"], [1, 5], [3, 15])))
    assert [step[0] for step in steps(found.tree)].count("add") == 2 and len(calls) < 10


def test_a_comparison_takes_computed_entities():
    goal = Goal(["boolean"], SCENES[:2], [ANY] * 2)
    primitives = ["scene", "filter", "unique", "query", "equal"]
    found = Composer(ONTOLOGY, primitives, max_size=5).compose(goal, every=True)
    assert any("query" in [step[0] for step in steps(c.tree)] for c in found)


def test_survey_names_the_possible_entities():
    scene = SCENES[0]
    composer = Composer(ONTOLOGY, SIX, computed_entities=False)
    survey = composer.survey(Goal(["boolean"], [scene], ["yes"]))
    assert survey.entities() == {concept for concept, having in scene.having.items() if having}


def test_trees_and_networks():
    network = to_network(RED_CUBES, ONTOLOGY)
    assert to_trees(network[::-1], ONTOLOGY) == [RED_CUBES]
    assert equivalent(network, dsl.load("clevr").comprehend("How many red cubes are there").meaning)
    with pytest.raises(ProgramError, match="its own output"):
        to_trees(dsl.read_meaning("((filter ?a ?b ?x) (filter ?b ?a ?y))"), ONTOLOGY)


def test_it_says_which_limit_it_has_reached():
    def limit(composer, **limits):
        programs = composer.compose(Goal(["number"], SCENES[:1], [99], **limits))
        assert not list(programs)
        return programs.limit

    assert limit(Composer(ONTOLOGY, SIX, max_size=3)) == "size"
    assert limit(Composer(ONTOLOGY, SIX, max_items=5)) == "items"
    assert limit(Composer(ONTOLOGY, SIX), max_tries=20) == "tries"
    assert limit(Composer(ONTOLOGY, ["scene", "filter", "count"], max_size=20)) is None


def test_an_entity_may_be_computed():
    follower = Primitive("follower", day="day", before="day")
    length = Primitive("length", letters="number", day="day")
    follower.computes("day")(lambda scene, before: scene[before])
    length.computes("letters")(lambda scene, day: len(day))
    ontology = Ontology([follower, length], {"day": ["monday"]})
    goal = Goal(["number"], [{"monday": "tuesday", "tuesday": None}], [7])
    assert next(Composer(ontology).compose(goal)).tree == ("length", ("follower", "monday"))
    assert not list(Composer(ontology, computed_entities=False).compose(goal))


def arithmetic(backwards):
    add = Primitive("add", total="n", one="n", other="n")
    add.computes("total")(lambda scene, one, other: one + other)
    if backwards:
        add.computes("other")(lambda scene, total, one: total - one)
    return Ontology([add], {"n": [3**i for i in range(8)]})


def test_a_primitive_that_runs_backwards_is_looked_up():
    goal = Goal(["n"], [None], [1 + 27 + 243 + 2187])
    plain, pruned = (Composer(arithmetic(x), max_size=3).compose(goal, True) for x in (0, 1))
    trees = [c.tree for c in pruned]
    assert sorted(trees, key=str) == sorted((c.tree for c in plain), key=str) and len(trees) == 120
    assert pruned.tries * 3 < plain.tries


def test_what_is_found_backwards_is_built_on_once():
    goal = Goal(["n"], [None], [6])
    ontologies = [arithmetic(backwards) for backwards in (False, True)]
    plain, pruned = (
        [c.tree for c in Composer(o, max_size=3).compose(goal, True)] for o in ontologies
    )
    assert sorted(plain, key=str) == sorted(pruned, key=str)


def test_a_target_may_be_a_test_and_an_input_be_shared():
    names, x = ["color", "size", "shape"] * 4, Var("x")
    inputs = [Input(Var(name), "object", [i] * 12) for i, name in enumerate("ab")]
    alike = [s.objects[0][n] == s.objects[1][n] for s, n in zip(SCENES, names, strict=True)]
    targets = [Passing(lambda value, same=same: (value == "yes") == same) for same in alike]
    goal = Goal(["boolean"], SCENES, targets, (), [*inputs, Input(x, "attribute", names, True)], 0)
    found = next(Composer(ONTOLOGY).compose(goal)).tree
    assert found == ("equal", ("query", Var("a"), x), ("query", Var("b"), x))
