"""Grammars as people wrote them for Babel."""

import warnings

import pytest

import dsl
from fcg import GrammarError


def word(text, more=""):
    return (
        f"(def-fcg-cxn {text}-cxn ((?w (cat n)) <- (?w (HASH meaning (({text} ?x)))"
        f' -- (HASH form ((string ?w "{text}"))))) {more})'
    )


def load(source, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        grammar = dsl.load(source, **options)
    return grammar, [f"{w.message.position.line}: {w.message.message}" for w in caught]


@pytest.fixture
def lisp(tmp_path):
    def write(*lines, name="g.lisp", encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines), encoding)
        return str(tmp_path / name)

    return write


def names(grammar):
    return [cxn.name.removesuffix("-cxn") for cxn in grammar]


def test_harmless_lisp_is_skipped_in_silence(lisp):
    grammar, said = load(
        lisp(
            "(ql:quickload :fcg) (in-package #:fcg) (activate-monitor trace-fcg)",
            r"(defun paren-p (c) (member c '(#\( #\; #\"))) (paren-p #\a) #(1 2)",
            "(def-fcg-constructions g)",
            word("dog"),
            "#+nil " + word("cat") + " #-sbcl " + word("owl"),
            '(comprehend "dog") \'((dog x)) stray',
        )
    )
    assert (names(grammar), said) == (["dog", "owl"], [])


@pytest.mark.parametrize(
    ("form", "remark"),
    [
        ("(loop for w in words do (eval `(def-fcg-cxn ,w (<-))))", "would define constructions"),
        ("(delete-cxn (find-cxn 'dog-cxn *g*) *g*)", "would delete constructions"),
        ("(defun f () (set-configuration *g* :a b)) (f)", "(f ...) is Lisp and is not run"),
        ("(defmethod de-render ((u string) mode) u)", "de-render works in the built-in way"),
        ("(add-link one other *fcg-constructions*)", "would change the categorial network"),
        ('(load (babel-pathname :name "x"))', "would load more"),
        ("(make-my-lexicon)", "what it does is not known"),
        ("#+lispworks " + word("cat"), "for another Lisp"),
        ("(print #.(f))", "#. asks for Lisp to be run"),
        (")", "closes nothing"),
        ("(def-fcg-cxn c (<- (?u (args (a NOT b)) --)))", "the construction is left out"),
    ],
)
def test_lisp_that_may_matter_is_reported_with_its_line(lisp, form, remark):
    grammar, said = load(lisp("(def-fcg-constructions g)", word("dog"), form))
    assert names(grammar) == ["dog"]
    assert [line[:2] for line in said if remark in line] == ["3:"]


def test_nothing_is_run(lisp, tmp_path):
    victim = tmp_path / "victim"
    victim.write_text("here")
    load(lisp(word("dog"), f'(delete-file "{victim}") #.(delete-file "{victim}")'))
    assert victim.exists()


def test_data_in_lisp_is_read(lisp):
    grammar, said = load(
        lisp(
            f"(defparameter *g* (def-fcg-constructions g)) (progn {word('dog')})",
            "(let ((net (categorial-network *g*))) (add-link 'n 'noun net :weight 0.2))",
            "(set-configuration *g* :parse-order '(a b))",
            "(set-configurations *g* '((:max-search-depth . 7)))",
        )
    )
    assert (names(grammar), said) == (["dog"], [])
    assert list(grammar.categories.links()) == [("n", "noun", 0.2)]
    assert (grammar.settings.comprehension_order, grammar.settings.max_depth) == (("a", "b"), 7)


def test_several_grammars_in_one_file(lisp):
    path = lisp(
        "(def-fcg-constructions one)",
        f"(def-fcg-constructions two :cxn-inventory *two* {word('cat')})",
        word("dog"),
        word("owl", ":cxn-inventory *two*"),
    )
    last, said = load(path)
    assert names(last) == ["cat", "owl"]
    assert "1 one, 2 two" in said[0]
    assert names(dsl.load(f"{path}#1")) == names(dsl.load(path, name="ONE")) == ["dog"]
    with pytest.raises(GrammarError, match="no grammar 3 here"):
        dsl.load(f"{path}#3")


def test_several_files_for_one_grammar(lisp):
    first = lisp("(def-fcg-constructions g)", name="a.lisp")
    second = lisp(word("dog"), '(load "c.lisp")', name="b.lisp")
    lisp(word("cat"), name="c.lisp")
    system = lisp(
        '(defsystem :g :components ((:file "a") #+x (:file "x") (:file "b")))', name="g.asd"
    )
    for source in ([first, second], f"{first},{second}", system):
        assert names(dsl.load(source)) == ["dog", "cat"]


def test_a_file_without_a_grammar_says_what_was_skipped(lisp):
    with pytest.raises(GrammarError, match=r"(?s)no grammar here.*make is Lisp"):
        dsl.load(lisp("(defun make () (def-fcg-constructions g))"))


def test_latin_1_names_the_option(lisp):
    path = lisp("(def-fcg-constructions g)", word("bäcker"), name="g.fcg", encoding="latin-1")
    with pytest.raises(GrammarError, match=r"g\.fcg:2: .*--encoding"):
        dsl.load(path)
    assert dsl.load(path, "latin-1").comprehend("bäcker")


def test_what_babel_tolerates_in_a_construction(lisp):
    text = word("dog").replace("<-", "-> --").replace("(cat n)", "(syn ((odd one)) (cat n))")
    grammar, _ = load(lisp(text))
    assert grammar.comprehend("dog").node.structure.unit("dog@1")["syn"] == (("cat", "n"),)
    with pytest.raises(GrammarError, match="needs one <-"):
        dsl.loads(text)


def test_a_goal_test_in_lisp_is_left_out(lisp):
    goals = "((:parse-goal-tests :mine :no-strings-in-root))"
    grammar, said = load(
        lisp(f"(def-fcg-constructions g :fcg-configurations {goals})", word("dog"))
    )
    assert grammar.comprehend("dog")
    assert ":mine is not built in, so it is left out" in said[0]


def test_a_list_under_an_undeclared_feature_is_stored_as_written():
    grammar = dsl.loads(
        word("dog").replace("(cat n)", "(cat n) (referent (?x))")
        + "(def-fcg-cxn the (<- (?w (HASH meaning ((the ?r))) -- (cat n) (referent ?r))))"
    )
    assert str(grammar.comprehend("dog").meaning) == "((dog ?x-1) (the ((?x-1))))"


def test_a_test_of_root_beside_a_hash_adds_no_meaning():
    text = word("dog").replace("<-", "<- (root (meaning ((?p ?x))) --)")
    assert str(dsl.loads(text).comprehend("dog").meaning) == "((dog ?x-1))"
