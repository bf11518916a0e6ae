"""Choosing repairs, the cheapest first.

Where the chart applies, each fix is one more reading of a stretch of the utterance, and a skipped
word joins the token before it. So one chart weighs all combinations of fixes, in polynomial time:

    show   the    cbue
    show ------>  cube        "show" with "the" skipped, and "cbue" read as "cube"

For other grammars the combinations are listed one by one.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import accumulate, islice
from typing import NamedTuple

from fcg.chart import covers
from fcg.chart.automaton import Automaton
from fcg.chart.combiner import Application
from fcg.chart.labels import EdgeLabel
from fcg.chart.rankings import ByWeight
from fcg.chart.signatures import Unpackable
from fcg.chart.spans import Spans
from fcg.fixes import Repair
from fcg.logic import Predicate, Term, Text
from fcg.repairs.diagnostics import DiagnosedWord
from fcg.root import CharacterRoot, Fact, TextRoot, Token
from fcg.search.problem import Problem
from fcg.solving import obstacle

MAX_SKIPPED = 3  # known words: in a row in the chart, and in all when combinations are listed
MAX_DERIVATIONS = 200


class Mended(NamedTuple):
    """An utterance with fixes made."""

    utterance: str | tuple[str, ...]
    repairs: tuple[Repair, ...]


def mendings(
    problem_with: Callable[[Sequence[Repair]], Problem], words: list[DiagnosedWord]
) -> Iterator[Mended]:
    """`problem_with` gives the utterance's problem, with the constructions of some fixes added."""
    if not all(word.known or word.repairs for word in words):
        return
    problem = problem_with([repair for word in words for repair in word.repairs])
    root = problem.start.structure.root
    assert isinstance(root, TextRoot)
    rounds = []  # first only the unknown words may be mended, and then all
    if not all(word.known for word in words):
        rounds.append([word._replace(repairs=[]) if word.known else word for word in words])
    if any(word.known and word.repairs for word in words):
        rounds.append(words)
    charts = not (isinstance(root, CharacterRoot) or obstacle(problem))
    for mendable in rounds:
        if charts:
            with suppress(Unpackable):  # the chart may find out only now that it does not apply
                yield from _charted(problem, root, mendable)
                continue
        yield from _listed(root, mendable, problem.budget.check_time)


def _keeps_half(repairs: Sequence[Repair], words: Sequence[DiagnosedWord]) -> bool:
    """Whether at most half the words are skipped. With more, it is hardly the same utterance."""
    return 2 * sum(repair.fix.word is None for repair in repairs) <= len(words)


def _charted(problem: Problem, root: TextRoot, words: list[DiagnosedWord]) -> Iterator[Mended]:
    """A fix that changes a word is paid for by its token, and a guess by its construction."""
    readings = _readings(root, words, problem.budget.check_time)
    added: dict[str, list[Repair]] = {}
    for repair in [r for word in words for r in word.repairs if r.fix.word == word.text]:
        for cxn in repair.fix.constructions:
            added.setdefault(cxn.name, []).append(repair)
    offered = TextRoot({"form": _word_facts(readings)}, 0, list(readings), root.length)
    if problem.index.rows.obstacle(offered.atoms, offered):
        raise Unpackable("a fix may bring in a construction that builds no phrase")
    automaton, demands = Automaton.of(problem), covers.Demands(problem)
    spans = Spans(problem, automaton, offered, demands.free)
    forest = covers.solutions(problem, automaton, offered, spans, demands)
    seen = set()
    for derivation in islice(forest.ranked(_ByCost(problem, readings, added)), MAX_DERIVATIONS):
        tokens = [label for label in derivation if type(label) is Token]
        repairs = [repair for token in tokens for repair in readings[token]]
        changed = {repair.diagnostic.place for repair in repairs}
        used = dict.fromkeys(label.card.name for label in derivation if type(label) is Application)
        repairs += [r for x in used for r in added.get(x, ()) if r.diagnostic.place not in changed]
        mended = Mended(
            tuple([token.content.value for token in tokens if type(token.content) is Text]),
            tuple(sorted(dict.fromkeys(repairs), key=lambda repair: repair.diagnostic.place)),
        )
        if repairs and _keeps_half(repairs, words) and mended not in seen:
            seen.add(mended)
            yield mended


def _readings(
    root: TextRoot, words: list[DiagnosedWord], check_time: Callable[[], None]
) -> dict[Token, tuple[Repair, ...]]:
    """Every token that the utterance can be read as having, with the repairs that it takes."""
    skips: dict[int, tuple[DiagnosedWord, Repair]] = {}
    plain = [(t.start, t.end, t.content, tuple[Repair, ...]()) for t in root.tokens]
    for word in words:
        for repair in sorted(word.repairs, key=lambda repair: repair.cost):
            if repair.fix.word is None:
                skips.setdefault(word.start, (word, repair))
            elif repair.fix.word != word.text:
                plain.append((word.start, word.end, Text(repair.fix.word), (repair,)))

    def runs(place: int) -> Iterator[tuple[int, tuple[Repair, ...]]]:
        """Where skipping can lead from a place, and its repairs."""
        repairs: tuple[Repair, ...] = ()
        known = 0
        yield place, repairs
        while place in skips and (known := known + skips[place][0].known) <= MAX_SKIPPED:
            place, repairs = skips[place][0].end, (*repairs, skips[place][1])
            yield place, repairs

    leading, readings = dict(runs(0)), dict[Token, tuple[Repair, ...]]()
    for start, end, content, own in plain:
        check_time()
        firsts = {start: (), 0: leading[start]} if start in leading else {start: ()}
        for first, before in firsts.items():
            for last, after in runs(end):
                fact = 0, ("reading", len(readings))
                readings[Token(first, last, content, fact, True)] = *before, *own, *after
    return readings


def _word_facts(tokens: Collection[Token]) -> list[Fact]:
    """Facts that say only which words there are, and which of them can meet."""
    starting: dict[int, set[Term]] = {}
    for token in tokens:
        starting.setdefault(token.start, set()).add(token.content)
    terms: set[Predicate] = {("string", token.content, token.content) for token in tokens}
    terms |= {("meets", t.content, other) for t in tokens for other in starting.get(t.end, ())}
    return [(0, term) for term in terms]


class _ByCost(ByWeight):
    """The cost of the repairs, less the weight of the analysis in a grammar that has weights."""

    def __init__(
        self,
        problem: Problem,
        readings: dict[Token, tuple[Repair, ...]],
        added: dict[str, list[Repair]],
    ) -> None:
        super().__init__(problem)
        self._readings, self._added = readings, added

    def _weight(self, label: EdgeLabel) -> float:
        if type(label) is Token:
            return -sum([repair.cost for repair in self._readings[label]])
        weight = super()._weight(label) if self._problem.weighted else 0.0
        if type(label) is Application and label.card.name in self._added:
            return weight - self._added[label.card.name][0].cost
        return weight


def _listed(
    root: TextRoot, words: list[DiagnosedWord], check_time: Callable[[], None]
) -> Iterator[Mended]:
    """An A* search over the words, from left to right. None stands for leaving a word as it is."""
    choices: list[list[Repair | None]] = [[*[None] * word.known, *word.repairs] for word in words]
    least = [min(repair.cost if repair else 0 for repair in some) for some in choices]
    rest = [*accumulate(least[::-1], initial=0.0)][::-1]
    agenda: list[tuple[float, int, tuple[int, ...], float]] = [(rest[0], 0, (), 0.0)]
    while agenda:
        check_time()
        _, _, chosen, cost = heappop(agenda)
        repairs = [r for some, i in zip(choices, chosen, strict=False) if (r := some[i])]
        unfit = sum(repair.diagnostic.problem == "unfit-word" for repair in repairs)
        if unfit > MAX_SKIPPED or not _keeps_half(repairs, words):
            continue
        if (place := len(chosen)) < len(words):
            for i, repair in enumerate(choices[place]):
                spent = cost + (repair.cost if repair else 0)
                heappush(agenda, (round(spent + rest[place + 1], 9), -place, (*chosen, i), spent))
        elif repairs:
            yield Mended(_fixed(root, words, repairs), tuple(repairs))


def _fixed(
    root: TextRoot, words: list[DiagnosedWord], repairs: list[Repair]
) -> str | tuple[str, ...]:
    fixes = {repair.diagnostic.place: repair.fix.word for repair in repairs}
    if not isinstance(root, CharacterRoot):
        texts = (fixes.get(place, word.text) for place, word in enumerate(words))
        return tuple([text for text in texts if text is not None])
    text = root.text
    for place in sorted(fixes, reverse=True):
        before, after = text[: words[place].start], text[words[place].end :]
        text = before.rstrip() + after if fixes[place] is None else f"{before}{fixes[place]}{after}"
    return text.strip()
