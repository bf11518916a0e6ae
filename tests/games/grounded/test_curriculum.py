from dataclasses import replace
from pathlib import Path

import pytest

import dsl
from games.clevr.scene import ATTRIBUTES
from games.grounded.agent import Design
from games.grounded.curriculum import Curriculum, Setup, without_synonyms
from games.learning import Learner
from irl.repertoire import Percept


def play(setup):
    game = Curriculum(setup, 0)
    return game, [game.play() for _ in range(setup.games)]


@pytest.fixture(scope="module")
def setup(clevr):
    return Setup(without_synonyms(clevr), games=2_000, tests=300)


@pytest.fixture(scope="module")
def taught(setup):
    return play(setup)


def test_synonyms_are_dropped_and_wordings_kept(setup):
    assert setup.tutor.comprehend("What number of large metal objects are there?")
    assert setup.tutor.comprehend("How many small things are there?")
    for synonym in ("big things", "shiny things", "blocks", "balls"):
        assert not setup.tutor.comprehend(f"How many {synonym} are there?")


def test_words_then_plurals_then_five_clusters_are_learned(taught):
    game, rows = taught
    assert [row["phase"] for row in rows[::500]] == ["1", "2A", "2B", "2C"]
    assert (rows[499]["grounded"], rows[-1]["grounded"]) == (15, 18)
    plurals = ["cubes", "cylinders", "spheres"]
    expected = sorted([*map(sorted, ATTRIBUTES.values()), plurals])
    assert sorted(map(sorted, game.agent.clusters())) == expected
    assert len(game.agent.repertoire.categories) == 4


def test_the_frozen_learner_answers_about_unseen_scenes(taught):
    game, _ = taught
    before = dsl.dumps(game.grammar)
    measures = game.evaluate()
    assert min(measures["answered"], measures["answered by the saved grammar"]) > 0.98
    assert measures["zero counts"] > 0
    assert set(game.seen).isdisjoint(game.unseen)
    assert dsl.dumps(game.grammar) == before


def test_concepts_go_on_being_refined(taught):
    game, rows = taught
    named = sum(row["utterance"] == "metal" for row in rows)
    assert game.grammar.entities["metal"].examples > 10 * named


def test_a_later_learner_keeps_what_the_earlier_knew(setup, taught):
    start = dsl.loads(dsl.dumps(taught[0].grammar))
    _, rows = play(replace(setup, games=200, design=Design(start=start)))
    assert sum(row["success"] for row in rows) >= 198


def test_the_learner_is_shown_nothing_but_numbers_and_words(setup, monkeypatch):
    game, shown = Curriculum(replace(setup, games=8), 0), []
    listen = Learner.listen
    monkeypatch.setattr(Learner, "listen", lambda self, *a: shown.append(a) or listen(self, *a))
    for _ in range(8):
        game.play()
    assert [tuple(map(type, arguments)) for arguments in shown] == [(str, Percept)] * 6


def test_the_paper_learner_errs_in_grounding_and_does_not_know_thing(setup):
    game, rows = play(replace(setup, design=Design(paper=True), games=1_200))
    measures = game.evaluate()
    assert rows[299]["grounded"] == 15
    assert game.grammar.entities["perception"].threshold == Design().gamma
    assert "anything" not in game.agent.world.ontology.entities
    assert measures["grounding errors"] > 0
    wrong = measures["grounding errors"] + measures["grammar errors"]
    assert wrong == round(300 * (1 - measures["answered"]))


def test_in_both_roles_the_learner_comes_to_ask_what_the_tutor_answers(setup):
    game = Curriculum(replace(setup, both_roles=True), 0)
    rows = [game.play() for _ in range(1_000)]
    asked = [row for row in rows[-100:] if row["speaker"] == "learner"]
    assert len(asked) > 30
    assert sum(row["success"] for row in asked) > 0.9 * len(asked)


def test_a_flat_grammar_of_format_1_is_taught_further(setup):
    start = dsl.load(Path(__file__).parents[2] / "workbench/runs-1/grounded/run-0/grammar.cxn")
    game = Curriculum(replace(setup, design=Design(start=start)), 0)
    rows = [game.play() for _ in range(900)]
    assert sum(row["success"] for row in rows[-50:]) > 45
    assert game.grammar.entities["cyan"].examples > start.entities["cyan"].examples
