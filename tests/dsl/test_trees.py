import pytest

from dsl.treebanks.clearnlp import to_universal
from dsl.treebanks.reading import read_trees
from dsl.treebanks.trees import TreeWord, text_of
from fcg import InputError


@pytest.fixture
def read(tmp_path):
    def first_tree(*rows):
        (path := tmp_path / "a.conllu").write_text("\n".join(rows).replace(" ", "\t"), "utf-8")
        return next(read_trees(path))

    return first_tree


def word(number, form="a", head=0, misc="_"):
    return f"{number} {form} {form} X _ _ {head} dep _ {misc}"


def token(numbers, form, misc="_"):
    return f"{numbers} {form} _ _ _ _ _ _ _ {misc}"


def test_a_token_is_spelled_as_it_was_written(read):
    rows = [word(1, "bis"), token("2-3", "zum"), word(2, "zu", 1), word(3, "dem", 1)]
    tree = read(*rows, token("3.1", "x"), word(4, "See", 1))
    assert [w.form for w in tree] == ["bis", "zu", "dem", "See"]
    assert (text_of(tree), text_of(tree[2:])) == ("bis zum See", "dem See")


def test_the_space_after_a_token_is_the_tokens(read):
    rows = [token("1-2", "al", "SpaceAfter=No"), word(1, "a"), word(2, "el", 1)]
    rows += [token("3-4", "al"), word(3, "a", 1), word(4, "el", 1, "SpaceAfter=No")]
    rows += [word(5, "x", 1, "CorrectSpaceAfter=No"), word(6, "y", 1, "Gloss=y|SpaceAfter=No")]
    assert text_of(read(*rows, word(7, "z", 1))) == "alal x yz"


def test_a_token_may_hold_any_number_of_words(read):
    tree = read(token("1-12", "long"), word(1), *(word(n, head=1) for n in range(2, 13)))
    assert text_of(tree) == "long"


def test_an_underscore_is_no_value_unless_the_word_is_one(read):
    gave, line = read("1 Gave _ VERB _ Tense=Past 0 root _ _ more", "2 _ _ SYM _ _ 1 obl:x _ _")
    assert gave == TreeWord("Gave", "", "verb", "", -1, "root", features=("Tense=Past",))
    assert (line.lemma, line.relation) == ("_", "obl-x")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["# text", "Words."], ":2: expected CoNLL-U"),
        (["1  a X _ _ 0 root _ _"], ":1: expected CoNLL-U"),
        ([word(3)], ":1: expected word 1"),
        ([word(1, head=7), word(2)], ":1: HEAD 7"),
        ([word(1, head="_")], ":1: a word needs"),
        (["1 a a _ _ _ 0 root _ _"], ":1: a word needs its UPOS"),
        ([word(1), word(2, head=3), word(3, head=2)], ":2: .* circle"),
        ([token("1-3", "ab"), word(1), word(2)], ":1: this range"),
        ([token("1-2", "ab"), word(1), token("2-3", "bc"), word(2), word(3)], ":3: this range"),
    ],
)
def test_bad_conllu_is_located(read, rows, message):
    with pytest.raises(InputError, match=f"a.conllu{message}"):
        read(*rows)


CLASSES = {"VB": "verb", "JJ": "adj", "IN": "adp", "NN": "noun"}
LEMMAS = {"told": "tell", "gave": "give", "is": "be"}


# A word is FORM/XPOS/LABEL/HEAD in Clear and LABEL/HEAD in UD. Heads count from 1.
@pytest.mark.parametrize(
    ("clear", "universal"),
    [
        (
            "told/VBD/root/0 him/PRP/dobj/1 about/IN/prep/1 it/PRP/pobj/3",
            "root/0 iobj/1 case/4 obl/1",
        ),
        ("told/VBD/root/0 lies/NNS/dobj/1", "root/0 obj/1"),
        (
            "book/NN/root/0 she/PRP/nsubj/3 gave/VBD/relcl/1 him/PRP/dobj/3",
            "root/0 nsubj/3 acl-relcl/1 iobj/3",
        ),
        (
            "man/NN/root/0 who/WP/nsubj/3 gave/VBD/relcl/1 it/PRP/dobj/3",
            "root/0 nsubj/3 acl-relcl/1 obj/3",
        ),
        (
            "gave/VBD/root/0 it/PRP/dobj/1 to/IN/dative/1 him/PRP/pobj/3",
            "root/0 obj/1 case/4 obl/1",
        ),
        (
            "ran/VBD/root/0 out/IN/prep/1 of/IN/prep/2 town/NN/pobj/3",
            "root/0 case/4 case/4 obl/1",
        ),
        (
            "left/VBD/root/0 because/IN/prep/1 of/IN/pcomp/2 it/PRP/pobj/2",
            "root/0 case/4 case/4 obl/1",
        ),
        ("seen/VBN/root/0 by/IN/agent/1 us/PRP/pobj/2", "root/0 case/3 obl-agent/1"),
        ("fear/NN/root/0 of/IN/prep/1 flying/VBG/pcomp/2", "root/0 mark/3 acl/1"),
        (
            "she/PRP/nsubj/2 is/VBZ/root/0 in/IN/prep/2 town/NN/pobj/3",
            "nsubj/4 cop/4 case/4 root/0",
        ),
        ("it/PRP/nsubj/2 is/VBZ/root/0 red/JJ/acomp/2", "nsubj/3 cop/3 root/0"),
        ("there/EX/expl/2 is/VBZ/root/0 tea/NN/attr/2", "expl/2 root/0 nsubj/2"),
        ("made/VBD/root/0 him/PRP/nsubj/3 go/VB/ccomp/1", "root/0 obj/1 xcomp/1"),
        ("said/VBD/root/0 he/PRP/nsubj/3 went/VBD/ccomp/1", "root/0 nsubj/3 ccomp/1"),
        ("tried/VBD/root/0 to/TO/aux/3 go/VB/xcomp/1", "root/0 mark/3 xcomp/1"),
        ("a/NN/root/0 b/NN/conj/1 or/CC/cc/2 c/NN/conj/2", "root/0 conj/1 cc/4 conj/1"),
    ],
)
def test_clear_is_recast(clear, universal):
    tree = []
    for form, tag, label, head in (item.split("/") for item in clear.split()):
        upos = CLASSES.get(tag[:2], "x")
        tree.append(TreeWord(form, LEMMAS.get(form, form), upos, tag, int(head) - 1, label))
    assert " ".join(f"{w.relation}/{w.head + 1}" for w in to_universal(tree)) == universal


def test_a_pipeline_without_a_parser_is_refused(tmp_path):
    pytest.importorskip("spacy")
    (path := tmp_path / "a.txt").write_text("Some text.")
    with pytest.raises(InputError, match="does not give both"):
        list(read_trees(path, "blank:en"))
