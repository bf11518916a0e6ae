import gzip
import json
from dataclasses import replace
from random import Random

import pytest

import dsl
from dsl.treebanks.trees import TreeWord, text_of
from fcg import GrammarError, InputError
from fcg.logic import Text
from neural import Data, Inventory, mine, read_trees
from neural.clauses import edited, spell
from neural.english import lemmas, lemmatised
from neural.entries import Edit
from neural.fillers import Fillers, Member
from neural.splits import VerbSplits


def test_frames_and_their_roles(inventory, corpus):
    assert [list(map(str, inventory.frames(tree))) for tree in read_trees(corpus)] == [
        ["TRANSFER give(agent: She, recipient: him, theme: the book)"],
        ["CAUSE-MOVE kick(agent: He, theme: the ball, goal: into the net)"],
        ["CAUSE-BECOME wipe(patient: the table, result: clean)"],
        ["MANNER-MOTION dance(agent: She, path: across the stage)"],
        ["ATTEMPTED-ACTION shoot(agent: She, target: at the deer)"],
        *[[]] * 4,
    ]


def test_raw_text_is_recast_as_universal_dependencies(inventory, tmp_path):
    pytest.importorskip("en_core_web_sm")
    path = tmp_path / "text.txt"
    path.write_text(
        "She gave him\nthe book.\nHe threw the ball out of the window.\nHe wiped the table clean."
        "\nHe fought his way through the crowd.\nShe shot at the deer.\n"
        "She told him about it.\nI read the book she gave him.\n"
    )
    frames = [f for tree in read_trees(path, "en_core_web_sm") for f in inventory.frames(tree)]
    expected = [*inventory.constructions, "ditransitive", "ditransitive"]
    assert [frame.construction for frame in frames] == expected
    assert frames[1].roles["goal"] == "out of the window"


def test_the_wide_inventory_takes_what_the_five_leave(inventory, wide, corpus):
    trees = list(read_trees(corpus))
    five, nine = ([[f.construction for f in i.frames(t)] for t in trees] for i in (inventory, wide))
    assert nine[:5] == five[:5]
    assert nine[5:] == [["intransitive"], ["transitive"], ["transitive"], []]


@pytest.mark.parametrize(
    ("rows", "entry"),
    [
        ("she PRON 2 nsubj, laugh VERB 0 root", "intransitive"),
        ("door NOUN 2 nsubj, open VERB 0 root", "causative-inchoative"),
        ("she PRON 2 nsubj, open VERB 0 root, door NOUN 2 obj", "causative"),
        ("storm NOUN 2 nsubj, hit VERB 0 root, us PRON 2 obj", "transitive-by-thing"),
        ("it PRON 3 nsubj:pass, be AUX 3 aux:pass, see VERB 0 root", "passive"),
        ("book NOUN 0 root, she PRON 3 nsubj, buy VERB 1 acl:relcl", None),
    ],
)
def test_the_constructions_of_the_plain_clause(wide, tmp_path, rows, entry):
    words = enumerate(map(str.split, rows.split(", ")), 1)
    path = conllu(tmp_path, *(f"{n} {w} {w} {upos} _ {h} {r}" for n, (w, upos, h, r) in words))
    assert [f.entry.name for f in wide.frames(next(read_trees(path)))] == [entry] * bool(entry)


def test_a_clause_is_cut_out_of_its_sentence(wide, tmp_path):
    rows = ["1 Because because SCONJ IN 3 mark", "2 it it PRON PRP 3 nsubj"]
    rows += ["3 rained rain VERB VBD 6 advcl", "4 , , PUNCT , 6 punct", "5 we we PRON PRP 6 nsubj"]
    rows += ["6 took take VERB VBD 0 root", "7 taxis taxi NOUN NNS 6 obj"]
    rows += ["8 and and CCONJ CC 9 cc", "9 read read VERB VBD 6 conj"]
    frames = wide.frames(next(read_trees(conllu(tmp_path, *rows))))
    assert [spell(frame.clause()) for frame in frames] == ["It rained.", "We took taxis."]


def test_a_tense_brings_its_auxiliaries_and_an_empty_filler_is_left_out(wide):
    fillers = {"patient": "it", "tense": "has been VBN", "verb": "take", "agent": Text("")}
    assert spell(wide.formulate(wide.entries["passive"], fillers)) == "It has been taken."


def test_formulation_orders_the_slots_and_supplies_fixed_words(inventory):
    fillers = {"target": "the rope", "verb": "tug", "agent": "the boy"}
    clause = inventory.formulate(inventory.entries["conative"], fillers)
    assert spell(clause) == "The boy tugged at the rope."


def test_edits(inventory, corpus):
    (frame,) = inventory.frames(next(read_trees(corpus)))
    violations = {violation.name: violation for violation in frame.entry.violations}

    def apply(clause, edits):
        return edited(clause, edits, Random(0), lambda verb: verb == "donate")

    bad = apply(frame.clause(), violations["to-only-verb"].edits)
    assert spell(bad) == "She donated him the book."
    assert spell(apply(bad, violations["to-only-verb"].repair)) == "She donated the book to him."
    assert spell(apply(frame.clause(), violations["theme-first"].edits)) == "She gave the book him."
    assert apply(frame.clause(), violations["saying-verb"].edits) is None


def test_no_verb_is_in_two_splits(pairs, inventory):
    verbs = VerbSplits(inventory.entries.values())
    assert all(verbs.split(verb) == pair.split for pair in pairs.pairs for verb in pair.verbs)
    assert all(verbs.split(f["verb"]) == "train" for s in pairs.sentences for f in s.frames)
    assert len({(pair.construction, pair.split) for pair in pairs.pairs}) == 15


def test_generated_pairs_are_marked_and_fill_the_gap(pairs, corpus):
    texts = set(map(text_of, read_trees(corpus)))
    assert {p.good for p in pairs.pairs if p.source == "corpus"} <= texts
    assert {p.source for p in pairs.pairs} == {"corpus", "generated"}
    assert len(pairs.split("train")) == 5 * 30
    assert all(pair.good != pair.bad for pair in pairs.pairs)


def test_a_file_as_windows_saves_it_gives_the_same_data(pairs, corpus, inventory, tmp_path):
    text = "\ufeff" + corpus.read_text().rstrip().replace("\n\n", "\n\n\n").replace("\n", "\r\n")
    (path := tmp_path / "CORPUS.CONLLU.GZ").write_bytes(gzip.compress(text.encode()))
    mine(read_trees(path), inventory, tmp_path / "data", at_least=30)
    assert Data.load(tmp_path / "data") == pairs


def conllu(folder, *rows):
    """A corpus of one sentence, from rows of ID FORM LEMMA UPOS XPOS HEAD DEPREL."""
    lines = []
    for row in rows:
        *front, head, relation = [*row.split(), *"_____"][:7]
        lines.append("\t".join([*front, "_", head, relation, "_", "_"]))
    (path := folder / "a.conllu").write_text("\n".join(lines))
    return path


def test_a_contraction_keeps_its_spelling_in_both_sentences_of_a_pair(inventory, tmp_path):
    rows = ["1 We we PRON PRP 4 nsubj", "2-3 won't", "2 will will AUX MD 4 aux"]
    rows += ["3 not not PART RB 4 advmod", "4 lend lend VERB VB 0 root", "5 him he PRON PRP 4 iobj"]
    path = conllu(tmp_path, *rows, "6 tools tool NOUN NNS 4 obj")
    mine(read_trees(path), inventory, tmp_path / "data", at_least=0)
    found = Data.load(tmp_path / "data").pairs
    assert {pair.good for pair in found} == {"We won't lend him tools"}
    assert all(pair.bad.startswith("We won't ") for pair in found)


@pytest.mark.parametrize("forms", [("gim", "me"), ("give", "me")])
def test_no_edit_cuts_into_a_token(inventory, tmp_path, forms):
    rows = ["1-2 gimme", f"1 {forms[0]} give VERB VB 0 root", f"2 {forms[1]} I PRON PRP 1 iobj"]
    path = conllu(tmp_path, *rows, "3 tea tea NOUN NN 1 obj")
    summary = mine(read_trees(path), inventory, tmp_path / "data", at_least=0)
    assert summary["constructions"]["ditransitive"]["matches"] == 1
    assert Data.load(tmp_path / "data").pairs == []


def test_a_corpus_without_lemmas_gives_the_same_data(pairs, corpus, inventory, tmp_path):
    trees = [[replace(word, lemma="") for word in tree] for tree in read_trees(corpus)]
    mine(trees, inventory, tmp_path, at_least=30)
    assert Data.load(tmp_path).pairs == pairs.pairs


def test_a_form_of_two_verbs_counts_as_both():
    found = TreeWord("found", "", "verb", "", -1, "root")
    assert set(lemmas(found)) == {"find", "found"}
    assert lemmatised([replace(found, xpos="VB")])[0].lemma == "found"


def test_features_stand_in_for_a_missing_xpos(corpus, inventory):
    past = ("Tense=Past", "VerbForm=Fin")
    tree = [replace(word, xpos="", features=past) for word in next(read_trees(corpus))]
    (frame,) = inventory.frames(tree)
    edit = Edit("replace", ("verb",), Fillers(("verb",), {("sleep",): Member()}))
    assert spell(edited(frame.clause(), [edit], Random(0), bool)) == "She slept him the book."


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Just a sentence.", "a.conllu:2: expected CoNLL-U"),
        ("", "no sentences"),
    ],
)
def test_a_bad_corpus_leaves_earlier_data_whole(corpus, inventory, tmp_path, line, message):
    mine(read_trees(corpus), inventory, tmp_path / "data", at_least=0)
    before = Data.load(tmp_path / "data")
    (path := tmp_path / "a.conllu").write_text(f"# text\n{line}\n")
    with pytest.raises(InputError, match=message):
        mine(read_trees(path), inventory, tmp_path / "data")
    assert Data.load(tmp_path / "data") == before


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        (":weight 0", "above 0"),
        (":violation ()", "did you mean :violations"),
        (":violations ((x (drop goal)))", "goal is not one of its slots"),
        (":violations ((x (shuffle theme)))", "is no edit"),
        (":violations ((x (replace verb verbz)))", "verbz is no word class"),
        (':vocabulary ((((agent theme) "a")))', "fillers for 2"),
        (":violations ((x (replace verb give)))", "give is no word class"),
        (':vocabulary (((tense "has")))', "must end in one of VB"),
        (":variant-of other", "no main entry"),
    ],
)
def test_a_bad_entry_is_located(attributes, message):
    text = f"""(include "argument-structure/core.cxn") (word-class giving give)
    (argument-structure plain (act theme) (agent verb theme) ((obj ?theme)) () {attributes})"""
    with pytest.raises(GrammarError, match=message) as error:
        Inventory(dsl.loads(text, str(dsl.locate("argument-structure"))))
    assert error.value.position.line == 2


def test_the_first_format_of_data_still_loads(tmp_path):
    summary = {"format": "holophrase-neural-data", "version": 1}
    summary["constructions"] = {"way": {"prior": 0.1}}
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    (tmp_path / "sentences.jsonl").write_text('{"text": "Hi.", "frames": [], "split": "train"}')
    (tmp_path / "pairs.jsonl").write_text(
        '{"construction": "way", "good": "A.", "bad": "B.", "violation": "v", "verbs": ["a", "a"],'
        ' "split": "test", "source": "generated", "instance": true}'
    )
    assert Data.load(tmp_path).split("test")[0].bad == "B."
    (tmp_path / "summary.json").write_text(json.dumps(summary | {"version": 2}))
    with pytest.raises(InputError, match="version 2"):
        Data.load(tmp_path)
