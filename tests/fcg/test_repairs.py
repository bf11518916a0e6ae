import json
import pickle
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest
from click.testing import CliRunner

import dsl
from fcg import Fix, GrammarError, GrammarWarning, inventory
from fcg.compiler.index import Index
from fcg.logic import equivalent
from workbench.cli import fcg

ALL = (("near-spelling", 1.0), ("guess-word", 2.5), ("skip-word", 3.0))


def lenient(name="demo", repairs=ALL, **settings):
    grammar = dsl.load(name)
    grammar.settings = replace(grammar.settings, repairs=repairs, **settings)
    return grammar


def done(result):
    return [str(repair) for repair in result.repairs]


# A search order of its own keeps a grammar out of the chart.
@pytest.fixture(params=["best-first", "breadth-first"], ids=["chart", "search"])
def demo(request):
    return lenient(strategy=request.param)


@pytest.mark.parametrize(
    ("text", "meant", "repairs"),
    [
        ("the dgo", "the dog", ['read "dgo" as "dog"']),
        ("a lingiustt", "a linguist", ['read "lingiustt" as "linguist"']),
        ("um the dog", "the dog", ['skipped "um"']),
        ("a dog the", "a dog", ['skipped "the"']),
        ("a a big dgo", "a big dog", ['skipped "a"', 'read "dgo" as "dog"']),
    ],
)
def test_the_cheapest_repairs_are_made_and_reported(demo, text, meant, repairs):
    result = demo.comprehend(text)
    assert (result.status, done(result), result.input) == ("repaired", repairs, text)
    assert equivalent(result.meaning, demo.comprehend(meant).meaning)


def test_an_unknown_word_gets_the_category_of_its_place(demo):
    result = demo.comprehend("the wugs gorp a blicket")
    assert equivalent(
        result.meaning,
        dsl.read_meaning(
            "((definite ?x) (wug ?x) (several ?x) (gorp ?x ?y)"
            " (indefinite ?y) (blicket ?y) (one ?y))"
        ),
    )
    assert [repair.name for repair in result.repairs] == ["guess-word"] * 3
    assert demo.comprehend("the wugs", repairs=False).status == "no-solution"
    assert len(demo) == len(dsl.load("demo"))


def test_what_routine_processing_solves_is_not_repaired(demo):
    result = demo.comprehend("the dog")
    assert (result.status, result.repairs) == ("ok", ())
    assert "repairs" not in result.to_json()


def test_only_a_grammar_that_asks_gets_repairs():
    assert dsl.load("demo").comprehend("the dgo").status == "no-solution"
    assert lenient(repairs=ALL[:1]).comprehend("the xylophone").status == "no-solution"


def test_no_more_than_half_is_skipped(demo):
    demo.settings = replace(demo.settings, repairs=ALL[2:])
    assert demo.comprehend("oh my the dog").status == "repaired"
    assert demo.comprehend("oh my word the dog").status == "no-solution"


def test_numbers_are_not_respelled():
    grammar = dsl.loads(
        "(def-fcg-constructions g :fcg-configurations ((:repairs near-spelling)))"
        '(def-phrase year :meaning ((year 1999)) :form ("1999"))'
    )
    assert grammar.comprehend("1998").status == "no-solution"


def test_the_chart_skips_as_few_words_as_any_choice_would():
    grammar, random = lenient(repairs=ALL[2:]), Random(0)
    vocabulary = ["the", "a", "big", "dog", "cats", "sees", "like"]
    for _ in range(60):
        words = random.choices(vocabulary, k=random.randint(2, 6))
        fewest = next(
            (
                skipped
                for skipped in range(len(words) // 2 + 1)
                for kept in combinations(words, len(words) - skipped)
                if grammar.comprehend(list(kept), repairs=False)
            ),
            None,
        )
        result = grammar.comprehend(words)
        assert (len(result.repairs) if result else None) == fewest, words


WEIGHTED = """
(def-fcg-constructions g :fcg-configurations
  ((:ranking . :weights) (:top (cat order)) (:repairs (skip-word 1))))
(def-phrase stop :features ((cat order)) :meaning ((stop ?_x)) :form ("stop") :score -4)
(def-phrase play :features ((cat order)) :meaning ((play ?_x)) :form ("play") :score -0.5)
"""


def test_costs_and_weights_are_weighed_together():
    result = dsl.loads(WEIGHTED).comprehend("stop play")
    assert (done(result), result.weight) == (['skipped "stop"'], -1.5)


def test_on_characters():
    grammar = lenient("turkish", ALL[2:])
    example = next(e.utterance for e in grammar.examples if e.kind != "rejects")
    result = grammar.comprehend(f"qqq {example}")
    assert done(result) == ['skipped "qqq"']
    assert equivalent(result.meaning, grammar.comprehend(example).meaning)


def test_a_repair_from_python():
    with pytest.warns(GrammarWarning, match="Python must supply"):
        grammar = dsl.loads(WEIGHTED.replace("skip-word", "french"))
    with pytest.raises(GrammarError, match="french"):
        grammar.comprehend("joue")
    grammar.extensions.repairs["french"] = lambda _, found: [Fix("play", note=found.problem)]
    assert done(grammar.comprehend("joue")) == ['read "joue" as "play" (unknown-word)']


@pytest.mark.parametrize("written", ["(skip-word 0)", "(skip-word cheap)", "(skip-word 1 2)", "3"])
def test_a_bad_cost_is_refused(written):
    with pytest.raises(GrammarError, match="cost"):
        dsl.loads(WEIGHTED.replace("(skip-word 1)", written))


def test_repairs_are_saved_with_the_grammar_and_the_result():
    assert dsl.loads(dsl.dumps(lenient())).settings.repairs == ALL
    result = lenient().comprehend("the wug")
    assert done(pickle.loads(pickle.dumps(result))) == done(result)
    assert json.loads(json.dumps(result.to_json()))["repairs"][0]["word"] == "wug"


def test_the_command_reports_repairs_and_tests_do_not_use_them(tmp_path):
    (path := tmp_path / "g.cxn").write_text(WEIGHTED + '(def-tests (rejects "play it"))')

    def run(*arguments):
        return CliRunner().invoke(fcg, [arguments[0], str(path), *arguments[1:]])

    record = json.loads((repaired := run("comprehend", "play it", "--json")).output)
    assert (repaired.exit_code, record["status"]) == (0, "repaired")
    assert record["repairs"][0]["done"] == 'skipped "it"'
    assert run("comprehend", "play it", "--no-repairs").exit_code == 1
    assert run("test").exit_code == 0


def test_guesses_that_are_tried_in_turn_do_not_each_compile_the_grammar(monkeypatch):
    grammar, built = dsl.load("clevr"), []
    grammar.settings = replace(grammar.settings, repairs=(("guess-word", 1),))
    monkeypatch.setattr(inventory, "Index", lambda *args: built.append(args) or Index(*args))
    assert not grammar.comprehend("There is a red block; re there any blocks to the right of it?")
    assert len(built) <= 3
