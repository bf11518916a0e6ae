"""From a corpus and a grammar to minimal pairs, split by verb.

The corpus is read once. That gives the evidence on its verbs, and a few clauses of each verb in
each construction. Only then are pairs made, since the evidence says which verbs spoil a clause.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from dsl.treebanks.trees import DependencyTree, text_of
from dsl.treebanks.units import MAX_WORDS
from fcg import InputError
from neural.clauses import Clause, spell
from neural.data import KIND, PAIRS, SENTENCES, SPLITS, SUMMARY, MinedSentence, MinimalPair
from neural.english import lemmas, lemmatised
from neural.entries import Classes, read_entries
from neural.evidence import Evidence
from neural.files import check_document, check_replaceable, write_document
from neural.instances import Instance
from neural.inventory import Inventory
from neural.pairing import Pairing
from neural.splits import VerbSplits
from neural.verbnet import VerbNet

HELD_OUT_SHARE = 0.2  # of `at_least`, for each of validation and test
SHORT = 8  # words: clauses up to this length are equally welcome, and longer ones cost more


def mine(
    trees: Iterable[DependencyTree],
    inventory: Inventory,
    out: Path,
    *,
    verbnet: VerbNet | None = None,
    at_least: int = 3000,
    per_verb: int = 2,
    clause_words: int = 12,
    max_words: int = 40,
    seed: int = 0,
) -> dict[str, Any]:
    """Writes the data to a folder, and returns its summary.

    Pairs are made from `per_verb` clauses of each verb in each entry, of up to `clause_words`
    words. A construction with fewer than `at_least` training pairs gets generated ones. Sentences
    of more than `max_words` words count towards the evidence, but are not trained on as text.
    """
    check_document(out / SUMMARY, KIND)
    for file, record in ((PAIRS, MinimalPair), (SENTENCES, MinedSentence)):
        fields = (f'"{name}": ' for name in record._fields if name not in record._field_defaults)
        check_replaceable(out / file, "what `fcg neural mine` writes", *fields)
    miner = _Miner(inventory, verbnet, per_verb, clause_words, max_words, Random(seed))
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".draft-") as name:
        draft, start = Path(name), process_time()
        _write(draft / SENTENCES, miner.read(trees))
        seconds = process_time() - start
        if not miner.sentences:
            raise InputError("the corpus has no sentences")
        classes = miner.evidence.classes()
        pairing = miner.pair(classes, at_least)
        _write(draft / PAIRS, pairing.pairs.values())
        summary = {**miner.summary(pairing, classes), "seconds": seconds}
        # Without a summary nothing reads the folder, so old and new files are never mixed.
        (out / SUMMARY).unlink(missing_ok=True)
        for file in (PAIRS, SENTENCES):
            (draft / file).replace(out / file)
    write_document(out / SUMMARY, KIND, summary)
    return summary


def _write(path: Path, records: Iterable[MinimalPair | MinedSentence]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            file.write(json.dumps(record._asdict(), ensure_ascii=False) + "\n")


class _Miner:
    def __init__(
        self,
        inventory: Inventory,
        verbnet: VerbNet | None,
        per_verb: int,
        clause_words: int,
        max_words: int,
        random: Random,
    ) -> None:
        self._inventory, self._random = inventory, random
        self._per_verb, self._max_words = per_verb, max_words
        self._clause_words = min(clause_words, max_words)
        self._verbs = VerbSplits(inventory.entries.values())
        self.evidence = Evidence(inventory.grammar, inventory.entries, verbnet)
        self._matches: Counter[str] = Counter()
        self._samples: dict[str, list[dict[str, str]]] = {n: [] for n in inventory.constructions}
        # By entry and verb, then by text: each clause with its place in the queue for being kept.
        self._clauses: dict[tuple[str, str], dict[str, tuple[float, Clause]]] = defaultdict(dict)
        self.sentences = self._skipped = 0

    def read(self, trees: Iterable[DependencyTree]) -> Iterator[MinedSentence]:
        for tree in trees:
            if len(tree) > MAX_WORDS:
                self._skipped += 1
                continue
            self.sentences += 1
            frames, text = self._inventory.frames(tree), text_of(tree)
            self._count(lemmatised(tree), frames)
            short = len(tree) <= self._max_words
            for frame in frames:
                self._offer(frame, tree)
                if short and len(samples := self._samples[frame.construction]) < 3:
                    samples.append({"text": text, "frame": str(frame)})
            # Running text must not show the model a held-out verb either.
            usable = short and self._splits(tree) <= {"train"}
            if frames or usable:
                yield MinedSentence(
                    text, list(map(_described, frames)), "train" if usable else "unused"
                )

    def _splits(self, words: DependencyTree) -> set[str]:
        return {self._verbs.split(verb) for w in words if w.upos == "verb" for verb in lemmas(w)}

    def _count(self, tree: DependencyTree, frames: list[Instance]) -> None:
        self._matches.update(frame.construction for frame in frames)
        entries = {frame.verb: frame.entry.name for frame in frames}
        for at, word in enumerate(tree):
            if word.upos == "verb":
                self.evidence.count(word.lemma, entries.get(at))

    def _offer(self, frame: Instance, tree: DependencyTree) -> None:
        """Keeps a random few of a verb's shortest clauses."""
        if not frame.entry.violations:
            return
        words, verb = [tree[at] for at in frame.extent()], frame.tree[frame.verb].lemma
        split = self._verbs.split(verb)
        # The splits run from training to test, and no clause may hold a verb of a later one.
        allowed = self._splits(words) <= set(SPLITS[: SPLITS.index(split) + 1])
        if allowed and len(words) <= self._clause_words and (clause := frame.clause()):
            kept = self._clauses[frame.entry.name, verb]
            kept.setdefault(spell(clause), (max(len(words), SHORT) + self._random.random(), clause))
            if len(kept) > self._per_verb:
                del kept[max(kept, key=lambda text: kept[text][0])]

    def pair(self, classes: Classes, at_least: int) -> Pairing:
        entries = read_entries(self._inventory.grammar, classes)
        pairing = Pairing(self._inventory, self._verbs, self._random)
        for (name, verb), kept in self._clauses.items():
            for _, clause in kept.values():
                pairing.vary(entries[name], clause, self._verbs.split(verb))
        for name in self._inventory.constructions:
            forms = [entry for entry in entries.values() if entry.construction == name]
            for split in SPLITS:
                share = 1 if split == "train" else HELD_OUT_SHARE
                pairing.generate(forms, split, round(at_least * share))
        return pairing

    def summary(self, pairing: Pairing, classes: Classes) -> dict[str, Any]:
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
                        split: {s: pairing.counts[name, split, s] for s in ("corpus", "generated")}
                        for split in SPLITS
                    },
                    "samples": self._samples[name],
                }
                for name, entry in entries.items()
            },
            "classes": {
                name: {verb: round(member.strength, 3) for verb, member in members.items()}
                for name, members in classes.items()
            },
        }


def _described(frame: Instance) -> dict[str, Any]:
    return {
        "construction": frame.construction,
        "frame": frame.entry.frame,
        "verb": frame.tree[frame.verb].lemma,
        "roles": frame.roles,
    }
