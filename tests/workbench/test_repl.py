import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from prompt_toolkit.document import Document

import dsl
from workbench.cli import fcg
from workbench.repl.commands import COMMANDS, execute
from workbench.repl.session import Session
from workbench.repl.terminal import _Completer

ROOT = Path(__file__).parents[2]
OWL = '(noun owl "owl" "owls")'


def start(source):
    said = []
    session = Session(str(source), None, "utf-8", said.append)

    def enter(text):
        said.clear()
        execute(session, text)
        return "\n".join(said)

    return enter


@pytest.fixture
def source(tmp_path):
    return Path(shutil.copy(dsl.locate("demo"), tmp_path / "g.cxn"))


def test_piped_input():
    lines = '; a comment\n(noun owl "owl"\n  "owls")\n:produce ((owl x)\n(one x))\n:quit\nnot read'
    result = CliRunner().invoke(fcg, ["repl"], lines)
    assert (result.exit_code, result.output) == (0, "defined owl-cxn\ndefined owls-cxn\nOwl\n")
    result = CliRunner().invoke(fcg, ["repl"], b"a ( dog\n\xff\n:nothing\nparse dog\n(dog x")
    assert result.exit_code == 1
    assert [line[:9] for line in result.output.splitlines()[:5]] == [
        "no soluti", "error: th", "error: th", "((dog ?x-", "error: <m",
    ]  # fmt: skip


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs" / "repl.md").read_text("utf-8")
    assert [c.name for c in COMMANDS.values() if f"`:{c.name}" not in manual] == []


def test_words_are_not_taken_for_commands(awkward):
    enter = start(awkward[0])
    assert all(
        f'"{word}"' in enter(word) and "no solution" not in enter(word) for word in awkward[1]
    )
    assert enter("all C++").startswith('no solution; unknown: "all"')


def test_saving_adds_to_the_source_and_replaces_no_other_file(source, tmp_path):
    before, enter = source.read_text(), start(source)
    enter(OWL)
    assert "not saved" in enter(":load clevr")
    (other := tmp_path / "other.cxn").write_text("mine")
    assert ":save! replaces it" in enter(f":save {other}")
    assert other.read_text() == "mine"
    assert enter(":save").startswith("added 1 definition")
    assert source.read_text() == f"{before}\n{OWL}\n"
    enter(f":save! {other}")
    assert dsl.load(other).comprehend("the owls")
    assert "no file of its own" in start("demo")(":save")


@pytest.mark.parametrize("fault", ["(adjective", '(adjective "red', "#| to do", "(no-such-form)"])
def test_saving_to_a_file_with_a_fault_keeps_the_file_and_the_definitions(source, fault):
    text, enter = source.read_text(), start(source)
    enter(OWL)
    source.write_text(text + fault)
    assert "are as they were" in enter(":save")
    assert source.read_text() == text + fault
    assert "not saved" in enter(":new")
    source.write_text(text)
    assert "added 1 definition" in enter(":save")
    assert dsl.load(source).comprehend("the owls")


def test_a_definition_that_would_break_the_file_is_not_saved(source, tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "owls.cxn").write_text(OWL)
    monkeypatch.chdir(elsewhere)
    before, enter = source.read_bytes(), start(source)
    enter('(include "owls.cxn")')
    assert "are as they were" in enter(":save")
    assert source.read_bytes() == before
    assert "(owl " in enter("the owls")


def test_saving_keeps_the_files_line_ends(source):
    source.write_bytes(before := source.read_bytes().replace(b"\n", b"\r\n"))
    enter = start(source)
    enter(OWL)
    enter(":save")
    assert source.read_bytes() == before + f"\r\n{OWL}\r\n".encode()


def test_a_trace_replaces_only_a_trace_page(tmp_path):
    (notes := tmp_path / "notes.html").write_text("<!doctype html><p>My notes")
    enter, page = start("demo"), tmp_path / "trace.html"
    enter("a dog")
    assert "not a trace page" in enter(f":trace {notes}")
    assert enter(f":trace {page}").startswith("wrote")
    for path, status in ((notes, 2), (page, 0)):
        call = ["comprehend", "demo", "a cat", "--trace", str(path)]
        assert CliRunner().invoke(fcg, call).exit_code == status
    assert notes.read_text() == "<!doctype html><p>My notes"
    assert "<title>a cat</title>" in page.read_text("utf-8")


def test_reloading_keeps_definitions_and_survives_a_fault(source):
    text, enter = source.read_text(), start(source)
    enter(OWL)
    source.write_text(text + "(adjective red)")
    assert enter("a red owl").startswith("reloaded: demo, 24 constructions, with 1 typed")
    source.write_text(text + "(adjective")
    said = enter("a red owl")
    assert "never closed" in said
    assert "(red ?x-1)" in said


def test_a_bad_definition_changes_nothing_and_a_good_one_can_be_undone():
    enter = start("demo")
    assert enter("(def-fcg-cxn cat-cxn ((?u)))").startswith("error")
    assert enter('(def-phrase cat-cxn :form ("puss"))') == "redefined cat-cxn"
    assert "unknown" in enter("a cat")
    enter(":undo")
    assert enter(":all").startswith("1. ((cat")


def test_an_empty_file_is_an_empty_grammar(tmp_path):
    (path := tmp_path / "new.cxn").touch()
    enter = start(path)
    enter('(def-phrase hi :meaning ((greeting ?x)) :form ("hi"))')
    enter(":save")
    assert dsl.load(path).comprehend("hi")


def test_a_long_list_comes_in_pages():
    enter = start("clevr")
    first, second = enter(":list"), enter(":more")
    assert first.endswith(":more goes on")
    assert not {*first.splitlines()[:-1]} & {*second.splitlines()}


def test_a_composed_network_gives_its_answer():
    enter = start("clevr")
    network = enter(":compose red ((bind shape ?c cylinder))").splitlines()[1].removeprefix("1. ")
    assert "cylinder" in network
    assert enter(f":evaluate {network}").endswith("= red")
    assert enter(":compose banana").startswith("no network")


def test_a_grammar_as_a_learner_makes_it(tmp_path):
    (path := tmp_path / "learned.cxn").write_text(
        """(def-fcg-constructions g :feature-types ((args set) (category set)))
        (for-each (word score) (("red" 0.9) ("blue" 0.2) ("cube" 0.8))
          (def-fcg-cxn ${word}-cxn
            ((?w (role concept) (category (${word}-word)))
             <- (?w (HASH meaning ((bind concept ?c $word))) -- (HASH form ((string ?w $word)))))
            :score $score :attributes (:kind lexical)))
        (def-fcg-cxn any-?x-cxn
          (<- (?x (category (any/x)) -- (role concept))
              (?q (HASH meaning ((exist ?a))) -- (HASH form ((string ?t "any") (meets ?t ?x))))))
        (link any/x red-word 0.1) (link any/x blue-word 0.4)"""
    )
    enter = start(path)
    assert enter(":list lexical >0.5").split()[2::4] == ["0.90", "0.80"]
    assert enter(":list any").endswith("item-based  any-?x-cxn  any ?x")
    assert enter(":slots any-?x").endswith("?x (category any/x): red, blue")
    assert enter(":categories any/x") == "any/x: blue-word 0.40, red-word 0.10"


def test_grounded_concepts_and_induced_categories():
    path = ROOT / "tests" / "games" / "grounded" / "version-1.cxn"
    entities, enter = dsl.load(path).entities, start(path)
    for name, entity in entities.items():
        if hasattr(entity, "concepts"):
            assert f"{name}: {', '.join(entity.concepts)}" in enter(":categories")
            channels = entities[entity.concepts[0]].channels
            assert all(c.name in enter(f":concept {entity.concepts[0]}") for c in channels)
    assert len(enter(":concept").splitlines()) > 1


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_in_a_terminal(source, tmp_path):
    def tmux(*arguments):
        command = ["tmux", "-u", "-S", "socket", "-f", os.devnull, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    def press(*keys, until, seconds=20):
        tmux("send-keys", *keys)
        deadline = time.monotonic() + seconds
        while until not in (screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.03)

    environment = "-e", f"PYTHONPATH={ROOT}", "-e", f"XDG_STATE_HOME={tmp_path}"
    repl = sys.executable, "-m", "workbench", "repl", str(source)
    tmux("new-session", "-d", "-x", "110", "-y", "60", *environment, *repl)
    try:
        press("", until="fcg>")
        press(":round-", "Tab", until="fcg> :round-trip")
        press(" the mic", "Tab", until="the mice")
        press("Enter", until="The mice")
        press('(noun owl "owl"', "Enter", until="\n...")
        press('"owls")', "Enter", until="defined owls-cxn\nfcg>")
        assert '\x1b[32m"owls"' in tmux("capture-pane", "-p", "-e")
        press("(def-fcg-cxn endless ((?u (cat x)) <-))", "Enter", until="defined endless\nfcg>")
        press("a owl", "Enter", until="fcg> a owl\n")
        time.sleep(0.3)
        press("C-c", until="stopped\nfcg>", seconds=1)
        press(":undo", "Enter", until="1 typed definition\nfcg>")
        press("Up", "Up", "Enter", until="((indefinite ?x-1) (owl ?x-1) (one ?x-1))\nfcg>")
        press("C-d", until="not saved")
        assert "a owl" in (tmp_path / "holophrase" / "history").read_text()
    finally:
        tmux("kill-server")


def test_typed_definitions_give_the_grammar_that_a_reload_does(source):
    session = Session(str(source), None, "utf-8", lambda _: None)
    faulty = '(link a b) (noun elk "elk" "elks") (def-fcg-cxn bad (<- (?w -- (HASH form (x)))))'
    for text in (OWL, faulty, '(noun dog "hound" "hounds")', "(link c d)"):
        execute(session, text)
    assert len(session.definitions) == 3
    typed = session.grammar
    assert typed.comprehend("the owls chase a hound")
    execute(session, ":reload")
    assert session.grammar is not typed
    assert session.grammar == typed


def test_each_made_up_scene_is_said_to_be_once():
    enter, question = start("clevr"), ":ask How many cubes are there?"
    assert "scene 0 is made up" in enter(question)
    assert enter(question).isdecimal()
    assert "scene 2 is made up" in enter(":scene 2")


@pytest.mark.parametrize(
    ("grammar", "typed", "word", "replaced"),
    [("demo", "The Lingu", "linguist", 5), ("clevr-es", "¿cuán", "cuántos", 4)],
)
def test_a_word_is_completed_whatever_its_case_and_punctuation(grammar, typed, word, replaced):
    completer = _Completer(Session(grammar, None, "utf-8", print))
    found = completer.get_completions(Document(typed), None)
    assert (word, -replaced) in [(c.text, c.start_position) for c in found]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("(adj", ["adjective"]),
        (":define (def-phrase c :features ((number ", ["pl", "sg"]),
        ("((dog x) (se", ["see", "several"]),
        ("produce (dog x) (li", ["like", "linguist"]),
    ],
)
def test_a_form_is_completed_by_its_place(typed, expected):
    completer = _Completer(Session("demo", None, "utf-8", print))
    assert sorted(c.text for c in completer.get_completions(Document(typed), None)) == expected
