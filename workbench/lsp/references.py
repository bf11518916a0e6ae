"""The places that speak of one thing: for references, definitions and renaming.

Two words belong together if they have a use with the same key. One word may have several uses, as
the argument of a template does, and then it joins all of them. Say that a template puts its
argument in both `(lex-id $name)` and `($name ?x)`. Then the `dog` of `(noun dog)` joins every
value `dog` with every predicate `dog`.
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
from workbench.lsp.snapshot import Snapshot, head_of

_DECLARING = (*GRAMMARS, *READERS, "categories", "add-categories", "add-category")


def word_of(use: Occurrence) -> SourceAtom:
    assert type(use.atom) is SourceAtom
    return use.atom


def written(use: Occurrence) -> SourceRange:
    """Where it is written. For `dog-cxn`, which a template spells, that is the argument `dog`."""
    return word_of(use).tokens[-1]


def related(
    snapshot: Snapshot,
    token: SourceRange,
    own: list[Occurrence],
    segments: Iterable[Segment] | None = None,
) -> list[Occurrence]:
    """The uses of all that a word names, in the whole grammar or in some of its segments.

    `own` are the uses that the word has a part in.
    """
    named = [use for use in own if use.kind in NAMED]
    whole = [use for use in named if word_of(use).is_written]
    if not (seeds := whole or named):
        return []
    if segments is None and all(use.scope for use in seeds):
        # A variable stays within its definition, unless a template's body has it too.
        found = _connected(snapshot, seeds, [token.segment])
        homes = {written(use).segment for use in found}
        if seeds[0].kind == "parameter" or homes.isdisjoint(snapshot.template_segments):
            return found
    if segments is None:
        segments = _may_use(snapshot, {str(use.atom) for use in seeds})
    return _connected(snapshot, seeds, segments)


def _may_use(snapshot: Snapshot, names: set[str]) -> Iterable[Segment]:
    """Leaves out the segments whose text shows that they cannot have one of the names."""
    for segment in snapshot.homes:
        text, head = unicodedata.normalize("NFC", segment.text).lower(), head_of(segment)
        expands = "for-each" in text or (type(head) is str and head in snapshot.loader.templates)
        expands = expands or "(@" in text or head == "def-description"
        if expands or "|" in text or "\\" in text or any(name in text for name in names):
            yield segment


def _connected(
    snapshot: Snapshot, seeds: list[Occurrence], segments: Iterable[Segment]
) -> list[Occurrence]:
    names = {use.atom for use in seeds}
    candidates = [
        use
        for segment in segments
        for use in snapshot.uses(segment)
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
