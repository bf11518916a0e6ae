"""Reading data files, plain or gzipped, with errors that say where the trouble is."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dsl
from dsl.streams import ending, lines
from fcg import InputError

VERSION = 1


@contextmanager
def expecting(where: object, what: str) -> Iterator[None]:
    """Turns the failure to find a field in someone's data into a message."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{where}: expected {what}, but {error} is missing") from None
    except (ValueError, TypeError, IndexError, AttributeError, csv.Error) as error:
        raise InputError(f"{where}: expected {what}: {error}") from None


def read_json(path: Path) -> Any:
    with expecting(path, "JSON"):
        return json.loads("".join(lines(path)))


def records(path: Path) -> Iterator[Any]:
    for number, line in enumerate(lines(path), 1):
        if line.strip():
            with expecting(f"{path}:{number}", "a JSON object"):
                record = json.loads(line)
            yield record


def table(path: Path, header: Sequence[str] | None = None) -> list[dict[str, str]]:
    """The rows of a CSV or TSV file, by lower-case column name. In TSV a quote is a character."""
    tabs: Any = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if ending(path) == ".tsv" else {}
    with expecting(path, "a table"):
        rows = [row for row in csv.reader(lines(path), **tabs) if "".join(row).strip()]
    names = header or [name.strip().lower() for name in (rows.pop(0) if rows else ())]
    if not rows:
        raise InputError(f"{path}: there are no rows here")
    return [dict(zip(names, row, strict=False)) for row in rows]


def write_document(path: Path, kind: str, content: dict[str, Any]) -> None:
    dsl.save(path, json.dumps({"format": kind, "version": VERSION, **content}, indent=1) + "\n")


def read_document(path: Path, kind: str) -> dict[str, Any]:
    document = read_json(path)
    if not isinstance(document, dict) or document.get("format") != kind:
        raise InputError(f"{path}: this is not a {kind} file")
    if document.get("version") != VERSION:
        raise InputError(f"{path}: version {document.get('version')} is not supported")
    return document
