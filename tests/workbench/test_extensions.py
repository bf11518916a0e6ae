"""`--extensions FILE.py` reaches every command that runs a grammar, and its workers."""

import json
import pickle

import pytest
from click.testing import CliRunner

from workbench.cli import fcg
from workbench.extensions import load_grammar
from workbench.repl.commands import execute
from workbench.repl.session import Session

GRAMMAR = """(def-fcg-constructions g :fcg-configurations
  ((:de-render-mode . :with-memory) (:parse-goal-tests :no-strings-in-root :no-cats)))
(def-fcg-cxn it (<- (?w (HASH meaning ((it ?m))) -- (HASH form ((string ?w "it"))))
                    (memory-unit (memory ?m) -- (memory ?m))))
(def-fcg-cxn cat (<- (?w (HASH meaning ((cat ?_x))) -- (HASH form ((string ?w "cat"))))))
(def-tests (accepts "IT") (rejects "cat"))"""
EXTENSIONS = """def extend(grammar):
    grammar.rescore("it", grammar["it"].score + 1)
    grammar.extensions.initial_units = {"memory-unit": {"memory": "earlier"}}
    grammar.extensions.de_render = lambda text: text.lower()
    grammar.extensions.goal_tests["no-cats"] = lambda node: (
        grammar["it"].score == 1.5 and all(p[0] != "cat" for p in node.meaning))
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.lisp").write_text(GRAMMAR)
    (tmp_path / "more.py").write_text(EXTENSIONS)
    (tmp_path / "pairs.tsv").write_text("utterance\tmeaning\nIT\t((it earlier))\n")


def run(*arguments, input=None, file="more.py"):
    call = [*arguments, "--extensions", file]
    return CliRunner().invoke(fcg, call, input=input, catch_exceptions=False)


@pytest.mark.parametrize(
    ("call", "output"),
    [
        (["comprehend", "g.lisp", "IT"], "((it earlier))\n"),
        (["formulate", "g.lisp", "((it earlier))"], "it\n"),
        (["test", "g.lisp"], "2 passed, 0 failed\n1 of 2 constructions unused: cat\n"),
        (["check", "g.lisp"], ""),
    ],
)
def test_commands_use_them_and_no_longer_ask_for_them(call, output):
    result = run(*call)
    assert (result.output, result.exit_code) == (output, 0)


def test_a_goal_test_of_lisp_applies_once_python_supplies_it():
    assert CliRunner().invoke(fcg, ["comprehend", "g.lisp", "cat"]).exit_code == 0
    assert run("comprehend", "g.lisp", "cat").exit_code == 1


def test_evaluate_and_ask_use_them(tmp_path):
    row = run("evaluate", "g.lisp", "pairs.tsv", "--json", "--each").stdout.splitlines()[0]
    assert json.loads(row)["status"] == "ok"
    (tmp_path / "ask.py").write_text(
        "def extend(g): g.extensions.de_render = lambda _: 'Is there a cube?'"
    )
    assert run("ask", "clevr", "cube?", file="ask.py").stdout.strip() in ("yes", "no")


def test_workers_get_functions_that_do_not_pickle():
    result = run("comprehend", "g.lisp", "--jobs", "2", "--json", input="IT\ncat\n")
    statuses = [json.loads(line)["status"] for line in result.stdout.splitlines()]
    assert statuses == ["ok", "no-solution"]


def test_a_worker_needs_no_files(tmp_path):
    sent = pickle.dumps(load_grammar("g.lisp", extensions="more.py"))
    for name in ("g.lisp", "more.py"):
        (tmp_path / name).unlink()
    grammar = pickle.loads(pickle.dumps(pickle.loads(sent)))
    assert grammar.comprehend("IT") and not grammar.comprehend("cat")


def test_the_repl_keeps_them_through_definitions_and_sees_changes(tmp_path):
    said = []
    session = Session("g.lisp", None, "utf-8", said.append, "more.py")
    for line in ('(def-phrase dog :meaning ((dog ?x)) :form ("dog"))', "DOG"):
        execute(session, line)
    assert said[-1] == "((dog ?x-1))"
    (tmp_path / "more.py").write_text(EXTENSIONS.replace("earlier", "a-later-one"))
    execute(session, "it")
    assert said[-1] == "((it a-later-one))"


def test_the_tutor_gets_them_and_a_folder_cannot_name_them(tmp_path):
    (tmp_path / "tutor.py").write_text("def extend(g): open('ran', 'w').write(g.name)")
    call = ["play", "reference", "--games", "2", "--out", "run"]
    assert run(*call, file="tutor.py").exit_code == 0
    assert (tmp_path / "ran").read_text() == "clevr"
    for name in ("ran", "run/run-0/summary.json"):
        (tmp_path / name).unlink()
    result = CliRunner().invoke(fcg, [*call, "--resume"])
    assert "give it again with --extensions" in result.output
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "bad.py: No such file"),
        ("x = 1", "must define a function extend(grammar)"),
        ("def extend(g:", "SyntaxError"),
        ("def extend(g):\n    g.remove('nothing')", "bad.py:2: KeyError"),
        ("def extend(g): g.extensions.derender = str", "has no derender, only goal_tests"),
        ("def extend(g):\n\n    g.extensions.de_render = lambda _: 1 / 0", "bad.py:3: ZeroDiv"),
        ("def extend(g): g.extensions.de_render = lambda _: None", "de_render must give"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, source, message):
    if source:
        (tmp_path / "bad.py").write_text(source)
    result = run("comprehend", "demo", "a dog", file="bad.py")
    assert message in result.output
    assert result.exit_code in (1, 2)
