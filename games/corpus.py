"""Learning a grammar from a corpus of pairs, and testing it on a part that is held out."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from time import process_time
from typing import TYPE_CHECKING, Any, NamedTuple

import dsl
from dsl import Corpus, Notation, Pair
from fcg import Grammar, Options
from games.evaluation import Evaluation, evaluate, read_pairs_for

if TYPE_CHECKING:
    from games.induction.teaching import Pupil

MAX_HELD_OUT = 300
MIN_PAIRS = 20  # of fewer, none are held out
MAX_SMALL = 300  # in so few pairs the statistics may mislead, so each is checked
MIN_FOR_LOOSE = 100  # pairs
SHORTFALL = 0.04  # from this on, loose constructions are tried
# Trials decide what is learned, so their limit is on work, which a busy machine does not use up.
# These steps take one or two seconds. The clock is only a last resort.
TRIAL_LIMITS: Options = {"max_work": 100_000, "max_seconds": 120.0}


class _Trial(NamedTuple):
    evaluation: Evaluation
    noise: float  # the share of its training pairs that were set aside

    @property
    def shortfall(self) -> float:
        """The share of failures, less those that wrong meanings in the corpus account for."""
        return 1 - (self.evaluation.accuracy or 0) - self.noise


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
            "loose": sum(cxn.sets == ("comprehension-only",) for cxn in self.grammar),
            "links": sum(1 for _ in self.grammar.categories.links()),
            "bad_rows": self.corpus.faults,
            "set_aside": [pair.place or pair.utterance for pair in self.set_aside],
            "held_out": self.held_out and self.held_out.to_json(),
        }


def learn(
    corpus: Corpus | str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    notation: str | None = None,
    start: str | os.PathLike[str] | Pupil | None = None,
    held_out: float = 0.1,
    seed: int = 0,
    loose: bool | None = None,
    progress: Callable[[str], object] = lambda stage: None,
) -> Learned:
    """A grammar from all the pairs, which extends the one in the file `start` if that is given.

    `held_out` is the share on which a trial is tested first, and `seed` picks those pairs.
    `loose` adds loose constructions. By default they are added where phrases fall short, unless
    a trial does worse with them.
    """
    from games import induction
    from games.induction.teaching import Pupil, complete

    pupil = Pupil(start) if isinstance(start, str | os.PathLike) else start
    if not isinstance(corpus, Corpus):
        paths = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
        corpus = (
            read_pairs_for(pupil.grammar, paths, notation)
            if pupil
            else dsl.read_pairs(paths, notation)
        )
    name, style = corpus.notation
    settings = replace(
        induction.settings_of([p.utterance for p in corpus.pairs]), notation=(name, *style)
    )

    def grammar_from(pairs: list[Pair], task: str, loose: bool) -> tuple[str, list[int]]:
        given = [induction.Pair(pair.utterance, pair.meaning) for pair in pairs]
        if pupil:
            return pupil.taught(given, lambda stage: progress(f"{task}: {stage}"))
        induced = induction.induce(
            given, settings, lambda stage: progress(f"{task}: {stage}"), loose
        )
        if len(pairs) <= MAX_SMALL and not loose:
            complete(induced, given)
        return induced.inventory.text(), induced.set_aside

    def trial(rest: list[Pair], tests: list[Pair], loose: bool, round_trip: bool) -> _Trial:
        task = f"a trial on {len(rest):,} pairs" + ", with loose constructions" * loose
        text, odd = grammar_from(rest, task, loose)
        progress(f"{task}: testing it on {len(tests):,} others")
        part = Corpus(Notation(name, style), tests, [])
        figures = evaluate(dsl.loads(text), part, round_trip=round_trip, **TRIAL_LIMITS)
        return _Trial(figures, len(odd) / len(rest))

    rest, tests = _split(corpus.pairs, held_out, Random(seed))
    first = trial(rest, tests, bool(loose), True) if tests else None
    may_help = loose is None and not pupil and name != "sequence" and len(rest) >= MIN_FOR_LOOSE
    if may_help and (first is None or first.shortfall >= SHORTFALL / 2):
        # The choice is made on pairs of its own, or the figures that are reported would flatter it.
        parts = _split(rest, 0.2, Random(seed))
        if (strict := trial(*parts, False, False)).shortfall >= SHORTFALL:
            loose = trial(*parts, True, False).shortfall <= strict.shortfall
        first = trial(rest, tests, True, True) if loose and tests else first
    evaluation = first.evaluation if first else None
    before = process_time()
    text, odd = grammar_from(corpus.pairs, f"all {len(corpus.pairs):,} pairs", bool(loose))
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
