"""The chart: counts, order, formulation, and what it offers to learners."""

from itertools import permutations
from math import comb, factorial
from pathlib import Path
from random import Random

import pytest

import dsl
from benchmarks import ambiguity, atis
from fcg import Direction, GrammarError, Hole
from fcg.processing import Processing
from fcg.profiling import Profile
from fcg.solving import obstacle
from workbench.explaining import failures

NP_PP = Path(__file__).parents[2] / "benchmarks" / "np-pp.cxn"
GOALS = ":no-applicable-cxns :no-input-in-root :connected-structure"


def grammar_of(text, settings=""):
    return dsl.loads(
        "(def-fcg-constructions g :fcg-configurations"
        f" ((:parse-goal-tests {GOALS}) (:production-goal-tests {GOALS}) {settings})) {text}"
    )


@pytest.fixture(scope="module")
def ambiguous():
    return dsl.load(ambiguity.AMBIGUOUS)


def catalan(n):
    return comb(2 * n, n) // (n + 1)


@pytest.mark.parametrize("footprints", ["manual", "automatic"])
def test_attachments_are_counted_without_being_listed(footprints):
    text = NP_PP.read_text()
    if footprints == "automatic":
        for manual in (
            ":disable-automatic-footprints t",
            "(footprints (NOT used))",
            "(footprints (used))",
        ):
            text = text.replace(manual, "")
    sentence = "the man" + " in the park" * 30 + " sees the dog"
    assert dsl.loads(text).comprehend_all(sentence).count() == catalan(30)
    assert dsl.loads(text).comprehend(sentence + " in").status == "no-solution"


def test_a_feature_that_is_only_passed_on_does_not_split_items():
    grammar = grammar_of("""
      (def-phrase a :features ((cat x) (tree leaf)) :form ("a"))
      (def-phrase pair :features ((cat x) (tree (pair ?l ?r)))
        :form ((?one (cat x) (tree ?l)) (?other (cat x) (tree ?r))))""")
    assert grammar.comprehend_all("a " * 40).count() == catalan(39)


def test_phrases_side_by_side_are_counted_where_nothing_joins_them():
    grammar = dsl.loads("""(def-phrase a :features ((cat a)) :form ("a"))
      (def-phrase pair :features ((cat b)) :form ((?one (cat a)) (?other (cat a))))""")
    # A word may be left single only between two pairs, or at an end.
    assert [grammar.comprehend_all("a " * n).count() for n in (1, 2, 3, 4, 5, 6)] == [
        1,
        1,
        2,
        2,
        3,
        4,
    ]


def test_every_count_of_the_atis_grammar(data):
    grammar = dsl.loads(atis.grammar_text())
    counts, sentences = zip(*atis.sentences(), strict=True)
    assert len(counts) == 98
    assert tuple(grammar.comprehend_all(words).count() for words in sentences) == counts


RANKING = """
(def-phrase noun :features ((cat n)) :meaning ((noun ?x)) :form ("w") :score 0.51)
(def-phrase verb :features ((cat v)) :meaning ((verb ?x)) :form ("w") :score 0.5)
(def-phrase rare :meaning ((rare ?x)) :form ((?a (cat n)) "!") :score 0.01)
(def-phrase usual :meaning ((usual ?x)) :form ((?a (cat v)) "!") :score 1.0)"""
REACHING = "(def-fcg-cxn never (<- (?u (meaning ((none))) -- (meaning ((none))))))"


@pytest.mark.parametrize("rest", ["", REACHING], ids=["chart", "search"])
def test_the_order_is_that_of_the_search_unless_it_is_by_weights(rest):
    assert [r.applied[1] for r in grammar_of(RANKING + rest).comprehend_all("w !")] == [
        "rare",
        "usual",
    ]
    weighted = grammar_of(RANKING + rest + "(link n v -0.25)", "(:ranking . :weights)")
    assert [(*r.applied, r.weight) for r in weighted.comprehend_all("w !")] == [
        ("verb", "usual", 1.5),
        ("noun", "usual", 1.26),
        ("noun", "rare", 0.52),
        ("verb", "rare", 0.26),
    ]
    weighted.categories.link("n", "v", 1)
    assert weighted.comprehend("w !").weight == 2.51


def test_scores_decide_the_first_solution_where_the_first_path_fails():
    grammar = grammar_of(RANKING + '(def-phrase trap :features ((cat x)) :form ("w") :score 0.9)')
    assert grammar.comprehend("w !").applied == ["noun", "rare"]
    grammar.rescore("verb", 0.6)
    assert grammar.comprehend("w !").applied == ["verb", "usual"]


def test_a_phrase_that_can_be_part_of_itself_gives_solutions_but_no_count():
    grammar = grammar_of(
        """(def-phrase a :features ((cat x)) :meaning ((a ?x)) :form ("a"))
           (def-phrase up :features ((cat y)) :meaning ((up ?x)) :form ((?u (cat x))) :score -1)
           (def-phrase down :features ((cat x)) :meaning ((down ?x)) :form ((?u (cat y))) :score -1)
           (def-phrase s :meaning ((s ?x)) :form ((?u (cat y)) "!"))""",
        "(:ranking . :weights)",
    )
    solutions = grammar.comprehend_all("a !")
    assert [r.applied for r in solutions] == [["a", "up", "s"]]
    assert (solutions.summary.status, solutions.count()) == ("limit", None)


CLAUSE = """
(def-phrase verb :features ((cat v)) :meaning ((listen ?e)) :form ("hört"))
(def-phrase clause :features ((cat clause)) :form ("er" (?v (cat v))))
(def-phrase sentence :features ((cat sentence)) :form ((?c (cat clause)) "zu"))"""


@pytest.mark.parametrize("rest", ["", REACHING], ids=["chart", "search"])
def test_a_grammar_can_say_what_the_top_unit_must_be(rest):
    assert grammar_of(CLAUSE).comprehend("er hört")
    grammar = grammar_of(CLAUSE + rest, "(:top (cat sentence))")
    assert grammar.comprehend("er hört zu")
    reason = failures.reason(grammar.comprehend("er hört"), grammar)
    assert reason.endswith(":top ([er hört] is not (cat sentence))")
    assert grammar.formulate("(listen e)").text == "er hört zu"
    assert dsl.loads(dsl.dumps(grammar)) == grammar


@pytest.mark.parametrize("top", ["cat", "(HASH form ((string ?a ?b)))", "(cat a >> b)"])
def test_a_bad_top_is_refused(top):
    with pytest.raises(GrammarError, match=":top"):
        grammar_of(CLAUSE, f"(:top {top})")


@pytest.mark.parametrize("shape", [(2, False), (6, False), (0, True)])
def test_large_meanings_are_formulated_or_rejected_in_any_order(ambiguous, shape):
    meaning = ambiguity.meaning(Random(0), 60, *shape)
    texts = {
        ambiguous.formulate(Random(seed).sample(meaning, len(meaning))).text for seed in range(3)
    }
    (text,) = texts
    assert len(text.split()) == len(meaning)
    for wrong in ([p for p in meaning if p != ("the", "x2")], [*meaning, ("the", "x2")]):
        assert ambiguous.formulate(wrong).status == "no-solution"


def test_every_order_of_the_modifiers_is_still_a_solution(ambiguous):
    adjectives = ambiguity.ADJECTIVES
    meaning = [("the", "x"), ("dog", "x"), *((adjective, "x") for adjective in adjectives)]
    assert ambiguous.formulate_all(meaning).count() == factorial(len(adjectives))
    said = {r.text for r in ambiguous.formulate_all(meaning[:6])}
    assert said == {f"the {' '.join(order)} dog" for order in permutations(adjectives[:4])}


def test_modifiers_that_attach_at_two_levels_are_all_counted():
    words = [f"w{i}" for i in range(8)]
    grammar = grammar_of(f"""
        (for-each w ({" ".join(words)})
          (def-phrase $w :features ((cat a)) :meaning (($w ?_x)) :form ("${{w}}")))
        (def-phrase dog :features ((cat n)) :meaning ((dog ?_x)) :form ("dog"))
        (def-phrase early :features ((cat n)) :form ((?a (cat a)) (?n (cat n))))
        (def-phrase both :features ((cat n)) :form ((?n (cat n)) "or" (?m (cat n))))
        (def-phrase np :features ((cat np)) :form ("the" (?n (cat n))))
        (def-phrase late :features ((cat np)) :form ((?n (cat np)) (?a (cat a))))""")
    assert grammar.formulate_all([(w, "x") for w in ["dog", *words]]).count() == factorial(9)


PARTICLE = """
(def-phrase ruft :features ((cat v) (prt an)) :meaning ((phone ?_e)) :form ("ruft"))
(for-each p (an zu) (def-phrase $p :features ((cat prt) (prt $p)) :form ("${p}")))
(def-phrase es :features ((cat pronoun)) :form ("es"))
(def-phrase subject :features ((cat np)) :form ((?p (cat pronoun))))
(def-phrase clause :form ((?s (cat np)) (?v (cat v) (prt ?p)) (?q (cat prt) (prt ?p))))"""


@pytest.mark.parametrize("load", [dsl.loads, grammar_of], ids=["search", "chart"])
def test_words_without_a_meaning_are_supplied_where_a_phrase_needs_them(load):
    solutions = load(PARTICLE).formulate_all("(phone e)")
    assert [r.text for r in solutions] == ["es ruft an"]
    assert (solutions.summary.status, solutions.count()) == ("ok", 1)


def test_a_grammar_with_nested_agreement_is_packed():
    grammar = grammar_of("""
      (def-phrase n :features ((cat n) (agr (num sg) (gender m))) :form ("n"))
      (def-phrase pair :features ((cat n) (agr ?agr))
        :form ((?a (cat n) (agr (num ?n))) (?b (cat n) (agr ?agr))))""")
    assert grammar.comprehend_all("n " * 30).count() == catalan(29)


HOMONYM = """
(def-phrase dem-m :features ((cat det) (gender m)) :meaning ((def ?_x)) :form ("dem"))
(def-phrase dem-n :features ((cat det) (gender n)) :meaning ((def ?_x)) :form ("dem"))
(def-phrase kind :features ((cat n) (gender n)) :meaning ((child ?_x)) :form ("Kind"))
(def-phrase sieh :features ((cat v) (obj acc)) :meaning ((see ?_e)) :form ("sieh"))
(def-phrase np :features ((cat np) (case dat))
  :form ((?d (cat det) (gender ?g)) (?n (cat n) (gender ?g))))
(def-phrase vp :form ((?v (cat v) (obj ?c)) (?o (cat np) (case ?c))))"""


@pytest.mark.parametrize("rest", ["", REACHING], ids=["chart", "search"])
def test_a_failure_is_explained_from_its_best_partial_analysis(rest):
    grammar = grammar_of(HOMONYM + rest)
    failure = grammar.comprehend("sieh dem Kind")
    assert "2 pieces: [sieh] [dem Kind]" in failures.reason(failure, grammar)
    assert (
        "case: expected acc, found dat"
        in failures.why_not(grammar, grammar["vp"], failure.analyses)[-1]
    )


def test_the_nearest_construction_is_the_one_that_matches_most(clevr):
    lines = failures.nearest(clevr, clevr.comprehend("How many red cube are there?").analyses)
    assert "number: expected pl, found sg" in lines[2]


def test_phrases_have_their_constituents_features_and_meaning():
    (phrase,) = dsl.load("demo").chart("yes the dogs bark").phrases(1, 3)
    assert [part.construction.name for part in phrase.constituents] == ["the-cxn", "dogs-cxn"]
    assert phrase.features["number"] == "pl"
    assert sorted(p[0] for p in phrase.meaning) == ["definite", "dog", "several"]


def test_the_analyses_around_a_hole():
    chart = dsl.load("demo").chart("the wug wug sees a cat")
    assert (chart.count(), list(chart.analyses())) == (0, [])
    hole = Hole(1, 3, "noun")
    assert chart.holes()[0] == hole
    (clause,) = chart.around(hole)
    subject, _, direct_object = clause.constituents
    assert (subject.constituents[1], direct_object.has_hole) == (hole, False)


def test_a_hook_drops_phrases_and_keeps_those_of_different_value_apart():
    grammar = grammar_of("""
      (for-each n (1 2 3 8) (def-phrase n${n} :features ((cat n)) :form ("${n}")))
      (def-phrase minus :features ((cat n)) :form ((?a (cat n)) "-" (?b (cat n))))""")

    def value(phrase):
        if not phrase.constituents:
            return int(phrase.construction.name[1:])
        difference = phrase.constituents[0].value - phrase.constituents[1].value
        return difference if difference >= 0 else None

    assert grammar.chart("8 - 3 - 2 - 1").count() == 5
    chart = grammar.chart("8 - 1 - 3 - 2", value)
    assert sorted(top.value for (top,) in chart.analyses()) == [2, 6, 8]
    assert sorted(phrase.value for phrase in chart.phrases(0, 7)) == [2, 6, 8]
    assert chart.phrases(2, 5) == []
    assert Hole(0, 1, "n") in grammar.chart("x - 3", value).holes()


def test_a_grammar_that_has_no_chart_says_why():
    with pytest.raises(GrammarError, match="never does not build a phrase"):
        grammar_of(RANKING + REACHING).chart("w !")


def test_only_the_constructions_that_an_input_can_use_keep_it_out_of_the_chart(clevr):
    def cause(text):
        return obstacle(Processing(clevr, Direction.COMPREHENSION, text, {}).problem())

    assert cause("Is there a cube?") is None
    assert "there-is-a-cxn" in cause("There is a cube; what color is it?")


def test_compiling_does_not_count_against_the_time_limit(monkeypatch):
    from fcg.compiler import index, stopwatch
    from fcg.search import budget

    clock, plan = [0.0], index.Plan

    def slow_plan(*arguments):
        clock[0] += 10
        return plan(*arguments)

    for module in (budget, stopwatch):
        monkeypatch.setattr(module, "monotonic", lambda: clock[0])
    monkeypatch.setattr(index, "Plan", slow_plan)
    grammar = dsl.load("demo")
    assert grammar.formulate(grammar.comprehend("the big dog sees a cat").meaning)
    assert clock[0] > 50


def test_many_ways_to_join_a_few_categories_are_no_feature_that_grows():
    grammar = dsl.loads("""
      (def-fcg-constructions g
        :fcg-configurations ((:production-goal-tests :no-input-in-root :connected-structure)))
      (for-each w (big dog)
        (def-phrase ${w}-cxn :features ((cat $w) (args (?x))) :meaning (($w ?x)) :form ("${w}")))
      (for-each c (c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10)
        (def-phrase ${c}-cxn :features ((cat $c) (args (?x)))
          :form ((?a (cat ?p) (args (?x))) (?b (cat ?q) (args (?x))))))
      (def-phrase s :form ((?a (cat c0) (args (?x))) "!"))""")
    profile = Profile(grammar, Direction.FORMULATION)
    assert profile.run("((big ?x) (dog ?x))") and profile.charted == 1
