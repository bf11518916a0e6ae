"""Grammars and results inside another program: built, pickled, converted and shared."""

import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from threading import Barrier

import pytest
from hypothesis import given, settings

import dsl
from fcg import Grammar, GrammarError, InputError, strategies
from fcg.build import Overwrite, construction
from fcg.convert import from_json, structure_graph
from fcg.logic import PYTHON, Backend

SENTENCE = "the linguist likes the mouse"
QUESTIONS = [
    "How many big cubes are there?",
    "What color is the large cube that is left of the metal sphere?",
    "Are there more red things than tiny shiny balls?",
    "Is the cylinder the same size as the block behind the matte sphere?",
    "What color is the the cube?",
]


@pytest.fixture(scope="module")
def demo():
    return dsl.load("demo")


def test_a_built_construction_equals_the_written_one():
    built = construction(
        "c",
        {
            "?u": {
                "syn": {"cat": "noun", "case": Overwrite("k", "l")},
                "args": ["?x"],
                "pairs": [{"a": 1}, {"a": 2.5}],
            }
        },
        {
            "?u": (
                {"#meaning": [("dog", "?x")], "not": {"done": "yes"}},
                {"#form": [("string", "?u", "Dog"), ("not", ("string", "?v", "no"))]},
            )
        },
        score=0.7,
        sets="lex",
    )
    written = dsl.loads("""
    (def-fcg-constructions g :feature-types ((args sequence) (pairs set-of-feature-value-pairs)))
    (def-fcg-cxn c
      ((?u (syn (cat noun) (case k >> l)) (args (?x)) (pairs ((a 1)) ((a 2.5))))
       <-
       (?u (HASH meaning ((dog ?x))) (NOT (done yes))
           --
           (HASH form ((string ?u "Dog") (NOT (string ?v "no"))))))
      :score 0.7 :cxn-set lex)""")
    assert built == written["c"]


@pytest.mark.parametrize(
    ("contributing", "conditional", "message"),
    [
        ({}, {"?u": {"cat": "n", "number": "sg"}}, "in c: a conditional unit is a pair"),
        ({"?u": ["cat", "n"]}, {}, "in c: expected a dict"),
        ({"?u": {"cat": None}}, {}, "in c: .* not of None"),
    ],
)
def test_a_malformed_construction_is_named(contributing, conditional, message):
    with pytest.raises(GrammarError, match=message):
        construction("c", contributing, conditional)


@settings(max_examples=25)
@given(strategies.grammars())
def test_a_built_grammar_survives_text_and_pickle(grammar):
    assert dsl.loads(dsl.dumps(grammar)) == grammar == pickle.loads(pickle.dumps(grammar))


def test_a_used_grammar_and_its_results_pickle(demo):
    results = [demo.comprehend(SENTENCE), demo.formulate("example"), demo.comprehend("the the")]
    grammar, copies = pickle.loads(pickle.dumps((demo, results)))
    assert copies == results
    assert [copy.to_json() for copy in copies] == [result.to_json() for result in results]
    assert grammar.comprehend(SENTENCE) == results[0]
    assert grammar.formulate("example") == results[1]


def test_a_result_with_a_long_path_pickles():
    word = construction("a", {}, {"?w": ({"#meaning": [("p", "?x")]}, {})})
    result = Grammar("g", [word]).formulate([("p", i) for i in range(400)])
    assert pickle.loads(pickle.dumps(result)).applied == ["a"] * 400


def test_a_result_as_json(demo):
    result = demo.comprehend(SENTENCE)
    assert from_json(json.loads(json.dumps(result.to_json()))["meaning"]) == result.meaning
    failure = demo.comprehend("dog yes").to_json()
    assert failure.pop("nodes") >= 1
    assert failure == {
        "version": 1,
        "status": "no-solution",
        "meaning": None,
        "utterance": None,
        "text": None,
        "tokens": ["dog", "yes"],
        "applied": ["dog-cxn"],
        "leftover": [["string", "yes@2", {"text": "yes"}]],
        "limit": None,
    }


def test_a_result_as_a_graph(demo):
    import networkx

    graph = demo.comprehend(SENTENCE).to_networkx()
    [like] = [node for node, label in graph.nodes(data="label") if label == "like"]
    arguments = {place: node for _, node, place in graph.out_edges(like, data="place")}
    said_of = {graph.nodes[node]["label"] for node in graph.predecessors(arguments[2])}
    assert said_of == {"like", "mouse", "one", "definite"}
    assert networkx.is_isomorphic(graph, demo.formulate("example").to_networkx())
    assert not demo.comprehend("the the").to_networkx()

    units = structure_graph(demo.comprehend(SENTENCE).node.structure)
    units.remove_node("root")
    assert networkx.is_arborescence(units) and len(units) == 8


def test_categories_as_a_graph():
    categories = dsl.loads("(link dog noun 0.8) (categories verb)").categories
    graph = categories.to_networkx()
    assert set(graph) == {"dog", "noun", "verb"} and graph["noun"]["dog"]["weight"] == 0.8


def test_a_meaning_nested_100000_deep_is_refused(backend, demo):
    term = "a"
    for _ in range(100_000):
        term = ("f", term)
    for meaning in ([term], {"root": {"meaning": [term]}}):
        with pytest.raises(InputError, match="nested more than 200 deep"):
            demo.formulate(meaning, backend=backend)


def test_four_threads_on_one_fresh_grammar_give_the_serial_results(backend, clevr):
    def work(grammar, question):
        heard = [result.meaning for result in grammar.comprehend_all(question, backend=backend)]
        return heard, [grammar.formulate(meaning, backend=backend).text for meaning in heard]

    shared, barrier = dsl.load("clevr"), Barrier(4)

    def thread(_):
        barrier.wait()  # so that they race to compile the same constructions
        return [work(shared, question) for question in QUESTIONS]

    serial = [work(clevr, question) for question in QUESTIONS]
    assert [len(heard) for heard, _ in serial] == [1, 1, 1, 1, 0]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(thread, range(4))) == [serial] * 4
    finally:
        sys.setswitchinterval(interval)


def test_a_warm_grammar_still_goes_through_the_seam(demo):
    for _ in range(10):
        assert demo.comprehend(SENTENCE)
    assert not demo.comprehend(SENTENCE, backend=Backend(lambda *_: None, PYTHON.match_set))


@pytest.mark.parametrize("package", ["fcg", "irl", "dsl", "games", "workbench"])
def test_the_packages_are_typed(package):
    assert (files(package) / "py.typed").is_file()
