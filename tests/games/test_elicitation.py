import pickle
import re
from dataclasses import replace
from pathlib import Path
from random import Random

import cloudpickle
import pytest

import dsl
from fcg import InputError
from games import ask
from games.clevr import WORLD, make_scene
from games.elicitation import PRIMITIVES, Elicitation, Setup
from games.naming import Naming, Parameters
from games.paper import PAPER
from games.tutor import GrammarTutor
from workbench.worlds import load_world

ROOT = Path(__file__).parents[2]
SCENES = [make_scene(Random(seed)) for seed in range(200)]


def success(game, games, last=None):
    played = [game.play()["success"] for _ in range(games)][-(last or games) :]
    return sum(played) / len(played)


def cards(**changes):
    world = load_world(str(ROOT / "examples/cards.py"))
    return replace(Setup(world, dsl.load(ROOT / "examples/cards.cxn"), tests=50), **changes)


@pytest.fixture(scope="module")
def english(clevr):
    game = Elicitation(Setup(WORLD, clevr, scenes=SCENES, both_roles=False, tests=150), 0)
    success(game, 1_500)
    return game


def test_the_default_learner_generalises(english):
    measures = english.evaluate()
    assert measures["unseen questions"] == 150
    assert measures["answered"] == measures["answered by the saved grammar"] == 1
    assert len(english.grammar) <= 149
    assert english.evaluate_speech(english.tutor, english.grammar)["meanings recovered"] > 0.98


def test_big_is_both_text_and_a_filter(english):
    scene = next(s for s in SCENES if (s.having["large"] & s.having["cube"]).bit_count() == 1)
    saved = dsl.loads(dsl.dumps(english.grammar))
    assert ask(saved, "How big is the big cube?", scene).answer == "large"


def test_a_word_changes_its_meaning(english, clevr):
    game = pickle.loads(cloudpickle.dumps(english))
    swap = {'"red"': '"blue"', '"blue"': '"red"'}
    game.tutor.speak(dsl.loads(re.sub('"red"|"blue"', lambda m: swap[m[0]], dsl.dumps(clevr))))
    assert success(game, 700, last=300) > 0.99
    assert game.learner.reader.hypotheses.words()["red",] == "blue"


def test_a_learner_that_goes_on_keeps_what_it_knew(english):
    saved = dsl.loads(dsl.dumps(english.grammar))
    tutor = dsl.load(ROOT / "examples/invented.cxn")
    game = Elicitation(Setup(WORLD, tutor, scenes=SCENES, both_roles=False, start=saved), 1)
    assert success(game, 900, last=200) > 0.98
    assert {cxn.name for cxn in saved} <= {cxn.name for cxn in game.grammar}
    questions = [english.tutor.ask(scene) for scene in SCENES]
    assert all(game.learner.listen(q.text, q.scene).word == q.answer for q in questions)


def test_a_flat_grammar_is_taught_further():
    flat = Elicitation(cards(paper=PAPER, both_roles=False), 0)
    success(flat, 1_500)
    saved, scenes = dsl.loads(dsl.dumps(flat.grammar)), flat.scenes[:200]
    taught = Elicitation(cards(start=saved, both_roles=False), 1)
    before, after = (
        sum(ask(grammar, q.text, q.scene, flat.setup.world).answer == q.answer for q in questions)
        for questions in [list(map(flat.tutor.ask, scenes))]
        for grammar in (saved, taught.grammar)
    )
    assert after >= before > 150
    assert success(taught, 600, last=200) > 0.99


def test_only_a_learned_grammar_can_be_taken_up(clevr):
    with pytest.raises(InputError, match="not a learned construction"):
        Elicitation(Setup(WORLD, clevr, scenes=SCENES, start=clevr), 0)


def test_wrong_feedback_now_and_then_does_no_lasting_harm(english):
    learner, random = pickle.loads(cloudpickle.dumps(english.learner)), Random(0)
    questions = [english.tutor.ask(scene) for scene in SCENES * 3]
    for question in questions:
        answer = random.choice(questions).answer if random.random() < 0.05 else question.answer
        learner.learn(learner.listen(question.text, question.scene), answer)
    assert sum(learner.listen(q.text, q.scene).word == q.answer for q in questions) > 590


def test_spanish_with_its_own_answer_words():
    game = Elicitation(Setup(WORLD, dsl.load("clevr-es"), scenes=SCENES, both_roles=False), 0)
    assert game.learner.answers.topic("sí") is game.learner.answers.topic("rojo") is None
    assert success(game, 1_400, last=300) > 0.98
    assert game.learner.answers.word("yes") == "sí"
    assert not {("un",), ("una",), ("el",), ("la",)} & game.learner.reader.hypotheses.words().keys()


def test_spanish_agrees():
    spanish = dsl.load("clevr-es")
    assert spanish.comprehend("¿Cuántas esferas rojas pequeñas hay?")
    for wrong in ("¿Cuántos esferas hay?", "¿Cuántas esferas rojos hay?", "¿Hay un cubos?"):
        assert not spanish.comprehend(wrong)


def test_another_world_in_both_roles():
    assert success(Elicitation(cards(), 0), 3_000, last=500) > 0.995


@pytest.mark.parametrize("paper", [None, PAPER])
def test_a_checkpoint_changes_nothing(paper):
    whole, broken = (Elicitation(cards(paper=paper), 3) for _ in range(2))
    for _ in range(3):
        assert [whole.play() for _ in range(250)] == [broken.play() for _ in range(250)]
        broken = pickle.loads(cloudpickle.dumps(broken))
    assert dsl.dumps(whole.grammar) == dsl.dumps(broken.grammar)


def test_the_tutor_means_what_it_says(english, clevr):
    questions = [english.tutor.ask(scene, fresh=True) for scene in SCENES]
    assert all(ask(clevr, q.text, q.scene).answer == q.answer for q in questions)
    texts = " ".join(q.text for q in questions)
    assert all(part in texts for part in ("How many", "There is a", "has what", "made of"))
    assert {q.answer for q in questions} >= {"0", "no", "yes", "red"}


def test_a_tutor_with_nothing_to_ask():
    with pytest.raises(InputError, match="can formulate no question"):
        GrammarTutor(dsl.load("demo"), WORLD, PRIMITIVES["clevr"], Random(0))


def test_a_population_agrees_on_names():
    game = Naming(Parameters(agents=5, objects=4), 0)
    assert success(game, 800, last=100) == 1
    assert len({tuple(map(agent.name, game.things)) for agent in game.agents}) == 1
