import pytest

import dsl
from dsl.treebanks.trees import TreeWord
from fcg import GrammarError, InputError
from games.frames import learn, read_annotated
from neural import Data, Inventory, mine, read_verbnet
from neural.entries import ENOUGH, read_entries
from neural.evidence import Evidence
from neural.propbank import read_propbank
from neural.verbnet import matches
from tests.games.treebank import corpus

GRAMMAR = """(include "argument-structure/core.cxn")
(argument-structure transitive (act-on theme) (agent verb theme) ((obj ?theme)) ()
  :violations ((objectless (replace verb objectless-verb))))
(argument-structure intransitive (act) (agent verb) ((not (obj ?any))) () :score 0.1)
(verb-use object (transitive) (np verb np etc))
(verb-use alone (intransitive) (np verb))
(verb-class objectless-verb (has alone) (lacks object))
(verb-class leaning-verb (prefers object alone))
"""
CLASS = """<VNCLASS ID="made-up-1"><MEMBERS><MEMBER name="doze"/></MEMBERS>
<THEMROLES><THEMROLE type="Agent"><SELRESTRS><SELRESTR Value="+" type="human"/></SELRESTRS>
</THEMROLE></THEMROLES>
<FRAMES><FRAME><SYNTAX><NP value="Agent"/><VERB/></SYNTAX></FRAME>
<FRAME><SYNTAX><NP value="Agent"/><VERB/>
<NP value="Topic"><SYNRESTRS><SYNRESTR Value="+" type="that_comp"/></SYNRESTRS></NP>
</SYNTAX></FRAME></FRAMES>
<SUBCLASSES><VNSUBCLASS ID="made-up-1-1"><MEMBERS><MEMBER name="hum"/></MEMBERS>
<FRAMES><FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/><PREP value="to | at"/>
<NP value="Recipient"/></SYNTAX></FRAME></FRAMES></VNSUBCLASS></SUBCLASSES></VNCLASS>"""


def grammar(more=""):
    return dsl.loads(GRAMMAR + more, str(dsl.locate("argument-structure")))


@pytest.fixture
def verbnet(tmp_path):
    (tmp_path / "made-up-1.xml").write_text(CLASS)
    return read_verbnet(tmp_path)


def classes(verbnet=None, **counts):
    """From each verb's numbers of uses with an object and without."""
    evidence = Evidence(grammar(), ["transitive", "intransitive"], verbnet)
    for verb, (with_object, alone) in counts.items():
        for entry in ["transitive"] * with_object + ["intransitive"] * alone:
            evidence.count(verb, entry)
    return {n: {v: m.strength for v, m in found.items()} for n, found in evidence.classes().items()}


def test_a_subclass_inherits_frames_and_roles(verbnet):
    def verbs(pattern):
        return [
            v for v, frames in verbnet.items() if any(matches(pattern.split(), f) for f in frames)
        ]

    assert verbs("animate verb") == verbs("np verb clause") == ["doze", "hum"]
    assert verbs("animate verb theme at recipient") == verbs("np verb np etc") == ["hum"]
    assert verbs("np verb np") == verbs("anything verb") == []


def test_a_folder_that_is_not_verbnet_is_refused(tmp_path):
    (tmp_path / "a.xml").write_text("<html/>")
    with pytest.raises(InputError, match="no VerbNet class"):
        read_verbnet(tmp_path)


def test_the_more_often_a_verb_avoids_a_construction_the_stronger_the_evidence():
    found = classes(take=(90, 1), eat=(30, 30), arrive=(0, 200), doze=(0, 6), glorp=(0, 1))
    assert found["objectless-verb"].keys() == {"arrive", "doze"}
    assert 0 < found["objectless-verb"]["doze"] < found["objectless-verb"]["arrive"] < 1


def test_one_slip_does_not_outweigh_many_uses():
    assert "arrive" in classes(take=(90, 1), arrive=(1, 200))["objectless-verb"]


def test_a_preference_is_graded():
    found = classes(take=(98, 0), read=(15, 3), eat=(30, 30))["leaning-verb"]
    assert found == pytest.approx({"take": 0.98, "read": 0.6})


def test_verbnet_speaks_where_the_corpus_is_silent_and_yields_where_it_is_not(verbnet):
    assert classes(verbnet)["objectless-verb"].keys() == {"doze"}
    assert classes(verbnet, take=(90, 1), doze=(20, 20))["objectless-verb"] == {}


def test_listed_verbs_stand_in_only_while_evidence_is_thin():
    def verbs(count):
        names = [f"v{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:count]]
        evidence = Evidence(listing, ["transitive", "intransitive"], None)
        for verb, entry in [("take", "transitive"), *((n, "intransitive") for n in names)] * 30:
            evidence.count(verb, entry)
        return read_entries(listing, evidence.classes())["transitive"].verb_lists()[0]

    listing = grammar("(word-class objectless-verb sleep)")
    assert verbs(2) == ["sleep", "va", "vb"]
    assert len(verbs(ENOUGH)) == ENOUGH
    assert "sleep" not in verbs(ENOUGH)


def test_a_real_sentence_gets_a_verb_that_the_corpus_keeps_from_it(tmp_path):
    def tree(form, lemma, *objects):
        verb = TreeWord(form, lemma, "verb", "VBD", -1, "root")
        nouns = [TreeWord(noun, noun, "noun", "NN", 1, "obj") for noun in objects]
        return [TreeWord("We", "we", "pron", "PRP", 1, "nsubj"), verb, *nouns]

    trees = [tree("bought", "buy", noun) for noun in ("tea", "milk", "rum")]
    trees += [tree("slept", "sleep")] * 20
    summary = mine(trees, Inventory(grammar()), tmp_path, per_verb=2)
    found = Data.load(tmp_path).pairs
    assert len(found) == 2
    for pair in found:
        assert (pair.bad, pair.source) == (pair.good.replace("bought", "slept"), "corpus")
        assert 0 < pair.strength == summary["classes"]["objectless-verb"]["sleep"] < 1


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("(verb-use x (transitiv))", "transitiv is no entry"),
        ("(verb-use x (transitive) (np np))", "patterns like"),
        ("(verb-class x (has objekt))", "the uses are object, alone"),
        ("(verb-class x)", "expected"),
    ],
)
def test_bad_evidence_is_named_before_the_corpus_is_read(tmp_path, form, message):
    with pytest.raises(GrammarError, match=rf"\(verb-\w+ x ...\): .*{message}"):
        mine([], Inventory(grammar(form)), tmp_path)


@pytest.mark.parametrize("relation", ["obl", "obl-agent"])
def test_a_passive_in_propbank_counts_as_its_active(relation):
    grammar = dsl.loads(
        '(def-fcg-cxn break.01 (<- (?w -- (lemma break))) :attributes (:verb "break"'
        f' :valencies ((10 "nsubj-pass.arg1" "{relation}/by.arg0"))))'
    )
    (frame,) = read_propbank(grammar)["break"]
    assert matches(["agent", "verb", "patient"], frame)


def test_a_grammar_learned_from_propbank_gives_frames_too(tmp_path, verbnet):
    (path := tmp_path / "a.conllu").write_text(corpus(400), "utf-8")
    learned = dsl.loads(dsl.dumps(learn(read_annotated([path]))))
    both = read_propbank(learned, verbnet)

    def verbs(pattern):
        return {v for v, frames in both.items() if any(matches(pattern.split(), f) for f in frames)}

    assert verbs("np verb recipient np") == {"give", "send"}
    assert verbs("np verb np to recipient") == {"give", "send", "hum"}
    assert verbs("patient verb") == verbs("agent verb patient") == {"break"}
    assert classes(both)["objectless-verb"].keys().isdisjoint({"break", "send"})
    with pytest.raises(InputError, match="no valencies"):
        read_propbank(dsl.load("demo"))
