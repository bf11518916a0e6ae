from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsl
from fcg import FeatureType, Settings
from fcg.logic import Network, Text, equivalent
from tests.dsl.test_reader import names, terms
from tests.fcg.random_grammars import grammar_text

symbols = st.sampled_from(["a", "Mixed", "two words", "1", "nil"])
settings = st.builds(
    Settings,
    feature_types=st.dictionaries(
        symbols, st.builds(FeatureType, st.sampled_from(["set", "odd"]), st.none() | symbols)
    ).map(lambda types: {**Settings().feature_types, **types}),
    hierarchy_features=st.lists(symbols).map(tuple),
    form=st.sampled_from([None, "tokens", "characters"]),
    order_facts=st.sampled_from([None, (), ("precedes", "last")]),
    fold_case=st.booleans(),
    punctuation=names,
    end_mark=names,
    comprehension_goals=st.sampled_from([(), ("connected-structure", "no-input-in-root")]),
    distinct_variables=st.booleans(),
    sets=st.sampled_from(["ignored", "onward", "exhaustive"]),
    formulation_order=st.lists(symbols).map(tuple),
    strategy=st.sampled_from(["best-first", "depth-first", "breadth-first"]),
    heuristics=st.sampled_from([(), ("cxn-score",)]),
    linking=st.sampled_from(["neighbours", "positive-neighbours", "path", "positive-path", "any"]),
    max_nodes=st.integers(1, 10**9),
    max_seconds=st.floats(0, 100),
    world=st.none() | symbols,
)


@given(st.integers(0, 10**6), settings, terms, names, st.floats(0, 1))
def test_loading_what_was_dumped_gives_an_equal_grammar(seed, settings, term, text, score):
    grammar = dsl.loads(grammar_text(Random(seed)))
    grammar.settings = settings
    extras = {"attributes": {"note": term}, "description": text, "score": score}
    grammar.add(replace(next(iter(grammar)), name="Odd name", **extras))
    grammar.networks["example"] = Network([("p", term, Text(text))])
    grammar.categories.add("alone", "x", "Y y")
    grammar.categories.link("x", "Y y", score)
    assert dsl.loads(dsl.dumps(grammar)) == grammar


@pytest.mark.parametrize("name", dsl.shipped())
def test_shipped_grammars_survive_dumping(name):
    assert dsl.loads(dsl.dumps(dsl.load(name))) == dsl.load(name)


def test_lisp_spells_out_settings_and_hash_keys():
    text = dsl.dumps_lisp(dsl.load("demo"))
    assert "(:de-render-mode . :de-render-string-meets)" in text
    assert ':attributes (:string "the" :meaning definite)' in text
    assert "def-phrase" not in text
    assert "no-input-in-root" not in dsl.dumps_lisp(dsl.loads("(link a b)"))


def test_a_grammar_saved_in_format_1_still_opens():
    grammar = dsl.load(Path(__file__).with_name("format-1.cxn"))
    expected = dsl.read_meaning("(definite ?x) (dog ?x)")
    assert equivalent(grammar.comprehend("The dog").meaning, expected)
    assert grammar.formulate("example").text == "The dog"
    assert (grammar["the"].score, grammar.categories.neighbours("dog")) == (0.9, {"noun": 0.25})
