"""A large grammar opens from the cache as it does from its files, and never from a stale one."""

import pickle
from random import Random

import pytest

import dsl
from dsl.loading import cache
from dsl.loading.load import open_files
from fcg import GrammarWarning
from workbench.repl.commands import execute
from workbench.repl.session import Session

MAIN = """\ufeff(include "demo") (include "more.cxn")
(link noun mass 0.25)
(def-fcg-cxn odd ((?u (n 3) (r 3.0) (|A b| "x \\"y\\"") (rest (a . ?tail)) (tags (a b))) <-
                  (?u (HASH meaning ((odd ?u 7))) -- (HASH form ((string ?u "ödd")))))
  :score 0.7 :cxn-set (lex cxn) :feature-types ((tags set)) :description "Odd."
  :attributes (:kind (a "b")))
(def-phrase twice :form ("one") :meaning ((one ?_x)))
"""


@pytest.fixture
def main(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "MIN_SIZE", 10)
    (tmp_path / "more.cxn").write_text('(noun owl "owl" "owls")', "utf-8")
    (path := tmp_path / "main.cxn").write_text(MAIN, "utf-8")
    return path


def is_cached(path):
    return open_files(path)[1] is None


def test_the_cached_grammar_is_the_same_with_its_positions(main):
    first = dsl.load(main)
    assert is_cached(main)
    for again in (dsl.load(main), pickle.loads(pickle.dumps(dsl.load(main)))):
        assert (
            again.comprehend("the owls see a cat").meaning
            == first.comprehend("the owls see a cat").meaning
        )
        assert again.formulate("example").text == "The linguist likes the mouse"
        assert again == first
        places = [[x.position for x in (*grammar, *grammar.examples)] for grammar in (first, again)]
        assert places[0] == places[1]


def test_a_change_to_any_of_its_files_is_seen(main):
    dsl.load(main)
    main.with_name("more.cxn").write_text('(noun owl "awl" "awls")', "utf-8")
    assert dsl.load(main).comprehend("the awl")
    main.with_name("demo").write_text("(def-template noun (a b c) (def-phrase $a :form ($b)))")
    assert "dog-cxn" not in dsl.load(main)


@pytest.mark.parametrize(
    "damage",
    [lambda x: x[:-5], lambda x: x.replace("owls", "cows"), lambda x: "[]", lambda x: "[" * 10**5],
)
def test_a_damaged_entry_is_replaced(main, damage):
    grammar = dsl.load(main)
    (entry,) = main.parent.glob("cache/holophrase/*")
    entry.write_text(damage(entry.read_text()))
    assert dsl.load(main) == grammar
    assert is_cached(main)


def test_no_damage_to_an_entry_changes_the_grammar(main):
    grammar, random = dsl.load(main), Random(0)
    (entry,) = main.parent.glob("cache/holophrase/*")
    whole = entry.read_bytes()
    for _ in range(300):
        at = random.randrange(random.choice([whole.index(b"\n"), len(whole)]))
        rest = random.choice([b"", whole[at + 1 :], whole[at + random.randrange(50) :]])
        entry.write_bytes(whole[:at] + random.randbytes(random.randrange(2)) + rest)
        opened = cache.restore(entry, "utf-8")
        assert opened is None or opened.grammar == grammar


def test_the_entry_of_another_grammar_is_not_used(main):
    grammar = dsl.load(main)
    (entry,) = main.parent.glob("cache/holophrase/*")
    dsl.load("demo")
    (other,) = set(main.parent.glob("cache/holophrase/*")) - {entry}
    other.replace(entry)
    assert dsl.load(main) == grammar


def test_a_cache_that_cannot_be_written_is_no_fault(main):
    main.with_name("cache").write_text("a file")
    assert dsl.load(main) == dsl.load(main)


def test_warnings_are_given_again(main):
    main.write_text(MAIN + '(def-phrase twice :form ("two"))', "utf-8")
    for _ in range(2):
        with pytest.warns(GrammarWarning) as caught:
            dsl.load(main)
        assert [warning.message.position.line for warning in caught] == [7, 8]


def test_the_repl_can_use_the_templates_of_a_cached_grammar(main):
    dsl.load(main)
    said = []
    session = Session(str(main), None, "utf-8", said.append)
    for line in ('(noun fox "fox" "foxes")', "the foxes"):
        execute(session, line)
    assert "(fox ?x-1)" in said[-1]
