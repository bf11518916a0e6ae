import json
from pathlib import Path

import pytest

import dsl
from fcg import GrammarError

CONFORMANCE = Path(__file__).parents[1] / "fcg" / "conformance.jsonl"
OWL = {
    "name": "owl-cxn",
    "contributing-pole": [["?u", {"args": ["?x"], "syn": {"cat": "noun", "agr": {"n": "sg"}}}]],
    "conditional-pole": [
        ["?u", {"#meaning": [["owl", "?x"]]}, {"#form": [["sequence", '"Owl"', "?l", "?r"]]}]
    ],
}


def test_pyfcg_s_least_grammar():
    grammar = dsl.loads(json.dumps({"cxns": {"owl-cxn": OWL}}))
    assert grammar.formulate(grammar.comprehend("Owl").meaning).text == "Owl"
    assert (
        grammar["owl-cxn"].contributing[0].features[1]
        == dsl.read("(syn (cat noun) (agr (n sg)))")[0]
    )


def test_the_shapes_of_babel_s_exporter():
    lock = {"footprints": ["not", "np"], "not": {"case": "acc"}, "sem": {"not": ["animate", "+"]}}
    grammar = dsl.loads(
        json.dumps(
            {
                "feature-types": [["footprints", "set"]],
                "configuration": {
                    "parse-goal-tests": [":no-applicable-cxns"],
                    "parse-order": False,
                },
                "categorial-network": {"nodes": ["a", "b"], "edges": [["a", "b", False]]},
                "cxns": {
                    "c": {
                        "contributing-pole": False,
                        "conditional-pole": [["?u", False, lock]],
                        "attributes": {"score": 0.7, "label": "lex"},
                    }
                },
            }
        )
    )
    expected = dsl.read("(footprints (not np)) (not (case acc)) (sem (not (animate +)))")
    assert list(grammar["c"].conditional[0].comprehension_lock) == expected
    assert (grammar["c"].score, grammar["c"].sets) == (0.7, ("lex",))
    assert grammar.settings.comprehension_goals == ("no-applicable-cxns",)
    assert list(grammar.categories.links()) == [("a", "b", 0.5)]


@pytest.mark.filterwarnings("ignore:.*of the same name")
def test_a_construction_survives_unless_the_export_says_otherwise():
    changed = 0
    for line in CONFORMANCE.read_text("utf-8").splitlines():
        grammar = dsl.loads(json.loads(line)["grammar"])
        back, losses = dsl.loads(dsl.dumps_ofef(grammar)), " ".join(dsl.ofef_losses(grammar))
        for cxn in grammar:
            same = (cxn.contributing, cxn.conditional) == (
                back[cxn.name].contributing,
                back[cxn.name].conditional,
            )
            assert same or cxn.name in losses
            changed += not same
    assert changed < 10


def test_a_nested_feature_without_a_value_survives():
    grammar = dsl.loads("(def-fcg-cxn c (<- (?u -- (syn (question) (passive -)))))")
    assert dsl.loads(dsl.dumps_ofef(grammar))["c"] == grammar["c"]


def test_weights_are_reported_lost():
    assert "weights" in dsl.ofef_losses(dsl.loads("(link a b 0.9)"))[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"cxns": {,}}', "1:11: this is not JSON"),
        ('{"scenes": []}', '"cxns"'),
        ('{"cxns": {\n"c": {"name": "c"}}}', '2:1: the construction c needs a "conditional-pole"'),
        ('{"cxns": {"c": {"conditional-pole": [["?u", {}]]}}}', "a conditional unit"),
        ('{"cxns": {"c": {"conditional-pole": [["?u", 3, {}]]}}}', "expected an object"),
        ('{"cxns": {}, "configuration": {"max-seconds": NaN}}', "a finite number"),
    ],
)
def test_bad_files(text, message):
    with pytest.raises(GrammarError, match=message):
        dsl.loads(text)
