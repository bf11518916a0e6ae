"""A damaged corpus, meaning or table is read, or refused with its place. A sound one reads back."""

import csv
import gzip
import io
import json
import re
from contextlib import suppress
from random import Random

import pytest

import dsl
from dsl import Notation
from dsl.treebanks.conllu import read_conllu
from dsl.treebanks.frames import role_words
from dsl.treebanks.units import FEATURES, features_of
from fcg import InputError
from fcg.logic import equivalent
from games.clevr import ONTOLOGY, make_scene, network, read_questions, read_scenes
from games.clevr.scene import AXES
from irl import Program, ProgramError
from tests.dsl.test_fuzz import mutated_json

CASES = 200
MEANINGS = {
    "predicates": ['((dog ?x) (name ?x "Rex; sr") (age ?x 3))', "(big a) (cat a)"],
    "penman": [
        '(w / want-01 :ARG0 (b / boy~e.1 :name "Al") :ARG1 (g / go-02 :ARG0 b :polarity -))',
        "(s / sum :term1 1 :term2 (n / number :ARG1-of (k / know)))",
    ],
    "term": [
        "answer(city(loc_2(stateid('new york'), _)))",
        "eat ( agent = * cat , to = -(-(Al(of=+(x(y=z))))) )",
    ],
    "sequence": ["TURN JUMP JUMP", "A ; B | C , D"],
}
STRAYS = [*"()\"'\\/:~,;|=*+-#.\t\n\r \0\x85é狗", "()", "nil", "?x", "1e999", "9" * 30, "\ufeff"]
STRAYS += [":term0", ":instance", "-of", "quoted", "λa.", "\\ud800", "_", "1-2", "0", "Y"]
UTTERANCES = ["the dog runs", "well, yes", 'say "hi" now', "a; b", "é | ü", "=1+1", "it's 3,5"]
CONLLU = """# sent_id = a
1-2|Don't|_|_|_|_|_|_|_|_|_|_
1|Do|do|AUX|VB|_|3|aux|_|_|_|_
2|n't|not|PART|RB|_|3|advmod|_|_|_|ARGM-NEG
3|go|go|VERB|VB|VerbForm=Inf|0|root|_|SpaceAfter=No|go.02|V
3.1|go|go|VERB|_|_|_|_|_|_|_|_
4|!|!|PUNCT|.|_|3|punct|_|_|_|_

1|Sie|sie|PRON|_|_|2|nsubj|_|_|A0
2|geht|gehen|VERB|_|_|0|root|Y|go.01|_
""".replace("|", "\t")


def damaged(text, r):
    parts = re.findall(r"\w+|.", text, re.S)
    for _ in range(r.choice([1, 1, 2, 4])):
        at = r.randrange(len(parts) + 1)
        new = r.choice([[], [r.choice(STRAYS)], [r.choice(STRAYS)], r.sample(parts, 1)])
        parts[at : at + r.choice([0, 1, 1, 2])] = new
        parts = parts or [""]
    return "".join(parts)


def saved(folder, name, text, r, harm=False):
    """Plain or gzipped, with either line end. `harm` may cut it short or change a byte."""
    content = (
        r.choice(["", "\ufeff"]).encode() + text.replace("\n", r.choice(["\n", "\r\n"])).encode()
    )
    if r.random() < 0.3:
        name, content = f"{name}.gz", gzip.compress(content, mtime=0)
    if harm and content and r.random() < 0.2:
        at = r.randrange(len(content))
        content = content[:at] + r.choice([b"", r.randbytes(1) + content[at + 1 :]])
    (path := folder / name).write_bytes(content)
    return path


def corpus(r):
    """The name and text of a file of pairs, and the pairs."""
    meanings = MEANINGS[r.choice([*MEANINGS])]
    pairs = [(r.choice(UTTERANCES), r.choice(meanings)) for _ in range(r.randint(1, 6))]
    if (kind := r.choice(["tsv", "csv", "jsonl"])) == "jsonl":
        lines = [json.dumps({"utterance": a, "meaning": b}) for a, b in pairs]
        return "pairs.jsonl", "\n".join(lines), pairs
    rows = [[*pair, *["note"] * (r.random() < 0.2)] for pair in pairs]
    rows = [["utterance", "meaning"]] * r.randrange(2) + rows
    if kind == "tsv":
        return "pairs.tsv", "\n".join(map("\t".join, rows)), pairs
    quoting = csv.QUOTE_MINIMAL if rows[0][0] == "utterance" else csv.QUOTE_ALL
    text = io.StringIO()
    csv.writer(text, delimiter=r.choice(",;"), quoting=quoting, lineterminator="\n").writerows(rows)
    return "pairs.csv", text.getvalue(), pairs


def sound_pairs(folder, r):
    name, text, pairs = corpus(r)
    found = dsl.read_pairs(saved(folder, name, text, r))
    assert [(pair.utterance, pair.written) for pair in found.pairs] == pairs, text


def damaged_pairs(folder, r):
    name, text, _ = corpus(r)
    found = dsl.read_pairs(path := saved(folder, name, damaged(text, r), r, harm=True))
    assert found.pairs
    assert all(fault.startswith(f"{path}:") for fault in found.faults)
    for pair in found.pairs:
        assert pair.utterance.encode()
        assert pair.written.encode()


def damaged_meaning(folder, r):
    notation = Notation(r.choice([*MEANINGS]), r.choice([(), ("spaced", "double-quotes")]))
    text = damaged(r.choice(MEANINGS[notation.name]), r)
    try:
        written = notation.write(meaning := notation.read(text))
    except InputError:
        return
    try:
        again = notation.read(written)
    except InputError as error:
        raise AssertionError((text, written)) from error
    assert equivalent(again, meaning), (text, written)


def damaged_table(folder, r):
    text = 'Fruit\nname;grams;note\nfig;1.286,5;\n\nplum;3,5;"a; b"\nkiwi;70;x\n'
    path = saved(folder, "t.csv", damaged(text.replace(";", r.choice(";\t")), r), r, harm=True)
    table = dsl.read_table(path)
    assert {len(row.cells) for row in table.rows} <= {len(table.header.cells)}
    dsl.read_numbers(table, range(len(table.header.cells)))


def damaged_treebank(folder, r):
    path = saved(folder, "t.conllu", damaged(CONLLU, r), r, harm=True)
    for tree, frames, _ in read_conllu(path, propbank=True):
        assert any(word.head == -1 for word in tree)
        assert {*map(len, features_of(tree, sorted(FEATURES)))} == {len(tree)}
        for frame in frames or ():
            assert len(role_words(tree, frame)) == len(frame.roles)


def damaged_json(folder, data, r):
    data = json.loads(json.dumps(data))
    text = json.dumps(mutated_json(data, r)) if r.random() < 0.7 else damaged(json.dumps(data), r)
    return saved(folder, "d.json", text, r, harm=True)


def damaged_scenes(folder, r):
    scene = {"image_index": r.choice([0] * 9 + ["9" * 400]), "objects": make_scene(r).objects[:2]}
    rows = dict.fromkeys(AXES, ((1,), ()))
    scene |= r.choice([{"directions": AXES}, {"relationships": rows}])
    path = damaged_json(folder, {"scenes": [scene]}, r)
    for scene in read_scenes(path).values():
        assert len(str(scene).splitlines()) >= len(scene.objects)
        assert all(len(rows) == len(scene.objects) for rows in scene.related.values())


def damaged_questions(folder, r):
    steps = [("scene", []), ("filter_color", ["red"]), ("unique", []), ("query_size", [])]
    program = [
        {"function": name, "inputs": [i - 1] * (i > 0), "value_inputs": values}
        for i, (name, values) in enumerate(steps)
    ]
    question = {"question": "How big?", "image_index": 0, "answer": "small", "program": program}
    for found in read_questions(damaged_json(folder, {"questions": [question]}, r)):
        assert type(found.text) is str
        with suppress(InputError, ProgramError):
            Program(network(found.program or ()), ONTOLOGY).answers(make_scene(r))


DAMAGED = [damaged_pairs, damaged_meaning, damaged_table, damaged_treebank]
DAMAGED += [damaged_scenes, damaged_questions]


def test_sound_pairs_are_read_as_they_were_written(tmp_path):
    for seed in range(CASES):
        sound_pairs(tmp_path, Random(seed))


@pytest.mark.parametrize("case", DAMAGED)
def test_damaged_data_is_read_or_refused_with_its_place(tmp_path, case):
    for seed in range(CASES):
        try:
            case(tmp_path, Random(seed))
        except InputError as error:
            assert str(error).startswith(str(tmp_path)), seed


@pytest.mark.parametrize(
    "text",
    [
        'where is\tloc(a, b)\n"two\nlines"\tf(a, b)\n',
        'where is\tloc(a, b)\n"two\tcells"\tf(a, b)\n',
        '"where\tloc(a, b)\nthere"\tf(a, b)\n',
        "where, now\tloc(a, b)\tnote\nthere, then\tf(a, b)\n",
        "lf\tsentence\nloc(a, b)\twhere\nf(a, b)\tthere\n",
    ],
)
def test_the_meanings_of_an_unusual_tsv_file_are_found(tmp_path, text):
    (path := tmp_path / "p.tsv").write_text(text)
    assert [pair.written for pair in dsl.read_pairs(path).pairs] == ["loc(a, b)", "f(a, b)"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.tsv", "loc(a)\twhere is a\n", "p.tsv:1: the meanings seem to be in column 1"),
        ("p.tsv", "7\twhere is a\tloc(a)\n", "p.tsv:1: the meanings seem to be in column 3"),
        ("p.tsv", "id\tsentence\tlf\n7\tgo\tGO\n", 'p.tsv:1: .* column called "meaning"'),
        ("p.tsv", "a\0\t\0b\0", "p.tsv:1: this is not utf-8 text"),
        ("p.tsv", "\n" * 5_000_001, "at most 5,000,000 lines"),
        ("p.tsv", "a\t" + "B " * 51_000, "p.tsv:1: .* 100,000 characters"),
        ("p.csv", "a,b\nc," + "d" * 200_000, "p.csv:2: a cell may hold 131,072"),
        ("p.jsonl", '{"utterance": "\\ud800", "meaning": "a"}', "p.jsonl:1: .* surrogate"),
        ("t.conllu", "#\n" * 10_001, "t.conllu:1: .* 10,000 lines"),
        ("t.conllu", "#\n" + "a" * (17 << 20), "t.conllu:2: a line may hold 16 MB"),
    ],
    ids=range(10),
)
def test_refusals_name_their_cause(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_conllu(path) if name == "t.conllu" else dsl.read_pairs(path))
