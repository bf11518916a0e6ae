"""The data that `mine` writes and `train` reads."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fcg import InputError
from neural.files import expecting, read_document, records

KIND = "holophrase-neural-data"
SUMMARY, PAIRS, SENTENCES = "summary.json", "pairs.jsonl", "sentences.jsonl"
SPLITS = ("train", "validation", "test")


class MinimalPair(NamedTuple):
    construction: str
    good: str
    bad: str
    violation: str
    verbs: list[str]  # the lemmas of the verb on either side
    split: str
    source: str  # "corpus" or "generated"
    instance: bool  # false if `good` is the violation put right in another way
    strength: float = 1.0  # of the evidence that `good` is the better, from 0 to 1


class MinedSentence(NamedTuple):
    text: str
    frames: list[dict[str, Any]]
    split: str


@dataclass(frozen=True)
class Data:
    priors: dict[str, float]  # the share of sentences that each construction has
    pairs: list[MinimalPair]
    sentences: list[MinedSentence]  # those that may be trained on
    digest: str

    @classmethod
    def load(cls, folder: Path) -> Data:
        if not (folder / SUMMARY).is_file():
            raise InputError(f"{folder}: there is no {SUMMARY} here; `fcg neural mine` writes it")
        summary = read_document(folder / SUMMARY, KIND)
        with expecting(folder, "what `fcg neural mine` writes"):
            priors = {name: float(c["prior"]) for name, c in summary["constructions"].items()}
            pairs = [MinimalPair(**record) for record in records(folder / PAIRS)]
            sentences = [
                MinedSentence(**r) for r in records(folder / SENTENCES) if r["split"] == "train"
            ]
        if unknown := {pair.construction for pair in pairs} - priors.keys():
            raise InputError(f"{folder / PAIRS}: {min(unknown)} is not in {SUMMARY}")
        digest = hashlib.sha256()
        for name in (PAIRS, SENTENCES):
            with (folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return cls(priors, pairs, sentences, digest.hexdigest()[:16])

    def split(self, name: str) -> list[MinimalPair]:
        return [pair for pair in self.pairs if pair.split == name]
