"""The games that `fcg play` knows. Each module defines GAME, and is imported only when played."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fcg import Grammar
    from games.framework import Game
    from workbench.report import SavedRun, Section
from workbench.extensions import load_grammar

GAMES = {
    "naming": "workbench.games.naming",
    "elicitation": "workbench.games.elicitation",
    "reference": "workbench.games.reference",
    "grounded": "workbench.games.grounded",
}


@dataclass(frozen=True)
class Call:
    """What the user has asked for. An option that was not given is None."""

    games: int
    parameters: Any
    tutor: str | None = None
    scenes: Path | None = None
    questions: Path | None = None
    data: Path | None = None
    roles: str | None = None
    learner: str | None = None
    world: str | None = None
    start: Grammar | None = None
    encoding: str = "utf-8"
    extensions: str | None = None

    def tutor_grammar(self) -> Grammar:
        return load_grammar(self.tutor or "clevr", self.encoding, self.extensions)


@dataclass(frozen=True)
class Playable:
    """`prepare` reads and checks the input, once. Its result makes a game from a seed."""

    prepare: Callable[[Call], Callable[[int], Game]]
    games: int
    parameters: type[Any]  # a dataclass, whose fields `--set` fills
    options: Collection[str]  # the fields of Call that it reads
    sections: Callable[[Sequence[SavedRun]], Sequence[Section]]
    # What stands in for the options and parameters that are None or empty unless they are given.
    defaults: Callable[[Call], Mapping[str, object]] = lambda _: {}
