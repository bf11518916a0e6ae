import json
from pathlib import Path

import pytest

import dsl
from fcg.explanation import closest_miss, diagnose
from fcg.logic import Text, Var

CASES = Path(__file__).with_name("conformance.jsonl").read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def demo():
    return dsl.load("demo")


def test_unknown_words_and_failed_goals(demo):
    found = diagnose(demo, demo.comprehend("the dgo xylophone").node)
    assert found.unknown == {Text("dgo"): [Text("dog")], Text("xylophone"): []}
    assert found.failed_goals == ["no-strings-in-root"]


def test_unknown_predicates_and_constants(clevr):
    result = clevr.formulate(
        "((scene ?a) (fliter ?b ?a ?c) (bind shape ?c cueb) (bind color ?d purpel))"
    )
    unknown = diagnose(clevr, result.node).unknown
    assert (unknown["fliter"], unknown["purpel"]) == (["filter"], ["purple"])


def test_a_failure_to_agree(demo):
    path = demo.comprehend("the dogs sees a cat").node.path
    (miss,) = closest_miss(demo, demo["transitive-clause-cxn"], path).misses
    assert miss[:6] == ("conflict", Var("verb"), miss.unit, ("number",), "pl", "sg")
    assert miss.origin[0] is Var("number")


@pytest.mark.parametrize(
    ("lock", "contribution", "expected"),
    [
        ("(syn (agr (case acc)))", "", ("value", ("syn", "agr", "case"), "acc", "nom", False)),
        ("(syn (cat n) (tense past))", "", ("value", ("syn", "tense"), "past", None, False)),
        (
            "(syn (cat n))",
            "(syn (agr (case dat)))",
            ("value", ("syn", "agr", "case"), "dat", "nom", True),
        ),
        ("(syn (NOT (cat n)) (agr ?a))", "", ("excluded", ("syn",), ("cat", "n"))),
    ],
)
def test_the_miss_is_the_innermost_feature(lock, contribution, expected):
    grammar = dsl.loads(
        "(def-fcg-cxn w ((?w (syn (cat n) (agr (case nom))))"
        ' <- (?w -- (HASH form ((string ?w "w"))))))'
        f"(def-fcg-cxn c ((?u {contribution}) <- (?u -- {lock})))"
    )
    (miss,) = closest_miss(grammar, grammar["c"], grammar.comprehend("w").node.path).misses
    assert (miss.kind, *miss[3:7])[: len(expected)] == expected


@pytest.mark.filterwarnings("ignore:.*of the same name")
def test_there_is_no_miss_exactly_where_the_engine_applies_a_construction():
    compared = 0
    for case in map(json.loads, CASES):
        grammar, check = dsl.loads(case["grammar"]), case["checks"][0]
        process = grammar.comprehend if check["direction"] == "comprehend" else grammar.formulate
        result = process(check["input"])
        for node in result.node.path[1:]:
            assert not closest_miss(grammar, node.construction, [node.parent]).misses, case["name"]
        settings = grammar.settings
        goals = set(settings.comprehension_goals) & set(settings.formulation_goals)
        if result and settings.sets == "ignored" and "no-applicable-cxns" in goals:
            for cxn in grammar:
                assert closest_miss(grammar, cxn, [result.node]).misses, (case["name"], cxn.name)
                compared += 1
    assert compared > 300
