import pytest
from click.testing import CliRunner

import dsl
from fcg import GrammarError
from workbench.authoring.testing import TestRun
from workbench.cli import fcg

MICE = """
(def-phrase good :features ((cat n)) :meaning ((mouse ?x) (plural ?x)) :form ("mice") :score 0.1)
(def-phrase bad :features ((cat n)) :meaning ((mouse ?x) (plural ?x)) :form ("mouses") :score 0.9)
(def-phrase device :features ((cat n)) :meaning ((device ?x) (plural ?x)) :form ("mouses"))
(def-phrase rat :features ((cat n)) :meaning ((rat ?x)) :form ((one-of "rat" "ratty")))
"""
MOUSE, DEVICE = "((mouse x) (plural x))", "((device ?d) (plural ?d))"


def run(*arguments):
    return CliRunner().invoke(fcg, ["test", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("test", "fault"),
    [
        (f'says "mice" {MOUSE}', None),
        (f'says "rat" {MOUSE}', 'formulation gives only "mouses", "mice"'),
        ('says "cat" ((cat x))', "formulation fails: no solution; unknown: cat"),
        (f'says-first "mouses" {MOUSE}', None),
        (f'says-first "mice" {MOUSE}', 'formulation gives "mouses" first'),
        (f'says-only "mice" "mouses" {MOUSE}', None),
        (f'says-only "mice" {MOUSE}', 'formulation also gives "mouses"'),
        (f'says-only "mice" "mouses" "rat" {MOUSE}', 'formulation does not give "rat"'),
        (f'never-says "rat" {MOUSE}', None),
        (f'never-says "mice" {MOUSE}', 'formulation gives "mice"'),
        (f'means-first "mouses" {MOUSE}', None),
        (f'means-first "mouses" {DEVICE}', "comprehension gives ((mouse"),
        (f'means-only "mouses" {DEVICE} {MOUSE}', None),
        (f'means-only "mouses" {MOUSE}', "comprehension also gives ((device"),
        (f'never-means "mice" {DEVICE}', None),
        (f'never-means "mouses" {DEVICE}', "comprehension gives ((device"),
        ('readings 2 "mouses"', None),
        ('readings 0 "cats"', None),
        ('readings 1 "mouses"', "comprehension gives 2, not 1"),
        ('readings 1 "cats"', "comprehension fails"),
        ('paraphrases "mouses"', None),  # as a device
        ('paraphrases "mice"', 'but formulation also gives "mouses"'),
        ('round-trip "cats"', "comprehension fails"),
        ('rejects "rat"', "comprehension gives ((rat"),
    ],
)
def test_each_kind_passes_or_names_its_direction(test, fault):
    grammar = dsl.loads(f"{MICE}(def-tests ({test}))")
    (example,) = grammar.examples
    found = TestRun(grammar).fault(example)
    assert found is None if fault is None else fault in found
    assert dsl.loads(dsl.dumps(grammar)).examples == [example]


def test_a_result_that_comes_before_the_declared_one_is_noted_and_can_fail(tmp_path):
    (path := tmp_path / "g.cxn").write_text(f'{MICE}(def-tests (says "mice" {MOUSE}))')
    lenient, strict = run(path), run(path, "--first")
    assert (lenient.exit_code, strict.exit_code) == (0, 1)
    assert all('gives "mouses" first' in result.output for result in (lenient, strict))
    assert "3 of 4 constructions unused: bad device rat\n" in lenient.output


@pytest.mark.parametrize(
    "test", ['readings 2 "mouses"', f'never-says "rat" {MOUSE}', f'says-only "mouses" {MOUSE}']
)
def test_a_limit_shows_no_absence_and_the_advised_option_is_taken(test, tmp_path):
    (path := tmp_path / "g.cxn").write_text(f"{MICE}(def-tests ({test}))")
    assert "--max-depth raises it" in run(path, "--max-depth", 1).output


@pytest.mark.parametrize(
    "text",
    [
        "Utterance,Meaning,Readings,Test\nrat,,,\n*cat,,,\nmouses,,2,\nrat,(rat x),,\n"
        f"mice | mouses,{MOUSE},,Says only\n* mice,{DEVICE},,\n",
        "\ufeffMy tests\r\nnote;utterance\r\n\r\na;rat\r\nb;*cat\r\n"
        ";mice\r\n;ratty\r\n;*x\r\n;*y\r\n",
    ],
)
def test_a_table_is_declared_or_given(text, tmp_path):
    (table := tmp_path / "t.csv").write_text(text, "utf-8", newline="")
    (path := tmp_path / "g.cxn").write_text(f'{MICE}(def-tests (table "t.csv"))')
    assert run(path).output == run(path, table).output
    assert run(path).output.startswith("6 passed, 0 failed")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence\nrat\n", 'no column "utterance"'),
        ("utterance,test\nrat,\nrat,acepts\n", "t.csv:3:1: .*did you mean accepts"),
        ("utterance,meaning\nrat,(rat\n", "t.csv:2:1"),
        ("utterance,readings\nrat,many\n", r"t.csv:2:1: expected \(readings NUMBER"),
        ("utterance,test\n,accepts\n", "t.csv:2:1: this row has no utterance"),
    ],
)
def test_a_bad_row_is_located(text, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(GrammarError, match=message):
        dsl.loads('(def-tests (table "t.csv"))', str(tmp_path / "g.cxn"))
