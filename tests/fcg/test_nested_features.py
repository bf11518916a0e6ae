"""Fast paths, waiting construction sets, and values that are nested or oddly written."""

import pytest

import dsl
from fcg import GrammarError
from fcg.compiler.family import USES_BEFORE_FAST_PATH

TEXT = """
(def-fcg-constructions g
  :fcg-configurations ((:cxn-supplier-mode . :ordered-by-label) (:production-order lex cxn morph)))
(def-fcg-cxn go ((?v (syn (lemma go) (agr ?agr)) (r ?e)) <- (?v (HASH meaning ((go ?e))) --))
  :cxn-set lex)
(for-each (feature value) ((number sg) (number pl) (person 1) (person 2) (person 3))
  (def-fcg-cxn ${feature}-${value}
    (<- (?v (r ?e) (HASH meaning (($feature ?e $value))) -- (syn (agr ($feature $value)))))))
(for-each (number person) ((sg 1) (sg 2) (sg 3) (pl 1) (pl 2) (pl 3))
  (def-fcg-cxn go-${person}${number}
    (<- (?v (syn (lemma go) (agr (number $number) (person $person))) (form nil)
            -- (HASH form ((string ?v "${person}${number}")))))
    :cxn-set morph))
"""


def test_the_result_is_the_same_however_often_it_is_asked_for():
    grammar = dsl.loads(TEXT)
    for _ in range(USES_BEFORE_FAST_PATH + 2):
        for number, person in ("sg", 1), ("pl", 3):
            meaning = f"(go e) (number e {number}) (person e {person})"
            assert [r.text for r in grammar.formulate_all(meaning)] == [f"{person}{number}"]
        assert len(list(grammar.formulate_all("(go e)"))) == 6
        assert not grammar.formulate("(go e) (number e sg) (number e pl)")


@pytest.mark.parametrize(
    ("held", "lock", "understood"),
    [
        ("(tags (fruit))", "(tags (food))", True),
        ("(tags (fruit stone))", "(tags (food))", True),
        ("(tags (stone))", "(tags (food))", False),
        ("(tags (fruit))", "(cat n) (tags (NOT food))", False),
        ("(tags (fruit)) (kind food)", "(kind ?kind) (tags (?kind))", False),
        ("(tags (fruit)) (kind fruit)", "(tags (?kind)) (kind ?kind)", True),
        ("(tags (stone fruit)) (kind fruit)", "(tags (?kind)) (kind ?kind)", True),
        ("(tags ())", "(cat n) (tags (?any))", False),
    ],
)
def test_a_fast_path_follows_links_in_a_set_as_the_general_procedure_does(held, lock, understood):
    grammar = dsl.loads(f"""
      (def-fcg-constructions g :feature-types ((tags set)))
      (link fruit food)
      (def-fcg-cxn fig ((?w (cat n) {held}) <- (?w -- (HASH form ((string ?w "fig"))))))
      (def-fcg-cxn eat
        (<- (?w (tags (food)) -- {lock}) (?v -- (HASH form ((string ?v "eat"))))))""")
    results = [grammar.comprehend("eat fig") for _ in range(USES_BEFORE_FAST_PATH + 2)]
    assert {bool(result) for result in results} == {understood}
    first, last = (result.node.structure for result in (results[0], results[-1]))
    assert first.unit("fig@2") == last.unit("fig@2")


def word(features, more=""):
    return dsl.loads(f"""
    (def-fcg-constructions g
      :feature-types ((tags set-of-predicates) (pairs set-of-feature-value-pairs)))
    (def-fcg-cxn word ((?w (cat n) {features}) <- (?w -- (HASH form ((string ?w "a"))))))
    {more}""")


@pytest.mark.parametrize(
    "body",
    [
        "(?u (done yes)) <- (?u -- (cat n) (tags (NOT (p a b))))",
        "(?u (tags ((p)))) <- (?u -- (cat n))",
    ],
)
def test_a_fast_path_tells_predicates_of_different_lengths_apart(body):
    grammar = word("(tags ((p a)))", f"(def-fcg-cxn more ({body}))")
    for _ in range(USES_BEFORE_FAST_PATH + 2):
        assert grammar.comprehend("a").applied == ["word", "more"]


def test_a_negation_among_feature_value_pairs_stores_nothing():
    structure = word("(pairs ((a b)) ((not (c d))))").comprehend("a").node.structure
    assert structure.unit("a@1")["pairs"] == ((("a", "b"),),)


def test_an_atom_under_not_among_feature_value_pairs_is_refused():
    with pytest.raises(GrammarError, match=r"expected a feature .* found 3"):
        word("(pairs (not 3))")


def test_an_empty_predicate_in_root_matches_nothing():
    grammar = word("", "(def-fcg-cxn more ((?u (cat v)) <- (root -- (form (())))))")
    assert grammar.comprehend("a").applied == ["word"]


def test_an_atom_that_overwrites_the_input_is_refused():
    more = '(def-fcg-cxn more ((root (form ?x >> foo)) <- (?w -- (HASH form ((string ?w "b"))))))'
    with pytest.raises(GrammarError, match="adds foo to root"):
        word("", more).comprehend("b c")
