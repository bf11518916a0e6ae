import pytest

import dsl
from dsl.checking.checker import check
from workbench.authoring.export import export
from workbench.authoring.testing import TestRun

SHIPPED = pytest.mark.parametrize("name", dsl.shipped())


@SHIPPED
def test_check_is_silent(name):
    assert check(name) == []


@SHIPPED
@pytest.mark.parametrize("ending", [".cxn", ".lisp", ".json"])
def test_the_declared_sentences_pass_after_a_round_trip(name, ending, tmp_path):
    grammar, path = dsl.load(name), tmp_path / f"{name}{ending}"
    losses = export(grammar, path, None)
    back = dsl.load(path)
    assert [(c.name, c.contributing, c.conditional, c.score) for c in back] == [
        (c.name, c.contributing, c.conditional, c.score) for c in grammar
    ]
    assert back.examples == grammar.examples or "Declared tests are left out." in losses
    back.examples = grammar.examples
    run = TestRun(back)
    report = list(run.report())
    assert not run.failed, report


@pytest.mark.parametrize(
    ("meaning", "words"),
    [
        ("(village x) (several x) (possessor x o) (we o) (location e x)", ["köylerimizde"]),
        ("(child x) (possessor x o) (i o) (goal e x)", ["çocuğuma"]),
        ("(bird x) (source e x)", ["kuştan"]),
        ("(book x)", ["kitap"]),
        ("(go e) (past e) (agent e a) (we a)", ["gittik"]),
        ("(read e) (negated e) (future e) (agent e a) (i a)", ["okumayacağım"]),
    ],
)
def test_turkish_has_one_form_for_each_meaning(meaning, words):
    assert [result.text for result in dsl.load("turkish").formulate_all(meaning)] == words
