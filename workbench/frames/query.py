"""What `fcg find` looks for, and looking for it in one sentence.

A role is asked for by its label, with any tests on what fills it:

>>> role = RoleTest.read("arg2:marker=to,upos=pro*", ["ARG1", "ARG2"])
>>> set(role.labels), role.tests
({'ARG2'}, (('marker', 'to'), ('upos', 'pro*')))
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from dsl.treebanks.frames import comprehend_tree, frames_in, labels_of
from dsl.treebanks.trees import DependencyTree, Frame, Sentence
from dsl.treebanks.units import check_reads_trees, features_of
from fcg import FcgError, Grammar, InputError
from fcg.errors import suggestion
from workbench.explaining import failures
from workbench.running.jobs import Record
from workbench.views.frames import bracketed, fillers, to_json

_FEATURES = ("lemma", "upos", "relation", "marker")
KEYS = (*_FEATURES, "form", "text")


def fits(text: object, pattern: str | None) -> bool:
    """Only * is special in the pattern, and case does not count."""
    return pattern is None or fnmatchcase(
        _folded(str(text)), re.sub(r"[?\[]", r"[\g<0>]", _folded(pattern))
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _among(pattern: str, names: Collection[str], what: str, ending: str = "") -> frozenset[str]:
    found = [name for name in names if fits(name, pattern) or fits(name, pattern + ending)]
    if not found:
        close = suggestion(pattern.lower() + ending, [name.lower() for name in names])
        raise InputError(f"the grammar has no {what} {pattern}{close}")
    return frozenset(found)


class RoleTest(NamedTuple):
    labels: frozenset[str]
    tests: tuple[tuple[str, str], ...]  # `text` is of the whole role, and other keys of its head

    @classmethod
    def read(cls, written: str, labels: Collection[str]) -> RoleTest:
        label, _, rest = written.partition(":")
        tests = []
        for test in re.split(r",(?=\s*\w+=)", rest) if rest else ():
            key, _, value = map(str.strip, test.partition("="))
            if key.lower() not in KEYS or not value:
                break
            value = value.replace(":", "-") if key.lower() == "relation" else value
            tests.append((key.lower(), value))
        else:
            if "=" not in label:
                return cls(_among(label.strip(), labels, "role"), tuple(tests))
        raise InputError(
            f"expected a role with tests, as in ARG2:upos=pron, but found {written};"
            f" the keys are {', '.join(KEYS)}"
        )

    def holds(self, tree: DependencyTree, frame: Frame) -> bool:
        roles = [i for i, role in enumerate(frame.roles) if role.label in self.labels]
        if not (roles and self.tests):
            return bool(roles)
        columns, texts = features_of(tree, _FEATURES), fillers(tree, frame)
        for i in roles:
            head = frame.roles[i].head
            values = [*(column[head] for column in columns), tree[head].form, texts[i]]
            if all(fits(values[KEYS.index(key)], value) for key, value in self.tests):
                return True
        return False


@dataclass(frozen=True)
class Query:
    constructions: frozenset[str] | None
    roleset: str | None
    lemma: str | None
    roles: tuple[RoleTest, ...]
    labels: list[str]  # all that the grammar can give

    @classmethod
    def of(
        cls,
        grammar: Grammar,
        construction: str | None,
        roleset: str | None,
        lemma: str | None,
        roles: Iterable[str],
    ) -> Query:
        check_reads_trees(grammar)
        giving = {card.name: found for card in grammar.cards if (found := labels_of(card))}
        labels = sorted({label for found in giving.values() for label in found})
        what = "argument-structure construction"
        names = _among(construction, giving, what, "-cxn") if construction else None
        return cls(names, roleset, lemma, tuple(RoleTest.read(x, labels) for x in roles), labels)

    def holds(self, tree: DependencyTree, frame: Frame) -> bool:
        word, used = tree[frame.predicate], (role.construction for role in frame.roles)
        return (
            (self.constructions is None or not self.constructions.isdisjoint(used))
            and fits(frame.roleset, self.roleset)
            and fits(word.lemma or word.form, self.lemma)
            and all(test.holds(tree, frame) for test in self.roles)
        )


@dataclass
class FindJob:
    grammar: Grammar
    query: Query

    def __call__(self, item: Sentence) -> Record:
        tree, query = item.tree, self.query
        if not any(fits(word.lemma or word.form, query.lemma) for word in tree):
            return {"status": "ok", "id": item.name, "hits": []}
        try:
            result = comprehend_tree(self.grammar, tree)
        except FcgError as error:
            return self.failed(item, str(error))
        if not (result and result.node):
            return self.failed(item, failures.reason(result))
        frames = [frame for frame in frames_in(result.node, tree) if query.holds(tree, frame)]
        return {"status": "ok", "id": item.name, "hits": [_hit(tree, frame) for frame in frames]}

    def failed(self, item: Sentence, reason: str) -> Record:
        return {"status": "error", "hits": [], "id": item.name, "reason": reason}


def _hit(tree: DependencyTree, frame: Frame) -> Record:
    left, word, right = map(str.strip, bracketed(tree, frame))
    return {
        **to_json(tree, frame),
        "lemma": tree[frame.predicate].lemma,
        "constructions": " ".join(dict.fromkeys(role.construction for role in frame.roles)),
        "left": left,
        "word": word,
        "right": right,
    }
