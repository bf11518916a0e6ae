"""Trees and laid-out meanings on a terminal."""

import json
from collections import Counter
from pathlib import Path

from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import dsl
from fcg.logic import Var
from workbench.cli import fcg
from workbench.commands import process
from workbench.pages.layout import draw
from workbench.views.outline import laid_out
from workbench.views.solutions import Display

NP_PP = str(Path(__file__).parents[2] / "benchmarks" / "np-pp.cxn")
ARGUMENTS = st.lists(st.sampled_from([*map(Var, "uvwxyz"), "a", "b", 3]), max_size=4)
PREDICATES = st.builds(lambda name, rest: (name, *rest), st.sampled_from(["p", "bind"]), ARGUMENTS)


def run(*arguments):
    return CliRunner().invoke(fcg, arguments, catch_exceptions=False).stdout


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(PREDICATES, min_size=1, max_size=12))
def test_every_predicate_is_laid_out_and_drawn_once(meaning):
    assert Counter(dsl.read(laid_out(meaning, 20))[0]) == Counter(meaning)
    boxes = draw(meaning).boxes
    assert sorted(i for box in boxes for line in box.lines for i in line) == [*range(len(meaning))]


def test_a_meaning_runs_from_its_target_down_with_variables_or_constants():
    text = "((scene ?s) (bind shape ?k cube) (filter ?c ?s ?k) (count ?n ?c))"
    expected = "((count ?n ?c)\n   (filter ?c ?s ?k) (bind shape ?k cube)\n     (scene ?s))"
    for mark in "?", "":
        meaning = dsl.read_meaning(text.replace("?", mark))
        assert laid_out(meaning, 50) == expected.replace("?", mark)


def test_a_chain_of_thousands_is_no_deeper_than_a_screen():
    chain = [("next", Var(f"x{i}"), Var(f"x{i + 1}")) for i in range(3000)]
    assert max(map(len, laid_out(chain, 80).splitlines())) < 80
    assert len(draw(chain).boxes) == 3000


def test_only_a_terminal_gets_a_meaning_on_several_lines(monkeypatch):
    call = "comprehend", NP_PP, "the man sees the dog in the park on the hill", "--all"
    assert len(run(*call).splitlines()) == 2
    monkeypatch.setattr(process, "terminal_width", lambda: 60)
    first, second = (set(dsl.read(text)[0]) for text in run(*call)[2:].split("\n2."))
    assert [predicate[0] for predicate in first ^ second] == ["on", "on"]
    assert "laid_out" not in json.loads(run(*call, "--json"))


def test_the_tree_of_a_failure_has_its_pieces_and_what_is_left():
    (tree,) = json.loads(run("comprehend", "turkish", "evlar", "--tree", "--json"))["trees"]
    assert tree == 'noun "ev"  ev-cxn\n"-lar"  (left over)'


def test_units_that_list_each_other_or_have_no_words_are_all_shown():
    grammar = dsl.loads("""
      (def-fcg-cxn odd
        ((?w (syn-cat (lex-class noun)) (subunits (?p ?gap))) (?p (cat np) (subunits (?w)))
         (?gap (cat gap))
         <- (?w -- (HASH form ((string ?w "a"))))))""")
    assert Display(grammar, None).tree(grammar.comprehend("a")).splitlines() == [
        "noun  odd",
        '├─ "a"',
        "├─ np  odd",
        "└─ gap  odd",
    ]
