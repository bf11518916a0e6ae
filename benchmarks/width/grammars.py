"""The rows for writing and running a grammar."""

from __future__ import annotations

import re
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

import dsl
import games
import games.frames
from benchmarks.ambiguity import sentence as ambiguous_sentence
from benchmarks.editor import Editor
from benchmarks.engine import lexicon
from benchmarks.timing import NP_PP, clevr_data
from benchmarks.width.cases import (
    Case,
    feature,
    written,
)
from dsl.checking.checker import check
from games.clevr import WORLD, make_scene, read_questions
from irl import Composer, Goal
from workbench.pages.trace import trace_page

AMBIGUOUS = NP_PP.with_name("ambiguous.cxn")


def each_line(grammar: str | Path, command: str, lines: list[str], what: str) -> Case:
    function = getattr(dsl.load(grammar), command)
    size, repl = f"{len(lines):,} {what}", [grammar, *lines]
    return Case(size, lambda: sum(map(bool, map(function, lines))), [command, grammar], lines, repl)


# Large grammars


def large(folder: Path, scale: int) -> tuple[Path, str]:
    """A grammar in which every construction is written out in full, and its size."""
    grammar = dsl.loads(NP_PP.read_text("utf-8") + lexicon(500 * scale))
    dsl.dump(grammar, path := folder / "large.cxn")
    return path, f"{len(grammar):,} constructions"


def opened(path: Path, size: str) -> Case:
    return Case(size, lambda: dsl.load(path), ["comprehend", path, "the w1"], repl=[path])


@feature
def load(folder: Path, scale: int) -> Case:
    return opened(*large(folder, scale))


@feature
def load_table(folder: Path, scale: int) -> Case:
    written(folder / "nouns.csv", ["name", *(f"w{i}" for i in range(500 * scale))])
    rows = '(for-each (name) (table "nouns.csv") (noun $name))'
    path = written(folder / "table.cxn", [NP_PP.read_text("utf-8"), lexicon(0), rows])
    return opened(path, f"{500 * scale:,} rows")


@feature
def convert(folder: Path, scale: int) -> Case:
    path, size = large(folder, scale)
    command, typed = ["convert", path, folder / "a.cxn"], f":save {folder / 'b.cxn'}"
    return Case(
        size, lambda: dsl.dump(dsl.load(path), folder / "c.cxn"), command, (), [path, typed]
    )


@feature
def checker(folder: Path, scale: int) -> Case:
    path, size = large(folder, scale)
    return Case(size, lambda: check(path), ["check", path], repl=[path, ":check"])


@feature
def define(folder: Path, scale: int) -> Case:
    path, size = large(folder, scale)
    typed = [f'(def-phrase n{i} :meaning ((n{i} ?x)) :form ("n{i}"))' for i in range(100)]
    grammar = dsl.load(path)

    def add() -> object:
        return [grammar.add(cxn) for text in typed for cxn in dsl.loads(text)]

    return Case(f"100 more on {size}", add, repl=[path, *typed])


@feature
def lsp(folder: Path, scale: int) -> Case:
    path, size = large(folder, scale)

    def edit() -> None:
        editor, end = Editor(folder=folder), {"line": 10**6, "character": 0}
        editor.open(path)
        for key in '(def-phrase owl :form ("owl"))':
            editor.change(path, key, {"start": end, "end": end})
        editor.quit()

    return Case(f"30 keystrokes on {size}", editing=edit)


@feature
def links(folder: Path, scale: int) -> Case:
    random, words, slots = Random(0), 100 * scale, 100
    text = [
        f'(def-phrase w{i} :features ((cat w{i}) (args (?x))) :meaning ((w{i} ?x)) :form ("w{i}"))'
        for i in range(words)
    ]
    text += [
        f"(def-phrase p{j} :meaning ((p{j} ?x ?y))"
        f' :form ((?a (cat s{j}) (args (?x))) "p{j}" (?b (cat s{j}) (args (?y)))))'
        for j in range(slots)
    ]
    fillers = [random.sample(range(words), words // 2) for _ in range(slots)]
    text += [f"(link w{i} s{j})" for j in range(slots) for i in fillers[j]]
    lines = [
        f"w{random.choice(fillers[j])} p{j} w{random.choice(fillers[j])}"
        for j in random.choices(range(slots), k=200)
    ]
    what = f"sentences, {words * slots // 2:,} links"
    return each_line(written(folder / "links.cxn", text), "comprehend", lines, what)


# Many inputs


@cache
def all_questions() -> list[str]:
    found = read_questions(clevr_data() / "val_questions_more.json.gz", labels=False)
    return [question.text for question in found]


def questions(count: int) -> list[str]:
    return Random(9).sample(all_questions(), count)


@feature
def comprehend(folder: Path, scale: int) -> Case:
    return each_line("clevr", "comprehend", questions(100 * scale), "CLEVR questions")


@feature
def formulate(folder: Path, scale: int) -> Case:
    grammar = dsl.load("clevr")
    meanings = [str(grammar.comprehend(text).meaning) for text in questions(100 * scale)]
    return each_line("clevr", "formulate", meanings, "CLEVR meanings")


@feature
def ask(folder: Path, scale: int) -> Case:
    grammar, scene, lines = dsl.load("clevr"), make_scene(Random(0)), questions(100 * scale)
    return Case(
        f"{len(lines):,} CLEVR questions",
        lambda: [games.ask(grammar, text, scene).answer for text in lines],
        ["ask", "clevr"],
        lines,
        ["clevr", *(f":ask {text}" for text in lines)],
    )


@feature
def characters(folder: Path, scale: int) -> Case:
    nouns = ["ev", "evlerimiz", "çocuk", "kızlar", "köpeğim", "kuşlar"]
    places = ["okula", "köprüde", "odanızda", "evlerimizden", "evlar"]
    verbs, random = ["geldi", "gidecek", "uyumayacak", "gelmedik"], Random(0)
    lines = [" ".join(map(random.choice, (nouns, places, verbs))) for _ in range(100 * scale)]
    return each_line("turkish", "comprehend", lines, "Turkish word strings")


@feature
def repairs(folder: Path, scale: int) -> Case:
    """In each question, a word of four letters or more has lost one."""
    asking = "(:repairs (near-spelling 1) (guess-word 2) (skip-word 3))"
    text = dsl.dumps(dsl.load("clevr")).replace("(:parse-", f"{asking} (:parse-", 1)
    assert asking in text
    random, lines = Random(0), []
    for question in questions(10 * scale):
        at = random.randrange(*random.choice([*re.finditer(r"\w{4,}", question)]).span())
        lines.append(question[:at] + question[at + 1 :])
    return each_line(written(folder / "a.cxn", [text]), "comprehend", lines, "misspelled questions")


def ambiguous(count: int) -> tuple[list[str], str]:
    lines = [" ".join(ambiguous_sentence(Random(100 + i), 15, 0.2)) for i in range(count)]
    return lines, f"{count:,} ambiguous sentences of 15 words"


@feature
def count(folder: Path, scale: int) -> Case:
    (lines, size), grammar = ambiguous(20 * scale), dsl.load(AMBIGUOUS)
    return Case(
        size,
        lambda: [grammar.comprehend_all(line).count() for line in lines],
        ["comprehend", AMBIGUOUS, "--count"],
        lines,
        [AMBIGUOUS, *(f":count {line}" for line in lines)],
    )


@feature
def best(folder: Path, scale: int) -> Case:
    (lines, size), grammar = ambiguous(20 * scale), dsl.load(AMBIGUOUS)
    return Case(
        f"5 each of {size}",
        lambda: [list(islice(grammar.comprehend_all(line), 5)) for line in lines],
        ["comprehend", AMBIGUOUS, "--best", 5],
        lines,
    )


@feature
def test_table(folder: Path, scale: int) -> Case:
    written(folder / "tests.tsv", ["utterance", *(lines := questions(100 * scale))])
    text = [dsl.dumps(dsl.load("clevr")), '(def-tests (table "tests.tsv"))']
    path = written(folder / "tested.cxn", text)
    return Case(f"{len(lines):,} CLEVR questions", None, ["test", path], repl=[path, ":test"])


@feature
def profile(folder: Path, scale: int) -> Case:
    lines = questions(100 * scale)
    return Case(f"{len(lines):,} CLEVR questions", None, ["profile", "clevr"], lines)


@feature
def trace(folder: Path, scale: int) -> Case:
    places = ["in the park", "on the hill", "near the tree", "by the lake", "behind the house"]
    sentence = " ".join(["the man sees the dog", *places[: 3 if scale == 1 else 5]])
    grammar = dsl.load(NP_PP)
    size = f"{grammar.comprehend_all(sentence).count()} readings"
    command = ["comprehend", NP_PP, sentence, "--all", "--trace", folder / "a.html"]
    typed = [NP_PP, sentence, f":trace {folder / 'b.html'}"]
    return Case(size, lambda: trace_page(grammar, sentence, every=True), command, repl=typed)


@feature
def compose(folder: Path, scale: int) -> Case:
    scenes = [make_scene(Random(seed)) for seed in range(20 * scale)]

    def first_programs() -> None:
        for scene in scenes:
            list(islice(Composer(WORLD.ontology).compose(Goal(["number"], [scene], [2])), 1))

    typed = [line for seed in range(len(scenes)) for line in (f":scene {seed}", ":compose 2")]
    return Case(f"{len(scenes)} scenes", first_programs, repl=["clevr", *typed])
