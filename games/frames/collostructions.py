"""Which constructions a grammar uses in a corpus, and with which words.

A construction *attracts* a lemma that it occurs with more often than chance would have it, and
*repels* one that it occurs with less (Stefanowitsch and Gries 2003). The measure is the
log-likelihood ratio G², made negative for repulsion; 3.84 is significant at 5%.

>>> round(attraction(together=30, construction=40, lemma=100, total=1000), 1)
103.8
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import copysign, log
from typing import TypeAlias

from dsl.treebanks.trees import DependencyTree, Frame

SIGNIFICANT = 3.84
IDEAL_LENGTH = 9  # of an example, in words

Attestation: TypeAlias = tuple[DependencyTree, Frame]
Head: TypeAlias = tuple[str, str]  # a predicate's lemma and word class


def attraction(together: int, construction: int, lemma: int, total: int) -> float:
    rest = total - construction
    cells = (
        (together, construction * lemma),
        (construction - together, construction * (total - lemma)),
        (lemma - together, rest * lemma),
        (rest - lemma + together, rest * (total - lemma)),
    )
    ratio = 2 * sum(seen * log(seen * total / product) for seen, product in cells if seen)
    return copysign(ratio, together * total - construction * lemma)


class Collostructions:
    """Counts of the argument-structure constructions in frames, with examples."""

    def __init__(self) -> None:
        self.heads: Counter[Head] = Counter()
        self.rolesets: defaultdict[Head, Counter[str]] = defaultdict(Counter)
        self.uses: defaultdict[str, Counter[Head]] = defaultdict(Counter)  # by construction
        self.examples: dict[tuple[str, Head], Attestation] = {}

    def add(self, tree: DependencyTree, frames: Iterable[Frame]) -> None:
        for frame in frames:
            word = tree[frame.predicate]
            self.heads[head := (word.lemma or word.form.lower(), word.upos)] += 1
            self.rolesets[head][frame.roleset] += 1
            for name in dict.fromkeys(role.construction for role in frame.roles):
                self.uses[name][head] += 1
                old, _ = self.examples.setdefault((name, head), (tree, frame))
                if abs(len(tree) - IDEAL_LENGTH) < abs(len(old) - IDEAL_LENGTH):
                    self.examples[name, head] = tree, frame

    def attractions(self, construction: str) -> list[tuple[Head, float]]:
        """Among predicates of the word class that it has most: the significant, strongest first."""
        uses, classes = self.uses[construction], Counter[str]()
        for (_, upos), count in uses.items():
            classes[upos] += count
        upos, used = classes.most_common(1)[0]
        heads = {head: count for head, count in self.heads.items() if head[1] == upos}
        total = sum(heads.values())
        pairs = [(head, attraction(uses[head], used, n, total)) for head, n in heads.items()]
        return sorted([pair for pair in pairs if abs(pair[1]) >= SIGNIFICANT], key=lambda p: -p[1])
