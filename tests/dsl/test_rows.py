"""A lexicon in a table is the lexicon that its rows spell out."""

import pytest

import dsl
from dsl.loading import cache
from dsl.loading.load import open_files
from fcg import GrammarError

ENTRY = "(def-phrase ${word}-cxn :features ((cat $cat)) :meaning (($word ?x)) :form ($word))"
LEXICON = f'(for-each (word cat) (table "words.csv") {ENTRY})'
SPELLED = """(def-phrase hund-cxn :features ((cat noun)) :meaning ((hund ?x)) :form ("Hund"))
             (def-phrase groß-cxn :features ((cat adj)) :meaning ((groß ?x)) :form ("groß"))"""


def load(folder, table, text=LEXICON):
    (folder / "words.csv").write_bytes(table.encode())
    (folder / "grammar.cxn").write_text(text, "utf-8")
    return dsl.load(folder / "grammar.cxn")


@pytest.mark.parametrize(
    "table",
    [
        "word,cat\nHund,noun\ngroß,adj\n",
        '\ufeffMy words\r\nCat;Note; Word\r\n\r\nNoun;"a; b";Hund\r\nADJ;; groß\r\n;;\r\n',
        "word\tcat\nHund\tnoun\ngroß\tadj",
    ],
)
def test_a_table_as_users_save_it(tmp_path, table):
    assert load(tmp_path, table) == dsl.loads(SPELLED)


@pytest.mark.parametrize(
    ("cell", "term"),
    [("7", "7"), ("(a ?b)", "(a ?b)"), ("", "nil"), ("?x", "?x"), ("L'ami", "|L'AMI|")],
)
def test_a_cell_is_a_term_except_where_text_belongs(tmp_path, cell, term):
    entry = "(def-fcg-cxn c ((?u (v {})) <- (?u -- (HASH form ((string ?u {}))))))"
    text = f'(for-each (v) (table "words.csv") {entry.format("$v", "$v")})'
    assert load(tmp_path, f"v,n\n{cell},1\n", text) == dsl.loads(entry.format(term, f'"{cell}"'))


def test_cells_pass_through_templates_and_loops(tmp_path):
    text = """
      (def-template entry (cat word cases)
        (for-each case $cases
          (def-phrase $word :features ((cat $cat) (case $case)) :form ((one-of $word)))))
      (def-template lexicon (cat file)
        (for-each (word cases) (table $file)
          (entry $cat $word $cases) (def-tests (accepts $word))))
      (lexicon article "words.csv")"""
    grammar = load(tmp_path, "word,cases\nDie,nom acc\nder,(dat)\nnone,\n", text)
    assert [cxn.name for cxn in grammar] == ["die", "die-2", "der"]
    assert "(case acc)" in dsl.show_construction(grammar["die-2"])
    assert [example.utterance for example in grammar.examples] == ["Die", "der", "none"]


def test_constructions_and_errors_have_the_place_of_their_row(tmp_path):
    place = load(tmp_path, "word,cat\n\nHund,noun\n")["hund-cxn"].position
    assert (place.file, place.line) == (str(tmp_path / "words.csv"), 3)
    with pytest.raises(GrammarError, match=r"words.csv:3:1: the cell \(a\) \(b\) is not one"):
        load(tmp_path, "word,cat\nHund,noun\nx,(a) (b)\n")


@pytest.mark.parametrize(
    ("table", "text", "message"),
    [
        ("word,class\na,b\n", LEXICON, 'there is no column "cat", only word, class'),
        ("word,cat\na,b,c\nd,e\n", LEXICON, "words.csv:2: 3 cells"),
        ("", LEXICON.replace("words.csv", "lost.csv"), "lost.csv: No such file"),
    ],
)
def test_a_faulty_table_is_named(tmp_path, table, text, message):
    with pytest.raises(GrammarError, match=f"grammar.cxn:1:1: .*{message}"):
        load(tmp_path, table, text)


def test_the_cache_sees_a_changed_table(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "MIN_SIZE", 1)
    load(tmp_path, "word,cat\nHund,noun\n")
    opened, loader = open_files(tmp_path / "grammar.cxn")
    assert loader is None
    assert opened.grammar["hund-cxn"].position.line == 2
    assert load(tmp_path, "word,cat\nHand,noun\n").comprehend("Hand")
