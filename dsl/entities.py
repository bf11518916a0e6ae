"""Forms that define entities, which a grammar carries for its meanings to name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fcg.logic import Term

# By the head of a form, what reads it as a name and an entity.
READERS: dict[str, Callable[[Term], tuple[str, Any]]] = {}


def show_entity(name: str, entity: Any) -> str:
    raise TypeError(f"{name} is a {type(entity).__name__}, which a .cxn file cannot hold")
