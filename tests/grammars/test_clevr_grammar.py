from itertools import islice
from random import Random

import pytest

import dsl
import games
from fcg import Grammar
from fcg.logic import equivalent
from games.clevr import network, read_questions, read_scenes


def test_a_meaning_is_a_program(clevr):
    expected = """(scene ?s) (filter ?a ?s ?x) (bind shape ?x cube) (filter ?b ?a ?y)
      (bind size ?y large) (unique ?o ?b) (query ?v ?o ?z) (bind attribute ?z size)"""
    assert equivalent(
        clevr.comprehend("How big is the big cube?").meaning, dsl.read_meaning(expected)
    )


@pytest.mark.parametrize(
    "question",
    [
        "Is there an object behind the cube?",
        "There is a tiny thing that is both left of the ball and behind the block; how big is it?",
        "The cube that is left of the ball and behind the cylinder is made of what material?",
        "What material is the other cube that is the same size as the ball?",
        "There is a ball; is its color the same as the cube in front of the red thing?",
        "Is there anything else that is made of the same material as the gray block?",
        "How many cubes are either red things right of the ball or tiny objects?",
    ],
)
def test_every_wording_can_also_be_said(clevr, question):
    (result,) = clevr.comprehend_all(question)
    # Without the constructions for other wordings, there are few to go through.
    only = Grammar("one", [cxn for cxn in clevr if cxn.name in result.applied], clevr.settings)
    assert question in (r.text for r in only.formulate_all(result.meaning))


def test_all_wordings_of_a_meaning_mean_it(clevr):
    meaning = clevr.comprehend("Are there any other cubes of the same size as the ball?").meaning
    for result in islice(clevr.formulate_all(meaning), 200):
        assert equivalent(clevr.comprehend(result.utterance).meaning, meaning)


@pytest.mark.parametrize(
    "text",
    ["the red cube", "How many cube are there?", "Is there an cube?", "What color is cube?", ""],
)
def test_what_is_no_question_is_rejected(clevr, text):
    assert clevr.comprehend(text).status == "no-solution"


def test_every_real_question_is_answered(clevr, data):
    scenes = read_scenes(data / "clevr/val_scenes.json.gz")
    for question in read_questions(data / "clevr/val_questions.json.gz"):
        assert games.ask(clevr, question.text, scenes[question.scene]).answer == question.answer


def test_a_sample_of_real_questions_means_just_its_program_and_comes_back(clevr, data):
    questions = list(read_questions(data / "clevr/val_questions_more.json.gz"))
    for question in Random(0).sample(questions, 600):
        (result,) = clevr.comprehend_all(question.text)
        assert equivalent(result.meaning, network(question.program)), question.text
        said = clevr.formulate(result.meaning).text
        assert equivalent(clevr.comprehend(said).meaning, result.meaning), said
