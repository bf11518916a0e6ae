import json
import pickle
import re
from pathlib import Path
from random import Random

import cloudpickle
import pytest
from click.testing import CliRunner

import dsl
from fcg import InputError, Settings
from games import ask, clevr
from games.clevr import Question
from games.elicitation import Elicitation, Setup
from games.learning import Learner, learn_from_answers
from games.learning.laws import Laws
from games.tutor import GrammarTutor
from irl.trees import depth, steps
from workbench.cli import fcg
from workbench.worlds import load_world

EXAMPLES = Path(__file__).parents[3] / "examples"
WORLD = load_world(str(EXAMPLES / "village.py"))
TUTOR = dsl.load(EXAMPLES / "village.cxn")
SCENES = {seed: WORLD.make_scene(Random(seed)) for seed in range(150)}


def corpus(size, max_size, seed=0):
    tutor = GrammarTutor(TUTOR, WORLD, None, random := Random(seed), max_size)
    asked = ((i := random.choice(list(SCENES)), tutor.ask(SCENES[i])) for _ in range(size))
    return [Question(question.text, i, question.answer) for i, question in asked]


def share(grammar, questions):
    answers = [ask(grammar, q.text, SCENES[q.scene], WORLD).answer == q.answer for q in questions]
    return sum(answers) / len(answers)


def rewritten(questions, change):
    return [question._replace(text=change(question.text)) for question in questions]


SHALLOW = corpus(400, 4)
DEEP = [q for q in corpus(120, 8, seed=1) if q.text.count(" of ") > 3]


@pytest.fixture(scope="module")
def learned():
    return learn_from_answers(SHALLOW, SCENES, WORLD)


def test_the_tutor_nests_as_deeply_as_its_size_allows():
    tutor = GrammarTutor(TUTOR, WORLD, None, Random(0), 6)
    assert tutor.outlines.are_nested
    assert max(depth(tree, WORLD.ontology) for tree in tutor.meanings) == 4
    assert {s[0] for tree in tutor.meanings for s in steps(tree)} == set(WORLD.ontology.primitives)


def test_it_answers_deeper_questions_than_it_has_heard(learned):
    assert len(DEEP) > 30
    assert share(learned.grammar, DEEP) == 1
    assert learned.held_out.accuracy == 1
    assert not learned.shortfalls
    assert "(def-phrase" in learned.text and len(learned.grammar) < 25


def test_it_says_what_the_tutor_would(learned):
    for question in DEEP[:10]:
        said = learned.grammar.formulate(TUTOR.comprehend(question.text).meaning).text
        assert said.lower() == question.text.lower()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: " ".join(re.findall(r"\w+|\?", text.lower())[::-1]),
        lambda text: "".join(chr(0x4E00 + sum(map(ord, word))) for word in text.lower().split()),
    ],
    ids=["reversed", "unspaced"],
)
def test_it_assumes_no_word_order_and_no_spaces(change):
    questions = rewritten(SHALLOW, lambda text: change(text.replace("?", " ?")))
    grammar = learn_from_answers(questions, SCENES, WORLD, held_out=0).grammar
    assert share(grammar, rewritten(DEEP, lambda text: change(text.replace("?", " ?")))) == 1


def test_letters_without_spaces_are_saved_as_words():
    questions = rewritten(SHALLOW, lambda text: text.replace(" ", ""))
    found = learn_from_answers(questions, SCENES, WORLD, held_out=0)
    assert found.compressed and len(found.grammar) < 25
    assert share(found.grammar, rewritten(DEEP, lambda text: text.replace(" ", ""))) == 1


def test_wrong_answers_are_reported_and_do_no_harm():
    noisy = [
        question._replace(answer=SHALLOW[i - 1].answer) if i % 10 == 0 else question
        for i, question in enumerate(SHALLOW)
    ]
    noisy += [Question("Who wibbles?", i, "cat") for i in range(3)]
    found = learn_from_answers(noisy, SCENES, WORLD, held_out=0)
    assert share(found.grammar, DEEP) == 1
    assert "another" in found.shortfalls[0].cause
    assert any(shortfall.example == "Who wibbles?" for shortfall in found.shortfalls)


def test_a_grammar_is_taught_further(learned, tmp_path):
    (path := tmp_path / "grammar.cxn").write_text(learned.text, encoding="utf-8")
    news = [q for q in corpus(300, 4, seed=2) if q.text.startswith("How old")]

    def reword(text):
        return text.replace("How old is", "What is the age of")

    taught = learn_from_answers(rewritten(news, reword), SCENES, WORLD, path, held_out=0)
    assert share(taught.grammar, DEEP) == share(taught.grammar, rewritten(DEEP, reword)) == 1


def test_a_game_goes_on_from_a_saved_grammar(learned):
    setup = Setup(WORLD, TUTOR, scenes=[*SCENES.values()], both_roles=False, start=learned.grammar)
    game = Elicitation(setup, 0)
    assert all(game.play()["success"] for _ in range(20))


def test_a_question_needs_an_answer_and_a_scene():
    for question in (Question("How old is Ada?", 0), Question("How old is Ada?", -1, "30")):
        with pytest.raises(InputError, match="question 0 needs"):
            learn_from_answers([question], SCENES, WORLD)


def test_game_by_game_in_both_roles():
    game = Elicitation(Setup(WORLD, TUTOR, scenes=[*SCENES.values()], max_size=4, tests=30), 0)
    assert isinstance(game.learner, Learner)
    for _ in range(500):
        game.play()
    game = pickle.loads(cloudpickle.dumps(game))  # as when it goes to a worker
    rows = [game.play() for _ in range(500)][-200:]
    assert sum(row["success"] for row in rows if row["speaker"] == "tutor") > 80
    assert all(row["success"] for row in rows if row["question"])
    assert sum(row["success"] for row in rows if row["speaker"] == "learner") > 80
    measures = game.evaluate()
    assert measures["deeper questions answered"] == measures["meanings recovered"] == 1
    assert json.loads(game.files()["unlearned.json"]) == {
        "constructions": [],
        "primitives": [],
        "shortfalls": [],
    }


def test_listening_changes_nothing():
    learner = Learner(WORLD, [*SCENES.values()], Settings(), Random(0))
    assert learner.listen("How old is Ada?", SCENES[0]).word is None
    assert not learner.memory.examples and not len(learner.grammar)


def test_the_laws_of_clevr_are_found_by_trial():
    scenes = [clevr.make_scene(Random(seed)) for seed in range(8)]
    laws = Laws(clevr.WORLD, list(clevr.ONTOLOGY.primitives), scenes)
    assert laws.meets == {"intersect": "filter"}
    assert laws.neutral == {"thing": "filter"}
    assert laws.converses["less-than"] == "greater-than"
    assert laws.presupposing == ["unique"]


def test_the_command(tmp_path):
    def learn(*arguments):
        return CliRunner().invoke(fcg, ["learn", *map(str, arguments)], catch_exceptions=False)

    scenes = [clevr.make_scene(Random(seed)) for seed in range(100)]
    objects = [{"objects": [dict(thing) for thing in scene.objects]} for scene in scenes]
    questions = [
        {"question": f"How many {word} things?", "image_index": i, "answer": found.bit_count()}
        for i, scene in enumerate(scenes)
        for word, found in scene.having.items()
        if word in ("red", "blue", "metal")
    ]
    (tmp_path / "s.json").write_text(json.dumps({"scenes": objects}))
    (tmp_path / "q.json").write_text(json.dumps({"questions": questions}))
    assert "need the --scenes" in learn(tmp_path / "q.json", "--out", tmp_path / "out").output
    result = learn(tmp_path / "q.json", "--scenes", tmp_path / "s.json", "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["held_out"]["accuracy"] == 1 and "union" in summary["unused_primitives"]
    assert "Right answers among these" in (tmp_path / "out/report.html").read_text()
    scene = clevr.make_scene(Random(1_000))
    found = ask(dsl.load(tmp_path / "out/grammar.cxn"), "how many metal things", scene)
    assert found.answer == str(scene.having["metal"].bit_count())


def test_a_small_corpus_of_varied_questions_gets_started(data):
    """Hardly three of these share a frame until the words for "thing" are guessed."""
    scenes = clevr.read_scenes(data / "clevr" / "train_scenes.json.gz")
    questions = list(clevr.read_questions(data / "clevr" / "train_questions.json.gz"))[:-3000]
    heard = Random(2).sample(questions, 1000)
    used = [scenes[index] for index in dict.fromkeys(question.scene for question in heard)]
    like = Settings(fold_case=True, punctuation="?;", end_mark="?")
    learner = Learner(clevr.WORLD, used, like, Random(0))
    for question in heard:
        learner.hear(question.text, scenes[question.scene], question.answer)
    learner.reflect()
    assert len(learner.memory.unexplained) < 300
    stale = learner.memory.stale()
    learner.reflect(audit=True)
    assert stale and not set(stale) & set(learner.memory.stale())
