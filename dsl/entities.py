"""Forms that define entities, which a grammar carries for its meanings to name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dsl import concepts
from dsl.constructions import Form
from irl.concepts import Category, Concept, Perception

# By the head of a form, what reads it as a name and an entity.
READERS: dict[str, Callable[[Form], tuple[str, Any]]] = {
    "def-perception": concepts.read_perception,
    "def-concept": concepts.read_concept,
    "def-category": concepts.read_category,
}
WRITERS: dict[type, Callable[[str, Any], str]] = {
    Perception: concepts.show_perception,
    Concept: concepts.show_concept,
    Category: concepts.show_category,
}


def show_entity(name: str, entity: Any) -> str:
    if type(entity) not in WRITERS:
        raise TypeError(f"{name} is a {type(entity).__name__}, which a .cxn file cannot hold")
    return WRITERS[type(entity)](name, entity)
