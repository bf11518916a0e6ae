"""Corners in which a grammar must do what Babel does. The expected results are Babel's."""

import json
import warnings

import pytest
from click.testing import CliRunner

import dsl
from dsl.language.configuration import ACCEPTED, PARTLY
from fcg import GrammarError
from workbench.cli import fcg

TYPES = """:feature-types ((form set-of-predicates) (meaning set-of-predicates) (dependents set)
  (tags set) (facts set-of-predicates) (seq sequence))"""


def load(text, file="g.lisp"):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        grammar = dsl.loads(text, file)
    return grammar, [warning.message.message for warning in caught]


def word(text, features="", more=""):
    return f"""(def-fcg-cxn {text} ((?w {features})
      <- (?w (HASH meaning (({text} ?x))) -- (HASH form ((string ?w "{text}"))))) {more})"""


def ends(held, locks, given=""):
    """The features of a word's unit after a rule, in each solution."""
    rule = f"(def-fcg-cxn r ((?w (done +) {given}) <- (?w {locks})))"
    grammar, _ = load(f"(def-fcg-constructions g {TYPES}) {word('w', f'(cat n) {held}')} {rule}")
    units = [node.structure.unit("w@1") for node in grammar.partial_analyses("w")]
    return [{k: v for k, v in u.items() if k not in ("cat", "form", "meaning")} for u in units]


@pytest.mark.parametrize(
    ("held", "locks", "after"),
    [
        ("(s a)", "-- (s a >> b)", {"s": "a", "done": "+"}),
        ("(s b)", "-- (s a >> b)", {"s": "b"}),
        ("(s a)", "(s a >> b) -- (cat n)", {"s": "b", "done": "+"}),
        ("(s a)", "(s a >> b) -- (s a >> b)", {"s": "b", "done": "+"}),
        ("(tags (a c))", "(tags (a) >> nil) -- (tags (a) >> nil)", {"tags": (), "done": "+"}),
        ("(syn (s a))", "-- (syn (s a >> b))", {"syn": (("s", "a"),), "done": "+"}),
        ("(facts ((p)))", "(facts ((p) >> (q))) -- (cat n)", {"facts": (("q",),), "done": "+"}),
        ("(seq (x y))", "-- (seq ?l ?r)", {"seq": ("x", "y"), "done": "+"}),
        ("(tags (a) (b))", "-- (tags (a) (c))", {"tags": ("a",), "done": "+"}),
    ],
)  # fmt: skip
def test_overwrites_in_locks_and_surplus_values(held, locks, after):
    assert ends(held, locks) == [after]


def test_a_sequence_is_lengthened_in_one_way():
    assert len(ends("(seq (a))", "-- (cat n)", "(seq (c a ?v))")) == 1


def test_two_units_may_ask_for_the_same_order():
    both = """(def-fcg-cxn pair (<- (?p (HASH meaning ((pair))) -- (HASH form ((meets ?a ?b))))
      (?a -- (cat a) (HASH form ((meets ?a ?b)))) (?b -- (cat b))))"""
    grammar, _ = load(word("x", "(cat a)") + word("y", "(cat b)") + both)
    assert ("pair",) in grammar.comprehend("x y").meaning
    assert ("pair",) not in grammar.comprehend("y x").meaning


def dependencies(settings):
    def takes(name, cat, order, label):
        return f"""(def-fcg-cxn {name} ((?v (dependents (?d))) <- (?d (cat {cat}) -- (cat {cat}))
          (?v (cat v) -- (cat v) (HASH form ({order})))) :cxn-set {label})"""

    entries = [("give", "v"), ("me", "clitic"), ("tea", "n")]
    return load(
        f"""(def-fcg-constructions g {TYPES} :hierarchy-features (dependents) :fcg-configurations
          ((:cxn-supplier-mode . :ordered-by-label) (:parse-order lex far near)
           (:production-order lex far near) {settings}
           (:parse-goal-tests :no-applicable-cxns :no-strings-in-root :connected-structure)))"""
        + "".join(word(text, f"(cat {cat})", ":cxn-set lex") for text, cat in entries)
        + takes("object", "n", "(precedes ?v ?d ?v)", "far")
        + takes("clitic", "clitic", "(meets ?v ?d ?v)", "near")
    )[0]


@pytest.mark.parametrize(
    "settings",
    [
        "(:de-render-mode . :de-render-with-scope)",
        "(:node-tests :update-references-dependency-grammar)",
    ],
)
def test_a_head_keeps_its_place_among_its_dependents(settings):
    grammar = dependencies(settings)
    for read in (grammar, dsl.loads(dsl.dumps(grammar)), load(dsl.dumps_lisp(grammar))[0]):
        assert read.comprehend("give me tea") and not read.comprehend("give tea me")
        assert read.formulate("((give a) (me b) (tea c))").text == "give me tea"


def test_spans_and_kinds_of_order_follow_the_settings():
    growing = "(:update-boundaries-feature . dependents) (:node-tests :update-references{})"
    assert not dependencies(growing.format("")).comprehend("give me tea")
    assert dependencies(growing.format("-dependency-grammar")).comprehend("give me tea")
    assert not dependencies("(:form-predicates meets)").comprehend("give tea")
    assert dependencies("(:form-predicates precedes)").comprehend("give tea")


def test_a_set_may_come_twice_in_the_order():
    grammar, _ = load(
        """(def-fcg-constructions g :fcg-configurations
             ((:cxn-supplier-mode . :ordered-by-label) (:parse-order lex morph lex)))
           (def-fcg-cxn ending ((?e (lemma past)) <- (?v -- (cat v))
             (?e -- (HASH form ((string ?e "ed"))))) :cxn-set morph)
           (def-fcg-cxn past (<- (?e (HASH meaning ((past ?x))) -- (lemma past))) :cxn-set lex)"""
        + word("walk", "(cat v)", ":cxn-set lex")
    )
    assert {p[0] for p in grammar.comprehend("walk ed").meaning} == {"walk", "past"}


@pytest.mark.parametrize("key", PARTLY)
def test_a_setting_that_is_not_followed_is_reported(key):
    def said(value):
        return load(f"(def-fcg-constructions g :fcg-configurations ((:{key} . {value})))")[1]

    assert not said(PARTLY[key][0][0] or "nil")
    (warning,) = said(":mine")
    assert warning.startswith(f":{key} mine is not followed, so ")


def test_ofef_takes_babels_default_keys_and_is_ascii():
    document = json.loads(text := dsl.dumps_ofef(dsl.loads(word("ılık"))))
    assert text.isascii()
    defaults = {"root-mode": True, "show-meaning/utterance": False, "equivalent-cxn-fn": "eql"}
    defaults |= {"update-boundaries-feature": "subunits", "equivalent-cxn-key": "name"}
    document["configuration"] |= dict.fromkeys(ACCEPTED, True) | defaults
    grammar, said = load(json.dumps(document), "g.json")
    assert grammar.comprehend("ılık") and not said


def test_an_unfinished_call_at_the_end_is_skipped_unless_it_defines():
    grammar, said = load(word("hi") + '\n(print (comprehend "hi")\n(comprehend "x")')
    assert grammar.comprehend("hi") and said == [
        "this form is never closed, so the rest is skipped"
    ]
    for tail in ('\n(print (comprehend "hi")\n' + word("ho"), "\n" + word("ho")[:-1]):
        with pytest.raises(GrammarError, match="never closed"):
            load(word("hi") + tail)


@pytest.mark.parametrize(
    ("dumps", "file"),
    [(dsl.dumps, "g.cxn"), (dsl.dumps_lisp, "g.lisp"), (dsl.dumps_ofef, "g.json")],
)
def test_keywords_keep_their_colons(dumps, file):
    meaning = "((:name ?p ?n) (name ?n) (:mode ?p :calm))"
    grammar = dsl.loads(f'(def-phrase p :meaning {meaning} :form ("p") :attributes (:meaning x))')
    again, _ = load(dumps(grammar), file)
    assert f"(HASH meaning {meaning})" in dsl.dumps_lisp(again)
    assert again.comprehend("p").meaning == grammar.comprehend("p").meaning


def sequence(text):
    return f"""(def-fcg-cxn c (<- (?u (HASH meaning ((m ?x)))
      -- (HASH form ((sequence "{text}" ?l ?r))))))"""


@pytest.mark.parametrize(
    ("dumps", "file"), [(dsl.dumps_lisp, "g.lisp"), (dsl.dumps_ofef, "g.json")]
)
@pytest.mark.parametrize("text", ["dr.", "[a]", "a|b"])
def test_literal_text_stays_literal_for_babel(dumps, file, text):
    written = dumps(dsl.loads(sequence(text)))
    assert text.replace(".", r"\\.").replace("[a]", r"\\[a\\]").replace("|", r"\\|") in written
    again, _ = load(written, file)
    assert again.comprehend(text) and not again.comprehend("dry")
    assert again.formulate("((m x))").text == text


def test_babels_regular_expressions_match_and_are_reported():
    grammar, said = load(sequence("gr[ae]y?"))
    assert grammar.comprehend("gray?") and not grammar.comprehend("gra")
    assert "is a regular expression" in said[0]
    assert not load(sequence("costs $4."))[1]


def test_the_exporter_is_lisp_that_defines_its_function():
    result = CliRunner().invoke(fcg, ["convert", "--exporter"])
    defined = [form[1] for form in dsl.read(result.stdout.replace("#'", "")) if form[0] == "defun"]
    assert "export-grammar" in defined
