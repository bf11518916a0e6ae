import gzip
import json
from random import Random

import pytest

import dsl
from fcg import GrammarError, InputError
from neural import Data, Inventory, mine, read_trees
from neural.clauses import edited, spell
from neural.mining import Verbs
from neural.trees import text_of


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
    )
    frames = [f for tree in read_trees(path, "en_core_web_sm") for f in inventory.frames(tree)]
    assert [frame.construction for frame in frames] == list(inventory.constructions)
    assert frames[1].roles["goal"] == "out of the window"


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
    verbs = Verbs(inventory.entries.values())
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


def test_a_contraction_keeps_its_spelling(tmp_path):
    rows = [
        "1-2 don't _ _ _ _ _ _ _ _",
        "1 do do AUX _ _ 3 aux _ _",
        "2 n't not PART _ _ 3 advmod _ _",
    ]
    rows += ["2.1 x _ _ _ _ _ _ _ _", "3 go go VERB _ _ 0 root _ _"]
    (path := tmp_path / "a.conllu").write_text("\n".join(rows).replace(" ", "\t"))
    assert text_of(next(read_trees(path))) == "don't go"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Just a sentence.", "a.conllu:2: expected CoNLL-U"),
        ("1\ta\ta\tX\tX\t_\t7\troot\t_\t_", "a HEAD in this sentence"),
        ("3\ta\ta\tX\tX\t_\t0\troot\t_\t_", "expected word 1"),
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
