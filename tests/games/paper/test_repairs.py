"""The paper's mechanisms, one at a time, on scenes in which only one reading is simplest."""

from random import Random

import pytest

from fcg.logic import Var
from games.clevr import WORLD, Scene
from games.elicitation import PRIMITIVES
from games.paper import PAPER, Learner


def thing(description):
    return dict(zip(("size", "color", "material", "shape"), description.split(), strict=True))


def scene(cubes, spheres, cylinders):
    """No colour, size or material has as many objects as a shape."""
    shapes = ["cube"] * cubes + ["sphere"] * spheres + ["cylinder"] * cylinders
    return Scene([thing(f"large gray metal {shape}") for shape in shapes], {})


SCENE = scene(2, 3, 4)


@pytest.fixture
def learner():
    return Learner(WORLD, Random(0), PAPER, PRIMITIVES["clevr"])


def teach(learner, question, answer, where=SCENE):
    reply = learner.listen(question, where)
    learner.learn(reply, answer)
    return reply.word


def made(learner):
    return {cxn.name.removesuffix("-cxn"): cxn.attributes["repair"] for cxn in learner.grammar}


@pytest.fixture
def counting(learner):
    teach(learner, "how many cubes?", "2")
    teach(learner, "how many balls?", "3")
    return learner


def test_holophrase(learner):
    assert teach(learner, "how many cubes?", "2") is None
    assert made(learner) == {"how-many-cubes": "holophrase"}
    assert learner.listen("How many cubes", scene(5, 1, 1)).word == "5"


def test_substitution(counting):
    assert made(counting) == {"how-many-cubes": "holophrase"} | dict.fromkeys(
        ["how-many-?x", "balls", "cubes"], "substitution"
    )
    assert counting.grammar["balls-cxn"].attributes["game"] == 2
    assert counting.inventory.patterns["how-many-?x-cxn"].program == (
        "count",
        ("filter", ("scene",), Var("x")),
    )


@pytest.mark.parametrize("repair", ["addition", "deletion"])
def test_addition_and_deletion(learner, repair):
    games = [("count all?", "9"), ("count all cubes?", "2")]
    for game in games if repair == "addition" else games[::-1]:
        teach(learner, *game)
    assert made(learner)["count-all-?x"] == made(learner)["cubes"] == repair
    assert learner.listen("count all?", scene(1, 1, 1)).word == "3"


def test_item_based_to_lexical(counting):
    teach(counting, "how many tubes?", "4")
    assert made(counting)["tubes"] == "item-based->lexical"
    assert counting.listen("how many tubes?", scene(1, 1, 6)).word == "6"


def test_lexical_to_item_based_and_then_a_link(counting):
    teach(counting, "any cubes?", "yes")
    assert made(counting)["any-?x"] == "lexical->item-based"
    before = made(counting)
    assert teach(counting, "any balls?", "yes") is None  # a repaired game is still lost
    assert made(counting) == before
    assert counting.listen("any balls?", scene(1, 0, 0)).word == "no"


def test_item_based_and_lexical_to_lexical(counting):
    objects = ["large red metal cube", "large blue metal cube", "large red metal sphere"]
    counting.inventory.add_word("red", "red", "given")
    teach(counting, "count red cubes?", "1", Scene([*map(thing, objects)], {}))
    teach(
        counting,
        "count red tubes?",
        "2",
        Scene([thing("large red metal cylinder")] * 2 + [*map(thing, objects)], {}),
    )
    assert made(counting)["tubes"] == "item-based->lexical"


@pytest.mark.parametrize("success", [True, False])
def test_a_link_tried_in_production_stays_only_on_success(counting, success):
    teach(counting, "any cubes?", "yes")
    speech = counting.speak("no", scene(1, 0, 0))
    assert speech.text == "Any balls?"
    counting.align(speech, success)
    assert ("balls-word" in counting.grammar.categories.neighbours("any-?x/x")) is success


def test_lateral_inhibition(counting):
    teach(counting, "how many balls?", "3")
    counting.inventory.adjust(counting.inventory.words["cubes"][0], 0.1)
    teach(counting, "how many cubes?", "2")
    scores = {cxn.name: cxn.score for cxn in counting.grammar}
    assert (scores["how-many-?x-cxn"], scores["how-many-cubes-cxn"]) == (0.7, 0.4)
    for _ in range(4):
        teach(counting, "how many cubes?", "2")
    assert "how-many-cubes" not in made(counting)


def test_failure_costs_0_4(learner):
    teach(learner, "how many?", "2")
    teach(learner, "how many?", "5", scene(1, 5, 1))
    assert learner.grammar["how-many-cxn"].score == 0.1


def test_listening_changes_nothing(counting):
    before = list(counting.grammar), list(counting.grammar.categories.links())
    for question in ("how many cubes?", "how many tubes?", "", "?"):
        counting.listen(question, SCENE)
    assert (list(counting.grammar), list(counting.grammar.categories.links())) == before
