import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from workbench.cli import fcg

COMMANDS = Path(__file__).parents[2] / "examples/commands.csv"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(fcg, [*map(str, words)], catch_exceptions=False)


def test_learn_writes_a_grammar_that_reads_and_writes_its_notation(run):
    assert run("learn", COMMANDS, "--out", "g").exit_code == 0
    summary = json.loads(Path("g/summary.json").read_text())
    assert (summary["pairs"], summary["notation"], summary["held_out"]["rows"]) == (50, "term", 5)
    assert summary["seconds"] > 0
    heard = json.loads(run("comprehend", "g/grammar.cxn", "shut the blinds", "--json").output)
    assert heard["written"] == ["close(blinds)"]
    for meaning in (*heard["written"], *heard["solutions"]):
        assert run("formulate", "g/grammar.cxn", meaning).output == "Close the blinds\n"
    assert run("check", "g/grammar.cxn").output == ""
    assert "set(X, Y)" in Path("g/report.html").read_text()

    again = run("learn", COMMANDS, "--out", "g")
    assert again.exit_code == 2 and "not empty" in again.output


def test_a_bad_row_is_named_and_the_rest_is_learned(run):
    Path("a.tsv").write_text('<b>go"\tf(<i>)\nstop\tg(\nhalt (now)\tg(|x;)\n')
    result = run("learn", "a.tsv", "--out", "g")
    assert result.exit_code == 1 and "a.tsv:2: its meaning is not" in result.output
    page = Path("g/report.html").read_text()
    assert "<i>" not in page and "&lt;i&gt;" in page
    assert run("comprehend", "g/grammar.cxn", "halt (now)").output == "g(|x;)\n"


@pytest.mark.parametrize("text", ["", "one column\nonly\n", "utterance,meaning\n", "a,f(\nb,g(\n"])
def test_a_file_without_pairs_leaves_nothing_behind(run, text):
    Path("a.csv").write_text(text)
    result = run("learn", "a.csv", "--out", "g")
    assert result.exit_code == 2 and result.output.startswith("error: a.csv")
    assert not Path("g").exists()
