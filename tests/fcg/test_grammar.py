"""Changing a grammar, extending it from Python, and the ways in which we differ from Babel."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

import dsl
from fcg import Direction, GrammarError, InputError
from fcg.logic import Text, Var, equivalent


def word(name, form, features=""):
    return f"""(def-fcg-cxn {name} ((?w (cat n) (args (?x)) {features})
      <- (?w (HASH meaning (({name} ?x))) -- (HASH form ((string ?w "{form}"))))))"""


def same(result, text):
    return equivalent(result.meaning, dsl.read_meaning(text))


def test_adding_and_removing_take_effect_at_once():
    grammar = dsl.load("demo")
    sentence = "the dog sees a cat"
    for name in ("dog-cxn", "noun-phrase-cxn", "the-cxn"):
        assert grammar.comprehend(sentence)
        removed = grammar.remove(name)
        assert not grammar.comprehend(sentence)
        grammar.add(removed)
    assert grammar.formulate(grammar.comprehend(sentence).meaning).text == "The dog sees a cat"


def test_synonyms_come_and_go_one_by_one():
    grammar = dsl.loads(
        '(def-phrase big :meaning ((big ?x)) :form ((one-of "big" "large" "huge")))'
    )
    assert len(list(grammar.formulate_all("(big a)"))) == 3
    grammar.remove("big")
    assert [r.text for r in grammar.formulate_all("(big a)")] == ["large", "huge"]


def test_only_the_constructions_for_an_input_are_compiled():
    grammar = dsl.loads("".join(word(f"c{i}", f"w{i}") for i in range(300)))
    assert grammar.comprehend("w7 w8")
    assert len(grammar.index(Direction.COMPREHENSION)._rules) == 2


def test_without_goal_tests_the_whole_input_must_be_consumed():
    assert not dsl.loads(word("dog", "dog")).comprehend("dog barks")
    characters = dsl.loads(
        '(def-fcg-cxn a (<- (?w (HASH meaning ((a ?x))) -- (HASH form ((sequence "a." ?l ?r))))))'
    )
    assert same(characters.comprehend("a. a."), "(a ?x) (a ?y)")
    assert not characters.comprehend("ab")


def test_a_regular_expression_is_marked_and_can_give_its_text():
    grammar = dsl.loads("""(def-fcg-cxn number (<- (?w (HASH meaning ((number ?digits))) --
      (HASH form ((sequence (regex "[0-9]+" ?digits) ?l ?r))))))""")
    assert grammar.comprehend("2048").meaning == (("number", Text("2048")),)
    assert grammar.formulate('(number "17")').text == "17"


@pytest.mark.parametrize(
    ("lock", "blocked", "allowed"),
    [
        ("(NOT (case gen))", "(case gen)", "(case nom)"),
        ("(case (NOT gen))", "(case gen)", ""),
        ("(footprints (a NOT b))", "(footprints (a b))", "(footprints (a c))"),
        ("(syn (NOT (agr (num pl))))", "(syn (agr (num pl)))", "(syn (agr (num sg)))"),
        ("(syn (agr (NOT (num pl))))", "(syn (agr (num pl)))", ""),
        ("(one ?v) (two ?v)", "(one (a 1)) (two (a 2))", "(one (a 1) (b 2)) (two (b 2) (a 1))"),
    ],
)
def test_what_babel_gets_wrong_works(lock, blocked, allowed):
    mark = f"(def-fcg-cxn mark (<- (?u (args (?x)) (HASH meaning ((is ?x ?x))) -- (cat n) {lock})))"
    grammar = dsl.loads(word("no", "no", blocked) + word("yes", "yes", allowed) + mark)
    assert same(grammar.comprehend("no"), "(no ?x)")
    assert same(grammar.comprehend("yes"), "(yes ?x) (is ?x ?x)")


def test_variables_of_an_input_are_first_taken_to_be_distinct():
    grammar = dsl.load("demo")
    for text in ("The dog sees a cat", "A cat sees the dog"):
        assert grammar.formulate(grammar.comprehend(text).meaning).text == text


def test_contradictory_word_order_is_no_solution():
    grammar = dsl.loads("""(def-fcg-cxn loop (<- (?p (HASH meaning ((p ?x))) --
      (HASH form ((string ?a "a") (string ?b "b") (meets ?a ?b) (precedes ?b ?a))))))""")
    assert grammar.formulate("(p x)").status == "no-solution"


def test_a_construction_may_have_very_many_words():
    text = " ".join(f"w{i}" for i in range(120))
    grammar = dsl.loads(f'(def-phrase long :meaning ((p ?x)) :form ("{text}"))')
    assert all(grammar.comprehend(text) for _ in range(6))


def test_goal_tests_and_heuristics_from_python():
    grammar = dsl.loads(word("bank", "bank") + word("shore", "bank"))
    grammar.settings = replace(grammar.settings, heuristics=("wet",))
    grammar.extensions.heuristics["wet"] = lambda node: node.construction.name == "shore"
    assert grammar.comprehend("bank").applied == ["shore"]
    grammar.settings = replace(grammar.settings, comprehension_goals=("no-input-in-root", "dry"))
    with pytest.raises(GrammarError, match=":dry is not built in"):
        grammar.comprehend("bank")
    grammar.extensions.goal_tests["dry"] = lambda node: node.meaning[0][0] == "bank"
    assert [r.applied for r in grammar.comprehend_all("bank")] == [["bank"]]


def test_a_procedural_attachment_rewrites_a_value():
    grammar = dsl.loads(
        word("two", "two", "(amount 2)")
        + word("nine", "nine", "(amount 9)")
        + """(def-fcg-cxn many (<- (?u (args (?x)) (HASH meaning ((many ?x)))
             -- (cat n) (amount 5)))
             :feature-types ((amount default :at-least)))"""
    )

    def at_least(pattern, stored, bindings, merging):
        return (stored, bindings) if stored >= pattern else None

    grammar.extensions.attachments["at-least"] = at_least
    assert same(grammar.comprehend("two"), "(two ?x)")
    assert same(grammar.comprehend("nine"), "(nine ?x) (many ?x)")


def test_an_initial_structure_and_a_renderer_from_python():
    grammar = dsl.loads("""(def-fcg-cxn agent (<-
      (?verb (HASH meaning ((agent ?act ?actor))) -- (syn (pos verb)) (lemma ?act))
      (?noun -- (head ?verb) (relation nsubj) (lemma ?actor))))""")
    tree = {
        "w1": {"lemma": Text("dog"), "head": "w2", "relation": "nsubj"},
        "w2": {"lemma": Text("bark"), "syn": {"pos": "verb", "tense": Var("t")}},
    }
    assert same(grammar.comprehend(tree), '(agent "bark" "dog")')
    grammar.extensions.de_render = lambda text: tree
    assert same(grammar.comprehend("dogs bark"), '(agent "bark" "dog")')
    grammar.extensions.render = lambda node: [cxn.name for cxn in node.applied]
    assert grammar.formulate("(agent a b)").utterance == ["agent"]


def test_input_that_is_too_long_or_no_meaning_is_refused():
    grammar = dsl.load("demo")
    with pytest.raises(InputError, match="too long"):
        grammar.comprehend("the " * 50_000)
    with pytest.raises(InputError, match="expected a predicate"):
        grammar.formulate(["dog"])
    with pytest.raises(TypeError, match="max_node"):
        grammar.comprehend("the", max_node=3)


def test_results_do_not_depend_on_the_hash_seed():
    script = """
import dsl, itertools
g = dsl.load("clevr")
m = g.comprehend("Is the ball made of the same material as the cube behind the red thing?").meaning
print(m, [r.text for r in itertools.islice(g.formulate_all(m), 60)])"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1
