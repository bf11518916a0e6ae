"""Evaluating a question's chart in its scene.

Each phrase gets the values that its analyses have there, with the best analysis for each. One that
denotes nothing, as "the cube" does among two, is dropped with all that is built on it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import product
from math import inf
from typing import Any, NamedTuple, TypeAlias

from fcg.chart.packing import Packed
from games.learning.evidence import MISS, Answers, Example, Units
from games.learning.hypotheses import Hypotheses, Hypothesis, Weights

BEAM = 6  # analyses of one phrase


class Analysis(NamedTuple):
    weight: float
    value: Any
    hypothesis: Hypothesis
    parts: tuple[Analysis, ...]
    start: int
    end: int

    def nodes(self) -> Iterator[Analysis]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += node.parts


Denotations: TypeAlias = dict[Packed, list[Analysis]]


def evaluated(
    phrases: Iterable[Packed], hypotheses: Hypotheses, scene: Any, without: Hypothesis | None = None
) -> Denotations:
    """For each phrase without a hole, its best analysis by each construction with each value."""
    table: Denotations = {}
    by_name = hypotheses.by_name
    for phrase in phrases:
        if phrase.has_hole:
            continue
        start, end = phrase.start, phrase.end
        found: dict[tuple[Hypothesis, Any], Analysis] = {}
        for name, row in phrase.ways:
            if (hypothesis := by_name[name]) is without:
                continue
            choices = map(fillers, map(table.__getitem__, row), hypothesis.weights)  # type: ignore[arg-type]
            for chosen in product(*choices):
                weight, parts, values = 0.0, [], []
                for own, part in chosen:
                    weight += own
                    parts.append(part)
                    values.append(part[1])
                if (value := hypothesis.evaluate(scene, values)[0]) is not None:
                    known = found.get(key := (hypothesis, value))
                    if known is None or weight > known[0]:
                        found[key] = Analysis(weight, value, hypothesis, tuple(parts), start, end)
        table[phrase] = analyses = list(found.values())
        if len(analyses) > BEAM:
            usual = hypotheses.top
            table[phrase] = nlargest(BEAM, analyses, key=lambda x: x.weight + usual[x.hypothesis])
    return table


def fillers(analyses: list[Analysis], weights: Weights) -> Iterable[tuple[float, Analysis]]:
    """The best analysis of each value, with its weight in a slot."""
    if len(analyses) == 1:
        only = analyses[0]
        return ((only[0] + weights[only[2]], only),)
    best: dict[Any, tuple[float, Analysis]] = {}
    for analysis in analyses:
        weight = analysis[0] + weights[analysis[2]]
        if weight > best.get(analysis[1], (-inf,))[0]:
            best[analysis[1]] = weight, analysis
    return best.values()


class Interpretation(NamedTuple):
    """`first` is the analysis that ranks first, and `reading` the best that gives the answer.

    There is no reading if it ranks so far behind that a wrong answer is the likelier explanation.
    """

    first: Analysis | None = None
    reading: Analysis | None = None


Shortlist: TypeAlias = list[tuple[float, Analysis]]


def ranked(
    units: Units, scene: Any, hypotheses: Hypotheses, without: Hypothesis | None = None
) -> Shortlist:
    """For each value that a question can have in a scene, its best analysis. The best is first."""
    tops, phrases = hypotheses.packed(units)
    table = evaluated(phrases, hypotheses, scene, without)
    whole = [analysis for top in tops for analysis in table[top]]
    return sorted(fillers(whole, hypotheses.top), key=lambda pair: -pair[0])


def interpretation(ranking: Shortlist, example: Example, answers: Answers) -> Interpretation:
    for weight, analysis in ranking:
        if answers.is_right(analysis.value, example):
            likely = ranking[0][0] - weight < MISS + answers.worth(example)
            return Interpretation(ranking[0][1], analysis if likely else None)
    return Interpretation(ranking[0][1] if ranking else None)


def interpret(
    example: Example, hypotheses: Hypotheses, answers: Answers, without: Hypothesis | None = None
) -> Interpretation:
    ranking = ranked(example.units, example.scene, hypotheses, without)
    return interpretation(ranking, example, answers)
