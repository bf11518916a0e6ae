import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import dsl
from fcg import GrammarError
from irl.concepts import Category, Channel
from workbench.cli import fcg

SAMPLE = Path(__file__).with_name("version-1.cxn")
FRUIT = [(13.5, 120), (5.0, 100), (6.5, 235), (15.0, 140), (14.0, 90)]


def scenes_file(tmp_path, objects):
    path = tmp_path / "scenes.json"
    path.write_text(json.dumps({"scenes": [{"objects": [{"features": f} for f in objects]}]}))
    return path


def ask(grammar, scenes, *more):
    return CliRunner().invoke(fcg, ["ask", str(grammar), "--scenes", str(scenes), *more])


@pytest.fixture
def fruit(tmp_path):
    return scenes_file(tmp_path, [{"grams": g, "extra": 1, "Sugar (%)": s} for s, g in FRUIT])


def test_concepts_are_read_and_written():
    grammar = dsl.load(SAMPLE)
    assert grammar.entities["ripe"].channels == (Channel("Sugar (%)", 14, 1, 1),)
    assert grammar.entities["category-1"] == Category(("ripe", "green"))
    assert dsl.loads(dsl.dumps(grammar)) == grammar


def test_reading_concepts_does_not_import_numpy():
    code = f"import dsl, irl, games, sys; dsl.load({str(SAMPLE)!r}); print('numpy' in sys.modules)"
    root = Path(dsl.__file__).parent.parent
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root) == "False\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (":version 1", ":version 2", "of version 2"),
        (":deviation 15.0", ":deviation 0", r":\d+:14: a deviation must be from"),
        (":mean 240.0", ":mean heavy", "a mean must be a number"),
        (":mean 240.0", ":maen 240.0", "did you mean :mean"),
        (":concepts (ripe green)", ":concepts (ripe)", "two or more"),
    ],
)
def test_a_malformed_concept_is_a_located_error(old, new, message):
    with pytest.raises(GrammarError, match=message):
        dsl.loads(SAMPLE.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("question", "answer"), [("how many are ripe", "3"), ("how is the heavy one", "green")]
)
def test_ask_answers_from_features_alone(fruit, question, answer):
    assert ask(SAMPLE, fruit, question).output == answer + "\n"


def test_ask_works_in_several_processes(fruit, tmp_path):
    questions = tmp_path / "questions.json"
    questions.write_text(json.dumps([{"question": "how many are green"}] * 3))
    assert ask(SAMPLE, fruit, "--questions", str(questions), "--jobs", "2").stdout == "2\n" * 3


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ({"grams": 3}, 'scene 0: object 0 lacks the channel "Sugar (%)"'),
        ({"grams": "3", "Sugar (%)": 1}, '"grams" must be a number'),
        ({"grams": float("nan"), "Sugar (%)": 1}, "NaN"),
        ([1, 2], 'needs "features"'),
    ],
)
def test_unusable_features_are_refused(tmp_path, features, message):
    result = ask(SAMPLE, scenes_file(tmp_path, [features]), "how many are ripe")
    assert result.exit_code == 2
    assert message in result.output


def test_concepts_that_do_not_fit_together_are_refused(tmp_path, fruit):
    broken = tmp_path / "broken.cxn"
    broken.write_text(SAMPLE.read_text().replace(":concepts (ripe green)", ":concepts (ripe raw)"))
    result = ask(broken, fruit, "how many are ripe")
    assert result.exit_code == 2
    assert "raw is in a category" in result.output
