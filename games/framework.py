"""What every language game has: an interaction script, repairs, scores and measures."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from random import Random
from typing import Any, NamedTuple, TypeAlias

from fcg import Grammar

# The measures of one game. `success` is always among them.
Row: TypeAlias = dict[str, Any]


class Game(ABC):
    """One run. All of its chance comes from `random`, so that a seed repeats it."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = Random(seed)
        self.played = 0

    @abstractmethod
    def interact(self) -> Row:
        """The interaction script: plays one game, and measures it."""

    @property
    @abstractmethod
    def grammar(self) -> Grammar:
        """What has been learned."""

    def evaluate(self) -> dict[str, Any]:
        """Measures that are taken once, after the last game."""
        return {}

    def files(self) -> dict[str, str]:
        """Further texts to save with the run, by file name."""
        return {}

    def play(self) -> Row:
        self.played += 1
        return {"game": self.played, **self.interact()}


# A diagnostic looks at an agent's situation, and names a problem or returns None.
Diagnostic: TypeAlias = Callable[[Any, Any], str | None]


class Repair(NamedTuple):
    """`fix` takes the agent and the situation, and returns None if it cannot help."""

    problems: tuple[str, ...]
    fix: Callable[[Any, Any], Any]


def repairs(*problems: str) -> Callable[[Callable[[Any, Any], Any]], Repair]:
    """Makes a function the repair of these problems."""
    return lambda fix: Repair(problems, fix)


def mend(
    agent: Any, situation: Any, diagnostics: Iterable[Diagnostic], known: Iterable[Repair]
) -> Any:
    """The result of the first repair that fixes the first problem found, or None."""
    problem = next(filter(None, (diagnose(agent, situation) for diagnose in diagnostics)), None)
    for repair in known:
        if problem in repair.problems and (result := repair.fix(agent, situation)) is not None:
            return result
    return None


def entrench(grammar: Grammar, name: str, change: float) -> float:
    """Changes a construction's score, within 0 and 1, and returns it."""
    score = min(1.0, max(0.0, round(grammar[name].score + change, 6)))
    grammar.rescore(name, score)
    return score


@contextmanager
def rescored(grammar: Grammar, scores: Mapping[str, float]) -> Iterator[None]:
    """Gives constructions other scores for a moment, to steer what is said."""
    before = {name: grammar[name].score for name in scores}
    for name, score in scores.items():
        grammar.rescore(name, score)
    try:
        yield
    finally:
        for name, score in before.items():
            grammar.rescore(name, score)
