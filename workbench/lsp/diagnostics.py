"""What is marked in a file: the reader's errors, the checker's findings and failing tests."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import cache
from heapq import nsmallest
from typing import NamedTuple

from dsl.checking.findings import Finding
from dsl.editing.segments import form_end, segment_at, tokens
from dsl.reader import read_atom
from fcg import Example, Position
from fcg.logic import Text, show
from workbench.lsp.snapshot import Snapshot

MAX_MARKS = 200  # in one file. One slip in a template may concern every entry of a lexicon


class Underline(NamedTuple):
    start: int
    end: int
    message: str
    source: str  # the command that says the same
    is_error: bool


def marks(
    snapshot: Snapshot, failures: Mapping[Example, str], edits: Mapping[str, int]
) -> dict[str, list[Underline]]:
    """By file. Of too many, errors are kept first, and then those nearest to the latest edit."""
    real_path, first = cache(os.path.realpath), str(snapshot.paths[0])
    found: dict[str, list[tuple[bool, Finding]]] = {file: [] for file in snapshot.documents}
    errors = [(True, Finding(error.position, error.message)) for error in snapshot.loader.errors]
    for item in (*errors, *((False, finding) for finding in snapshot.loader.findings)):
        start = item[1].start
        found.setdefault(real_path(start.file if start else first), []).append(item)
    marked = {file: _chosen(items, edits.get(file, 0)) for file, items in found.items()}
    for file, mark in _failures(snapshot, failures):
        marked.setdefault(real_path(file), []).append(mark)
    return {file: sorted(set(listed)) for file, listed in marked.items()}


def _chosen(items: list[tuple[bool, Finding]], edit: int) -> list[Underline]:
    def rank(item: tuple[bool, Finding]) -> tuple[bool, int]:
        return not item[0], abs((item[1].start.offset if item[1].start else 0) - edit)

    chosen = [
        Underline(*extent(finding.position), finding.message, "fcg check", is_error)
        for is_error, finding in nsmallest(MAX_MARKS, items, rank)
    ]
    if (more := len(items) - len(chosen)) > 0:
        message = f"{more:,} more findings in this file are not marked"
        chosen.append(Underline(0, 0, message, "fcg check", False))
    return chosen


def extent(position: Position | None) -> tuple[int, int]:
    """The form that starts at a position, as far as its line goes."""
    if position is None:
        return 0, 0
    text, start = position.text, position.offset
    limit = len(text) if (newline := text.find("\n", start)) < 0 else newline
    if text.startswith(")", start):
        return start, start + 1
    return start, form_end(text, start, limit) or limit


def _failures(
    snapshot: Snapshot, failures: Mapping[Example, str]
) -> Iterator[tuple[str, Underline]]:
    for example in snapshot.grammar.examples if failures else ():
        if example.position and (fault := failures.get(example)):
            message = f"{example.kind} {show(Text(example.utterance))}: {fault}"
            span = _sentence(example.position, example.utterance)
            yield example.position.file, Underline(*span, message, "fcg test", True)


def _sentence(clause: Position, utterance: str) -> tuple[int, int]:
    """A clause may have many sentences. One that a template spells is marked at its call."""
    text = segment_at(clause.text, clause.offset)
    for kind, start, end in tokens(text):
        if kind == "STRING" and read_atom(text[start:end]) == Text(utterance):
            return clause.offset + start, clause.offset + end
    return extent(clause)
