from itertools import permutations, product

import pytest

import dsl
from dsl.language.phrases import expand_phrase
from dsl.language.templates import Allowance
from dsl.loading import cache
from fcg import GrammarError
from fcg.logic import show

HEAD = "(def-fcg-constructions g :fcg-configurations ((:top (cat s))))"
LETTERS = """(for-each w (a b c d)
  (def-phrase $w :features ((cat $w)) :meaning (($w ?_x)) :form ("${w}")))"""
ABC = "((?a (cat a)) (?b (cat b)) (?c (cat c)))"


def language(grammar, words, longest=4):
    """Every string of these words that is accepted. Each is on the chart, and is said again."""
    found = set()
    for length in range(1, longest + 1):
        for text in map(" ".join, product(words.split(), repeat=length)):
            if result := grammar.comprehend(text):
                assert grammar.chart(text).count() == 1
                assert text in {r.text for r in grammar.formulate_all(result.meaning)}
                found.add(text)
    return found


def sentences(options, words="a b c", more="", longest=4):
    text = f"{HEAD}{LETTERS}{more}(def-phrase s :features ((cat s)) :meaning ((s ?_e)) {options})"
    return language(dsl.loads(text), words, longest)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("?a (optional ?b) (optional ?c)", "a, a b, a c, a b c"),
        ("(optional ?a ?b) ?c", "c, a b c"),
        ("(optional ?a) (optional ?b) (optional ?c ?c)", "a, b, c, a b, a c, b c, a b c"),
        ("(any-order ?a ?b ?c)", ", ".join(map(" ".join, permutations("abc")))),
        ("(any-order (in-order ?a ?b) (optional ?c))", "a b, a b c, c a b"),
        ("(any-order ?a ?b ?c :order ((?a ?b)))", "a b c, a c b, c a b"),
        ("(any-order ?a (optional ?b) ?c :order ((?a ?b ?c)))", "a c, a b c"),
        ("(one-of ?a ?c) ?b (any-order ?a ?c)", "a b c, c b a"),
        ('(any-order ?a ?b :last ((cat c))) (one-of "" ?c)', "a c, b c, a c c, b c c"),
    ],
)
def test_the_orders_that_a_form_allows(form, expected):
    assert sentences(f":constituents {ABC} :form ({form})") == set(expected.split(", "))


def test_a_part_may_have_its_own_score():
    grammar = dsl.loads("""(def-phrase hi :meaning ((hi ?e)) :score 0.2
      :form ((one-of "hello" (in-order "hi" :score 0.9))))""")
    assert [cxn.score for cxn in grammar] == [0.2, 0.9]
    assert grammar.formulate("(hi e)").text == "hi"


def test_a_part_brings_its_own_meaning():
    grammar = dsl.loads(
        '(def-phrase go :meaning ((go ?e)) :form ((optional "not" :meaning ((no ?e))) "go"))'
    )
    assert [r.text for r in grammar.formulate_all("(go e)")] == ["go"]
    assert [r.text for r in grammar.formulate_all("(go e) (no e)")] == ["not go"]


CASES = """(for-each (w case) ((n nom) (k acc) (t dat) (x (one-of nom dat)))
  (def-phrase $w :features ((cat np) (agr (case $case))) :meaning (($w ?_x)) :form ("${w}")))"""


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("(?n (agr (case (one-of acc dat))))", "k, t, x"),
        ("(?n (cat np) (agr (NOT (case (one-of acc dat)))))", "n, x"),
        ("(?n (one-of (cat a) (all-of (cat np) (agr (case acc)))))", "a, k"),
        (
            "(?n (agr (case (one-of nom acc :as ?c)))) (?m (agr (case ?c)))",
            "n n, n x, x n, x x, k k",
        ),
    ],
)
def test_a_value_may_be_one_of_several(form, expected):
    assert sentences(f":form ({form})", "a n k t x", CASES, 2) == set(expected.split(", "))


def test_a_choice_in_both_locks_is_made_once_and_one_footprint_serves_all_variants():
    grammar = dsl.loads("""
      (def-fcg-constructions g :feature-types ((tags set)))
      (def-phrase w :features ((tags (a b))) :meaning ((w ?_x)) :form ("w"))
      (def-fcg-cxn mark ((?new (meaning ((marked ?_y)))) <-
                         (?w (tags ((one-of a b))) -- (tags (one-of a b)))))""")
    assert [cxn.label for cxn in grammar] == ["w", "mark (tags a)", "mark (tags b)"]
    assert [len(result.meaning) for result in grammar.comprehend_all("w")] == [2]


def test_one_of_stays_a_predicate_and_at_a_feature_where_they_were():
    grammar = dsl.loads("""
      (def-fcg-constructions g :feature-types ((facts set-of-predicates)))
      (def-phrase w :features ((facts ((one-of ?x ?y))) (one-of a) (@id 7))
        :meaning ((one-of ?x ?y) (in ?x (one-of p q))) :form ("w"))""")
    assert len(grammar) == 1
    assert grammar.formulate("(one-of a b) (in a (one-of p q))").text == "w"


PARTICLES = """(for-each (meaning particle) ((phone "up") (cancel "off") (shout ""))
  (def-phrase call :features ((cat v)) :meaning (($meaning ?_e)) :form ("call" ... $particle)))"""


def test_a_discontinuous_phrase_is_taken_whole_or_not_at_all():
    form = ":form ((?v (cat v)) (any-order (?a (cat a)) (optional (rest-of ?v))))"
    expected = {"call a", "call a up", "call up a", "call a off", "call off a"}
    assert sentences(form, "call a up off", PARTICLES, 3) == expected
    grammar = dsl.loads(f"{HEAD}{LETTERS}{PARTICLES}(def-phrase s :features ((cat s)) {form})")
    assert [r.text for r in grammar.formulate_all("(shout e) (a x)")] == ["call a"]
    assert {r.text for r in grammar.formulate_all("(phone e) (a x)")} == {"call a up", "call up a"}
    assert [len(list(grammar.comprehend_all(text))) for text in expected] == [1] * 5


def test_the_two_sides_of_a_gap_share_their_variables():
    echo = """(def-phrase echo :features ((cat e))
      :form ((?one (cat (one-of a b :as ?cat))) ... (?other (cat ?cat))))"""
    form = ':form ((?e (cat e)) "c" (rest-of ?e))'
    assert sentences(form, "a b c", echo, 3) == {"a c a", "b c b"}


def test_gaps_nest_so_that_dependencies_cross():
    grammar = dsl.loads(f"""{HEAD}
      (for-each (n v) (("a" "x") ("b" "y"))
        (def-phrase ${{n}}-cxn :features ((cat pair)) :meaning ((pair ?_x)) :form ($n ... $v)))
      (def-phrase one :features ((cat row)) :form ((?p (cat pair)) ... (rest-of ?p)))
      (def-phrase more :features ((cat row))
        :form ((?p (cat pair)) (?r (cat row)) ... (rest-of ?p) (rest-of ?r)))
      (def-phrase s :features ((cat s)) :form ((?r (cat row)) (rest-of ?r)))""")
    assert grammar.comprehend("a b b x y y")
    assert grammar.comprehend("a b b y y x").status == "no-solution"
    assert grammar.comprehend("a b x").status == "no-solution"


def test_a_circumfix_on_characters():
    grammar = dsl.loads("""
      (def-fcg-constructions g :fcg-configurations ((:form . :characters) (:top (cat word))))
      (def-phrase past :features ((cat affix)) :meaning ((past ?_e)) :form ("ge" ... "t"))
      (def-phrase sag :features ((cat stem)) :meaning ((say ?_e)) :form ("sag"))
      (def-phrase word :features ((cat word))
        :form ((?affix (cat affix)) (?stem (cat stem)) (rest-of ?affix)))""")
    assert grammar.formulate(grammar.comprehend("gesagt").meaning).text == "gesagt"
    assert not grammar.comprehend("gesag")


def test_a_program_gets_the_constructions_that_the_loader_makes():
    text = '(def-phrase p :features ((f (one-of a b))) :form ("x" ... "y"))'
    forms = expand_phrase(dsl.read(text)[0], Allowance())
    assert dsl.loads(" ".join(map(show, forms))) == dsl.loads(text)


def test_descriptions_nest_and_their_features_are_joined():
    shared = dsl.loads("""
      (def-description np (case) (syn (cat np) (case $case)))
      (def-description object (x) (@np acc) (args ($x)))
      (def-phrase p :form ((?o (@object ?y) (syn (number sg)))))""")
    plain = "(def-phrase p :form ((?o (syn (cat np) (case acc) (number sg)) (args (?y)))))"
    assert shared == dsl.loads(plain)


def test_a_cell_is_read_where_a_description_puts_it(tmp_path):
    (tmp_path / "w.csv").write_text("word,case\nHund,Nom Acc\n")
    (tmp_path / "g.cxn").write_text("""
      (def-description w (word cases) (in-order $word :features ((case (one-of $@cases)))))
      (for-each (word case) (table "w.csv")
        (def-phrase $word :form ((@w $word $case) (optional "!" :meaning (($word ?_x))))))""")
    grammar = dsl.load(tmp_path / "g.cxn")
    assert grammar["hund-2"].label == 'hund ("Hund" "!", case acc)'
    assert grammar.formulate("(hund x)").text == "Hund !"


def test_variants_know_their_definition_after_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "MIN_SIZE", 0)
    (path := tmp_path / "g.cxn").write_text('(def-phrase a :form ((one-of "x" "y")))')
    assert [[cxn.label for cxn in dsl.load(path)] for _ in "12"] == [['a ("x")', 'a ("y")']] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(def-phrase p :form ((optinal (?a))))", "1:22: .*did you mean optional"),
        ("(def-phrase p :form ((optional not)))", "quotation marks, found not"),
        ("(def-phrase p :constituents ((?verb)) :form (?vreb))", r"did you mean \?verb"),
        ('(def-phrase p :constituents ((?a)) :form ("a"))', r"1:30: \?a has no place"),
        ('(def-phrase p :form ("a" (rest-of ?v)))', "1:26: .*must name one constituent"),
        ('(def-phrase p :form ("a" ... "b" ... "c"))', "one gap"),
        ('(def-phrase p :form ((any-order "a" "b" :order (("a" "c")))))', '"c" is no part'),
        ('(def-phrase p :form ((any-order "a" "b" :order (("a" "b") ("b" "a")))))', "no order"),
        ('(def-phrase p :form ((any-order "a" "b" "c" "d" "e" "f" "g" "h" "i")))', "limit is 5,0"),
        ("(def-phrase p :form (" + '(any-order "x" "y")' * 30 + "))", "limit"),
        ("(def-phrase p :features (" + "(f (one-of a b))" * 60 + ') :form ("a"))', "limit is 5,0"),
        ('(def-phrase p :features ((f (one-of))) :form ("a"))', "1:29: .*nothing to choose"),
        ("(def-phrase p :form ((?a (f (one-of a :as ?v)) (g (one-of b :as ?v)))))", "in common"),
        ("(def-phrase p :form ((?a (NOT (one-of (all-of (f a) (g b)))))))", "under NOT"),
        ('(def-phrase p :features ((args (one-of (a) (NOT a)))) :form ("a"))', "in p: NOT"),
        ("(def-description np () (f a)) (def-phrase p :form ((?a (@pn))))", "1:56: no description"),
        ("(def-description np (x) (f $x)) (def-phrase p :form ((?a (@np))))", r"in @np: expected"),
        ("(def-description np () (@np)) (def-phrase p :form ((?a (@np))))", "using itself"),
        ("(def-phrase p :form ((?a (@np)))) (def-description np () (f a))", "defined before"),
        ("(def-description np (f a))(def-description 3)", "expected .def-description"),
    ],
    ids=lambda value: value[-25:],
)  # fmt: skip
def test_errors(text, message):
    with pytest.raises(GrammarError, match=message):
        dsl.loads(text)
