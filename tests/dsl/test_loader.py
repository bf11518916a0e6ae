import os

import pytest

import dsl
from fcg import FcgError, GrammarError, GrammarWarning

DOG = '(def-fcg-cxn dog (<- (?w (HASH meaning ((dog ?x))) -- (HASH form ((string ?w "dög"))))))'


def test_includes_are_relative_to_their_file_and_read_once(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "main.cxn").write_text('(include "sub/a.cxn") (include "sub/b.cxn")')
    (tmp_path / "sub/a.cxn").write_text('(include "b.cxn")')
    (tmp_path / "sub/b.cxn").write_text(DOG, "utf-8")
    grammar = dsl.load(tmp_path / "main.cxn")
    assert (grammar.name, len(grammar)) == ("main", 1)
    assert grammar["dog"].position.file.endswith("b.cxn")


def test_a_cycle_of_includes_is_an_error(tmp_path):
    (tmp_path / "a.cxn").write_text('(include "b.cxn")')
    (tmp_path / "b.cxn").write_text('\n(include "a.cxn")')
    with pytest.raises(GrammarError, match=r"b\.cxn:2:1: a\.cxn ends up including itself"):
        dsl.load(tmp_path / "a.cxn")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "grammar.cxn").write_bytes(f"; a\r\n{DOG}\r\n".encode("utf-8-sig"))
    assert dsl.load(tmp_path / "grammar.cxn") == dsl.loads(DOG)


def test_another_encoding_must_be_named(tmp_path):
    (tmp_path / "g.cxn").write_bytes(f"\n{DOG}".encode("latin-1"))
    with pytest.raises(GrammarError, match=r"g\.cxn:2: .*--encoding"):
        dsl.load(tmp_path / "g.cxn")
    assert dsl.load(tmp_path / "g.cxn", "latin-1").comprehend("dög")


def test_links_and_named_networks():
    grammar = dsl.loads(DOG + "(link a quote 0.25) (link quote a 0.25) (def-network one ((dog x)))")
    assert list(grammar.categories.links()) == [("a", "quote", 0.25)]
    assert grammar.formulate("one").utterance == ["dög"]


def test_an_unknown_setting_gets_a_located_warning():
    with pytest.warns(GrammarWarning, match=r"(?s)2:25: unknown setting.*:max-nr-of-nodes"):
        dsl.loads("(def-fcg-constructions g\n   :fcg-configurations ((:max-number-of-nodes . 5)))")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(def-fcg-constructions g :feature-type ())", "did you mean :feature-types"),
        ("(def-fcg-cxn a ((?u (cat n))))", "1:16: a needs one <-"),
        ("(def-fcg-cxn a (<- (?u cat n)))", "1:20: expected a feature"),
        ("\n(def-fcg-cxn a (<- (?u (args (NOT a)))))", "2:1: in a: NOT cannot be used"),
        ("(def-fcg-cxn a (<- (?u (HASH meaning (dog ?x)))))", "expected a predicate"),
        ("(def-fcg-cxn a (<- (?u)) :score high)", "must be a number"),
        ("(add-link 'a 'b g)", "not a declared category"),
        ('(include "missing.cxn")', "no such file"),
        ("(def-fcg-constructions g :fcg-configurations ((:holophrase-format . 99)))", "newer"),
    ],
)
def test_errors(text, message):
    with pytest.raises(GrammarError, match=message):
        dsl.loads(text)


def test_an_unknown_name_lists_the_shipped_grammars():
    with pytest.raises(GrammarError, match=r"shipped grammars are .*clevr"):
        dsl.load("clever")


def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    dsl.save(tmp_path / "g.cxn", "earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FcgError, match="No space left"):
        dsl.save(tmp_path / "g.cxn", "later")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("g.cxn", "earlier")]


def test_a_shipped_grammar_can_be_included_by_name():
    assert dsl.loads('(include "demo") (noun owl "owl" "owls")').comprehend("the owls see a cat")
