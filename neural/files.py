"""The JSON files of `fcg neural`. Errors name their place, and no other file is overwritten."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dsl
from dsl.files import lines
from fcg import InputError

VERSION = 1


@contextmanager
def expecting(where: object, what: str) -> Iterator[None]:
    """Turns the failure to find a field in someone's data into a message."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{where}: expected {what}, but {error} is missing") from None
    except (ValueError, TypeError, IndexError, AttributeError) as error:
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


def check_replaceable(path: Path, what: str, *marks: str) -> None:
    """Output replaces only earlier output of its kind, which has these marks near its start."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1 << 16)
        if start and not all(mark.encode() in start for mark in marks):
            raise InputError(f"{path} exists, and is not {what}: choose another name")


def check_document(path: Path, kind: str) -> None:
    check_replaceable(path, f"a {kind} file", f'"format": "{kind}"')


def write_document(path: Path, kind: str, content: dict[str, Any]) -> None:
    check_document(path, kind)
    dsl.save(path, json.dumps({"format": kind, "version": VERSION, **content}, indent=1) + "\n")


def read_document(path: Path, kind: str) -> dict[str, Any]:
    document = read_json(path)
    if not isinstance(document, dict) or document.get("format") != kind:
        raise InputError(f"{path}: this is not a {kind} file")
    if document.get("version") != VERSION:
        raise InputError(f"{path}: version {document.get('version')} is not supported")
    return document
