"""Renaming, with a check that it changes nothing else.

The edits are tried out first. The grammar that they give must be the old one but for a one-to-one
change of names. So to rename the value `sg` is refused if:

    `pl` is the new name               two things would become one
    a template spells `sg` somewhere   one thing would become two
    a template makes "sg" of it        a string would change
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from dsl.editing.bodies import NAMED, Occurrence
from dsl.editing.incremental import IncrementalLoader
from dsl.editing.occurrences import occurrences
from dsl.editing.segments import tokens
from dsl.editing.source_atoms import SourceRange
from dsl.loading.builder import GrammarBuilder
from dsl.loading.paths import SHIPPED
from dsl.reader import read_atom
from dsl.writer import construction_form
from fcg import InputError, Settings
from fcg.logic import Term, Text, Var, show
from fcg.settings import ESSENTIAL_FEATURE_TYPES
from workbench.lsp.references import related, word_of, written
from workbench.lsp.snapshot import Snapshot

_PREFIX = re.compile(r"(?:[^|\\]*:(?=.))?\??")  # a package, a keyword's colon, a variable's sign

Edits = dict[str, list[tuple[int, int]]]  # by file, the stretches that get the new name


def name_at(snapshot: Snapshot, file: str, offset: int) -> tuple[SourceRange, list[Occurrence]]:
    """The word to be renamed, and its uses."""
    token, own = snapshot.at(file, offset) or (None, [])
    if token is None or not any(use.kind in NAMED for use in own):
        raise InputError("there is no name here: strings and the language's own words stay")
    if "${" in token.text:
        raise InputError("a template spells this name: rename the argument that it is made from")
    return token, own


def bare(token: SourceRange) -> SourceRange:
    prefix = _PREFIX.match(token.text)
    return token._replace(start=token.start + (prefix.end() if prefix else 0))


def rename(snapshots: Sequence[Snapshot], file: str, offset: int, new: str) -> tuple[Edits, str]:
    """The edits in all the grammars that a file is part of, and the text to put there."""
    spans: set[tuple[str, int, int]] = set()
    for snapshot in snapshots:
        if errors := snapshot.loader.errors:
            raise InputError(f"mend the grammar's error before renaming; see {errors[0].position}")
        token, own = name_at(snapshot, file, offset)
        name = _checked(new, own, snapshot)
        found = [use for use in related(snapshot, token, own) if word_of(use).is_written]
        spans.update(snapshot.span(bare(x)) for x in {token, *map(written, found)})
    edits: Edits = {}
    for path, start, end in sorted(spans):
        edits.setdefault(path, []).append((start, end))
    shipped = [path for path in edits if Path(path).is_relative_to(SHIPPED.resolve())]
    if shipped and file not in shipped:
        raise InputError(f"the shipped grammar {Path(shipped[0]).name} has this name too")
    for snapshot in snapshots:
        _verify(snapshot, edits, name)
    return edits, name


def _checked(new: str, own: list[Occurrence], snapshot: Snapshot) -> str:
    kinds = {use.kind for use in own if word_of(use).is_written}
    name = new.strip().removeprefix("?" if "variable" in kinds else "$" * ("parameter" in kinds))
    try:
        is_one_atom = list(tokens(name)) == [("ATOM", 0, len(name))]
        term = read_atom(name) if is_one_atom and not re.search(r"[$:{}]|^#", name) else None
    except ValueError:
        term = None
    if type(term) is not str:
        raise InputError(f"{new!r} is not a name")
    if "template" in kinds and term in snapshot.loader.heads and term != own[0].term:
        raise InputError(f"there is already a form called {show(term)}")
    others = [use.term for use in snapshot.uses(written(own[0]).segment) if use.kind == "parameter"]
    if "parameter" in kinds and term in others and term != own[0].term:
        raise InputError(f"the parameter {show(term)} is in use already")
    return name


def _verify(snapshot: Snapshot, edits: Edits, name: str) -> None:
    texts = dict(snapshot.unsaved)
    for file in edits.keys() & snapshot.documents.keys():
        text = snapshot.documents[file].text
        kept = zip(
            [0, *(end for _, end in edits[file])], [*(s for s, _ in edits[file]), None], strict=True
        )
        texts[file] = name.join(text[start:end] for start, end in kept)
    before = snapshot.loader
    after = IncrementalLoader(snapshot.paths, texts, snapshot.encoding, before.cache)
    if after.errors:
        raise InputError(f"the new name would cause an error: {after.errors[0].message}")
    old_forms, new_forms = (
        [x for builder in loader.all_builders for x in _contents(builder)]
        for loader in (before, after)
    )
    if len(old_forms) != len(new_forms):
        raise InputError(f"{name} is in use already")
    types = snapshot.grammar.settings.types, after.grammar.settings.types
    forward: dict[Hashable, Term] = {}
    backward: dict[Hashable, Term] = {}
    for i, (one, other) in enumerate(zip(old_forms, new_forms, strict=True)):
        listed = occurrences(one, {}, types[0])
        same = one == other and types[0] == types[1]
        for old, new in zip_longest(listed, listed if same else occurrences(other, {}, types[1])):
            if old is None or new is None or old.kind != new.kind:
                raise InputError(f"{name} has a meaning of its own in the language")
            if old.kind not in NAMED and old.atom != new.atom:
                raise InputError(f"{show(old.atom)} is spelled from this name, and would change")
            space = i if type(old.atom) is Var else old.space
            if forward.setdefault((space, old.atom), new.atom) != new.atom:
                raise InputError(
                    f"{show(old.atom)} is also built in or spelled by a template,"
                    " so it cannot be renamed everywhere"
                )
            if backward.setdefault((space, new.atom), old.atom) != old.atom:
                raise InputError(f"the {new.kind} {show(new.atom)} is in use already")


def _contents(builder: GrammarBuilder) -> Iterator[Term]:
    """All the names of a grammar, as forms without templates, in an order that no name affects."""
    settings = Settings(**builder.settings)
    features = (
        *settings.feature_types,
        *ESSENTIAL_FEATURE_TYPES,
        *settings.hierarchy_features,
        *settings.input_features,
    )
    entries: Term = (
        ("input-features", *features),
        ("top", *settings.top),
        ("parse-order", *settings.comprehension_order, *settings.formulation_order),
    )
    yield "def-fcg-constructions", "grammar", "fcg-configurations", entries
    yield from map(construction_form, builder.constructions)
    for category in builder.categories:
        yield "categories", category, *builder.categories.neighbours(category)
    for name, entity in builder.entities.items():
        yield "categories", name, *getattr(entity, "concepts", ())
    for name, network in builder.networks.items():
        yield "def-network", name, tuple(network)
    for example in builder.examples:
        meanings = map(tuple, (example.meaning or (), *example.other_meanings))
        yield "def-tests", (example.kind, Text(example.utterance), *meanings)
