import doctest
from itertools import islice

import pytest

import dsl
from dsl.treebanks import units
from dsl.treebanks.conllu import read_conllu
from dsl.treebanks.frames import comprehend_tree, find_frames, role_words
from dsl.treebanks.trees import Frame, FrameRole, TreeWord
from fcg import Direction, GrammarError, InputError
from fcg.processing import Processing
from fcg.search.greedy import by_definition
from games.evaluation import overlap
from games.frames import Scores, collostructions, learn, paths, read_annotated
from games.frames.alignment import aligned, carried
from tests.games.treebank import corpus, sentence


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text):
        (path := tmp_path_factory.mktemp("corpus") / "a.conllu").write_text(text, "utf-8")
        return list(read_conllu(path, propbank=True))

    return read


@pytest.fixture(scope="module")
def grammar(read):
    return dsl.loads(dsl.dumps(learn(read(corpus(400)))))


def scored(grammar, sentences, given=False):
    scores = Scores()
    for tree, frames, _ in sentences:
        scores.add(find_frames(grammar, tree, frames if given else None), frames)
    return scores


@pytest.mark.parametrize("module", [units, paths, collostructions, overlap])
def test_examples(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


def test_both_layouts_of_columns_give_the_same_frames(read):
    english = read(corpus(8))
    assert english[6].frames == (
        Frame(1, "want.01", (FrameRole("ARG0", 0), FrameRole("ARG1", 3))),
        Frame(3, "sing.01", (FrameRole("ARG0", 0),)),
    )
    assert english[5].frames == (Frame(1, "give_up.07", (FrameRole("ARG0", 0),)),)
    assert read(corpus(8, english=False)) == english
    assert read("\ufeff" + corpus(8).replace("\n", "\t\r\n")) == english


def test_faults_in_the_annotation(read, tmp_path):
    assert read("# propbank = no-up\n" + corpus(1))[0].frames is None
    with pytest.raises(InputError, match=r"a.conllu:3: expected a column of roles for each"):
        read(corpus(1).replace(".01\tV", ".01"))
    (path := tmp_path / "plain.conllu").write_text(sentence("Go/VERB/0/root"))
    with pytest.raises(InputError, match="there are no frames in it"):
        list(read_annotated([path]))


def test_it_finds_the_frames_of_new_sentences(grammar, read):
    assert scored(grammar, read(corpus(40, seed=1))).overall.f1 == 1


def test_a_pattern_gives_all_its_roles_and_backs_off_to_single_ones(grammar, read):
    whole = read(corpus(1))[0].tree
    (frame,) = find_frames(grammar, whole)
    assert {x.construction for x in frame.roles} == {"nsubj.arg0+iobj.arg2+obj.arg1-cxn"}
    ((tree, _, _),) = read(sentence("send/VERB/0/root her/PRON/1/iobj pen/NOUN/1/obj"))
    (frame,) = find_frames(grammar, tree)
    assert [x.construction for x in frame.roles] == ["iobj.arg2-cxn", "obj.arg1-cxn"]


def test_a_new_verb_gets_a_sense_and_roles(grammar, read):
    ((tree, _, _),) = read(sentence("Zed/PROPN/2/nsubj zorch/VERB/0/root wug/NOUN/2/obj"))
    (frame,) = find_frames(grammar, tree)
    assert (frame.roleset, [x.label for x in frame.roles]) == ("zorch.01", ["ARG0", "ARG1"])


def test_given_predicates_are_kept(grammar, read):
    tree = read(corpus(7))[6].tree
    (frame,) = find_frames(grammar, tree, [Frame(3, "hum.02")])
    assert (frame.predicate, frame.roleset, frame.roles[0][:2]) == (3, "hum.02", ("ARG0", 0))


def test_the_grammar_alone_decides(grammar, read):
    tree = read(corpus(4))[3].tree
    edited = dsl.loads(dsl.dumps(grammar) + "(link argm-loc-filler word=winter 30)")
    labels = [find_frames(g, tree)[0].roles[-1].label for g in (grammar, edited)]
    assert labels == ["ARGM-TMP", "ARGM-LOC"]


def test_the_plain_search_takes_the_same_path(grammar, read):
    for tree, _, _ in read(corpus(8)):
        start = units.initial_structure(tree, grammar)
        problem = Processing(grammar, Direction.COMPREHENSION, start, {}).problem()
        by_definition(problem)
        result = comprehend_tree(grammar, tree)
        assert [cxn.name for cxn in problem.reached.applied] == result.applied
        assert problem.reached.weight == pytest.approx(result.weight)


@pytest.mark.parametrize("word", ["nil", "not", "?x", "15", "a|b", "none", "狗", '"', "$x", "(;"])
def test_any_word_can_be_saved(word, read):
    text = f"{word}/NOUN/2/nsubj/_/A0 {word}/VERB/0/root/{word}.01/V {word}/X/4/case x/X/2/obl/_/A1"
    sentences = read(sentence(text) * 30)
    grammar = dsl.loads(dsl.dumps(learned := learn(sentences)))
    assert grammar == learned
    assert scored(grammar, sentences[:1]).overall.f1 == 1


def test_one_sentence_is_enough_to_learn_from(read):
    assert "want.01-cxn" in learn(read(corpus(7))[6:])


def test_the_words_of_a_role(read):
    text = "but/CCONJ/6/cc it/PRON/6/nsubj is/AUX/6/cop in/ADP/6/case the/DET/6/det box/NOUN/0/root"
    ((tree, _, _),) = read(sentence(text + " ./PUNCT/6/punct"))
    assert role_words(tree, Frame(2, "be.01", (FrameRole("ARG1", 1), FrameRole("ARG2", 5)))) == [
        [1],
        [3, 4, 5],
    ]


def test_a_word_that_a_parser_splits_otherwise_counts_as_wrong():
    one, other = (
        [TreeWord(form, "", "x", "", -1, "root") for form in text.split()]
        for text in ("e - mail me", "e-mail me")
    )
    found = carried([Frame(2, "email.01", (FrameRole("ARG2", 3),))], aligned(one, other))
    (scores := Scores()).add(found, [Frame(0, "email.01", (FrameRole("ARG2", 1),))])
    assert (scores.overall.right, scores.overall.found, scores.overall.expected) == (0, 2, 2)


def test_what_is_refused(grammar, read):
    tree = read(corpus(1))[0].tree
    with pytest.raises(GrammarError, match="not one over dependency trees"):
        find_frames(dsl.load("demo"), tree)
    with pytest.raises(InputError, match="500 words at most"):
        find_frames(grammar, tree * 101)


def test_a_part_of_a_real_corpus(data):
    folder = data / "english/up_ewt"
    train, dev = (read_annotated([folder / f"en_ewt-up-{x}.conllu.gz"]) for x in ("train", "dev"))
    grammar = learn(islice(train, 0, 6000, 4))
    assert scored(grammar, islice(dev, 200)).overall.f1 > 0.7
