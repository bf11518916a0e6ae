"""Giving each word that is no anchor to one of the phrases around it.

The sketch of "cube that is to the left of it" has only its anchors: `[[cube] [left]]`. A *gap* is
the words between two anchors, and a *site* is a place in a rule where words could stand. The gap
"that is to the" touches two sites, the middle of the outer rule and the start of the inner one, so
it can be shared out in five ways, among them

    [[cube] that is to the [left of it]]      [[cube] that is [to the left of it]]

If the corpus also has "cube that is behind it" and "ball to the left of it", the second way needs
fewer strings. Each site has a distribution over strings, and EM finds those under which the gaps of
the whole corpus are likeliest. A gap's own counts are left out when it is shared out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from games.induction.cutting import JOINER, Sketch
from games.induction.rules import (
    Derivation,
    Label,
    Part,
    Rule,
    Words,
    idle_rule,
    is_mark,
    label_of,
    plain,
)

_WordGap: TypeAlias = tuple[tuple[int, ...], Words]  # the numbers of its sites, and its words
_Filling: TypeAlias = tuple[int, Words]  # a site, and a string in it

ROUNDS = 6
NOVELTY = 0.3  # a string that a site has never had counts as at most so many uses


def worded(
    sketches: Sequence[Sketch],
    utterances: Sequence[Words],
    says: Mapping[tuple[Label, str], float],
) -> list[Derivation]:
    """The derivation of each pair: its sketch, with every word of its utterance in some rule."""
    firsts: dict[Rule, int] = {}  # the first site of each rule; it has one more than it has parts
    labels: list[list[Label]] = []  # of each site's rule

    def gaps_of(top: Sketch, words: Sequence[str]) -> list[_WordGap]:
        gaps: list[_WordGap] = []
        sites: list[int] = []
        reached = 0

        def visit(sketch: Sketch) -> None:
            nonlocal reached
            rule = sketch.rule
            # Rules that differ only in types, or in a hole that they pass up, are worded alike.
            key = plain(rule)._replace(types=())
            if (site := firsts.get(key)) is None:
                site = firsts[key] = len(labels)
                labels.extend([[label_of(p) for p in rule.meaning]] * (len(rule.form) + 1))
            has_sites = sketch is top or not rule.is_word  # a word takes no others
            if has_sites:
                sites.append(site)
            for i, part in enumerate(sketch.parts, site + 1):
                if isinstance(part, Sketch):
                    visit(part)
                else:
                    gaps.append((tuple(sites), tuple(words[reached : part.start])))
                    sites.clear()
                    reached = part.end
                if has_sites:
                    sites.append(i)

        visit(top)
        return [*gaps, (tuple(sites), tuple(words[reached:]))]

    # A closing mark belongs to the whole utterance, and not to the phrase that happens to be last.
    ends = [*map(_closing_marks, sketches, utterances)]
    bodies = [words[: len(words) - len(end)] for words, end in zip(utterances, ends, strict=True)]
    all_gaps = [*map(gaps_of, sketches, bodies)]
    shares = _Sites(Counter(gap for gaps in all_gaps for gap in gaps), labels, says).shares()

    def derivation(top: Sketch, gaps: list[_WordGap], end: Words) -> Derivation:
        strings = iter([string for gap in gaps for string in shares[gap]])

        def visit(sketch: Sketch) -> Derivation:
            has_sites = sketch is top or not sketch.rule.is_word
            form: list[Part] = [*next(strings)] if has_sites else []
            children = []
            for part, written in zip(sketch.parts, sketch.rule.form, strict=True):
                if isinstance(part, Sketch):
                    children.append(visit(part))
                form += written.split(JOINER) if isinstance(written, str) else [written]
                form += next(strings) if has_sites else ()
            return Derivation(Rule(tuple(form), *sketch.rule[1:]), children)

        whole, kind = visit(top), top.rule.kind()
        return Derivation(idle_rule((0, *end), kind), [whole]) if end else whole

    return [*map(derivation, sketches, all_gaps, ends)]


def _closing_marks(sketch: Sketch, words: Words) -> Words:
    last = words[max(sketch.end, 1) :][-1:]
    return last if last and is_mark(last[0]) else ()


class _Sites:
    """The strings that each site takes, fitted to the gaps of a corpus."""

    def __init__(
        self,
        gaps: Counter[_WordGap],
        labels: list[list[Label]],
        says: Mapping[tuple[Label, str], float],
    ) -> None:
        self._gaps, self._labels, self._says = gaps, labels, says
        heard = Counter[str]()
        for (_, words), times in gaps.items():
            for word in words:
                heard[word] += times
        total = heard.total()
        self._usual = {word: times / total for word, times in heard.items()}
        self._novel: dict[_Filling, float] = {}
        self._counts: dict[_Filling, float] = {}
        self._own: dict[_WordGap, dict[_Filling, float]] = {gap: {} for gap in gaps}
        for _ in range(ROUNDS):
            self._own = {gap: self._expected(gap) for gap in gaps}
            self._counts = defaultdict(float)
            for gap, times in gaps.items():
                for key, share in self._own[gap].items():
                    self._counts[key] += times * share

    def _chance(self, key: _Filling, own: Mapping[_Filling, float]) -> float:
        """The uses of a string in a site, and a prior for it. A new string is likelier if it is
        short, and its words are common or are said by the rule's predicates.

        A gap's `own` uses do not count, or else any first guess would confirm itself.
        """
        if (novel := self._novel.get(key)) is None:
            novel, labels = NOVELTY, self._labels[key[0]]
            for word in key[1]:
                said = max([self._says.get((label, word), 0.0) for label in labels], default=0.0)
                novel *= 0.3 * (0.3 * self._usual[word] + said)
            self._novel[key] = novel
        return max(self._counts.get(key, 0.0) - own.get(key, 0.0), 0.0) + novel

    def _stretches(self, gap: _WordGap) -> list[list[tuple[int, int, _Filling, float]]]:
        """For each site, the stretches that it may take."""
        (sites, words), own, steps = gap, self._own[gap], []
        for i, site in enumerate(sites):
            stretches = [
                (start, end, (site, words[start:end]))
                for start in range(len(words) + 1 if i else 1)
                for end in range(start if i < len(sites) - 1 else len(words), len(words) + 1)
            ]
            steps.append([(a, b, key, self._chance(key, own)) for a, b, key in stretches])
        return steps

    def _expected(self, gap: _WordGap) -> dict[_Filling, float]:
        """The probability of each string in each site of a gap, by forward and backward."""
        sites, words = gap
        if not words or len(sites) == 1:
            return {key: float(n) for key, n in Counter((site, words) for site in sites).items()}
        steps = self._stretches(gap)
        forward = [[1.0] + [0.0] * len(words)]
        for stretches in steps:
            before, after = forward[-1], [0.0] * (len(words) + 1)
            for start, end, _, chance in stretches:
                after[end] += before[start] * chance
            forward.append(after)
        expected: dict[_Filling, float] = {}
        after = [0.0] * len(words) + [1 / (forward.pop()[-1] or 1.0)]
        for stretches, reached in zip(steps[::-1], forward[::-1], strict=True):
            before = [0.0] * (len(words) + 1)
            for start, end, key, chance in stretches:
                before[start] += (rest := chance * after[end])
                if (share := reached[start] * rest) > 1e-4:
                    expected[key] = expected.get(key, 0.0) + share
            after = before
        return expected

    def shares(self) -> dict[_WordGap, tuple[Words, ...]]:
        """The likeliest string for each site of each gap."""
        found = {}
        for gap in self._gaps:
            best: dict[int, tuple[float, tuple[Words, ...]]] = {0: (1.0, ())}
            for stretches in self._stretches(gap):
                after: dict[int, tuple[float, tuple[Words, ...]]] = {}
                for start, end, key, chance in stretches:
                    value = best[start][0] * chance
                    if end not in after or value > after[end][0]:
                        after[end] = value, (*best[start][1], key[1])
                best = after
            found[gap] = best[len(gap[1])][1]
        return found
