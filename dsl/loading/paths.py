"""From what a user calls a grammar, such as `clevr` or `a.lisp,b.lisp#2`, to its files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from fcg import GrammarError

Files: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

SHIPPED = Path(__file__).parents[2] / "grammars"


def shipped() -> list[str]:
    """The names of the grammars that come with the package."""
    return sorted(path.stem for path in SHIPPED.glob("*.cxn"))


def locate(grammar: str | os.PathLike[str]) -> Path:
    """The file for a path or, given a bare name, a shipped grammar."""
    if isinstance(grammar, str) and grammar.lower() in shipped():
        return SHIPPED / f"{grammar.lower()}.cxn"
    path = Path(grammar)
    if not os.path.exists(path) and not path.suffix and len(path.parts) == 1:
        names = ", ".join(shipped())
        raise GrammarError(f"{path}: no such file, and the shipped grammars are {names}")
    return path


def split_reference(reference: str) -> tuple[list[str], str | None]:
    """`FILE,FILE#NAME` as its files, and the grammar that it picks from them."""
    if os.path.exists(reference):
        return [reference], None
    files, mark, choice = reference.rpartition("#")
    if not mark or not files or "/" in choice or Path(choice).suffix:
        files, choice = reference, ""
    parts = [files] if os.path.exists(files) else files.split(",")
    return parts if all(parts) else [files], choice or None


def resolve(files: Files, name: str | int | None) -> tuple[list[Path], str | int | None]:
    """The paths that a reference to a grammar stands for, and the grammar that it picks."""
    if isinstance(files, str):
        files, named = split_reference(files)
        name = named if name is None else name
    paths = [locate(file) for file in ([files] if isinstance(files, os.PathLike) else files)]
    if not paths:
        raise GrammarError("no file is given")
    return paths, name
