"""How the search behaves: its size on failure, its order, and its limits."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

import dsl
from fcg import Direction, GrammarError, InputError

NP_PP = Path(__file__).parents[2] / "benchmarks" / "np-pp.cxn"
WORD = """(def-template word (name concept form score)
  (def-fcg-cxn $name
    ((?w (cat n)) <- (?w (HASH meaning (($concept ?x))) -- (HASH form ((string ?w $form)))))
    :score $score))"""


def words(count, readings=1):
    entries = [
        f'(word w{i}-{j} c{i}-{j} "w{i}" 0.5)' for i in range(count) for j in range(readings)
    ]
    return dsl.loads(WORD + "".join(entries)), " ".join(f"w{i}" for i in range(count))


@pytest.mark.parametrize(
    ("goals", "readings", "extra"),
    [
        (["always-fail"], 2, ""),
        (["no-applicable-cxns", "no-strings-in-root"], 2, " unknown"),
        (["no-applicable-cxns", "connected-structure"], 1, ""),
        (["no-strings-in-root", "connected-structure"], 2, ""),
        (["no-applicable-cxns", "connected-semantic-network"], 1, ""),
        (["no-strings-in-root", lambda node: False], 1, ""),
        (["no-applicable-cxns", lambda node: False], 1, ""),
    ],
)
def test_independent_words_take_a_linear_number_of_nodes(goals, readings, extra):
    for count in (15, 30, 60):
        grammar, sentence = words(count, readings)
        result = grammar.comprehend(sentence + extra, goals=goals)
        assert result.status == "no-solution"
        assert result.nodes <= 2 * count


def test_independent_phrases_take_a_linear_number_of_nodes():
    result = dsl.load(NP_PP).comprehend(
        "the old man " * 20, goals=["no-applicable-cxns", lambda _: False]
    )
    assert (result.status, result.nodes) == ("no-solution", 200)


def test_rejection_and_ambiguity_in_a_recursive_grammar():
    grammar = dsl.load(NP_PP)
    rejected = grammar.comprehend("the old man sees the big dog in park the")
    assert (rejected.status, rejected.nodes) == ("no-solution", 15)
    readings = grammar.comprehend_all(
        "the man sees the dog in the park on the hill near the tree by the lake behind the house"
    )
    assert len(list(readings)) == 42
    assert readings.summary.status == "ok"


def test_scores_choose_the_first_solution_and_follow_rescoring():
    grammar = dsl.loads(
        WORD + '(word a bank "bank" 0.2) (word b shore "bank" 0.8) (word c shore "coast" 0.5)'
    )
    assert [r.applied for r in grammar.comprehend_all("bank")] == [["b"], ["a"]]
    assert grammar.formulate("(shore x)").text == "bank"
    grammar.rescore("b", 0.1)
    assert grammar.comprehend("bank").applied == ["a"]
    assert grammar.formulate("(shore x)").text == "coast"


def test_scores_still_choose_after_a_dead_end():
    grammar = dsl.loads(
        WORD
        + """(word low low "b" 0.1) (word high high "b" 0.7) (word c c "c" 0.5)
        (def-phrase trap :meaning ((trap ?x)) :form ("a b") :score 0.9)
        (def-phrase way :meaning ((way ?x)) :form ("z a") :score 0.2)"""
    )
    assert "high" in grammar.comprehend("z a b c").applied


def test_a_seed_gives_repeatable_variety(clevr):
    meaning = clevr.comprehend("What color is the big metal ball?").meaning
    texts = [clevr.formulate(meaning, seed=seed).text for seed in range(20)]
    assert len(set(texts)) > 10
    assert texts == [clevr.formulate(meaning, seed=seed).text for seed in range(20)]


def test_solutions_come_lazily():
    grammar, sentence = words(40, readings=2)
    solutions = grammar.comprehend_all(sentence)
    assert len(list(islice(solutions, 5))) == 5
    assert solutions.summary.nodes < 200


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({"max_nodes": 50}, "nodes"),
        ({"max_depth": 10}, "depth"),
        ({"max_seconds": 0}, "time"),
        ({"max_work": 3}, "work"),
    ],
)
def test_a_limit_is_reported_as_one(options, limit):
    endless = dsl.loads("(def-fcg-cxn again ((?u (cat n)) <- (?u --)))")
    result = endless.comprehend("", **options)
    assert (bool(result), result.status, result.limit) == (False, "limit", limit)


def test_a_failure_keeps_what_was_understood():
    result = dsl.load(NP_PP).comprehend("the dog barks")
    assert result.meaning is None
    assert sorted(p[0] for p in result.node.meaning) == ["dog", "the"]
    assert [p[2].value for p in result.node.leftover] == ["barks"]


def test_partial_analyses_are_the_maximal_ones():
    grammar, sentence = words(2, readings=2)
    found = [sorted(p[0] for p in n.meaning) for n in grammar.partial_analyses(sentence + " zzz")]
    assert sorted(found) == [[f"c0-{i}", f"c1-{j}"] for i in (0, 1) for j in (0, 1)]
    (only,) = words(30)[0].partial_analyses("(c3-0 x) (odd x)", Direction.FORMULATION)
    assert only.leftover == (("odd", "x"),)


def test_a_construction_may_add_to_root():
    grammar = dsl.loads(
        WORD
        + """(word dog dog "dog" 0.5) (word young young "young" 0.5)
        (def-fcg-cxn puppy ((root (meaning ((dog ?x) (young ?x))))
          <- (?p (HASH meaning ((puppy ?x))) --)))"""
    )
    assert sorted(grammar.formulate("(puppy a)").utterance) == ["dog", "young"]


@pytest.mark.parametrize("strategy", ["best-first", "depth-first", "breadth-first"])
def test_every_strategy_finds_the_same_solutions(strategy):
    grammar = dsl.load(NP_PP)
    grammar.settings = replace(grammar.settings, strategy=strategy)
    assert len(list(grammar.comprehend_all("the man sees the dog in the park by the lake"))) == 2


@pytest.mark.parametrize(
    "body",
    [
        "((?p (cat n)) <- (?a -- (cat n)) (?b -- (cat n)) (?c -- (cat n)))",
        "((?p (cat n) (args (?x ?x))) <- (?n -- (cat n) (args ?x) (footprints (NOT used)))"
        " (?n (footprints (used)) --))",
        "(<- (?n -- (cat n) (subunits (?a ?b ?c ?d ?e ?f ?g ?h ?i ?j))))",
    ],
    ids=["ever more matches", "a value that doubles", "a set matched every way"],
)
def test_a_step_that_explodes_is_a_limit(body):
    grammar = dsl.loads(f"""
      (def-fcg-cxn a ((?w (cat n) (subunits (a b c d e f g h i j k l m n)))
        <- (?w -- (HASH form ((string ?w "a"))))))
      (def-fcg-cxn explode {body} :disable-automatic-footprints t)""")
    result = grammar.comprehend("a a a", max_seconds=60)
    assert (result.status, result.limit) == ("limit", "size")


NAMES = [f"?v{i}" for i in range(14)]
SLOTS = " ".join(f"(p {name})" for name in NAMES)
HELD = " ".join(f"(p {i})" for i in range(30))


@pytest.mark.parametrize(
    "cxn",
    [
        f"(<- (?n (HASH meaning ({SLOTS} (q ?z ?z))) --))",
        f"((?n (seen t)) <- (?n (meaning ({SLOTS} (q ?z ?z))) --))",
        f"((?n (meaning ({SLOTS} (q ?z ?z) (r)))) <- (?n (cat n) --))",
    ],
    ids=["in root", "in a unit", "in a merge"],
)
def test_a_match_that_fails_in_every_order_is_stopped_in_time(cxn):
    grammar = dsl.loads(f"(def-fcg-cxn pigeons {cxn})")
    held = dsl.read_meaning(f"({HELD} (q 1 2))")
    units = {"root": {"meaning": held}, "unit": {"cat": "n", "meaning": held}}
    result = grammar.formulate(units, max_seconds=0.05)
    assert result.status == "limit"


def chain(name, length=60):
    names = [f"?{name}{i}" for i in range(length + 1)]
    return " ".join(names[:-1]), " ".join(f"({later} {later})" for later in names[1:])


def test_bindings_that_double_are_a_limit():
    (a, doubled_a), (b, doubled_b) = chain("a"), chain("b")
    grammar = dsl.loads(f"""
      (def-fcg-cxn word ((?w (args ({a} {b} ?a0))) <- (?w -- (HASH form ((string ?w "a"))))))
      (def-fcg-cxn double
        ((?w (args ({doubled_a} {doubled_b} ?b0)) (size ?b0)) <- (?w -- (args ({a} {b} ?c)))))""")
    result = grammar.comprehend("a", max_seconds=60)
    assert (result.status, result.limit) == ("limit", "size")


def test_a_regular_expression_that_backtracks_for_ever_is_stopped():
    grammar = dsl.loads(
        """(def-fcg-cxn slow (<- (?w -- (HASH form ((sequence (regex "(a|aa)+$") ?l ?r))))))"""
    )
    assert grammar.comprehend("aaa")
    with pytest.raises(InputError, match="takes more than"):
        grammar.comprehend("a" * 80 + "b", max_seconds=0.05)


def test_a_regular_expression_that_would_fill_the_memory_is_refused():
    form = '(sequence (regex "((a?){9999}){9999}") ?l ?r)'
    with pytest.raises(GrammarError, match="repeats its groups"):
        dsl.loads(f"(def-fcg-cxn large (<- (?w -- (HASH form ({form})))))").comprehend("b")
