"""The rows for corpora and games."""

from __future__ import annotations

import gzip
import json
import re
import shutil
from functools import cache, partial
from itertools import islice, repeat
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import dsl
import games
import games.frames
from benchmarks.timing import NP_PP, clevr_data, data, np_pp_sentence
from benchmarks.width.cases import (
    FEATURES,
    Case,
    feature,
    run_fcg,
    written,
)
from dsl.treebanks import spacy
from dsl.treebanks.conllu import read_conllu
from dsl.treebanks.frames import find_frames
from dsl.treebanks.trees import text_of
from games.clevr import read_questions
from workbench import report
from workbench.games import elicitation

# Learning and evaluating


def pairs(folder: Path, count: int) -> Path:
    grammar, random = dsl.load(NP_PP), Random(5)
    sentences = (np_pp_sentence(random, random.randint(5, 11)) for _ in repeat(None))
    texts = islice((x for x in sentences if not re.search(r"\b(old|big) (old|big)", x)), count)
    return written(folder / "pairs.tsv", [f"{x}\t{grammar.comprehend(x).meaning}" for x in texts])


def answered(folder: Path, count: int) -> list[Any]:
    """A file of questions with their answers, and the option that names their scenes."""
    found = islice(read_questions(clevr_data() / "train_questions.json.gz"), count)
    entries = [
        {"question": question.text, "answer": question.answer, "image_index": question.scene}
        for question in found
    ]
    path = written(folder / "questions.json", [json.dumps({"questions": entries})])
    return [path, "--scenes", clevr_data() / "train_scenes.json.gz"]


def learned(path: Path, size: str) -> Case:
    return Case(size, lambda: games.learn(path), ["learn", path, "--out", path.parent / "out"])


@feature
def learn_pairs(folder: Path, scale: int) -> Case:
    return learned(pairs(folder, 50 * scale), f"{50 * scale:,} generated pairs")


@feature
def learn_turkish(folder: Path, scale: int) -> Case:
    with gzip.open(data() / "pairs/geoquery/multilingual/geo250.jsonl.gz") as file:
        entries = [json.loads(line) for line in islice(file, 15 * scale)]
    path = written(folder / "pairs.tsv", [f"{x['tr']}\t{x['funql']}" for x in entries])
    return learned(path, f"{len(entries)} pairs of GeoQuery")


@feature
def learn_answers(folder: Path, scale: int) -> Case:
    command = ["learn", *answered(folder, 100 * scale), "--out", folder / "out"]
    return Case(f"{100 * scale:,} CLEVR questions", None, command)


@feature
def evaluate_pairs(folder: Path, scale: int) -> Case:
    path, grammar = pairs(folder, 50 * scale), dsl.load(NP_PP)
    size = f"{50 * scale:,} generated pairs"
    return Case(size, lambda: games.evaluate(grammar, path), ["evaluate", NP_PP, path])


@feature
def evaluate_answers(folder: Path, scale: int) -> Case:
    (path, option, scenes), grammar = answered(folder, 50 * scale), dsl.load("clevr")
    size, command = f"{50 * scale:,} CLEVR questions", ["evaluate", "clevr", path, option, scenes]
    return Case(size, lambda: games.evaluate(grammar, path, scenes), command)


# Frames


def treebank(folder: Path, part: str, count: int) -> Path:
    with gzip.open(data() / f"english/up_ewt/en_ewt-up-{part}.conllu.gz", "rt") as file:
        blocks = file.read().strip().split("\n\n")
    return written(folder / f"{part}.conllu", [f"{x}\n" for x in Random(9).sample(blocks, count)])


@cache
def frames_grammar() -> str:
    with TemporaryDirectory() as folder:
        sentences = games.frames.read_annotated([treebank(Path(folder), "train", 2000)])
        return dsl.dumps(games.frames.learn(list(sentences)))


def on_trees(folder: Path, scale: int, verb: str, *options: Any) -> Case:
    path, trees = (
        written(folder / "a.cxn", [frames_grammar()]),
        treebank(folder, "test", 100 * scale),
    )
    return Case(f"{100 * scale:,} trees", None, [verb, path, *options, trees], cached=path)


@feature
def learn_frames(folder: Path, scale: int) -> Case:
    path = treebank(folder, "train", 100 * scale)
    return Case(
        f"{100 * scale:,} trees",
        lambda: games.frames.learn(list(games.frames.read_annotated([path]))),
        ["learn", path, "--out", folder / "out"],
    )


@feature
def conllu(folder: Path, scale: int) -> Case:
    case = on_trees(folder, scale, "comprehend", "--json", "--conllu")
    grammar, trees = dsl.load(case.cached), case.command[-1]
    case.python = lambda: [find_frames(grammar, x.tree) for x in read_conllu(trees)]
    return case


@feature
def raw_text(folder: Path, scale: int) -> Case:
    path = written(folder / "a.cxn", [frames_grammar()])
    lines = [text_of(x.tree) for x in read_conllu(treebank(folder, "test", 30 * scale))]
    text = written(folder / "a.txt", [f"{line}\n" for line in lines])
    grammar, parser = dsl.load(path), spacy.parser(spacy.DEFAULT)
    return Case(
        f"{len(lines):,} sentences",
        lambda: [find_frames(grammar, x.tree) for x in parser.sentences(text)],
        ["comprehend", path, "--text", text],
        repl=[path, *(f":parse {line}" for line in lines)],
        cached=path,
    )


@feature
def find(folder: Path, scale: int) -> Case:
    return on_trees(folder, scale, "find", "--role", "ARG2", "--csv")


@feature
def evaluate_frames(folder: Path, scale: int) -> Case:
    return on_trees(folder, scale, "evaluate")


@feature
def mine(folder: Path, scale: int) -> Case:
    import neural

    corpus = treebank(folder, "train", 300 * scale)
    inventory = neural.Inventory(dsl.load("argument-structure"))
    return Case(
        f"{300 * scale:,} trees, `--at-least 300`",
        lambda: neural.mine(neural.read_trees(corpus), inventory, folder / "a", at_least=300),
        ["neural", "mine", corpus, "--at-least", 300, "--out", folder / "b"],
    )


# Games


def play(game: str, folder: Path, scale: int) -> Case:
    command = ["play", game, "--games", 100 * scale, "--seed", 77, "--out", folder / "played"]
    return Case(f"{100 * scale:,} games", None, command)


FEATURES |= {x: partial(play, x) for x in ("naming", "elicitation", "reference", "grounded")}


@feature
def game_report(folder: Path, scale: int) -> Case:
    """Resuming a finished experiment only writes its report again."""
    out = folder / "finished"
    run_fcg(["play", "elicitation", "--games", 500, "--set", "tests=0", "--out", out])
    for k in range(1, scale):
        shutil.copytree(out / "run-0", out / f"run-{k}")
    plan = json.loads((out / "experiment.json").read_text())
    plan["options"]["runs"] = scale
    (out / "experiment.json").write_text(json.dumps(plan))
    summary = json.loads((out / "summary.json").read_text())

    def write() -> str:
        runs = [report.SavedRun(out / f"run-{k}", {}) for k in range(scale)]
        return report.page(summary, elicitation.sections(runs))

    size = f"{scale} run{'s' * (scale > 1)} of 500 games"
    return Case(size, write, ["play", "elicitation", "--resume", "--out", out])
