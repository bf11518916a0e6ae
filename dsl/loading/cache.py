"""Large grammars as JSON in the user's cache folder, so that they open quickly the second time.

An entry has two lines:

    [FILES, ABSENT FILES, DIGEST]
    {"shapes": [...], "atoms": [...], "constructions": [[NAME, SHAPE, ATOMS, ...], ...], ...}

A construction is stored as the number of its shape (`fcg.compiler.shape`) and those of its atoms,
and is only built when it is needed. The digest covers the entry and its name, the grammar's files
and Holophrase's own code. If it differs, the entry is ignored. Nothing is lost when one is deleted.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import fcg
from dsl.files import read_text, save
from dsl.language.examples import read_examples, show_example
from dsl.loading.loader import Loader
from dsl.reader import read
from dsl.writer import dumps
from fcg import Construction, FcgError, FeatureType, Grammar, GrammarWarning, Position
from fcg.compiler.shape import Card, Shape
from fcg.convert import from_json, to_json
from fcg.logic import Real, Term, Text

MIN_SIZE = 1_000  # constructions and links; a smaller grammar is read quickly enough
MAX_ENTRIES = 30


class Opened(NamedTuple):
    """A grammar, with what the REPL needs to know of its loading."""

    grammar: Grammar
    files: list[str]  # all that were read
    warnings: list[GrammarWarning]
    heads: list[str]  # the symbols that may open a form


def entry_for(paths: Sequence[Path], encoding: str, name: str | int | None) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "holophrase")
    key = repr([*map(str, paths), *map(os.path.realpath, paths), encoding, name])
    return folder / f"{hashlib.sha256(key.encode('utf-8', 'replace')).hexdigest()[:32]}.json"


@cache
def _code() -> str:
    """Changes whenever a module of `fcg` or `dsl` does."""
    folders = Path(fcg.__file__).parent, Path(__file__).parents[1]
    states = sorted(
        (str(p), p.stat().st_mtime_ns, p.stat().st_size) for f in folders for p in f.rglob("*.py")
    )
    return repr(states)


def _digest(entry: Path, texts: Mapping[str, str], absent: list[str], content: str) -> str:
    parts = (
        hashlib.sha256(text.encode("utf-8", "replace")).digest()
        for text in (_code(), entry.name, repr([*texts, absent]), content, *texts.values())
    )
    return hashlib.sha256(b"".join(parts)).hexdigest()


def store(entry: Path, opened: Opened, loader: Loader) -> None:
    """Saves a large grammar. If the cache cannot be written, nothing happens."""
    grammar, texts = opened.grammar, loader.texts
    links = [*grammar.categories.links()]
    if len(grammar) + len(links) < MIN_SIZE:
        return
    files = {file: i for i, file in enumerate(texts)}
    atoms: dict[Term, int] = {}
    shapes: dict[Shape, int] = {}

    def numbered(terms: Iterable[Term]) -> list[int]:
        return [atoms.setdefault(term, len(atoms)) for term in terms]

    def place(position: Position | None) -> list[int] | None:
        return None if position is None else [files[position.file], position.offset]

    rows = []
    for card in grammar.cards:
        cxn = card.cxn
        extra = [
            cxn.description,
            to_json(tuple(cxn.attributes.items())),
            cxn.definition,
            cxn.choice,
        ]
        names = numbered([variable.name for variable in card.variables])
        shape = shapes.setdefault(card.shape, len(shapes))
        row = [card.name, shape, numbered(card.atoms), card.score, card.sets, names]
        rows.append([*row, place(cxn.position), *(extra if any(extra) else ())])
    rest = Grammar(grammar.name, (), grammar.settings)
    rest.networks, rest.entities = grammar.networks, grammar.entities
    content = json.dumps(
        {
            "rest": dumps(rest),
            "shapes": [[to_json(shape.body[:2]), *shape.body[2:]] for shape in shapes],
            "atoms": [*atoms],
            "constructions": rows,
            "categories": [*grammar.categories],
            "links": links,
            "examples": [[show_example(e), place(e.position)] for e in grammar.examples],
            "warnings": [[warning.message, place(warning.position)] for warning in opened.warnings],
            "heads": opened.heads,
        },
        separators=(",", ":"),
    )
    head = json.dumps([[*texts], loader.absent, _digest(entry, texts, loader.absent, content)])
    with suppress(OSError, FcgError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        save(entry, f"{head}\n{content}")
        for old in sorted(entry.parent.glob("*.json"), key=os.path.getmtime)[:-MAX_ENTRIES]:
            old.unlink()


def restore(entry: Path, encoding: str) -> Opened | None:
    """None if there is no entry, or if anything has changed."""
    try:
        head, _, content = entry.read_text("ascii").partition("\n")
        files, absent, digest = json.loads(head)
        if not all(map(os.path.isfile, files)) or any(map(os.path.isfile, absent)):
            return None
        texts = {file: read_text(Path(file), encoding) for file in files}
        if digest != _digest(entry, texts, absent, content):
            return None
    except (OSError, ValueError, TypeError, RecursionError, FcgError):
        return None
    data = json.loads(content)
    sources = [(file, text.removeprefix("\ufeff")) for file, text in texts.items()]

    (loader := Loader()).read_text(data["rest"], str(entry.with_suffix(".cxn")))
    grammar = loader.builder.grammar()
    atoms = [_atom(value) for value in data["atoms"]]
    shapes = [_shape(*stored) for stored in data["shapes"]]
    atom = atoms.__getitem__
    grammar.add_cards(
        [
            Card(
                name,
                shapes[shape],
                [*map(atom, row)],
                score,
                tuple(sets),
                partial(_built, atoms, sources, rest),
            )
            for name, shape, row, score, sets, *rest in data["constructions"]
        ]
    )
    grammar.categories.add(*data["categories"])
    for link in data["links"]:
        grammar.categories.link(*link)
    clauses = read("\n".join([text for text, _ in data["examples"]]))
    for clause, (_, at) in zip(clauses, data["examples"], strict=True):
        grammar.examples += read_examples(clause, _position(sources, at))
    warnings = [GrammarWarning(message, _position(sources, at)) for message, at in data["warnings"]]
    return Opened(grammar, [*map(os.path.realpath, files)], warnings, data["heads"])


def _shape(units: list[Any], footprints: bool, types: list[Any]) -> Shape:
    contributing, conditional = map(from_json, units)
    declared = tuple([(name, FeatureType(*kind)) for name, kind in types])
    return Shape((contributing, conditional, footprints, declared))


def _atom(value: str | float) -> Term:
    if isinstance(value, str):
        return Text(value[1:-1]) if len(value) > 1 and value[0] == value[-1] == '"' else value
    return Real(value) if isinstance(value, float) else value


def _position(sources: list[tuple[str, str]], at: list[int] | None) -> Position | None:
    return Position(*sources[at[0]], at[1]) if at else None


def _built(
    atoms: list[Term], sources: list[tuple[str, str]], rest: list[Any], card: Card
) -> Construction:
    names, at, *extra = rest
    description, attributes, definition, choice = extra or ("", [], "", "")
    return replace(
        card.shape.construction(card.name, card.atoms, [atoms[i] for i in names]),
        score=card.score,
        sets=card.sets,
        attributes=dict(cast(Iterable[tuple[str, Term]], from_json(attributes))),
        description=description,
        position=_position(sources, at),
        definition=definition,
        choice=choice,
    )
