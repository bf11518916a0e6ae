import doctest
import json
import pickle
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import dsl
from fcg.logic import equivalent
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
    assert "data:image/svg+xml" in page and "://" not in page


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


def started(*arguments):
    command = [sys.executable, "-m", "workbench", "play", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never came about")


def test_resuming_after_a_kill_gives_the_same_files(tmp_path):
    call, killed = [*CARDS, "--games", 600, "--runs", 2, "--out"], tmp_path / "killed"
    with started(*call, killed) as child:
        until((killed / "run-0/summary.json").exists)
        child.kill()
    assert not (killed / "summary.json").exists()
    assert "--resume" in play(*call, killed, status=2)
    play(*CARDS[:3], "--resume", "--out", killed)
    play(*call, tmp_path / "whole")
    assert learned(killed) == learned(tmp_path / "whole")


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_workers_end_with_their_parent(tmp_path, stop):
    psutil = pytest.importorskip("psutil")
    with started("naming", "--games", 10**7, "--runs", 2, "--jobs", 2, "--out", tmp_path) as child:
        children = psutil.Process(child.pid).children
        until(lambda: sum("spawn_main" in str(c.cmdline()) for c in children()) == 2)
        workers = children()
        getattr(child, stop)()

    def running(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() != psutil.STATUS_ZOMBIE

    try:
        until(lambda: not any(map(running, workers)))
    finally:
        for worker in filter(running, workers):
            worker.kill()


@pytest.fixture
def stopped(named, tmp_path):
    """A copy of an experiment whose last run is unfinished, and a way to change its options."""
    out = Path(shutil.copytree(named, tmp_path / "stopped"))
    (out / "run-1/summary.json").unlink()

    def change(**options):
        plan = json.loads((out / "experiment.json").read_text())
        plan["options"] |= options
        (out / "experiment.json").write_text(json.dumps(plan))

    return out, change


def test_a_world_is_loaded_only_from_the_command_line(tmp_path):
    ran, world, out = tmp_path / "ran", tmp_path / "world.py", tmp_path / "out"
    world.write_text(f"{CARDS[2].read_text('utf-8')}\nopen({str(ran)!r}, 'w').close()", "utf-8")
    play(*CARDS[:2], world, *CARDS[3:], "--games", 10, "--out", out)
    ran.unlink()
    play("elicitation", "--resume", "--out", out)
    (out / "run-0/summary.json").unlink()
    assert "again with --world" in play("elicitation", "--resume", "--out", out, status=2)
    assert not ran.exists()

    moved = world.rename(tmp_path / "moved.py")
    assert "has changed" in play(*CARDS[:3], "--resume", "--out", out, status=2)
    play("elicitation", "--world", moved, "--resume", "--out", out)
    assert ran.exists() and (out / "run-0/summary.json").exists()


def test_a_checkpoint_is_never_loaded(stopped, named, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    out, _ = stopped
    (out / "run-1/checkpoint.pickle").write_bytes(pickle.dumps(Touch()))
    assert "1 of 2 runs is finished" in play("naming", "--resume", "--out", out)
    assert learned(out) == learned(named)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "options",
    [{"runs": "2"}, {"runs": 10**9}, {"seed": None}, {"settings": [1]}, {"tutor": ["clevr"]}],
)
def test_stored_options_are_checked_as_typed_ones_are(stopped, options):
    out, change = stopped
    change(**options)
    assert re.search(
        "experiment.json: --.* cannot be", play("naming", "--resume", "--out", out, status=2)
    )


@pytest.mark.parametrize("name", ["report.html", "run-1/games.csv"])
def test_no_link_leads_our_writing_out_of_the_folder(stopped, tmp_path, name):
    out, _ = stopped
    (mine := tmp_path / "mine").write_text("mine")
    (out / name).unlink()
    (out / name).symlink_to(mine)
    assert "by a link" in play("naming", "--resume", "--out", out, status=2)
    assert mine.read_text() == "mine"


def test_a_damaged_run_gets_a_message(stopped):
    out, _ = stopped
    (out / "run-0/games.csv").write_text("a,b\n1,2\n")
    assert "are damaged" in play("naming", "--resume", "--out", out, status=2)


def test_a_failed_resumption_keeps_the_plan(stopped):
    out, _ = stopped
    for path in out.iterdir():
        if path.name != "experiment.json":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    said = play("naming", "--resume", "--cluster", "no-such-scheme://", "--out", out, status=2)
    assert "cannot reach" in said and "0 of 2 runs are finished" in said
    assert (out / "experiment.json").exists()


def test_experiments_of_format_1_are_finished_reported_and_taught_further(tmp_path):
    stored = Path(shutil.copytree(ROOT / "tests/workbench/runs-1", tmp_path / "stored"))
    before = learned(stored / "naming")
    play("naming", "--resume", "--out", stored / "naming")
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
    question = "What is the total of the red cards?"
    before, after = (
        dsl.load(path).comprehend(question).meaning
        for path in (ROOT / "tests/workbench/learned-1.cxn", tmp_path / "b/run-0/grammar.cxn")
    )
    assert equivalent(before, after)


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
    call = "elicitation", *files, "--roles", "listener", "--games", 20
    play(*call, "--out", tmp_path / "nested")
    page = (tmp_path / "nested/report.html").read_text()
    assert "What could not be learned" in page and "<script>" not in page
    said = play(*call, "--learner", "paper", "--out", out := tmp_path / "o")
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
