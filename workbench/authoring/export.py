"""Saving a grammar in the format that a file's ending names."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import dsl
from fcg import Grammar, InputError

_FORMATS: dict[str, tuple[Callable[[Grammar], str], Callable[[Grammar], list[str]]]] = {
    ".cxn": (dsl.dumps, lambda _: []),
    ".lisp": (dsl.dumps_lisp, dsl.lisp_losses),
    ".json": (dsl.dumps_ofef, dsl.ofef_losses),
}


def export(grammar: Grammar, path: Path, force: str | None) -> list[str]:
    """Saves it, and returns what the format cannot hold.

    `force` names the option with which the user could replace a file, or is None if they gave it.
    """
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path} must end in .cxn, .lisp (for Babel) or .json (OFEF, for PyFCG)")
    # What is written has lost its templates and comments, so it must not replace a source unasked.
    if force and path.exists():
        raise InputError(f"{path} exists; {force} replaces it")
    dumps, losses = _FORMATS[path.suffix.lower()]
    dsl.save(path, dumps(grammar))
    return losses(grammar)
