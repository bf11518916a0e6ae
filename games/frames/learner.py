"""From a corpus with PropBank's annotation to a grammar over dependency trees.

The three kinds of construction are those of Van Eecke and Beuls (2026): one evokes a frame, one
gives its sense, and argument-structure constructions give the roles. Here each lock also names
categories for the words around, and the weights of their links are fitted, not counted.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from dsl.treebanks.reading import read_sentences
from dsl.treebanks.trees import Sentence
from dsl.treebanks.units import CUES, MAX_WORDS, OTHER
from fcg import FeatureType, Grammar, InputError, Settings
from games.frames.columns import KEYS, Columns
from games.frames.predicates import evoking, senses
from games.frames.roles import argument_structure

SETTINGS = Settings(
    feature_types={"fills": FeatureType("set")},
    input_features=("text", *KEYS, "head", *CUES),
    comprehension_goals=("no-applicable-cxns",),
    strategy="greedy",
    ranking="weights",
    linking="any",
)


def read_annotated(paths: Iterable[Path]) -> Iterator[Sentence]:
    """The sentences of files or folders, but for those that are marked as not annotated."""
    for path in paths:
        found = False
        for sentence in read_sentences(path, propbank=True):
            if sentence.frames is not None and len(sentence.tree) <= MAX_WORDS:
                found = found or bool(sentence.frames)
                yield sentence
        if not found:
            raise InputError(
                f"{path}: there are no frames in it; expected CoNLL-U with PropBank's columns,"
                " the roleset and then the roles of each predicate"
            )


def learn(sentences: Iterable[Sentence], name: str = "frames", seed: int = 0) -> Grammar:
    corpus, random = Columns(sentences), np.random.default_rng(seed)
    if not corpus.frames:
        raise InputError("there are no frames to learn from")
    grammar = Grammar(name, settings=SETTINGS)
    categories = grammar.categories
    categories.add(OTHER)
    for learned in (evoking, argument_structure, senses):
        constructions, links = learned(corpus, random)
        for cxn in constructions:
            # Two labels or rolesets may differ only in their case, which a name does not have.
            while cxn.name in grammar:
                cxn = replace(cxn, name=f"{cxn.name}*")
            grammar.add(cxn)
            tests = [test for unit in cxn.conditional for test in unit.comprehension_lock]
            tests += [feature for unit in cxn.contributing for feature in unit.features]
            categories.add(*(str(x) for cue, x in tests if x and (cue in CUES or cue == "sense")))
        for one, other, weight in sorted(links, key=lambda link: (link[0], -link[2], link[1])):
            categories.add(one, other)
            categories.link(one, other, weight)
    return grammar
