"""A dependency tree as an initial structure: a unit for each word, named after its CoNLL-U ID.

The grammar's `:input-features` say what a unit holds. Some features are plain, as `(lemma give)`
is. The others are *cues*, which are there to be weighed: their values are categories such as
`word=give`, and a value that the grammar does not have is the category `cue=other`.

>>> from dsl.treebanks.trees import TreeWord
>>> go = TreeWord("Go", "go", "verb", "VB", -1, "root")
>>> on = TreeWord("on", "on", "adp", "RP", 0, "compound-prt")
>>> features_of([go, on], ["lemma", "head", "particle"])
[['go', 'on'], ['root', 'word-1'], ['particle=on', 'particle=none']]

Only the relations of Universal Dependencies are assumed, in version 1 or 2, and no language.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from functools import cached_property

from dsl.treebanks.trees import DependencyTree, text_of
from fcg import Grammar, GrammarError, InputError
from fcg.logic import Term

MAX_WORDS = 500
NONE = "none"
OTHER = "cue=other"

_MARKERS = ("case", "mark")
_OBJECTS = ("obj", "dobj", "ccomp", "xcomp")
_PASSIVE = ("nsubj-pass", "csubj-pass", "aux-pass", "nsubjpass", "csubjpass", "auxpass")
_VALENCY = frozenset(["nsubj", "csubj", "iobj", "expl", "cop", *_OBJECTS, *_PASSIVE])
_OBLIQUES = ("obl", "nmod", "advcl", "acl")
_MODIFIERS = ("det", "amod", "nummod", "advmod", "nmod-poss", "compound", "neg")
_INFLECTIONS = ("Case=", "VerbForm=", "PronType=", "Reflex=")


def unit_name(position: int) -> str:
    return f"word-{position + 1}"


class _Words:
    """A tree, with what several features need of it. Each list has an item for each word."""

    def __init__(self, tree: DependencyTree) -> None:
        self.tree = tree
        self.lemmas = [word.lemma or word.form.lower() for word in tree]
        self.relations = [word.relation for word in tree]
        self.tags = [word.xpos.lower() or word.upos for word in tree]
        self.below: list[list[int]] = [[] for _ in tree]
        for at, word in enumerate(tree):
            if word.head >= 0:
                self.below[word.head].append(at)

    def first(self, relations: Container[str], values: Sequence[str]) -> list[str]:
        """The value of each word's first dependent with one of these relations."""
        found = [NONE] * len(values)
        for word, value in zip(self.tree[::-1], values[::-1], strict=True):
            if word.relation in relations and word.head >= 0 and value != NONE:
                found[word.head] = value
        return found

    def above(self, values: Sequence[str]) -> list[str]:
        return [values[word.head] if word.head >= 0 else NONE for word in self.tree]

    @cached_property
    def markers(self) -> list[str]:
        return self.first(_MARKERS, self.lemmas)

    @cached_property
    def valencies(self) -> list[list[str]]:
        return [
            sorted(_VALENCY.intersection([self.relations[at] for at in below])) if below else []
            for below in self.below
        ]

    def usages(self) -> list[str]:
        passive, transitive = self.first(_PASSIVE, self.tags), self.first(_OBJECTS, self.tags)
        return [
            f"{lemma}/{'passive' if a != NONE else 'transitive' if b != NONE else 'intransitive'}"
            for lemma, a, b in zip(self.lemmas, passive, transitive, strict=True)
        ]

    def places(self) -> list[str]:
        places = [NONE] * len(self.tree)
        for head, below in enumerate(self.below):
            before = sum([at < head for at in below]) if below else 0
            for i, at in enumerate(below):
                rank = before - i if i < before else i - before + 1
                places[at] = f"{'before' if i < before else 'after'}-{min(rank, 3)}"
        return places

    def inflections(self) -> list[str]:
        return [
            "+".join(
                [x.partition("=")[2] for x in word.features if x.startswith(_INFLECTIONS)]
            ).lower()
            or NONE
            for word in self.tree
        ]


_PLAIN: dict[str, Callable[[_Words], Sequence[Term]]] = {
    "text": lambda w: [word.form for word in w.tree],
    "lemma": lambda w: w.lemmas,
    "upos": lambda w: [word.upos for word in w.tree],
    "relation": lambda w: w.relations,
    "marker": lambda w: w.markers,
    "head": lambda w: [unit_name(word.head) if word.head >= 0 else "root" for word in w.tree],
    "dependents": lambda w: [
        tuple([(w.relations[at], unit_name(at)) for at in below]) for below in w.below
    ],
}
_CUES: dict[str, Callable[[_Words], Sequence[str]]] = {
    "word": lambda w: w.lemmas,
    "ending": lambda w: [word.form[-3:].lower() for word in w.tree],
    "class": lambda w: [word.upos for word in w.tree],
    "tag": lambda w: w.tags,
    "inflection": _Words.inflections,
    "function": lambda w: w.relations,
    "place": _Words.places,
    "marking": lambda w: w.markers,
    "valency": lambda w: ["+".join(relations) or NONE for relations in w.valencies],
    "usage": _Words.usages,
    "particle": lambda w: w.first(("compound-prt",), w.lemmas),
    "subject": lambda w: w.first(("nsubj",), w.lemmas),
    "object": lambda w: w.first(_OBJECTS, w.lemmas),
    "oblique": lambda w: w.first(_OBLIQUES, w.markers),
    "modifier": lambda w: w.first(_MODIFIERS, w.lemmas),
    "governor": lambda w: w.above(w.lemmas),
    "previous": lambda w: [NONE, *w.lemmas[:-1]],
    "next": lambda w: [*w.lemmas[1:], NONE],
}
CUES = (*_CUES,)
FEATURES = frozenset([*_PLAIN, *_CUES])


def features_of(tree: DependencyTree, names: Sequence[str]) -> list[Sequence[Term]]:
    """For each of the features, the value of each word."""
    words = _Words(tree)
    return [
        _PLAIN[name](words) if name in _PLAIN else [f"{name}={x}" for x in _CUES[name](words)]
        for name in names
    ]


def reads_trees(grammar: Grammar) -> bool:
    names = grammar.settings.input_features
    return bool(names) and FEATURES.issuperset(names)


class TreeUnits(dict[str, dict[str, Term]]):
    """An initial structure that knows the tree that it came from."""

    tree: DependencyTree

    def __str__(self) -> str:
        return text_of(self.tree)


def check_reads_trees(grammar: Grammar) -> None:
    if not reads_trees(grammar):
        raise GrammarError(
            f"the grammar {grammar.name} is not one over dependency trees: its :input-features"
            f" must be among {', '.join(sorted(FEATURES))}"
        )


def initial_structure(tree: DependencyTree, grammar: Grammar) -> TreeUnits:
    check_reads_trees(grammar)
    if len(tree) > MAX_WORDS:
        raise InputError(f"a sentence may have {MAX_WORDS} words at most, not {len(tree):,}")
    names, known = grammar.settings.input_features, grammar.categories.neighbourhoods
    columns = [
        column if name in _PLAIN else [x if x in known else OTHER for x in column]
        for name, column in zip(names, features_of(tree, names), strict=True)
    ]
    units = TreeUnits(
        (unit_name(at), dict(zip(names, values, strict=True)))
        for at, values in enumerate(zip(*columns, strict=True))
    )
    units.tree = tree
    return units
