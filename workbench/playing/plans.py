"""The plan of an experiment: its options and the digests of its input files.

A plan that is read back may be a stranger's, so it is checked as the command line is, and the
world that it names is never loaded on its word.
"""

from __future__ import annotations

import hashlib
import os
import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import click

import dsl
from fcg import InputError
from games.world import SHIPPED

# These are options of `fcg play`. A game takes only some of the SPECIFIC ones.
FILES = ("scenes", "questions", "data")
SPECIFIC = (*FILES, "tutor", "roles", "learner", "world", "start", "extensions")


def flag(key: str) -> str:
    return {"start": "--from", "settings": "--set", "game": "the game"}.get(key, f"--{key}")


def located(key: str, value: Any) -> Any:
    """A path is made absolute, so that the experiment can be resumed from anywhere."""
    is_path = key in (*FILES, "start", "extensions") or (
        key == "tutor" and str(value).lower() not in dsl.shipped()
    )
    is_path |= key == "world" and str(value).lower().endswith((".py", ".pl"))
    return os.path.abspath(value) if is_path and value and os.path.exists(value) else value


def command(asked: Mapping[str, Any], out: Path) -> str:
    """The call that plays an experiment again, from the present folder and into a new one."""
    words = ["fcg", "play", asked["game"]]
    for key in dict.fromkeys(["games", "runs", "seed", *SPECIFIC, *asked]):
        if key == "game" or asked[key] is None or (key, asked[key]) == ("encoding", "utf-8"):
            continue
        for value in asked[key] if key == "settings" else [asked[key]]:
            words += flag(key), _from_here(str(value))
    return shlex.join([*words, "--out", again_folder(out)])


def again_folder(out: Path) -> str:
    return _from_here(f"{os.path.abspath(out)}-again")


def _from_here(text: str) -> str:
    """A path under the present folder is made relative, but never a shipped grammar's name."""
    if not Path(text).is_relative_to(Path.cwd()):
        return text
    path = os.path.relpath(text)
    return os.path.join(".", path) if path.lower() in dsl.shipped() else path


def digests(asked: Mapping[str, Any]) -> dict[str, str]:
    paths = {key: asked[key] for key in SPECIFIC if asked[key] and os.path.isabs(asked[key])}
    found = {}
    for key, path in paths.items():
        if os.path.isfile(path):
            with open(path, "rb") as file:
                found[key] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def as_before(
    asked: dict[str, Any], given: Collection[str], plan: dict[str, Any], path: Path
) -> dict[str, Any]:
    """The plan's options. Those `given` again must be the same, but a file may have moved."""
    before, inputs = plan.get("options"), plan.get("inputs")
    if isinstance(before, dict):
        before = {"extensions": None, **before}  # older plans lack it
    if not (
        isinstance(inputs, dict) and isinstance(before, dict) and before.keys() == asked.keys()
    ):
        raise InputError(f"{path} does not hold the options of an experiment")
    for key, value in before.items():
        if not _could_be_typed(key, value):
            raise InputError(f"{path}: {flag(key)} cannot be {str(value)[:60]}")
    moved = {key: asked[key] for key in given if key in inputs}
    for key in sorted(given):
        if key not in moved and asked[key] != located(key, before[key]):
            was = f"was {before[key]}" if before[key] else "was not given"
            raise InputError(
                f"{path.parent} cannot be resumed with other options: {flag(key)} {was}"
            )
    return before | moved


def _could_be_typed(key: str, value: Any) -> bool:
    if value is None:
        return key in SPECIFIC
    context = click.get_current_context()
    option = next(option for option in context.command.params if option.name == key)
    try:
        typed = option.type_cast_value(context, value)
    except (click.BadParameter, TypeError, ValueError, OverflowError):
        return False
    typed = list(typed) if option.multiple else typed
    return type(typed) is type(value) and bool(typed == value)


def check_playable(
    asked: Mapping[str, Any], given: Collection[str], plan: Mapping[str, Any], out: Path
) -> None:
    """Refuses to play the rest of an experiment with other inputs, or with code that it names."""
    if asked["world"] not in (None, *SHIPPED) and "world" not in given:
        raise InputError(
            f"{out} was played in the world {asked['world']}. That is code, which only the command"
            " line may name: if you trust it, give it again with --world"
        )
    if asked["extensions"] and "extensions" not in given:
        raise InputError(
            f"{out} was played with the extensions {asked['extensions']}. That is code, which only"
            " the command line may name: if you trust it, give it again with --extensions"
        )
    found = digests(asked)
    for key in SPECIFIC:
        if key in plan["inputs"] and plan["inputs"][key] != found.get(key):
            fault = (
                "has changed" if key in found else f"is gone; name its new place with {flag(key)}"
            )
            raise InputError(f"{out} cannot be resumed: {asked[key]} {fault}")
