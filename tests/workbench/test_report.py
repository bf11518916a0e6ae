"""What the report of a game says, and the files beside it."""

import csv
import html
import re
import shlex
import shutil
from importlib import metadata
from pathlib import Path

from click.testing import CliRunner

import dsl
from workbench import report
from workbench.cli import fcg
from workbench.pages import inventory
from workbench.pages.sections import render

STORED = Path(__file__).with_name("runs-1")
LEARNED = """
(def-fcg-constructions g :fcg-configurations ((:top (cat place))))
(def-phrase utah :features ((cat name) (args (?a))) :meaning ((utah ?a)) :form ("utah"))
(def-phrase north :features ((cat place) (args (?a))) :meaning ((north ?a ?b))
  :form ("north of" (?part (cat north-role) (args (?b))))
  :attributes (:uses 7 :example "north of north of utah"))
(def-phrase in :features ((cat place) (args (?a))) :form ("in" (?part (cat name) (args (?a)))))
(categories name place north-role) (link north-role name 0.9) (link north-role place 0.1)"""


def play(*arguments):
    result = CliRunner().invoke(fcg, ["play", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def said(out, name):
    found = re.search(f'id="{name}">(.*?)</p', Path(out, "report.html").read_text("utf-8"), re.S)
    return html.unescape(re.sub("<.*?>", "", found[1]))


def test_the_command_repeats_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "grounded", "an earlier run")
    settings = "--set", "tests=10", "--set", "noise=0.05", "--from", "an earlier run"
    play("reference", "--games", "20", "--seed", "3", *settings, "--out", "first")
    command = said("first", "command")
    assert str(tmp_path) not in command
    play(*shlex.split(command)[2:])
    for name in "run-0/games.csv", "run-0/grammar.cxn", "figures/grounded-concepts.pdf":
        assert Path("first", name).read_bytes() == Path("first-again", name).read_bytes()
    defaults = said("first", "defaults")
    assert metadata.version("holophrase") in defaults
    assert "tutor=clevr" in defaults and "noise" not in defaults


def test_each_figure_has_a_legend_and_its_files(tmp_path):
    out = Path(shutil.copytree(STORED / "grounded", tmp_path / "run"))
    play("grounded", "--resume", "--out", str(out))
    links = re.findall('href="(figures/.*?)"', (out / "report.html").read_text("utf-8"))
    assert len(links) >= 9 and {out / link for link in links} == {*out.glob("figures/*")}
    for svg in out.glob("figures/*.svg"):
        assert 'id="legend_1"' in svg.read_text("utf-8")
        assert svg.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert svg.with_suffix(".csv").exists()
    with (out / "figures/learning-by-phase.csv").open() as file:
        last = [row for row in csv.DictReader(file) if row["series"] == "lexical"][-1]
    assert float(last["mean"]) == report.SavedRun(out / "run-0", {}).columns["lexical"][-1]


def test_a_series_keeps_its_colour():
    runs = [report.SavedRun(STORED / "grounded/run-0", {})]
    one = report.curves(runs, ["lexical", "holophrase"], "").axes[0].lines[1]
    assert one.get_color() == report.curves(runs, ["holophrase"], "").axes[0].lines[0].get_color()


def test_a_word_is_looked_up(page):
    grammar = dsl.load(STORED / "grounded/run-0/grammar.cxn")
    page.set_content(render("A run", [inventory.words(grammar)]))
    page.get_by_label("Look up in Words").fill("Cylinder")
    (row,) = page.locator("tbody tr:visible").all_inner_texts()
    assert "cylinder, from" in row and "weight" in row and "(def-fcg-cxn cylinder-cxn" in row


def test_a_recursive_grammar_is_shown_as_phrases_with_examples():
    head, *rows = inventory.phrases(dsl.loads(LEARNED), ["in utah"]).table
    north, within = (dict(zip(head, row, strict=True)) for row in rows)
    assert (north["phrase"], north["meaning"]) == ("north of X", "(north ?a ?b) where X is ?b")
    assert north["slots"][0] == "X: name …" and "place, as in: north of X" in north["slots"][1]
    assert (north["example"][0], north["recursive"], north["uses"]) == (
        "north of [north of utah]",
        "yes",
        7,
    )
    assert (within["example"][0], within["recursive"]) == ("in [utah]", "")


def test_a_game_s_report_shows_the_phrases_of_its_grammar(tmp_path):
    (tmp_path / "grammar.cxn").write_text(LEARNED)
    (tmp_path / "games.csv").write_text("game,question\n1,in utah\n")
    sections = report.learned(report.SavedRun(tmp_path, {}))
    assert "in [utah]" in render("A run", sections)
