"""Which verbs belong to a class, by the evidence of a corpus and of VerbNet.

A grammar names some uses of a verb, and defines classes by them:

    (verb-use with-object (transitive passive) (np verb np etc))
    (verb-class intransitive-verb (has alone) (lacks with-object))

Does "arrive" have the use `with-object`? VerbNet gives it no such frame, so the odds start at 1 to
5. A corpus then has it 200 times and never with an object, which a verb that can take one would
hardly do, and the odds fall to about 1 to 90. Had it occurred only twice, they would be 1 to 14.
A verb is thus pre-empted from a use by degrees, and the pairs made with it are as strong as that.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, product
from math import exp, lgamma, log, prod, sqrt
from typing import Any, NamedTuple, NoReturn

from fcg import Grammar, GrammarError
from fcg.logic import Term, show
from neural.fillers import Member
from neural.verbnet import VerbNet, matches

# The odds that a verb has a use, if VerbNet gives it such a frame and if it gives it only others.
LISTED, UNLISTED = 9.0, 0.2
RARER = 10  # a verb that lacks a use is still seen in it by error, this many times more rarely
OFTEN, UNSEEN = 50, 0.1  # the most and the least that a verb's uses count for when verbs are drawn
FEWEST = 5  # occurrences of a verb that VerbNet lacks; fewer may all be a parser's slips
LIKELY = 2 / 3  # the chance from which a verb counts as a member


class VerbUse(NamedTuple):
    entries: tuple[str, ...]
    patterns: tuple[tuple[str, ...], ...]  # of VerbNet's frames


class Evidence:
    """It counts a corpus's verbs as they come, and is then asked for the classes."""

    def __init__(self, grammar: Grammar, entries: Iterable[str], verbnet: VerbNet | None) -> None:
        self._uses = _read_uses(grammar, set(entries))
        self._classes = _read_classes(grammar, self._uses)
        self._verbnet = verbnet or {}
        self._totals: Counter[str] = Counter()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, verb: str, entry: str | None) -> None:
        """One occurrence of a verb, with the entry that matched it."""
        self._totals[verb] += 1
        if entry:
            self._counts[entry][verb] += 1

    def _seen(self, use: str) -> Counter[str]:
        return sum((self._counts[entry] for entry in self._uses[use].entries), Counter[str]())

    def chances(self, name: str) -> dict[str, float]:
        """For each verb that is known, the chance that it has this use."""
        use = self._uses[name]
        counts = self._seen(name)
        # How often a verb that is seen in this use is seen in it.
        share = (counts.total() + 1) / (sum(self._totals[verb] for verb in counts) + 2)
        chances = {}
        # Phrasal verbs and scraps of text are no words to put into a sentence.
        for verb in sorted(filter(str.isalpha, {*self._totals, *self._verbnet})):
            odds = 0.0
            if use.patterns and (frames := self._verbnet.get(verb)):
                listed = any(matches(p, frame) for p in use.patterns for frame in frames)
                odds = log(LISTED if listed else UNLISTED)
            if counts:
                seen = counts[verb], self._totals[verb]
                odds += _log_likelihood(*seen, share) - _log_likelihood(*seen, share / RARER)
            chances[verb] = 1 / (1 + exp(-max(odds, -50)))
        return chances

    def _holds(self, word: str, uses: Sequence[str]) -> dict[str, float]:
        """For each verb, the chance that a condition holds of it."""
        chances = self.chances(uses[0])
        if word == "prefers":  # that its next use is the first of the two, by Laplace's rule
            one, other = map(self._seen, uses)
            return {verb: (one[verb] + 1) / (one[verb] + other[verb] + 2) for verb in chances}
        return chances if word == "has" else {verb: 1 - chance for verb, chance in chances.items()}

    def classes(self) -> dict[str, dict[str, Member]]:
        """The members of each class. A frequent verb is drawn more often, up to a limit."""
        holds = {c: self._holds(c[0], c[1:]) for c in set(chain(*self._classes.values()))}
        classes: dict[str, dict[str, Member]] = {}
        for name, conditions in self._classes.items():
            classes[name] = {}
            shown = [self._seen(c[1]) for c in conditions if c[0] != "lacks"] or [self._totals]
            for verb in holds[conditions[0]]:
                chance = prod(holds[condition][verb] for condition in conditions)
                if chance >= LIKELY and (verb in self._verbnet or self._totals[verb] >= FEWEST):
                    frequency = sqrt(min(OFTEN, *(counts[verb] for counts in shown)) + UNSEEN)
                    classes[name][verb] = Member(2 * chance - 1, frequency)
        return classes


def _log_likelihood(hits: int, total: int, mean: float) -> float:
    """Of so many hits, less a constant, where each verb has its own rate.

    The rates are Beta(1, b) with this mean, which makes the count a beta-binomial.
    """
    b = 1 / mean - 1
    return log(b) + lgamma(hits + 1) + lgamma(total - hits + b) - lgamma(total + b + 1)


def _declared(grammar: Grammar, kind: str) -> Iterable[tuple[Any, ...]]:
    return (p[1:] for network in grammar.networks.values() for p in network if p[0] == kind)


def _fail(grammar: Grammar, kind: str, name: Term, message: str) -> NoReturn:
    raise GrammarError(f"{grammar.name}: ({kind} {show(name)} ...): {message}")


def _symbols(term: Term) -> bool:
    return type(term) is tuple and all(type(item) is str for item in term)


def _read_uses(grammar: Grammar, entries: set[str]) -> dict[str, VerbUse]:
    uses = {}
    for name, names, *patterns in _declared(grammar, "verb-use"):
        if not all(map(_symbols, (names, *patterns))) or not all("verb" in p for p in patterns):
            _fail(grammar, "verb-use", name, "expected (ENTRY...), and patterns like (np verb np)")
        if unknown := set(names) - entries:
            _fail(grammar, "verb-use", name, f"{min(unknown)} is no entry")
        uses[name] = VerbUse(names, tuple(patterns))
    return uses


def _read_classes(
    grammar: Grammar, uses: Mapping[str, VerbUse]
) -> dict[str, list[tuple[str, ...]]]:
    classes = {}
    allowed = [*product(("has", "lacks"), uses), *product(("prefers",), uses, uses)]
    for name, *conditions in _declared(grammar, "verb-class"):
        if not conditions or any(condition not in allowed for condition in conditions):
            forms = "(has USE), (lacks USE) or (prefers USE USE)"
            _fail(grammar, "verb-class", name, f"expected {forms}; the uses are {', '.join(uses)}")
        classes[name] = conditions
    return classes
