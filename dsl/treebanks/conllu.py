"""Reading CoNLL-U, as https://universaldependencies.org/format.html defines it.

Universal PropBank 1.0 adds a column of rolesets, and then a column of roles for each predicate. The
rolesets are the eleventh column in its English files. In the others they are the tenth, and the
ninth has `Y` for a predicate.

The `conllu` library is not used, since it gives no line for a fault and does not check the tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from unicodedata import normalize

from dsl.files import lines
from dsl.treebanks.trees import (
    DependencyTree,
    Frame,
    FrameRole,
    MultiwordToken,
    Sentence,
    TreeWord,
    relation_name,
)
from fcg import InputError

MAX_LINES = 10_000  # of one sentence, with its comments

# A word (3), a multiword token (3-4) or an empty node (3.1).
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_HEAD = re.compile(r"[0-9]{1,9}")
_UNSPECIFIED = "_"
_EMPTY = {_UNSPECIFIED, ""}
_NO_ROLE = {*_EMPTY, "V", "C-V"}  # the predicate itself, and its particle


def read_conllu(path: Path, propbank: bool = False) -> Iterator[Sentence]:
    """The basic trees and, if `propbank`, their frames. Empty nodes are passed over."""
    composed = (normalize("NFC", line) for line in lines(path))  # as a grammar's words are
    for blank, group in groupby(enumerate(composed, 1), lambda line: not line[1].strip()):
        block = [] if blank else list(islice(group, MAX_LINES + 1))
        if tree := _tree(path, block):
            pairs = (line[1:].partition("=") for _, line in block if line.startswith("#"))
            comments = {key.strip(): value.strip() for key, _, value in pairs}
            # A `propbank` comment says why a sentence has no annotation.
            frames = _frames(path, block) if propbank and "propbank" not in comments else None
            yield Sentence(tree, frames, comments.get("sent_id") or f"{path.name}:{block[0][0]}")


def _frames(path: Path, block: list[tuple[int, str]]) -> tuple[Frame, ...]:
    rows = [(number, line.rstrip().split("\t")) for number, line in block]
    rows = [(number, fields) for number, fields in rows if fields[0].isdecimal()]
    column = 9 if any(fields[8:9] == ["Y"] for _, fields in rows) else 10
    cells = [fields[column:] or [_UNSPECIFIED] for _, fields in rows]
    predicates = [at for at, row in enumerate(cells) if row[0] not in _EMPTY]
    for (number, _), row in zip(rows, cells, strict=True):
        if predicates and (len(row) <= len(predicates) or {*row[len(predicates) + 1 :]} - _EMPTY):
            raise InputError(
                f"{path}:{number}: expected a column of roles for each of the sentence's"
                f" {len(predicates)} predicates, but there are {len(row) - 1}"
            )
    return tuple(
        Frame(
            predicate,
            cells[predicate][0],
            tuple(
                [FrameRole(row[i], at) for at, row in enumerate(cells) if row[i] not in _NO_ROLE]
            ),
        )
        for i, predicate in enumerate(predicates, 1)
    )


def _tree(path: Path, block: list[tuple[int, str]]) -> DependencyTree:
    if len(block) > MAX_LINES:
        raise InputError(
            f"{path}:{block[0][0]}: expected CoNLL-U, with an empty line after each sentence of"
            f" at most {MAX_LINES:,} lines"
        )
    tree: DependencyTree = []
    places: list[str] = []
    tokens: list[tuple[MultiwordToken, bool, str]] = []
    for number, line in block:
        if line.startswith("#"):
            continue
        where, fields = f"{path}:{number}", line.rstrip("\n").split("\t")[:10]
        if len(fields) < 10 or not all(fields) or not (name := _ID.fullmatch(fields[0])):
            raise InputError(
                f"{where}: expected CoNLL-U: ten columns with tabs between, the first a number"
                " and none of them empty"
            )
        if name[2] == ".":
            continue
        if int(name[1]) != len(tree) + 1:
            raise InputError(f"{where}: expected word {len(tree) + 1}, not {fields[0]}")
        space = "SpaceAfter=No" not in fields[9].strip().split("|")
        if name[2]:
            tokens.append((MultiwordToken(fields[1], len(tree), int(name[3]) - 1), space, where))
        else:
            tree.append(_word(fields, space, where))
            places.append(where)
    for token, space, where in tokens:
        _join(tree, token, space, where)
    _check_heads(tree, places)
    return tree


def _word(fields: list[str], space: bool, where: str) -> TreeWord:
    _, form, lemma, upos, xpos, features, head, relation, _, _ = fields
    if _UNSPECIFIED in (upos, relation) or not _HEAD.fullmatch(head):
        raise InputError(
            f"{where}: a word needs its UPOS, its DEPREL and a number as its HEAD;"
            " parse the corpus first"
        )
    return TreeWord(
        form,
        "" if lemma == _UNSPECIFIED != form else lemma.lower(),
        upos.lower(),
        "" if xpos == _UNSPECIFIED else xpos.upper(),
        int(head) - 1,
        relation_name(relation),
        space,
        () if features == _UNSPECIFIED else tuple(features.split("|")),
    )


def _join(tree: DependencyTree, token: MultiwordToken, space: bool, where: str) -> None:
    """The space after a token is the token's to state, whatever its words say."""
    words = tree[token.first : token.last + 1]
    if not token.first <= token.last < len(tree) or any(word.token for word in words):
        raise InputError(f"{where}: this range is empty, overlaps another or leaves the sentence")
    # "did" and "n't" can be written together again, but "zu" and "dem" cannot.
    apart = "".join(word.form for word in words) != token.form
    for at, word in enumerate(words, token.first):
        tree[at] = replace(word, token=token, space=space if at == token.last else apart)


def _check_heads(tree: DependencyTree, places: list[str]) -> None:
    for word, where in zip(tree, places, strict=True):
        if word.head >= len(tree):
            raise InputError(f"{where}: HEAD {word.head + 1} is not a word of this sentence")
    rooted = {-1}
    for start, where in enumerate(places):
        at, path = start, set()
        while at not in rooted:
            if at in path:
                raise InputError(f"{where}: the HEADs above this word go round in a circle")
            path.add(at)
            at = tree[at].head
        rooted |= path
