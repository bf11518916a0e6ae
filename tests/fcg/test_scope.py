"""Scoped form, and the search where the order of phrases is worked out on demand."""

from itertools import count, permutations

import pytest

import dsl
from fcg import Direction
from fcg.form import scope
from fcg.processing import Processing
from tests.fcg import exhaustive

TEXT = """
(def-fcg-constructions scoped
  :feature-types ((subunits set) (boundaries set-of-predicates))
  :fcg-configurations ((:de-render-mode . :de-render-with-scope) (:render-mode . :render-with-scope)
                       (:node-tests :update-references)
                       (:parse-goal-tests :no-applicable-cxns :no-input-in-root
                                          :connected-structure)))
(for-each (w cat) (("the" det) ("zebra" noun) ("runs" verb))
  (def-fcg-cxn ${w} ((?w (cat $cat) (r ?x))
                     <- (?w (HASH meaning (($cat ?x))) -- (HASH form ((string ?w $w)))))))
(def-fcg-cxn np ((?np (cat np) (r ?x) (subunits (?d ?n)))
                 <- (?d (cat det) (r ?x) -- (cat det)) (?n (cat noun) (r ?x) -- (cat noun))
                 (?np -- (HASH form ((meets ?d ?n ?np))))))
(def-fcg-cxn prefix ((?v (subunits (?p)))
                     <- (?v (cat verb) (r ?x) -- (cat verb) (HASH form ((meets ?p ?v ?v))))
                     (?p (HASH meaning ((again ?x))) -- (HASH form ((string ?p "re"))))))
(def-fcg-cxn clause ((?s (subunits (?np ?v)))
                     <- (?np (cat np) (r ?x) -- (cat np)) (?v (cat verb) (r ?x) -- (cat verb))
                     (?s -- (HASH form (ORDER)))))
"""
WORDS = ["the", "zebra", "re", "runs"]


@pytest.mark.parametrize(
    ("order", "accepted"),
    [
        ("(meets ?np ?v ?s)", ["the zebra re runs"]),
        ("(precedes ?v ?np ?s)", ["re runs the zebra"]),
        ("(adjacent ?v ?np ?s)", ["the zebra re runs", "re runs the zebra"]),
        ("(NOT (precedes ?np ?v ?s))", ["re runs the zebra"]),
    ],
)
def test_phrases_are_ordered_without_edges(order, accepted):
    grammar = dsl.loads(TEXT.replace("ORDER", order))
    assert [" ".join(p) for p in permutations(WORDS) if grammar.comprehend(p)] == accepted
    assert grammar.formulate("((det x) (noun x) (verb x) (again x))").text in accepted
    for words in permutations(WORDS):
        found = Processing(grammar, Direction.COMPREHENSION, words, {}).nodes()
        expected = exhaustive.solutions(grammar, Direction.COMPREHENSION, words)
        assert set(map(exhaustive.outline, found)) == set(map(exhaustive.outline, expected))


@pytest.mark.parametrize("test", ["(boundaries ((?w 0 ?end)))", "(form ((first ?w ?phrase)))"])
def test_root_knows_spans_and_edges(test):
    grammar = dsl.loads(
        TEXT.replace("ORDER", "(meets ?np ?v ?s)")
        + f"(def-fcg-cxn c (<- (root -- {test}) (?w (HASH meaning ((opens ?cat))) -- (cat ?cat))))"
    )
    meaning = grammar.comprehend("the zebra runs").meaning
    assert {p[1] for p in meaning if p[0] == "opens"} - {()} == {"det", "np"}


def test_a_scoped_grammar_is_written_for_babel_as_one():
    lisp = dsl.dumps_lisp(dsl.loads(TEXT.replace("ORDER", "(meets ?np ?v ?s)")))
    assert all(key in lisp for key in (":de-render-with-scope", ":update-references"))
    assert dsl.loads(lisp, "g.lisp").comprehend("the zebra runs")


def test_ordering_the_words_counts_against_the_time_limit(monkeypatch):
    grammar = dsl.loads(TEXT.replace("ORDER", "(meets ?np ?v ?s)"))
    monkeypatch.setattr(scope, "monotonic", count(step=10).__next__)
    result = grammar.formulate("((det x) (noun x) (verb x))")
    assert (result.status, result.limit) == ("limit", "time")
