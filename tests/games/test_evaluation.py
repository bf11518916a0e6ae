import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import smatch
from click.testing import CliRunner

import dsl
import games
from fcg import InputError
from games.clevr import read_questions
from games.evaluation.overlap import overlap
from workbench.cli import fcg

GRAMMAR = """
(def-fcg-constructions g :fcg-configurations
  ((:ranking . :weights) (:top (cat s)) (:notation term) (:repairs near-spelling)))
(def-phrase shore :features ((cat n) (args (?x))) :meaning ((shore ?x)) :form ("bank") :score -2)
(def-phrase firm :features ((cat n) (args (?x))) :meaning ((firm ?x)) :form ("bank") :score -1)
(def-phrase lake :features ((cat n) (args (?x))) :meaning ((lake ?x)) :form ("lake"))
(def-phrase find :features ((cat s)) :meaning ((find ?_e ?x))
  :form ("find" (?n (cat n) (args (?x)))))
"""
ROWS = {
    "find lake\tfind(lake)\teasy": None,
    "find bank\tfind( firm )\teasy": None,
    "find laek\tfind(lake)\teasy": None,
    "find bank\tfind(shore)\thard": "wrong reading first",
    "find lake\tfind(pond)\thard": "wrong meaning",
    "find lane\tfind(lane)\thard": "wrong after a repair",
    "find mountain\tfind(mountain)\thard": "unknown word",
    "lake find\tfind(lake)\thard": "no analysis",
}


@pytest.fixture
def files(tmp_path):
    (tmp_path / "g.cxn").write_text(GRAMMAR)
    (tmp_path / "pairs.tsv").write_text("\n".join([*ROWS, "find it\tfind(("]))
    return str(tmp_path / "g.cxn"), str(tmp_path / "pairs.tsv")


def test_the_figures_and_causes(files):
    evaluation = games.evaluate(dsl.load(files[0]), files[1])
    assert [verdict.cause for verdict in evaluation.verdicts] == list(ROWS.values())
    assert (evaluation.accuracy, evaluation.coverage) == (3 / 8, 4 / 8)
    assert evaluation.round_trip == 4 / 8  # "find bank" is not understood as the shore
    assert evaluation.smatch == pytest.approx(2 * 9 / (12 + 16))
    assert evaluation.groups == {"easy": (3, 3), "hard": (0, 5)}
    figures = evaluation.to_json()
    assert figures["repaired"] == {"rows": 2, "right": 1}
    assert (figures["accuracy_without_repairs"], figures["bad_rows"]) == (2 / 8, 1)
    assert figures["unknown_words"] == {"lane": 1, "mountain": 1}


def test_options_and_an_executor(files):
    with ThreadPoolExecutor(2) as pool:
        evaluation = games.evaluate(
            dsl.load(files[0]), files[1], round_trip=False, executor=pool, repairs=False
        )
    assert (evaluation.accuracy, evaluation.round_trip) == (2 / 8, None)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_command(files, jobs):
    result = CliRunner().invoke(fcg, ["evaluate", *files, "--json", "--each", "--jobs", jobs])
    *rows, figures = map(json.loads, result.stdout.splitlines())
    assert [row["cause"] for row in rows] == list(ROWS.values())
    assert (result.exit_code, figures["exact_match"]) == (1, 3 / 8)
    assert "pairs.tsv:9" in result.stderr


def test_the_command_shows_failures_with_their_places(files):
    output = CliRunner().invoke(fcg, ["evaluate", *files]).stdout
    assert "exact match        37.50%  3 of 8" in output
    assert "pairs.tsv:4: find bank\n      expected find(shore)\n      found    find(firm)" in output


def test_questions(tmp_path, clevr):
    cube = {"shape": "cube", "color": "red", "size": "large", "material": "metal"}
    asked = {
        ("What color is the cube?", "Red"): None,
        ("How many cubes are there?", 2): "wrong answer",
        ("What color is the ball?", "red"): "no answer in the scene",
    }
    scenes, questions = tmp_path / "scenes.json", tmp_path / "questions.json"
    scenes.write_text(json.dumps({"scenes": [{"image_index": 4, "objects": [cube]}]}))
    entries = [{"question": text, "answer": answer} for text, answer in asked]
    questions.write_text(json.dumps({"questions": entries}))
    evaluation = games.evaluate(clevr, questions, scenes)
    assert [verdict.cause for verdict in evaluation.verdicts] == list(asked.values())
    assert (evaluation.round_trip, evaluation.smatch) == (1, None)
    given = list(read_questions(questions))
    assert games.evaluate(clevr, given, scenes).accuracy == evaluation.accuracy
    with pytest.raises(InputError, match="question 0 has the scene 5, which is missing"):
        games.evaluate(clevr, [given[0]._replace(scene=5)], scenes)

    def run(*more):
        return CliRunner().invoke(fcg, ["evaluate", "clevr", str(questions), *more])

    assert "1 of 3" in run("--scenes", str(scenes)).stdout
    assert "need the --scenes" in run().stderr
    questions.write_text(json.dumps({"questions": [{**entries[0], "image_index": 5}]}))
    assert "question 0 has the scene 5, which is missing" in run("--scenes", str(scenes)).stderr


def test_penman_is_scored_as_the_library_scores_its_text():
    one = "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-01 :ARG0 b :polarity -))"
    other = "(w / want-01 :ARG0 (g / girl) :ARG1 (f / go-01 :ARG0 g :ARG4 (c / city)))"
    state = random.getstate()
    found = overlap(dsl.from_penman(one), dsl.from_penman(other), True)
    assert random.getstate() == state
    assert found == smatch.get_amr_match(one, other)
