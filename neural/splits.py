"""Which verbs are for training, which for validation and which for the test."""

from __future__ import annotations

import zlib
from collections.abc import Iterable

from neural.entries import ArgumentStructure
from neural.fillers import Usable

_TURNS = ("train", "test", "train", "validation", "train", "train", "test", "train")


def _hash(verb: str) -> int:
    return zlib.crc32(verb.encode())


class VerbSplits:
    """Each verb belongs to one split, whatever the construction, the corpus or the seed.

    The verbs that the grammar lists are dealt out in turns, and any other goes by its hash.
    """

    def __init__(self, entries: Iterable[ArgumentStructure]) -> None:
        self.splits: dict[str, str] = {}
        # Dealing out each list in turn, the shortest first, gives every split some of each class.
        for verbs in sorted((verbs for entry in entries for verbs in entry.verb_lists()), key=len):
            turns = list(_TURNS * len(verbs))
            for verb in dict.fromkeys(verbs):
                if verb in self.splits:
                    turns.remove(self.splits[verb])
            new = sorted(set(verbs) - self.splits.keys(), key=lambda verb: (_hash(verb), verb))
            self.splits.update(zip(new, turns, strict=False))

    def split(self, verb: str) -> str:
        return self.splits.get(verb) or _TURNS[_hash(verb) % len(_TURNS)]

    def of(self, split: str) -> Usable:
        return lambda verb: self.split(verb) == split
