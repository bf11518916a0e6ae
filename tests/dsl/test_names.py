"""No entry silently replaces another."""

import pytest

import dsl
from fcg import GrammarWarning

WORD = "(def-template word (w p) (def-phrase ${w}-cxn :meaning (($p ?_x)) :form ($w)))"


def names(grammar):
    return [cxn.name for cxn in grammar]


def test_homonyms_from_templates_all_survive():
    grammar = dsl.loads('(include "demo") (noun duck "duck" "ducks") (verb avoid "ducks" "duck")')
    assert grammar.comprehend("the ducks duck the duck")
    assert dsl.loads(dsl.dumps(grammar)) == grammar


def test_words_that_differ_in_case_survive_and_a_repeated_entry_counts_once():
    entries = '(word "Essen" food) (word "essen" eat) (word "essen" eat) (word "Essen" food)'
    assert names(dsl.loads(WORD + entries)) == ["essen-cxn", "essen-cxn-2"]


def test_a_further_wording_takes_no_name_that_is_in_use():
    grammar = dsl.loads('(def-phrase a-2 :form ("x")) (def-phrase a :form ((one-of "y" "z")))')
    assert all(grammar.comprehend(word) for word in "xyz")


def test_a_definition_written_twice_replaces_the_first_with_a_warning_at_both_places():
    with pytest.warns(GrammarWarning) as caught:
        grammar = dsl.loads('(def-phrase a :form ((one-of "x" "y")))\n(def-phrase a :form ("z"))')
    assert [str(warning.message).partition("\n")[0] for warning in caught] == [
        "<text>:1:1: a is replaced by the one of the same name at <text>:2:1",
        "<text>:2:1: a replaces the one of the same name at <text>:1:1",
    ]
    assert [bool(grammar.comprehend(word)) for word in "xyz"] == [False, False, True]
