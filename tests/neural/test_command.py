import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from neural import Model, score

DOCS = Path(__file__).parents[2] / "docs"


def test_without_the_extra_it_says_what_to_install():
    program = """
import importlib.util, sys
importlib.util.find_spec = lambda name: None
from workbench.cli import fcg
assert fcg(["neural", "score", "gpt2"], standalone_mode=False) == 2
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0
    assert 'pip install ".[neural]"' in done.stderr


def test_mine_prints_counts_and_keeps_what_is_there(run, corpus, tmp_path):
    grammar = "argument-structure-paper"
    arguments = "mine", corpus, "--out", tmp_path, "--at-least", 0, "--grammar", grammar
    done = run(*arguments)
    assert "way: 1 matches (20.0%)" in done.stdout
    assert "TRANSFER give(agent: She, recipient: him, theme: the book)" in done.stdout
    assert run(*arguments).exit_code == 2
    assert run(*arguments, "--force").exit_code == 0


def test_a_bad_line_does_not_stop_the_scoring(run, adapted, tmp_path):
    adapted().save(tmp_path)
    lines = b"She ran.\r\n" + b"word " * 200 + b"\n\xff\n\nTom ran.\n"
    done = run("score", tmp_path, "--json", "--gates", input=lines)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.exit_code, [r["status"] for r in records]) == (1, ["ok", "error", "error", "ok"])
    assert records[3]["logprob"] == pytest.approx(score(Model.load(tmp_path), ["Tom ran."])[0])
    assert sum(records[0]["gates"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score ./missing", "no such folder"),
        ("score .", "no model.json or config.json"),
        ("train . --model x --out out", "`fcg neural mine` writes it"),
        ("train . --out out", "--model"),
        ("evaluate x --sample blimp=few", "NAME=N"),
        ("mine a.txt --out out", "--spacy"),
        ("mine a.txt --grammar demo --out out", "no entry"),
        ("mine a.txt --verbnet a.txt --out out", "expected VerbNet's XML"),
        ("report a.txt --out a.html", "expected JSON"),
    ],
)
def test_a_bad_call(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Some text.")
    done = run(*arguments.split())
    assert done.exit_code == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mine.html", "report {stored}/evaluation.json --out mine.html --force"),
        ("mine.json", "evaluate x --out mine.json --force"),
        ("summary.json", "mine {corpus} --grammar argument-structure-paper --out . --force"),
        ("pairs.jsonl", "mine {corpus} --grammar argument-structure-paper --out . --force"),
        ("weights.safetensors", "train {stored}/data --model x --out ."),
        ("weights.safetensors", "train {stored}/data --model x --out . --grid tau=1 --resume"),
        ("config.json", "train {stored}/data --model x --out . --resume"),
        ("grid.json", "train {stored}/data --model x --out . --grid tau=1 --resume"),
    ],
)
def test_out_replaces_no_one_elses_file(run, corpus, tmp_path, monkeypatch, name, arguments):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(content := '{"text": "A year of work."}')
    places = {"corpus": corpus, "stored": corpus.with_name("version-1")}
    done = run(*(word.format(**places) for word in arguments.split()))
    assert (done.exit_code, "choose another" in done.stderr) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: content}


def test_force_replaces_an_earlier_report(run, corpus, tmp_path):
    results = corpus.with_name("version-1") / "evaluation.json"
    calls = (
        run("report", results, "--out", tmp_path / "r.html", *f) for f in ([], [], ["--force"])
    )
    assert [done.exit_code for done in calls] == [0, 2, 0]


@pytest.mark.parametrize(("kind", "method"), [("gpt2", "ca-lora"), ("roberta", "lora")])
def test_the_report_holds_the_tables_and_analyses(run, tiny, mined, tmp_path, kind, method):
    settings = "--steps", 2, "--set", "gate-steps=2", "--method", method
    assert run("train", mined, "--model", tiny[kind], "--out", tmp_path / "m", *settings).stdout
    for name, model in (("base", tiny[kind]), ("ours", tmp_path / "m")):
        out = tmp_path / f"{name}.json"
        done = run("evaluate", model, "--data", mined, "--analyses", "--out", out)
        assert "ditransitive" in done.stdout
        result = json.loads(out.read_text())
        result["analyses"]["coercion"][0][0] = "<script>"
        result["analyses"]["maps"] = result["analyses"]["maps"][:1]
        out.write_text(json.dumps(result))
    assert run("report", *tmp_path.glob("*.json"), "--out", tmp_path / "r.html").exit_code == 0
    page = (tmp_path / "r.html").read_text()
    for part in ("Table 1", "Table 2", "Table 3", "Table 4", "over base", "Probe", "<img"):
        assert part in page
    assert "&lt;script&gt;" in page


def test_the_tutorial_runs_on_a_real_model(run, tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "neural-tutorial.md").read_text()
    for name, content in re.findall(r"`([\w.-]+)`:\n\n```\w*\n(.*?)```", page, re.S):
        Path(name).write_text(content)
    outputs = {}
    for line in re.findall(r'^(?:echo "(.*)" \| )?fcg neural (.*)$', page, re.M):
        words = shlex.split(line[1])
        short = ["--steps", 2, "--set", "batch=6", "--set", "text-batch=1"] * (words[0] == "train")
        done = run(*words, *short, input=line[0])
        assert done.exit_code == 0, done.output
        outputs[words[0]] = done.stdout
    assert "time-away: 2 matches" in outputs["mine"]
    assert "SPEND-TIME dance(agent: We, time: the night)" in outputs["mine"]
    assert re.fullmatch(r"-\d+\.\d+\tThey sang the summer away\.\n", outputs["score"])
    assert "time-away" in outputs["evaluate"]
    assert Path(outputs["export"].strip(), "adapter_config.json").is_file()
    assert len(outputs["generate"]) > len("They danced the\n")
