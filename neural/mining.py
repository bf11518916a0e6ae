"""From a corpus and a grammar to minimal pairs, split by verb."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, TextIO

from dsl.trees import Tree, text_of
from fcg import InputError
from neural.clauses import Clause, edited, spell, verb_of
from neural.data import KIND, PAIRS, SENTENCES, SPLITS, SUMMARY, Pair, Sentence
from neural.english import lemmas
from neural.entries import Entry
from neural.files import write_document
from neural.inventory import MAX_WORDS, Frame, Inventory

_TURNS = ("train", "test", "train", "validation", "train", "train", "test", "train")
HELD_OUT_SHARE = 0.2  # of `at_least`, for each of validation and test


def _hash(verb: str) -> int:
    return zlib.crc32(verb.encode())


class Verbs:
    """Each verb belongs to one split, whatever the construction, the corpus or the seed."""

    def __init__(self, entries: Iterable[Entry]) -> None:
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

    def of(self, split: str) -> Callable[[str], bool]:
        return lambda verb: self.split(verb) == split


def mine(
    trees: Iterable[Tree],
    inventory: Inventory,
    out: Path,
    *,
    at_least: int = 500,
    max_words: int = 40,
    seed: int = 0,
) -> dict[str, Any]:
    """Writes the data to a folder, and returns its summary.

    A construction with fewer than `at_least` training pairs gets generated ones. Sentences of more
    than `max_words` words count towards the frequencies, but are not trained on.
    """
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".draft-") as name:
        draft = Path(name)
        with (
            (draft / PAIRS).open("w", encoding="utf-8") as pairs,
            (draft / SENTENCES).open("w", encoding="utf-8") as sentences,
        ):
            miner = _Miner(inventory, pairs, sentences, max_words, Random(seed))
            start = process_time()
            for tree in trees:
                miner.read(tree)
            seconds = process_time() - start
            if not miner.sentences:
                raise InputError("the corpus has no sentences")
            for entry in inventory.constructions.values():
                for split in SPLITS:
                    share = 1 if split == "train" else HELD_OUT_SHARE
                    miner.generate(entry, split, round(at_least * share))
        summary = {**miner.summary(), "seconds": seconds}
        # Without a summary nothing reads the folder, so old and new files are never mixed.
        (out / SUMMARY).unlink(missing_ok=True)
        for file in (PAIRS, SENTENCES):
            (draft / file).replace(out / file)
    write_document(out / SUMMARY, KIND, summary)
    return summary


def _write(file: TextIO, record: Pair | Sentence) -> None:
    file.write(json.dumps(record._asdict(), ensure_ascii=False) + "\n")


class _Miner:
    def __init__(
        self, inventory: Inventory, pairs: TextIO, text: TextIO, max_words: int, random: Random
    ) -> None:
        self._inventory, self._pairs, self._text = inventory, pairs, text
        self._max_words, self._random = max_words, random
        self._verbs = Verbs(inventory.entries.values())
        self._matches: Counter[str] = Counter()
        self._written: Counter[tuple[str, str, str]] = Counter()
        self._samples: dict[str, list[dict[str, str]]] = {n: [] for n in inventory.constructions}
        self._seen: set[tuple[str, str]] = set()
        self.sentences = self._skipped = 0

    def read(self, tree: Tree) -> None:
        if len(tree) > MAX_WORDS:
            self._skipped += 1
            return
        self.sentences += 1
        frames, text = self._inventory.frames(tree), text_of(tree)
        self._matches.update(frame.construction for frame in frames)
        short = len(tree) <= self._max_words
        # Running text must not show the model a held-out verb either.
        verbs = (verb for word in tree if word.upos == "verb" for verb in lemmas(word))
        splits = set(map(self._verbs.split, verbs))
        unseen = splits <= {"train"}
        if frames or (short and unseen):
            split = "train" if short and unseen else "unused"
            _write(self._text, Sentence(text, list(map(_described, frames)), split))
        for frame in frames if short else ():
            if len(samples := self._samples[frame.construction]) < 3:
                samples.append({"text": text, "frame": str(frame)})
            split = self._verbs.split(frame.tree[frame.verb].lemma)
            allowed = unseen if split == "train" else split == "test" or "test" not in splits
            if allowed and (clause := frame.clause()):
                for pair in self._violations(frame.entry, clause, split, "corpus"):
                    self._keep(pair)

    def generate(self, entry: Entry, split: str, wanted: int) -> None:
        if not entry.vocabulary or not entry.violations:
            return
        missing = wanted - self._written[entry.name, split, "corpus"]
        turns, misses = cycle(entry.violations), 0
        violation = next(turns)
        # A small vocabulary runs out of new sentences.
        while missing > 0 and misses < 30 * len(entry.violations):
            clause = self._inventory.example(entry, self._random, self._verbs.of(split))
            pairs = self._violations(entry, clause, split, "generated") if clause else ()
            if any(self._keep(pair) for pair in pairs if pair.violation == violation.name):
                missing, misses = missing - 1, 0
            else:
                misses += 1
            if misses % 30 == 0:
                violation = next(turns)

    def _violations(self, entry: Entry, clause: Clause, split: str, source: str) -> Iterator[Pair]:
        usable = self._verbs.of(split)
        for name, edits, repair in entry.violations:
            # A repair is only sure to be good with the vocabulary that it was written for.
            if repair and source == "corpus":
                continue
            bad = edited(clause, edits, self._random, usable)
            good = edited(bad, repair, self._random, usable) if bad and repair else clause
            if good and bad and spell(good) != spell(bad):
                verbs = [verb_of(good), verb_of(bad)]
                texts = spell(good), spell(bad)
                yield Pair(entry.construction, *texts, name, verbs, split, source, not repair)

    def _keep(self, pair: Pair) -> bool:
        if (pair.good, pair.bad) in self._seen:
            return False
        self._seen.add((pair.good, pair.bad))
        self._written[pair.construction, pair.split, pair.source] += 1
        _write(self._pairs, pair)
        return True

    def summary(self) -> dict[str, Any]:
        entries = self._inventory.constructions
        weights = sum(entry.weight for entry in entries.values())
        # The grammar's weights count as ten matches, so an unseen construction keeps a chance.
        total = max(self.sentences, self._matches.total()) + 20
        return {
            "sentences": self.sentences,
            "skipped": self._skipped,
            "constructions": {
                name: {
                    "matches": self._matches[name],
                    "frequency": self._matches[name] / (self._matches.total() or 1),
                    "prior": (self._matches[name] + 10 * entry.weight / weights) / total,
                    "pairs": {
                        split: {s: self._written[name, split, s] for s in ("corpus", "generated")}
                        for split in SPLITS
                    },
                    "samples": self._samples[name],
                }
                for name, entry in entries.items()
            },
        }


def _described(frame: Frame) -> dict[str, Any]:
    return {
        "construction": frame.construction,
        "frame": frame.entry.frame,
        "verb": frame.tree[frame.verb].lemma,
        "roles": frame.roles,
    }
