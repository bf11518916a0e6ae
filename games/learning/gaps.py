"""The gaps that known constructions leave in a question.

    how many red [ cubes are behind the big ball ] ?       a hole, where a set is wanted
                   [concept] are behind the [set]          its skeleton

The rest of the question parses around the hole, and so says which values would lead to the answer.
Inside it, known phrases give the inputs. Questions that have nothing else in common can then be
pooled by the skeleton.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from math import inf
from typing import Any, NamedTuple, TypeAlias

from fcg.chart.labels import Hole
from fcg.chart.phrases import Chart
from games.learning.analyses import Analysis, evaluated, fillers
from games.learning.evidence import Example
from games.learning.hypotheses import QUESTION, Hypotheses, Hypothesis, Skeleton, Slot, Weights

MAX_SLOTS = 5

Piece: TypeAlias = Analysis | str


class Enclosure(NamedTuple):
    """The construction just above a hole, the values in its other slots, and what is above that."""

    hypothesis: Hypothesis
    before: tuple[Any, ...]
    after: tuple[Any, ...]
    outer: Enclosure | None


class Gap(NamedTuple):
    example: Example
    inputs: tuple[Analysis, ...]
    context: Enclosure | None

    def outcome(self, value: Any) -> Any:
        """The question's value, if this is the hole's."""
        context = self.context
        while context and value is not None:
            hypothesis, before, after, context = context
            value = hypothesis.evaluate(self.example.scene, (*before, value, *after))[0]
        return value


def gaps(example: Example, hypotheses: Hypotheses) -> dict[Skeleton, Gap]:
    chart, units = hypotheses.chart(example.units), example.units
    cover = _coverer(example, chart, hypotheses)
    found: dict[Skeleton, Gap] = {}
    holes = {Hole(0, len(units), QUESTION): None, **_contexts(example, chart, hypotheses)}
    for (start, end, kind), context in holes.items():
        for form, inputs in cover(start, end):
            if len(form) > 1 or not inputs or inputs[0].hypothesis.type != kind:
                found.setdefault(Skeleton(str(kind), form), Gap(example, inputs, context))
    return found


def _contexts(example: Example, chart: Chart, hypotheses: Hypotheses) -> dict[Hole, Enclosure]:
    """The best way to parse around each hole, found from the top down."""
    tops, phrases = chart.packed(holes=True)
    table = evaluated(phrases, hypotheses, example.scene)
    best: dict[Any, tuple[float, Any, Weights]] = dict.fromkeys(tops, (0.0, None, hypotheses.top))
    for phrase in reversed(phrases):
        if phrase not in best:
            continue
        above, outer, links = best[phrase]
        for name, row in phrase.ways:
            hypothesis = hypotheses.by_name[name]
            weight, values, place = above + links[hypothesis], [], 0
            for i, part in enumerate(row):
                if isinstance(part, Hole) or part.has_hole:
                    place = i
                elif analyses := table[part]:
                    own, chosen = max(fillers(analyses, hypothesis.weights[i]), key=_first)
                    weight += own
                    values.append(chosen.value)
                else:
                    break
            else:
                if weight > best.get(row[place], (-inf,))[0]:
                    context = Enclosure(hypothesis, (*values[:place],), (*values[place:],), outer)
                    best[row[place]] = weight, context, hypothesis.weights[place]
    return {
        hole._replace(category=str(hole.category).removesuffix("/")): found[1]
        for hole, found in best.items()
        if isinstance(hole, Hole)
    }


def _first(pair: tuple[Any, ...]) -> Any:
    return pair[0]


def _coverer(
    example: Example, chart: Chart, hypotheses: Hypotheses
) -> Callable[[int, int], list[tuple[tuple[str | Slot, ...], tuple[Analysis, ...]]]]:
    """Gives the ways to see a stretch as known phrases and loose words.

    The first has the fewest pieces. In each of the others one phrase is taken apart, since it may
    be none here, as "big" is none in "how big is". The whole question is also cut at each word
    that names nothing, since a longer phrase may have swallowed it by chance.
    """
    units, usual = example.units, hypotheses.top
    best: dict[tuple[int, int], tuple[Any, Analysis]] = {}
    for phrase, analyses in evaluated(chart.packed_phrases(), hypotheses, example.scene).items():
        for analysis in analyses:
            if analysis.hypothesis.type != QUESTION:
                # Of two phrases over one stretch, that which holds the other is the more general.
                parts = analysis.parts
                wraps = len(parts) == 1 == len(analysis.hypothesis.skeleton.form)
                rank = wraps, analysis.weight + usual[analysis.hypothesis]
                if (known := best.get(span := (phrase.start, phrase.end))) is None or rank > known[
                    0
                ]:
                    best[span] = rank, analysis
    ending: list[list[Analysis]] = [[] for _ in range(len(units) + 1)]
    for _, analysis in best.values():
        ending[analysis.end].append(analysis)

    named = {i for _, x in best.values() if not x.parts for i in range(x.start, x.end)}

    @cache
    def covers(start: int) -> list[tuple[float, tuple[Piece, ...]]]:
        """From a start to each later place, the fewest pieces. A phrase beats a loose word."""
        found: list[tuple[float, tuple[Piece, ...]]] = [(0.0, ())]
        for end in range(start + 1, len(units) + 1):
            cost, before, last = found[-1][0] + 1.01, found[-1][1], units[end - 1]
            for analysis in ending[end]:
                if analysis.start >= start:
                    other, pieces = found[analysis.start - start]
                    if (other := other + 1 - analysis.weight / 1e4) < cost:
                        cost, before, last = other, pieces, analysis  # type: ignore[assignment]
            found.append((cost, (*before, last)))
        return found

    @cache
    def cover(start: int, end: int) -> list[tuple[tuple[str | Slot, ...], tuple[Analysis, ...]]]:
        pieces = covers(start)[end - start][1]
        places = {i: piece for i, piece in enumerate(pieces) if isinstance(piece, Analysis)}
        if len(places) > MAX_SLOTS + 1:
            return []
        variants = [pieces] + [
            (*pieces[:i], *opened, *pieces[i + 1 :])
            for i in places
            for opened in _opened(places[i])
        ]
        if end - start == len(units):
            variants += [
                (*covers(0)[i][1], units[i], *covers(i + 1)[-1][1])
                for i in range(len(units))
                if i not in named and not hypotheses.characters
            ]
        found = []
        for variant in variants:
            inputs = tuple([x for x in variant if isinstance(x, Analysis)])
            if len(inputs) <= MAX_SLOTS:
                form = [x if isinstance(x, str) else Slot(x.hypothesis.type) for x in variant]
                found.append((tuple(form), inputs))
        return found

    return cover


def _opened(analysis: Analysis) -> Iterator[list[Piece]]:
    """A phrase as its words and constituents and, if that is just one phrase, that one likewise."""
    parts = iter(analysis.parts)
    pieces = [x if isinstance(x, str) else next(parts) for x in analysis.hypothesis.skeleton.form]
    if len(pieces) == 1 or analysis.hypothesis.skeleton.words:
        yield pieces
    if len(pieces) == 1 == len(analysis.parts):
        yield from _opened(analysis.parts[0])
