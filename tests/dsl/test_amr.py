import pytest

import dsl
from fcg import InputError
from fcg.logic import equivalent

WANT = '(w / want-01 :ARG0 (b / boy :name "Al B") :ARG1 (g / go-02 :ARG0 b :polarity - :quant 3))'


def test_amr_both_ways():
    meaning = dsl.read_meaning(
        '((want-01 ?w) (:arg0 ?w ?b) (boy ?b) (name ?b "Al B") (:arg1 ?w ?g) (go-02 ?g)'
        " (:arg0 ?g ?b) (polarity ?g -) (quant ?g 3))"
    )
    assert equivalent(dsl.from_penman(WANT), meaning)
    assert dsl.to_penman(meaning, indent=False) == WANT


@pytest.mark.parametrize(
    "text",
    [
        "((dog ?x) (big ?x) (cat ?y))",
        "((filter ?a ?b ?c) (bind color ?c red) (scene ?b) (count ?n ?a))",
        "((part-of ?a ?b) (instance ?a ?b) (rains))",
        "((i ?x) (x ?y) (see ?x ?y) (kind ?y x))",
        '((狗 ?x) (c++ ?x) (says ?x "a \\"b\\" :-)"))',
    ],
)
def test_nothing_is_lost(text):
    meaning = dsl.read_meaning(text)
    assert equivalent(dsl.from_penman(dsl.to_penman(meaning)), meaning)


def test_an_inverted_role_is_kept_for_a_grammar_that_has_it():
    text = "(b / boy :ARG0-of (s / sing-01))"
    assert "(arg0 ?s ?b)" in str(dsl.from_penman(text))
    assert "(arg0-of ?b ?s)" in str(dsl.from_penman(text, {"arg0-of"}))


@pytest.mark.parametrize("text", ["(b / boy :ARG0 (s / ", "(b / )", "boy", "(b / boy) :x"])
def test_bad_penman(text):
    with pytest.raises(InputError):
        dsl.from_penman(text)


def test_a_nested_argument_is_refused():
    with pytest.raises(InputError, match="cannot hold"):
        dsl.to_penman(dsl.read_meaning("((p ?x (a b)))"))
