"""SCAN, COGS, GeoQuery and CLEVR as pairs, each split into a training and a test set."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

import dsl
from benchmarks.timing import clevr_data, data
from dsl import Corpus, Notation, Pair
from dsl.files import read_text
from games.clevr import network, read_questions

# GeoQuery's lists give the kind of each name. As pairs, they have the term that it stands for.
NAMED = {
    "StateName": "stateid('{}')",
    "CityName": "cityid('{}', _)",
    "RiverName": "riverid('{}')",
    "PlaceName": "placeid('{}')",
    "CountryName": "countryid('{}')",
    "StateAbbrev": "'{}'",
    "Num": "{}",
}


class Task(NamedTuple):
    train: Corpus
    test: Corpus


def _corpus(notation: Notation, rows: Iterable[tuple[str, str]]) -> Corpus:
    return Corpus(notation, [Pair(text, notation.read(meant), meant) for text, meant in rows], [])


def scan(split: str) -> Task:
    def part(name: str) -> Corpus:
        text = read_text(data() / f"pairs/scan/{split}_{name}.txt.gz")
        return _corpus(Notation("sequence"), re.findall(r"IN: (.*) OUT: (.*)", text))

    return Task(part("train"), part("test"))


def cogs(test: str) -> Task:
    paths = [data() / f"pairs/cogs/varfree_{name}.tsv.gz" for name in ("train", test)]
    return Task(*map(dsl.read_pairs, paths))


def geoquery(split: str, language: str = "en") -> Task:
    """The names are further training pairs. A split `fold-K` is a fifth of the standard 600."""
    folder, notation = data() / "pairs/geoquery", Notation("term")
    if language == "en":
        lines = read_text(folder / "geo880.jsonl.gz").splitlines()
        rows = {row["id"]: (row["question"], row["funql"]) for row in map(json.loads, lines)}
    else:
        blocks = _blocks(folder / f"multilingual/{language}.corpus.txt.gz")
        rows = {int(number): (text, meant) for number, text, meant, _ in blocks}
    names = []
    for _, text, _, production in _blocks(folder / f"multilingual/{language}.names.txt.gz"):
        kind, name = re.findall(r"n:(\w+) -> \(\{ '? ?(.*?) ?'? \}\)", production)[0]
        names.append((text, NAMED[kind].format(name)))
    fold = int(split[5:]) if split.startswith("fold-") else None
    ids = json.loads(read_text(folder / f"splits/{split if fold is None else 'standard'}.json.gz"))
    train, test = ids["train"], ids["test"]
    if fold is not None:
        test = Random(0).sample(train, len(train))[fold::5]
        train = [i for i in train if i not in test]
    return Task(
        _corpus(notation, [*(rows[i] for i in train), *names]),
        _corpus(notation, [rows[i] for i in test]),
    )


def _blocks(path: Path) -> list[tuple[str, str, str, str]]:
    found = re.findall(r"id:(.*)\nnl:(.*)\nmrl:(.*)\nproductions:.*\n(.*)", read_text(path))
    return [(a, b.strip(), c.strip(), d) for a, b, c, d in found]


def clevr(size: int, seed: int = 0, development: bool = False) -> Task:
    """The training questions come without programs, so the `clevr` grammar supplies them.

    The test set is the real questions with their own programs.
    """
    grammar = dsl.load("clevr")
    texts = [q.text for q in read_questions(clevr_data() / "train_questions.json.gz")]
    Random(seed).shuffle(texts)

    def understood(some: list[str]) -> list[Pair]:
        return [Pair(text, m) for text in some if (m := grammar.comprehend(text).meaning)]

    if development:
        test = understood(texts[-2000:])
    else:
        real = read_questions(clevr_data() / "val_questions.json.gz")
        test = [Pair(question.text, network(question.program)) for question in real]
    return Task(Corpus(Notation(), understood(texts[:size]), []), Corpus(Notation(), test, []))
