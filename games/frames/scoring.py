"""Comparing the frames that a grammar finds with a corpus's own, as CoNLL-2009 did.

A sense is right if the word is a predicate with that roleset. An argument is right if its
predicate, its head and its label are. The overall score counts senses and arguments together.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Set
from dataclasses import dataclass, field

from dsl.treebanks.trees import Frame


@dataclass
class Tally:
    right: int = 0
    found: int = 0
    expected: int = 0

    def add(self, found: Set[Hashable], expected: Set[Hashable]) -> None:
        self.right += len(found & expected)
        self.found += len(found)
        self.expected += len(expected)

    @property
    def precision(self) -> float:
        return self.right / (self.found or 1)

    @property
    def recall(self) -> float:
        return self.right / (self.expected or 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.expected or 1)

    def to_json(self) -> dict[str, float]:
        shares = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {**{name: round(share, 4) for name, share in shares.items()}, **vars(self)}


@dataclass
class Scores:
    sentences: int = 0
    predicates: Tally = field(default_factory=Tally)  # whatever their senses
    senses: Tally = field(default_factory=Tally)
    arguments: Tally = field(default_factory=Tally)
    overall: Tally = field(default_factory=Tally)

    def add(self, found: Iterable[Frame], expected: Iterable[Frame]) -> None:
        self.sentences += 1
        (senses, arguments), (true_senses, true_arguments) = _parts(found), _parts(expected)
        self.predicates.add({at for at, _ in senses}, {at for at, _ in true_senses})
        self.senses.add(senses, true_senses)
        self.arguments.add(arguments, true_arguments)
        self.overall.add(senses | arguments, true_senses | true_arguments)

    @property
    def tallies(self) -> dict[str, Tally]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Tally)}

    def to_json(self) -> dict[str, object]:
        tallies = {name: tally.to_json() for name, tally in self.tallies.items()}
        return {"sentences": self.sentences, **tallies}


def _parts(frames: Iterable[Frame]) -> tuple[set[tuple[int, str]], set[tuple[int, int, str]]]:
    senses, arguments = set(), set()
    for predicate, roleset, roles in frames:
        senses.add((predicate, roleset))
        arguments |= {(predicate, role.head, role.label) for role in roles}
    return senses, arguments
