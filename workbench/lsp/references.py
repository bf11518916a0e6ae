"""The places that speak of one thing: for references, definitions and renaming.

Two words belong together if they have a use with the same key. One word may have several uses, as
the argument of a template does, and then it joins all of them.
"""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable

from dsl.editing.bodies import NAMED, Occurrence
from dsl.editing.segments import Segment
from dsl.editing.source_atoms import SourceAtom, SourceRange
from dsl.language.constructions import GRAMMARS
from dsl.language.entities import READERS
from workbench.lsp.analysis import Analysis, head_of

_DECLARING = (*GRAMMARS, *READERS, "categories", "add-categories", "add-category")


def word_of(use: Occurrence) -> SourceAtom:
    assert type(use.atom) is SourceAtom
    return use.atom


def written(use: Occurrence) -> SourceRange:
    """For a name that a template spells, it is the last of the words that it is spelled from."""
    return word_of(use).tokens[-1]


def related(
    analysis: Analysis,
    token: SourceRange,
    own: list[Occurrence],
    pieces: Iterable[Segment] | None = None,
) -> list[Occurrence]:
    """The uses of all that a word names, in the whole grammar or in some of its pieces.

    `own` are the uses that the word has a part in.
    """
    named = [use for use in own if use.kind in NAMED]
    whole = [use for use in named if word_of(use).is_written]
    if not (seeds := whole or named):
        return []
    if pieces is None and all(use.scope for use in seeds):
        # A variable stays within its definition, unless a template's body has it too.
        found = _connected(analysis, seeds, [token.segment])
        homes = {written(use).segment for use in found}
        if seeds[0].kind == "parameter" or homes.isdisjoint(analysis.template_pieces):
            return found
    if pieces is None:
        pieces = _may_use(analysis, {str(use.atom) for use in seeds})
    return _connected(analysis, seeds, pieces)


def _may_use(analysis: Analysis, names: set[str]) -> Iterable[Segment]:
    for piece in analysis.homes:
        text, head = unicodedata.normalize("NFC", piece.text).lower(), head_of(piece)
        expands = "for-each" in text or (type(head) is str and head in analysis.reading.templates)
        expands = expands or "(@" in text or head == "def-description"
        if expands or "|" in text or "\\" in text or any(name in text for name in names):
            yield piece


def _connected(
    analysis: Analysis, seeds: list[Occurrence], pieces: Iterable[Segment]
) -> list[Occurrence]:
    names = {use.atom for use in seeds}
    candidates = [
        use
        for piece in pieces
        for use in analysis.uses(piece)
        if use.atom in names and use.kind in NAMED and type(use.atom) is SourceAtom
    ]
    links: dict[Hashable, list[Hashable]] = defaultdict(list)
    for use in candidates:
        if word_of(use).is_written:
            links[use.key].append(written(use))
            links[written(use)].append(use.key)
    reached = {use.key for use in seeds}
    stack = list(reached)
    while stack:
        new = set(links[stack.pop()]) - reached
        reached |= new
        stack += new
    return [use for use in candidates if use.key in reached]


def definitions(found: list[Occurrence]) -> list[Occurrence]:
    """Where a thing is declared, else where it is contributed, and else where it is first used."""
    defining = [use for use in found if use.defines]
    declared = [use for use in defining if head_of(written(use).segment) in _DECLARING]
    return declared or defining or found[:1]
