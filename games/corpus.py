"""Learning a grammar from a corpus of pairs, and testing it on a part that is held out."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from time import process_time
from typing import Any

import dsl
from dsl import Corpus, Pair
from fcg import Grammar
from games.evaluation import Evaluation, evaluate, read_pairs_for

MAX_HELD_OUT = 300
MIN_PAIRS = 20  # of fewer, none are held out


@dataclass
class Learned:
    text: str  # of the .cxn file
    grammar: Grammar
    corpus: Corpus
    set_aside: list[Pair]  # those that were taken for mistakes
    held_out: Evaluation | None  # of a grammar that was learned without that part
    seconds: float  # of processor time, for the grammar that is kept

    def to_json(self) -> dict[str, Any]:
        return {
            "seconds": round(self.seconds, 3),
            "notation": self.corpus.notation.name,
            "pairs": len(self.corpus.pairs),
            "constructions": len(self.grammar),
            "links": sum(1 for _ in self.grammar.categories.links()),
            "bad_rows": self.corpus.faults,
            "set_aside": [pair.place or pair.utterance for pair in self.set_aside],
            "held_out": self.held_out and self.held_out.to_json(),
        }


def learn(
    corpus: Corpus | str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    notation: str | None = None,
    start: str | os.PathLike[str] | None = None,
    held_out: float = 0.1,
    seed: int = 0,
    progress: Callable[[str], object] = lambda stage: None,
) -> Learned:
    """A grammar from all the pairs, which extends the one in the file `start` if that is given.

    `held_out` is the share on which a trial is tested first, and `seed` picks those pairs.
    """
    from games.induction import induce, settings_of
    from games.induction.teaching import Pupil

    pupil = None if start is None else Pupil(start)
    if not isinstance(corpus, Corpus):
        paths = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
        corpus = (
            read_pairs_for(pupil.grammar, paths, notation)
            if pupil
            else dsl.read_pairs(paths, notation)
        )
    name, style = corpus.notation
    settings = replace(settings_of([p.utterance for p in corpus.pairs]), notation=(name, *style))

    def grammar_from(pairs: list[Pair], task: str) -> tuple[str, list[int]]:
        given = [(pair.utterance, pair.meaning) for pair in pairs]
        if pupil:
            return pupil.taught(given, lambda stage: progress(f"{task}: {stage}"))
        induced = induce(given, settings, lambda stage: progress(f"{task}: {stage}"))
        return induced.inventory.text(), induced.set_aside

    evaluation = None
    rest, tests = _split(corpus.pairs, held_out, Random(seed))
    if tests:
        trial = dsl.loads(grammar_from(rest, f"a trial on {len(rest):,} pairs")[0])
        progress(f"testing it on the other {len(tests):,}")
        evaluation = evaluate(trial, Corpus(corpus.notation, tests, []), max_seconds=1.0)
    before = process_time()
    text, odd = grammar_from(corpus.pairs, f"all {len(corpus.pairs):,} pairs")
    grammar, set_aside = dsl.loads(text), [corpus.pairs[i] for i in odd]
    return Learned(text, grammar, corpus, set_aside, evaluation, process_time() - before)


def _split(pairs: list[Pair], share: float, random: Random) -> tuple[list[Pair], list[Pair]]:
    """No utterance is in both parts. A list of names stays with what is learned."""
    distinct = {pair.utterance.casefold(): pair for pair in pairs}
    longer = [text for text in distinct if len(text.split()) > 2]
    pool = longer if 2 * len(longer) > len(distinct) else [*distinct]
    size = min(int(share * len(pool)), MAX_HELD_OUT) if len(distinct) >= MIN_PAIRS else 0
    chosen = dict.fromkeys(random.sample(pool, size))
    return [p for p in pairs if p.utterance.casefold() not in chosen], [distinct[x] for x in chosen]
