"""Kills in the middle of `fcg learn`, and corpora whose text looks like code."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import dsl
from games.experiment import Log
from tests.games.treebank import corpus
from tests.workbench.test_frames_command import run
from workbench.outputs import Output

ROOT = Path(__file__).parents[2]
# Learns again and again. Round N signals itself at its Nth operation on a file of its folder.
KILLER = """
import itertools, os, signal, sys
import workbench.commands.learn, workbench.learning.pairs
from workbench.cli import fcg

name, folder, *call = sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)

def strike(event, arguments):
    if arguments and str(arguments[0]).startswith(out) and next(steps) == moment:
        signal.raise_signal(getattr(signal, name))

for moment in itertools.count():
    out, steps = f"{folder}/{moment}", itertools.count()
    if not os.fork():
        sys.addaudithook(strike)
        fcg([*call, "--out", out])
    if not os.wait()[1]:
        break
"""
TEXTS = [
    "<script>document.title='ran'</script>",
    "<img src=x onerror=document.title='ran'>",
    "</pre></details></td></table><h1>",
    "=HYPERLINK(1)",
    "@SUM(1)",
    'say"so',
    "{{7*7}}&amp;",
]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_kill_leaves_only_whole_files_and_the_earlier_grammar(name, tmp_path):
    (pairs := tmp_path / "a.tsv").write_text("go left\tgo(left)\ngo right\tgo(right)\n")
    run("learn", pairs, "--out", earlier := tmp_path / "earlier")
    pairs.write_text("go up\tgo(up)\n")
    before, rounds = contents(earlier), tmp_path / "rounds"
    call = [sys.executable, "-c", KILLER, name, rounds, "learn", pairs, "--from", earlier]
    said = subprocess.run(call, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "Traceback" not in said and contents(earlier) == before

    order, states = ["grammar.cxn", "report.html", "summary.json"], set()
    for out in rounds.iterdir():
        saved = sorted(file for file in contents(out) if name == "SIGINT" or file[0] != ".")
        assert saved == order[: len(saved)]
        states.add(len(saved))
        if not saved:
            Output(out).check_unused()
            continue
        assert dsl.load(out / "grammar.cxn").comprehend("go up")
        assert len(saved) < 2 or (out / "report.html").read_text("utf-8").endswith("</html>")
        assert len(saved) < 3 or json.loads((out / "summary.json").read_text())["pairs"] == 1
    assert states >= {1, 2, 3}


def test_a_folder_that_cannot_be_used_is_refused_before_learning(tmp_path):
    with Output(tmp_path).claimed():
        refusal = run("learn", "absent.tsv", "--out", tmp_path, status=2).output
    assert "another process is writing" in refusal


def shown(page, report):
    page.goto(report.as_uri())
    assert page.title().startswith("A grammar learned from")
    assert [page.locator(tag).count() for tag in ("script", "img", "h1")] == [1, 0, 1]
    return page.locator("body").text_content()


def test_the_text_of_pairs_stays_text(page, tmp_path):
    with (pairs := tmp_path / "<img src=x>.csv").open("w", newline="") as file:
        rows = [(f"show {text}\nnow", f"((show ?x) (t{i} ?x))") for i, text in enumerate(TEXTS)]
        csv.writer(file).writerows([("utterance", "meaning"), *rows, (TEXTS[0], TEXTS[1] + "(")])
    run("learn", pairs, "--out", tmp_path / "out", status=1)
    text = "".join(shown(page, tmp_path / "out/report.html").lower().split())
    assert all("".join(part.lower().split()) in text for part in (*TEXTS, pairs.name))


@pytest.mark.parametrize("word", [" ".join(TEXTS[:3]), "=" + " ".join(TEXTS[3:]) + ","])
def test_the_text_of_trees_stays_text(word, page, tmp_path):
    text = corpus(60).replace("\tpen\t", f"\t{word}\t").replace("sent_id = ", f"sent_id = {word}")
    (trees := tmp_path / "a.conllu").write_text(text)
    run("learn", trees, "--held-out", 0, "--out", tmp_path / "out")
    assert word in shown(page, tmp_path / "out/report.html")
    found = run("find", tmp_path / "out/grammar.cxn", trees, "--csv").stdout
    head, *rows = csv.reader(io.StringIO(found))
    assert rows and all(len(row) == len(head) and word in row[0] for row in rows)
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)


@pytest.mark.parametrize("text", ["a\r=1+1", "a\n=1+1", 'a",=1+1'])
def test_a_cell_of_a_game_stays_one_cell(text):
    (log := Log()).add({"question": text, "success": 1})
    assert [*csv.reader(io.StringIO(log.csv(), newline=""))][1:] == [
        [text.replace("\r", "\n"), "1"]
    ]
