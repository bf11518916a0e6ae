from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsl.checking.checker import check
from dsl.editing.incremental import IncrementalLoader, ReadingCache
from dsl.editing.memo import Memo
from dsl.editing.segments import SegmentedDocument
from dsl.loading.paths import SHIPPED
from dsl.reader import Document
from fcg import FcgError

FRAGMENTS = [
    *"(())  \n'\"|;\\",
    "a",
    " b ",
    " . ",
    "#|",
    "|#",
    "#+nil ",
    "#-x ",
    "(progn ",
    "\n(x ",
]
FRAGMENTS += ["(def-fcg-constructions g ", ":key ", '"s"', "(a (b))"]
DEMO = (SHIPPED / "demo.cxn").read_text("utf-8")


@settings(max_examples=600)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), st.booleans())
def test_pieces_agree_with_the_reader(text, lisp):
    segments = SegmentedDocument(text, "f", lisp, Memo())
    try:
        whole = Document(text, "f", lisp=lisp)
    except FcgError:
        assert segments.faults
    else:
        if not any("dot belongs" in fault.message for fault in segments.faults):
            assert (segments.forms, segments.offsets) == (whole.forms, whole.offsets)
            assert not segments.faults
            assert [*map(segments.position, segments.forms)] == [*map(whole.position, whole.forms)]


def reread(text, cache=None, name="/g.cxn"):
    return IncrementalLoader([Path(name)], {name: text}, cache=cache)


def said(reading):
    return [f"{x.position}: {x.message}" for x in (*reading.errors, *reading.findings)]


def test_what_is_remembered_changes_no_result(tmp_path):
    random, cache, path, compared = Random(0), ReadingCache(), tmp_path / "g.cxn", 0
    for _ in range(40):
        at = random.randrange(len(DEMO))
        text = DEMO[:at] + random.choice(["", "", "x", "(", '"', "\n\n", " q "]) + DEMO[at + 1 :]
        again, fresh = reread(text, cache, str(path)), reread(text, None, str(path))
        assert (said(again), again.grammar) == (said(fresh), fresh.grammar)
        if not again.errors:
            path.write_text(text, "utf-8")
            assert set(said(again)) == set(map(str, check(path)))
            compared += 1
    assert compared > 10


@pytest.mark.parametrize(
    ("whole", "broken", "line", "message", "lost"),
    [
        ('"mouse" "mice")', '"mouse" "mice"', 37, "this ( is never closed", 0),
        ('"mouse" "mice")', '"mouse "mice")', 37, "this string is never closed", 2),
        ("(adjective big)", "(adjective big))", 47, "this ) closes nothing", 0),
        (
            "((cat adjective) (args (?x)))\n    :m",
            "((cat adjective (args (?x)))\n    :m",
            41,
            "never closed",
            2,
        ),
        ("(adjective big)", "(adjective)", 47, "expected (adjective concept)", 1),
        ('("${concept}")', '("${concept})', 45, "this string is never closed", 2),
        ("(number sg))\n  :meaning", "(number sg)\n  :meaning", 22, "at line 23, column 13", 1),
        (":feature-types", ":feature-typs", 3, "did you mean :feature-types?", 0),
        ("(HASH meaning ((definite ?x)))", "(HASH meaning (definite))", 13, "a predicate", 1),
    ],
)
def test_one_slip_is_one_error_and_the_rest_is_read(whole, broken, line, message, lost):
    reading = reread(DEMO.replace(whole, broken))
    assert [(e.position.line, message in e.message) for e in reading.errors] == [(line, True)]
    assert reading.findings == []
    assert len(reread(DEMO).grammar) - len(reading.grammar) == lost


def test_an_unfinished_construction_inside_a_grammar_hides_no_other():
    entry = "  (def-fcg-cxn {0} ((?u (cat n)) <- (?u (HASH meaning ((p {0}))) -- (cat n))))\n"
    entries = entry.format("a") + entry.format("b")[:-2] + "\n" + entry.format("c")
    reading = reread(f"(def-fcg-constructions g\n{entries})", name="/g.lisp")
    assert [error.position.line for error in reading.errors] == [3]
    assert [cxn.name for cxn in reading.grammar] == ["a", "b", "c"]


def test_a_template_that_never_ends_is_one_error():
    reading = reread("(def-template a () (a) (a))\n(a)")
    assert ["40 deep" in error.message for error in reading.errors] == [True]


def test_each_call_of_an_unknown_template_is_an_error():
    assert [error.position.line for error in reread("(nuon a)\n(nuon b)").errors] == [1, 2]
