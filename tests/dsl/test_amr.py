import pickle

import penman
import pytest
from penman.models.amr import model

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
        "((capital-of ?a ?b) (instance ?a ?b) (rains))",
        "((i ?x) (x ?y) (see ?x ?y) (kind ?y x))",
        "((|O'CLOCK| ?x) (|NIL| ?y) (mod ?x |?Y|) (|Is| ?x ?y) (value ?y |3|) (|Dog| ?y))",
        '((狗 ?x) (c++ ?x) (says ?x "a \\"b\\" :-)"))',
    ],
)
def test_nothing_is_lost(text):
    meaning = dsl.read_meaning(text)
    assert equivalent(dsl.from_penman(dsl.to_penman(meaning)), meaning)


@pytest.mark.parametrize("role", ["consist-of", "prep-on-behalf-of", "prep-out-of"])
def test_some_roles_in_of_are_no_inverses(role):
    meaning = dsl.read_meaning(f"(ring ?r) ({role} ?r ?g) (gold ?g)")
    text = f"(r / ring :{role} (g / gold))"
    assert dsl.to_penman(meaning, indent=False) == text
    assert dsl.from_penman(text) == meaning
    assert equivalent(dsl.from_penman(f"(g / gold :{role}-of (r / ring))"), meaning)


@pytest.mark.parametrize(
    "text",
    [
        "(b / boy :ARG0-of (s / sing-01))",
        "(g / gold :consist-of-of (r / ring))",
        "(b / boy :ARG0-of (s / sing-01 :ARG1 (h / hymn :poss b)))",
        "(w / wheel :part-of (c / car :ARG1-of (s / sell-01 :polarity -)))",
        "(t / time :quant-of 3 :mod (o / o'clock) :value nil)",
    ],
)
def test_a_graph_keeps_its_triples_and_top(text):
    meaning = pickle.loads(pickle.dumps(dsl.from_penman(text)))
    before, after = penman.decode(text, model), penman.decode(dsl.to_penman(meaning), model)
    assert (after.top, sorted(after.triples)) == (before.top, sorted(before.triples))


def test_separate_graphs_have_separate_variables_and_tops():
    text = "(d / dog :ARG0-of (b / bark-01)) (d / duck :ARG0-of (d-2 / quack-01) :mod b)"
    meaning = dsl.from_penman(text)
    dog = "(dog ?a) (arg0 ?b ?a) (bark-01 ?b)"
    assert equivalent(
        meaning, dsl.read_meaning(f"{dog} (duck ?c) (arg0 ?d ?c) (quack-01 ?d) (mod ?c b)")
    )
    graphs = penman.loads(dsl.to_penman(meaning), model)
    assert [next(c for v, _, c in g.instances() if v == g.top) for g in graphs] == ["dog", "duck"]


def test_a_graph_as_banks_have_it():
    text = "\ufeff# ::snt boys\r\n(b / boy~e.0\r\n  :MOD~e.1 (s :instance small))\r\n# the end"
    assert dsl.is_penman(text)
    assert dsl.from_penman(text) == dsl.read_meaning("(boy ?b) (mod ?b ?s) (small ?s)")


def test_a_grammars_own_inverse_of_an_amr_role_is_written_as_that_role():
    meaning = dsl.read_meaning("(wheel ?w) (part-of ?w ?c) (car ?c)")
    assert (text := dsl.to_penman(meaning, indent=False)) == "(w / wheel :part-of (c / car))"
    assert dsl.from_penman(text, {"part-of"}) == meaning


def test_an_inverted_role_is_kept_for_a_grammar_that_has_it():
    text = "(b / boy :ARG0-of (s / sing-01))"
    assert "(arg0 ?s ?b)" in str(dsl.from_penman(text))
    assert "(arg0-of ?b ?s)" in str(dsl.from_penman(text, {"arg0-of"}))


@pytest.mark.parametrize(
    "text",
    [
        "(b / boy :ARG0 (s / ",
        "(b / )",
        "boy",
        "(b / boy) :x",
        "(b / boy) and (g / girl)",
        "(b / boy))",
        "(b / boy :ARG0",
        "(d / dog :poss (d / duke))",
        "(b / boy : x)",
        "",
    ],
)
def test_bad_penman(text):
    with pytest.raises(InputError):
        dsl.from_penman(text)


def test_a_nested_argument_is_refused():
    with pytest.raises(InputError, match="cannot hold"):
        dsl.to_penman(dsl.read_meaning("((p ?x (a b)))"))
