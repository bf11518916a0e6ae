"""The Python functions that a host program can give a grammar."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from fcg.fixes import Diagnostic, Fix
from fcg.logic import Bindings, Predicate, Term
from fcg.node import Node

GoalTest: TypeAlias = Callable[[Node], bool]
Units: TypeAlias = Mapping[str, Mapping[str, Any]]
# (pattern, stored value or None, bindings, merging?) gives the pattern to use, or None to fail.
Attachment: TypeAlias = Callable[[Term, Term | None, Bindings, bool], tuple[Term, Bindings] | None]


@dataclass
class Extensions:
    """Python functions for a grammar. They are never saved with it."""

    goal_tests: dict[str, GoalTest] = field(default_factory=dict)
    heuristics: dict[str, Callable[[Node], float]] = field(default_factory=dict)
    attachments: dict[str, Attachment] = field(default_factory=dict)
    # A repair's first argument is the `Grammar`, a class that this module must not depend on.
    repairs: dict[str, Callable[[Any, Diagnostic], Iterable[Fix]]] = field(default_factory=dict)
    de_render: Callable[[Any], str | Sequence[str] | Units] | None = None
    render: Callable[[Node], Sequence[str] | None] | None = None
    read_meaning: Callable[[str], Sequence[Predicate]] | None = None
    initial_units: Units = field(default_factory=dict)  # beside the input, in both directions
