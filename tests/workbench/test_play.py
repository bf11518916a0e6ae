import doctest
import json
import os
import pickle
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import dsl
from games.experiment import Log
from workbench.cli import fcg
from workbench.outputs import Output

ROOT = Path(__file__).parents[2]
CARDS = [
    "elicitation",
    "--world",
    ROOT / "examples/cards.py",
    "--tutor",
    ROOT / "examples/cards.cxn",
]
CARDS += ["--set", "tests=20"]
NAMING = ["naming", "--games", "150", "--runs", "2"]


def play(*arguments, status=0):
    result = CliRunner().invoke(fcg, ["play", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def learned(out):
    files = [*out.glob("run-*/games.csv"), *out.glob("run-*/grammar.cxn")]
    assert files
    return {path.relative_to(out): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    play(*NAMING, "--out", out := tmp_path_factory.mktemp("play") / "naming")
    return out


def test_outputs(named):
    summary = json.loads((named / "summary.json").read_text())
    assert summary["games"] == 300 and summary["seconds"] > 0
    assert [run["seed"] for run in summary["runs"]] == [0, 1]
    assert len(dsl.load(named / "run-1/grammar.cxn")) == summary["runs"][1]["constructions"]
    assert len((named / "run-0/games.csv").read_text().splitlines()) == 151
    page = (named / "report.html").read_text()
    assert "data:image/svg+xml" in page and "http" not in page


def test_an_earlier_output_is_never_overwritten(named):
    before = learned(named)
    assert "not empty" in play("naming", "--out", named, status=2)
    assert "--games was 150" in play("naming", "--games", 9, "--resume", "--out", named, status=2)
    assert learned(named) == before


def test_one_process_at_a_time(named):
    with Output(named).claimed():
        assert "another process" in play("naming", "--resume", "--out", named, status=2)


def test_jobs_change_nothing(named, tmp_path):
    play(*NAMING, "--jobs", 2, "--out", tmp_path)
    assert learned(tmp_path) == learned(named)


def test_a_cluster_changes_nothing(named, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "processes": False, "dashboard_address": None, "protocol": "tcp"}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        play(*NAMING, "--cluster", cluster.scheduler_address, "--out", tmp_path)
    assert learned(tmp_path) == learned(named)


def test_resuming_after_a_kill_gives_the_same_files(tmp_path):
    call = [*map(str, CARDS), "--games", "1200", "--out"]
    script = "import games.experiment as e, workbench.cli as c; e.FIRST_STINT = 0.02; c.main()"
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONPATH": str(ROOT)}
    killed = tmp_path / "killed"
    with subprocess.Popen(
        [sys.executable, "-c", script, "play", *call, killed], env=environment
    ) as child:
        while not (killed / "run-0/checkpoint.pickle").exists() and child.poll() is None:
            time.sleep(0.05)
        time.sleep(0.3)
        child.kill()
    assert not (killed / "summary.json").exists()
    assert "--resume" in play(*call, killed, status=2)
    play("elicitation", "--resume", "--out", killed)
    play(*call, tmp_path / "whole")
    assert learned(killed) == learned(tmp_path / "whole")
    assert not list(killed.glob("run-0/checkpoint*"))


def test_experiments_of_format_1_are_finished_reported_and_taught_further(tmp_path):
    stored = Path(shutil.copytree(ROOT / "tests/workbench/runs-1", tmp_path / "stored"))
    before = learned(stored / "naming")
    (stored / "naming/run-1").mkdir()
    (stored / "naming/run-1/checkpoint.pickle").write_bytes(pickle.dumps("an earlier run"))
    assert "starts again" in play("naming", "--resume", "--out", stored / "naming")
    assert learned(stored / "naming").items() > before.items()

    summary = json.loads((stored / "grounded/summary.json").read_text())
    play("grounded", "--resume", "--out", stored / "grounded")
    assert json.loads((stored / "grounded/summary.json").read_text()) == summary
    assert "cylinder-cxn" in (stored / "grounded/report.html").read_text()
    play("reference", "--games", 1, "--from", stored / "grounded", "--out", tmp_path / "on")
    old, new = (
        dsl.load(out / "run-0/grammar.cxn") for out in (stored / "grounded", tmp_path / "on")
    )
    assert {cxn.name for cxn in old} <= {cxn.name for cxn in new}


def test_going_on_from_a_saved_learner(tmp_path):
    play(
        *CARDS,
        "--games",
        100,
        "--from",
        ROOT / "tests/workbench/learned-1.cxn",
        "--out",
        tmp_path / "a",
    )
    play(*CARDS, "--games", 100, "--from", tmp_path / "a", "--out", tmp_path / "b")
    assert {"red-cxn", "what-is-the-total-of-the-?x-cards-cxn"} <= {
        cxn.name for cxn in dsl.load(tmp_path / "b/run-0/grammar.cxn")
    }


def test_questions_need_no_grammar_and_their_text_stays_text(tmp_path):
    objects = [{"size": "large", "color": "red", "material": "metal", "shape": "cube"}] * 2
    (tmp_path / "s.json").write_text(json.dumps({"scenes": [{"objects": objects}]}))
    program = [{"function": "scene", "inputs": []}, {"function": "exist", "inputs": [0]}]
    questions = [
        {"question": '=<script>$x$ "Count" |it|', "image_index": 0, "answer": "2"},
        {"question": "Anything?", "program": program},
        {"question": "Where?", "image_index": 7, "answer": "2"},
    ]
    (tmp_path / "q.json").write_text(json.dumps({"questions": questions}))
    files = "--scenes", tmp_path / "s.json", "--questions", tmp_path / "q.json"
    said = play(
        "elicitation", *files, "--roles", "listener", "--games", 20, "--out", out := tmp_path / "o"
    )
    assert "2 questions are used" in said and "success: 0.9000" in said
    assert "<script>" not in (out / "report.html").read_text()
    assert "'=<script>" in (out / "run-0/games.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["naming", "--set", "agents=1"], "2 to 10,000 agents"),
        (["naming", "--set", "agnets=3"], "the keys are agents"),
        (["naming", "--set", "step=nan"], "must be a number"),
        (["naming", "--tutor", "clevr"], "takes no --tutor"),
        (["elicitation", "--scenes", "none.json"], "none.json"),
        (["elicitation", "--set", "primitives=scene,fliter"], "no primitive fliter"),
        ([*CARDS, "--from", "clevr"], "not a learned construction"),
    ],
)
def test_a_bad_call_leaves_nothing(tmp_path, arguments, message):
    assert message in play(*arguments, "--out", tmp_path / "out", status=2)
    assert not (tmp_path / "out").exists()


def test_a_column_may_appear_late():
    log = Log()
    log.add({"success": True})
    log.add({"success": 0, "phase": "b"})
    assert log.csv() == "success,phase\n1,\n0,b\n"


@pytest.mark.parametrize("page", ["composer.md", "games.md"])
def test_documented_python(page):
    result = doctest.testfile(str(ROOT / "docs" / page), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/tutors.md").read_text("utf-8")
    for name, body in re.findall(r"^```\w+ (\S+)\n(.*?)^```", text, re.M | re.S):
        Path(name).write_text(body, "utf-8")
    exchanges = re.findall(r"^\$ fcg (.*)\n((?:[^$`].*\n)*)", text, re.M)
    assert len(exchanges) == 5
    for typed, expected in exchanges:
        result = CliRunner().invoke(fcg, shlex.split(typed))
        assert result.exit_code == 0, result.output
        assert doctest.OutputChecker().check_output(expected, result.output, doctest.ELLIPSIS), (
            result.output
        )
