"""Loading the world that a command is to use."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from runpy import run_path

from fcg import FcgError, Grammar, InputError
from games import World, shipped_world
from games.world import SHIPPED


def load_world(module: str | None, grammar: Grammar | None = None) -> World:
    """The world of `--world`, which runs the user's code, or else the grammar's."""
    if module is None or module in SHIPPED:
        world = shipped_world(module or (grammar.settings.world if grammar else None))
    else:
        world = _users_world(module)
    return world.of(grammar) if grammar else world


def _users_world(module: str) -> World:
    ending = Path(module).suffix.lower()
    if ending == ".pl":
        from games.prolog import prolog_world

        return prolog_world(module)
    folder = str(Path(module).resolve().parent) if ending == ".py" else os.getcwd()
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        names = run_path(module) if ending == ".py" else vars(import_module(module))
    except Exception as error:
        raise InputError(f"the world {module} does not load: {explain(error)}") from None
    if not isinstance(world := names.get("WORLD"), World):
        raise InputError(f"{module} must define WORLD, a games.World")
    return world


@contextmanager
def blaming_world(module: str | None) -> Iterator[None]:
    """In a world that `--world` names, an exception is the user's fault, and becomes an error."""
    try:
        yield
    except (FcgError, BrokenExecutor):
        raise
    except Exception as error:
        if module is None:
            raise
        raise InputError(f"the world {module} failed: {explain(error)}") from None


def explain(error: Exception) -> str:
    """An error in a user's Python, with its place and without a traceback."""
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith("<")
    ]
    own = frames and "importlib" not in frames[-1].filename and frames[-1].filename != __file__
    place = f" ({frames[-1].filename}:{frames[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"
