import pytest

import dsl
from fcg import GrammarError

WORD = """
(def-template word (concept &rest forms)
  (for-each form $forms
    (def-fcg-cxn ${form}-cxn
      (<- (?${concept} (HASH meaning (($concept ?x)))
           -- (HASH form ((string ?${concept} $form))))))))
"""


def test_a_template_call_equals_what_it_stands_for():
    spelled = """(def-fcg-cxn hound-cxn
      (<- (?dog (HASH meaning ((dog ?x))) -- (HASH form ((string ?dog "Hound"))))))"""
    assert dsl.loads(WORD + '(word dog "Hound")') == dsl.loads(spelled)


def test_rest_arguments_repeat_and_splice():
    grammar = dsl.loads(WORD + '(def-template pair (a &rest b) (word $a $@b)) (pair dog "a" "b")')
    assert [cxn.name for cxn in grammar] == ["a-cxn", "b-cxn"]


def test_an_expanded_construction_has_the_place_of_its_call():
    assert dsl.loads(WORD + '(word dog "dog")')["dog-cxn"].position.line == 7


def test_a_phrase_has_a_construction_for_each_wording():
    grammar = dsl.loads("""
      (def-phrase dog :features ((cat n) (args (?x))) :meaning ((dog ?x)) :form ("dog"))
      (def-phrase np :meaning ((the ?x))
        :form ((one-of "the" "that very") (?n (cat n) (args (?x))) (one-of "" "there")))""")
    said = {result.text for result in grammar.formulate_all("(the a) (dog a)")}
    assert said == {"the dog", "that very dog", "the dog there", "that very dog there"}
    assert all(len(grammar.comprehend(text).meaning) == 2 for text in said)
    assert not grammar.comprehend("dog the")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WORD + "(word)", r"7:1: expected \(word concept &rest forms\)"),
        (WORD + "(wrod a)", "did you mean word"),
        ("(def-template t (a) (link $a $b)) (t x)", r"\$b is not a parameter"),
        ("(def-template t (a) (t $a)) (t x)", "more than 40 deep"),
        ("(def-template t (a) (t ${a}${a})) (t x)", "characters"),
        ("(def-template t (a) (t ($a $a $a $a))) (t x)", "far more than"),
        ("(def-phrase p :form (" + '(one-of "a" "b")' * 40 + "))", "the limit is 5,000"),
        ("(def-phrase p :form (dog))", 'expected "words"'),
        ("(def-template link (a))", "part of the language"),
    ],
    ids=lambda value: value[-25:],
)
def test_errors(text, message):
    with pytest.raises(GrammarError, match=message):
        dsl.loads(text)
