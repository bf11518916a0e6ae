"""The server in a process of its own. A ¦ in a sought text marks the cursor."""

import re
import shutil

import pytest

import dsl
from benchmarks.editor import Editor, Refused
from dsl.checking.checker import check
from dsl.loading.paths import SHIPPED

MAIN = """(def-fcg-constructions g :feature-types ((args sequence) (subunits set)))
(def-template noun (concept word) ; a noun
  (def-phrase ${concept}-cxn
    :features ((cat noun) (number sg) (args (?x))) :meaning (($concept ?x)) :form ($word)))
(def-template name (who) (def-phrase ${who}-cxn :meaning ((named ?_x $who)) :form ("${who}")))
(include "parts/words.cxn")
(def-phrase the-cxn :features ((cat np) (args (?x)))
  :form ("the" (?head (CAT Noun) (number sg) (args (?x)))))
"""
WORDS = """(noun dog "dog") #| noun |#
(noun cat "noun")
(name rex)
(link pronoun noun)
"""
TYPO = '(def-phrase c :form ("𝔡é" "狗") :meaning ((c k)) :features ((nubmer sg)))'


@pytest.fixture(scope="module")
def server():
    editor = Editor()
    yield editor
    assert editor.quit() == 0


@pytest.fixture
def editor(server, tmp_path):
    """One with nothing open, and the two files above on disk."""
    server.main, server.words = tmp_path / "g.cxn", tmp_path / "parts" / "words.cxn"
    server.words.parent.mkdir()
    server.main.write_text(MAIN, "utf-8")
    server.words.write_text(WORDS, "utf-8")
    yield server
    for path in (*tmp_path.rglob("*.*"), tmp_path / "new.cxn"):
        server.close(path)


def place(text, sought, codec="utf-16-le"):
    before = text[: text.index(sought.replace("¦", "")) + max(sought.find("¦"), 0)]
    *lines, last = re.split("\r\n|\r|\n", before)
    return {"line": len(lines), "character": len(last.encode(codec)) // len("a".encode(codec))}


def covered(text, where):
    line = re.split("\r\n|\r|\n", text)[where["start"]["line"]].encode("utf-16-le")
    return line[2 * where["start"]["character"] : 2 * where["end"]["character"]].decode("utf-16-le")


def ask(editor, method, path, sought, **more):
    return editor.ask(method, path, position=place(path.read_text("utf-8"), sought), **more)


def test_an_included_file_is_checked_within_its_grammar(editor):
    assert editor.open(editor.words) == []
    [mark] = editor.change(editor.words, WORDS + TYPO)
    editor.words.write_text(WORDS + TYPO, "utf-8")
    assert [mark["message"]] == [finding.message for finding in check(editor.main)]


def test_an_unsaved_buffer_counts_in_the_file_that_includes_it(editor):
    assert editor.open(editor.main) == []
    editor.open(editor.words, "(name rex)")
    editor.wait(lambda: editor.marks[editor.main.as_uri()])
    [mark] = editor.marks[editor.main.as_uri()]
    assert "the-cxn can never apply" in mark["message"]
    assert covered(MAIN, mark["range"]) == "(CAT Noun)"
    editor.close(editor.words)
    editor.wait(lambda: not editor.marks[editor.main.as_uri()])


def test_a_file_that_was_never_saved_can_be_included(editor, tmp_path):
    assert "no such file" in editor.open(editor.main, MAIN + '(include "new.cxn")')[0]["message"]
    assert editor.open(tmp_path / "new.cxn", "") == []
    editor.wait(lambda: not editor.marks[editor.main.as_uri()])
    assert editor.change(tmp_path / "new.cxn", '(noun owl "owl")') == []


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_columns_outside_ascii_in_an_unfinished_file(editor, newline):
    text = f'\ufeff(nuon) ;\f\u2028\n{WORDS}(noun 𝔡 "𝔡"\n{TYPO}\n'.replace("\n", newline)
    marks = editor.open(editor.words, text)
    assert [(covered(text, m["range"]), m["severity"]) for m in marks] == [
        ("(nuon)", 1),
        ('(noun 𝔡 "𝔡"', 1),
        ("(nubmer sg)", 2),
    ]
    typo = {"start": place(text, "¦ubmer"), "end": place(text, "ubm¦er")}
    assert len(editor.change(editor.words, "umb", typo)) == 2
    end = place(text, '𝔡 "𝔡"¦')
    assert len(editor.change(editor.words, ")", {"start": end, "end": end})) == 1


def test_columns_in_bytes_and_files_that_are_named_as_one_grammar(tmp_path):
    one, other = tmp_path / "one.lisp", tmp_path / "other.lisp"
    one.write_text(MAIN.replace('(include "parts/words.cxn")', WORDS), "utf-8")
    editor = Editor("--grammar", f"{one},{other}", general={"positionEncodings": ["utf-8"]})
    [mark] = editor.open(other, TYPO)
    assert mark["range"]["start"] == place(TYPO, "(nubmer", "utf-8")
    assert editor.quit() == 0


def test_failing_sentences_are_marked_and_no_code_of_the_users_runs(tmp_path):
    for name in ("json.py", "dsl.py", "mine.py"):
        (tmp_path / name).write_text("open('ran', 'w')")
    text = """(def-fcg-constructions g :fcg-configurations ((:world . mine)))
    (def-phrase dog :meaning ((dog ?_x)) :form ("dog")) #.(open "ran" :direction :output)
    (def-tests (accepts "dog" "狗 dog") (rejects "cat"))"""
    editor, path = Editor(folder=tmp_path), tmp_path / "g.lisp"

    def failures():
        return [m for m in editor.marks[path.as_uri()] if m["source"] == "fcg test"]

    editor.open(path, text)
    editor.wait(failures)
    assert [covered(text, mark["range"]) for mark in failures()] == ['"狗 dog"']
    assert 'unknown: "狗"' in failures()[0]["message"]
    editor.change(path, text + '(def-phrase gou :meaning ((gou ?_x)) :form ("狗"))')
    editor.wait(lambda: not failures())
    assert editor.quit() == 0
    assert not (tmp_path / "ran").exists()


def test_a_sentence_that_never_ends_holds_nothing_up(editor):
    text = """(def-fcg-constructions g :fcg-configurations
      ((:max-seconds . 9999) (:max-search-depth . 99999999) (:max-nr-of-nodes . 99999999)))
    (def-fcg-cxn again ((?u (cat n)) <- (?u (HASH meaning ((p a))) --)))
    (def-phrase x :meaning ((x a)) :form ("x"))
    (def-tests (says "x" ((q a))) (accepts "x"))"""
    editor.open(editor.main, text)
    editor.wait(lambda: "fcg test" in str(editor.marks[editor.main.as_uri()]))
    marks = str(editor.change(editor.main, text + "\n(def-phrase"))
    assert "never closed" in marks
    assert 'accepts "x"' not in marks


@pytest.mark.parametrize(
    ("typed", "first", "never"),
    [
        ("(no¦", "noun", "number"),
        ("(def-phrase c :fe¦", ":features", ":form"),
        ("(def-phrase c :features ((nu¦", "number", "noun"),
        ("(def-phrase c :features ((number ¦", "sg", "noun"),
        ("(def-phrase c :features ((cat pr¦)) :form ())", "pronoun", "pr"),
        ("(def-fcg-cxn c ((?thing (args (?th¦", "?thing", "?th"),
        ("(def-phrase c :meaning ((na¦", "named", "name"),
        ("(noun do¦", "dog", "def-phrase"),
        ('(def-tests (accepts "the d¦', "dog", "def-phrase"),
        ("(def-template t (word) (noun $w¦", "$word", "$who"),
        ('(def-template t (word) (noun a "${w¦', "${word", "${who"),
        ("(def-fcg-constructions h :fcg-configurations ((:ranking . :w¦", ":weights", ":world"),
    ],
)
def test_completion_goes_by_the_place(editor, typed, first, never):
    text = MAIN + typed.replace("¦", "")
    if "def-fcg-constructions" in typed:
        text = typed.replace("¦", "")
    editor.open(editor.main, text)
    found = editor.ask("completion", editor.main, position=place(text + "\0", typed + "\0"))
    labels = [item["label"] for item in found["items"]]
    assert labels[0] == first
    assert never not in labels
    assert first.startswith(covered(text, found["items"][0]["textEdit"]["range"]))


@pytest.mark.parametrize("sought", ['"dog") #| no¦un', "a no¦un\n"])
def test_nothing_is_completed_in_a_comment(editor, sought):
    found = ask(editor, "completion", editor.words if "#" in sought else editor.main, sought)
    assert not (found and found["items"])


@pytest.mark.parametrize(
    ("file", "sought", "shown"),
    [
        ("words", "(no¦un dog", "(def-phrase dog-cxn\n  :features ((cat noun)"),
        ("main", "(def-ph¦rase the-cxn", '(string ?word-1 "the")'),
        ("main", "?he¦ad", "?head (cat noun): dog, noun"),
        ("main", "CAT No¦un", "linked to: pronoun 0.5"),
        ("main", "(C¦AT", "values: noun, np"),
    ],
)
def test_hover(editor, file, sought, shown):
    assert shown in ask(editor, "hover", getattr(editor, file), sought)["contents"]["value"]


def lines_of(found):
    return [(x["uri"].rpartition("/")[2], x["range"]["start"]["line"] + 1) for x in found]


def test_definitions_and_references_cross_includes(editor):
    assert lines_of(ask(editor, "definition", editor.words, "(n¦oun cat")) == [("g.cxn", 2)]
    assert lines_of(ask(editor, "definition", editor.main, "parts/¦words")) == [("words.cxn", 1)]
    assert lines_of(ask(editor, "definition", editor.main, "CAT N¦oun")) == [("g.cxn", 4)]
    assert lines_of(ask(editor, "definition", editor.main, "($w¦ord")) == [("g.cxn", 2)]
    context = {"includeDeclaration": False}
    calls = ask(editor, "references", editor.main, "template n¦oun", context=context)
    assert lines_of(calls) == [("words.cxn", 1), ("words.cxn", 2)]
    values = ask(editor, "references", editor.words, "pronoun n¦oun", context=context)
    assert lines_of(values) == [("g.cxn", 4), ("g.cxn", 8), ("words.cxn", 4)]
    assert len(ask(editor, "documentHighlight", editor.main, "np) (args (?¦x")) == 2


def renamed(editor, path, sought, name):
    """Applies the edits to the files, whose lines are ASCII."""
    changes = ask(editor, "rename", path, sought, newName=name)["changes"]
    for file in editor.main.parent.rglob("*.cxn"):
        lines = file.read_text("utf-8").split("\n")
        for edit in reversed(changes.get(file.as_uri(), [])):
            start, end = edit["range"]["start"], edit["range"]["end"]
            line = lines[start["line"]]
            lines[start["line"]] = (
                line[: start["character"]] + edit["newText"] + line[end["character"] :]
            )
        file.write_text("\n".join(lines), "utf-8")


@pytest.mark.parametrize(
    ("sought", "name", "changes"),
    [
        ("CAT N¦oun", "n", {"cat noun)": "cat n)", "Noun": "n", "pronoun noun": "pronoun n"}),
        ("template n¦oun", "n", {"(noun ": "(n ", "template noun": "template n"}),
        ("(C¦AT", "pos", {"(cat ": "(pos ", "(CAT ": "(pos "}),
        ("noun c¦at", "feline", {"noun cat": "noun feline"}),
        ("(c¦oncept word", "c", {"concept": "c"}),
        (
            "sg) (args (?¦x))) :m",
            "?y",
            {"?x))) :meaning (($concept ?x": "?y))) :meaning (($concept ?y"},
        ),
    ],
)
def test_a_rename_changes_one_thing_and_no_string_or_comment(editor, sought, name, changes):
    renamed(editor, editor.words if sought == "noun c¦at" else editor.main, sought, name)
    expected = MAIN + WORDS
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert editor.main.read_text("utf-8") + editor.words.read_text("utf-8") == expected


@pytest.mark.parametrize(
    ("sought", "name", "reason"),
    [
        ("name r¦ex", "max", '"rex" is spelled from this name'),
        ("CAT N¦oun", "NP", "np is in use already"),
        ("noun d¦og", "the", "in use already"),
        ("np) (args (?¦x", "head", "?head is in use already"),
        ("np) (args (?¦x", "word-1", "in use already"),
        ("(sub¦units", "children", "also built in"),
        ("(num¦ber", "not", "would cause an error"),
        ("template n¦oun", "link", "already a form"),
        ("(c¦oncept word", "word", "in use already"),
        ("${concept}-c¦xn", "x", "a template spells this name"),
        ('"t¦he"', "a", "no name here"),
        *[("CAT N¦oun", name, "not a name") for name in ("a b", "a)", "3", "nil", "?n", "", "a;")],
    ],
)
def test_a_rename_that_would_do_harm_is_refused(editor, sought, name, reason):
    path = editor.main if sought.replace("¦", "") in MAIN else editor.words
    with pytest.raises(Refused, match=re.escape(reason)):
        renamed(editor, path, sought, name)


def test_nothing_is_renamed_in_an_unfinished_or_a_shipped_grammar(editor):
    editor.open(editor.words, WORDS + "(link noun")
    with pytest.raises(Refused, match=r"words\.cxn:5:1"):
        renamed(editor, editor.main, "CAT N¦oun", "n")
    editor.main.write_text('(include "demo") (link noun name)')
    with pytest.raises(Refused, match="shipped grammar demo"):
        renamed(editor, editor.main, "link n¦oun", "n")


def test_clevr_means_the_same_after_renaming(editor, tmp_path, clevr):
    shutil.copy(SHIPPED / "clevr.cxn", editor.main)
    shutil.copytree(SHIPPED / "clevr", tmp_path / "clevr")
    renamed(editor, tmp_path / "clevr/noun-phrases.cxn", "(cat n¦p)", "noun-phrase")
    renamed(editor, tmp_path / "clevr/questions.cxn", "(args (?set ?sou¦rce)) (number pl)", "from")
    assert '("it" noun-phrase)' in (tmp_path / "clevr/lexicon.cxn").read_text("utf-8")
    assert "(union ?from ?one ?other)" in (tmp_path / "clevr/questions.cxn").read_text("utf-8")
    question = "There is a cube; what color is it?"
    assert dsl.load(editor.main).comprehend(question).meaning == clevr.comprehend(question).meaning


SHARED = """(def-description np (case) (cat np) (case $case))
(def-phrase he :features ((@np (one-of nom acc))) :meaning ((he ?_x)) :form ("he" ... "too"))
(def-phrase s :constituents ((?who (@np nom)))
  :form ((any-order ?who (optional "so" :meaning ((so ?_e)))) (rest-of ?who)))
"""


def test_descriptions_and_choices_are_followed(editor):
    editor.main.write_text(SHARED)
    assert editor.open(editor.main) == []
    assert lines_of(ask(editor, "definition", editor.main, "@n¦p nom")) == [("g.cxn", 1)]
    assert "(case $case)" in ask(editor, "hover", editor.main, "@n¦p nom")["contents"]["value"]
    found = ask(editor, "completion", editor.main, "@n¦p nom")
    assert [item["label"] for item in found["items"]] == ["@np"]
    [mark] = editor.change(editor.main, SHARED.replace("(@np nom)", "(@pn nom)"))
    assert "no description @pn" in mark["message"]
    editor.close(editor.main)
    for sought, name in (("np n¦om", "subject"), ("description n¦p", "nominal"), ("(c¦at", "pos")):
        renamed(editor, editor.main, sought, name)
    expected = SHARED.replace("nom", "subject").replace("(cat", "(pos").replace("@np", "@nominal")
    assert editor.main.read_text() == expected.replace("description np", "description nominal")


def test_outline(editor):
    names = [symbol["name"] for symbol in editor.ask("documentSymbol", editor.main)]
    assert names == ["g", "noun", "name", "parts/words.cxn", "the-cxn"]
    assert "rex-cxn" in [symbol["name"] for symbol in editor.ask("documentSymbol", editor.words)]


def test_highlighting(editor):
    text = '(noun 𝔡 "a\r\nb") ; c\r\n(def-phrase p :features ((cat ?c'
    editor.open(editor.words, text)
    data = editor.ask("semanticTokens/full", editor.words)["data"]
    legend = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    line, column, found = 0, 0, []
    for down, right, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right + column * (not down)
        where = {
            "start": {"line": line, "character": column},
            "end": {"character": column + length},
        }
        found.append(f"{covered(text, where)} {legend[kind]}")
    assert ", ".join(found) == (
        'noun macro, 𝔡 function, "a string, b" string, ; c comment, def-phrase keyword, p class,'
        " :features keyword, cat property, ?c variable"
    )
