"""Derivations for strings of symbols, by a synchronous grammar (Shaw et al. 2021).

>>> pairs = {
...     "jump": "J", "walk": "W", "look": "L", "walk twice": "W W", "look twice": "L L",
...     "jump after walk": "W J", "look after jump twice": "J J L",
... }
>>> found = derive_sequences([tuple(x.split()) for x in pairs], [x.split() for x in pairs.values()])
>>> print(found[-1])  # by the rules X after Y → Y X and X twice → X X
[[look] after [[jump] twice]]

A word that always comes with a symbol is an *anchor*, and a phrase means a stretch with just the
symbols of its anchors. That leaves several derivations for a pair. Each rule has a price, which its
uses share, and each pair takes its cheapest derivation, until the choices settle on a few rules.

A string of symbols is held as a `str`, with a *letter* for each symbol. In a rule, `chr(0)` and
`chr(1)` stand for the meanings of its slots, so `str.translate` fills them in.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise, product
from math import inf, log
from typing import NamedTuple, TypeAlias

from dsl.notations.sequences import COPY, REPEAT, SYMBOL
from fcg.logic import Text
from games.induction.rules import Derivation, Label, Part, Rule, Words, canonical, is_alike

_RuleForm: TypeAlias = tuple[Part, ...]  # a rule's words and slots
_StringRule: TypeAlias = tuple[_RuleForm, str]  # with the string that it means
_StringPair: TypeAlias = tuple[Words, str]  # a pair, or a phrase with the stretch that it means

FIRST_BATCH = 400  # pairs. Those after them are searched only if the rules so far do not fit
MAX_STEPS = 200_000  # for the search of one pair, which is otherwise learned whole
MAX_READINGS = 30  # of a phrase in a slot
MARGIN = 2  # symbols without an anchor at each end of a phrase
ROUNDS = 8
PRICE = 5.0  # of each word and symbol in a rule
INVERSION = 12.0  # the cost of a loosely binding rule inside a tighter one
RARE = 0.1  # a rule is a mistake if it is so much rarer than the usual one with its words


class _Parse(NamedTuple):
    cost: float
    rule: _StringRule
    children: tuple[_Parse, ...]

    def nodes(self) -> list[_Parse]:
        return [self, *(x for child in self.children for x in child.nodes())]

    def rules(self) -> list[_StringRule]:
        return [node.rule for node in self.nodes()]


class _TooHard(Exception):
    """The search of one pair has taken `MAX_STEPS`."""


def derive_sequences(
    utterances: Sequence[Words], meanings: Sequence[Sequence[str]]
) -> list[Derivation | None]:
    """The derivation of each pair, or None if it is taken for a mistake."""
    symbols = [*dict.fromkeys(symbol for meaning in meanings for symbol in meaning)]
    letters = {symbol: chr(i + 2) for i, symbol in enumerate(symbols)}
    pairs = [
        (u, "".join(map(letters.__getitem__, m))) for u, m in zip(utterances, meanings, strict=True)
    ]
    search = _Deriver(_anchors(pairs, symbols))
    waiting = sorted(filter(search.is_plausible, dict.fromkeys(pairs)), key=search.difficulty)
    found: dict[_StringPair, _Parse] = {}
    searched: list[_StringPair] = []
    while waiting:
        size = max(FIRST_BATCH, len(searched))
        # The easiest pairs have only some of the constructions, so others are mixed in.
        easier = waiting[: max(size, len(waiting) // 2)]
        batch = dict.fromkeys(easier[: size // 2] + easier[:: 2 * len(easier) // size + 1])
        searched += batch
        chosen = search.cheapest(searched)
        for _ in range(ROUNDS // 2):
            chosen |= search.by_known_rules(searched, chosen.values())
        found |= chosen
        waiting = [pair for pair in waiting if pair not in batch]
        found |= search.by_known_rules(waiting, chosen.values())
        waiting = [pair for pair in waiting if pair not in found]
    if len(searched) > FIRST_BATCH:
        found |= search.by_known_rules([*found], found.values())
    uses = Counter(x for pair in pairs if pair in found for x in found[pair].rules())
    usual = _usual(uses)
    rules = {
        x: _with_predicates(x, symbols) for x, times in uses.items() if times >= RARE * usual[x[0]]
    }

    def derivation(analysis: _Parse) -> Derivation:
        return Derivation(rules[analysis.rule], [*map(derivation, analysis.children)])

    kept = {pair for pair, best in found.items() if all(x in rules for x in best.rules())}
    return [derivation(found[pair]) if pair in kept else None for pair in pairs]


def _anchors(pairs: Sequence[_StringPair], symbols: Sequence[str]) -> dict[str, frozenset[str]]:
    """The letters that each anchor stands for.

    A letter goes to the fewest words that explain the pairs which have it. Such a word nearly
    always comes with the letter, and the letter is not just as common without it.
    """
    having: dict[str, set[int]] = {}
    meant: dict[str, set[int]] = {}
    for i, (words, string) in enumerate(pairs):
        for word in words:
            having.setdefault(word, set()).add(i)
        for letter in string:
            meant.setdefault(letter, set()).add(i)
    anchors: dict[str, frozenset[str]] = {}
    for letter, places in meant.items():
        both = Counter(word for i in sorted(places) for word in dict.fromkeys(pairs[i][0]))
        left, name = set(places), symbols[ord(letter) - 2]
        for word in sorted(both, key=lambda w: (-both[w], not is_alike(w, name), len(having[w]))):
            heard = len(having[word])
            without = (len(places) - both[word]) / max(len(pairs) - heard, 1)
            telling = both[word] >= 0.8 * heard and without < 0.6 and heard < len(pairs)
            if telling and len(left & having[word]) >= 0.3 * heard:
                anchors[word] = anchors.get(word, frozenset()) | {letter}
                left -= having[word]
    return anchors


def _usual(uses: Counter[_StringRule]) -> Counter[_RuleForm]:
    """For each form, the uses of its commonest rule."""
    return Counter({form: times for (form, _), times in reversed(uses.most_common())})


class _Deriver:
    """It keeps the *edges* of each phrase: a rule that can make it, with the parts it takes."""

    def __init__(self, anchors: dict[str, frozenset[str]]) -> None:
        self._anchors = anchors
        self._anchored = frozenset[str]().union(*anchors.values())
        self._edges: dict[_StringPair, list[tuple[_StringRule, tuple[_StringPair, ...]]]] = {}
        self._steps = 0

    def _letters(self, words: Words) -> frozenset[str]:
        return frozenset[str]().union(*[self._anchors.get(word, ()) for word in words])

    def is_plausible(self, pair: _StringPair) -> bool:
        """Whether a pair has just the anchored letters that its words stand for."""
        return self._letters(pair[0]) == self._anchored.intersection(pair[1])

    def difficulty(self, pair: _StringPair) -> tuple[int, int]:
        """Where two words have one symbol, it is not clear which of them gave which copy."""
        claims = sum([len(self._anchors.get(word, ())) for word in pair[0]])
        return claims - len(self._letters(pair[0])), len(pair[0])

    def _splits(self, words: Words) -> Iterator[tuple[_RuleForm, tuple[Words, ...]]]:
        """Each form that may be at the top of a phrase, with the words in its slots.

        A rule has words before one slot, after it, or between two. Each slot has an anchor.
        """
        marks = [i for i, word in enumerate(words) if word in self._anchors]
        for i in range(1, marks[0] + 1) if marks else ():
            yield (*words[:i], 0), (words[i:],)
        for i in range(marks[-1] + 1, len(words)) if marks else ():
            yield (0, *words[i:]), (words[:i],)
        for one, other in pairwise(marks):
            for i in range(one + 1, other + 1):
                for j in range(i, other + 1):
                    yield (0, *words[i:j], 1), (words[:i], words[j:])

    def _stretches(
        self, string: str, at: int, letters: frozenset[str]
    ) -> Iterator[tuple[int, int]]:
        """The stretches around the first anchored letter from `at` on that have these `letters`."""
        first = next((i for i in range(at, len(string)) if string[i] in self._anchored), None)
        if first is None:
            return
        missing, margin = set(letters), 0
        for end, letter in enumerate(string[first:], first + 1):
            if letter in self._anchored and letter not in letters:
                return
            missing.discard(letter)
            margin = 0 if letter in letters else margin + 1
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise _TooHard
            if not missing and margin <= MARGIN:
                yield from ((start, end) for start in range(max(at, first - MARGIN), first + 1))

    def _templates(
        self, string: str, parts: tuple[Words, ...]
    ) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each way to give the parts a meaning, and the string with slots in their places."""
        for slot, part in enumerate(parts):
            for start, end in self._stretches(string, 0, self._letters(part)):
                one, head = string[start:end], string[:start] + chr(slot)
                if len(parts) == 1:
                    yield head + string[end:].replace(one, chr(0)), (one,)
                while len(parts) == 2:
                    for a, b in self._stretches(string, end, self._letters(parts[1 - slot])):
                        values = (string[a:b], one) if slot else (one, string[a:b])
                        rest = string[b:]
                        for i in (0, 1) if len(values[0]) >= len(values[1]) else (1, 0):
                            rest = rest.replace(values[i], chr(i))
                        yield head + string[end:a] + chr(1 - slot) + rest, values
                    if not string.startswith(one, end):
                        break
                    head, end = head + chr(slot), end + len(one)

    def _expand(self, phrase: _StringPair) -> bool:
        """Finds its edges, after those of its parts, and tells whether it has any."""
        if phrase not in self._edges:
            (words, string), edges = phrase, list[tuple[_StringRule, tuple[_StringPair, ...]]]()
            for form, parts in self._splits(words):
                for template, values in self._templates(string, parts):
                    children = tuple(zip(parts, values, strict=True))
                    if self._anchored.isdisjoint(template) and all(map(self._expand, children)):
                        edges.append(((form, template), children))
            if sum([word in self._anchors for word in words]) < 2:
                edges.append((phrase, ()))
            self._edges[phrase] = edges
        return bool(self._edges[phrase])

    def cheapest(self, pairs: Sequence[_StringPair]) -> dict[_StringPair, _Parse]:
        """The cheapest derivation of each pair, once the prices have settled.

        At first, a rule's price is shared among all the pairs that could use it. Its uses stay at
        a quarter of those or more for half the rounds, so that no rule drops out by bad luck.
        """
        for pair in pairs:
            self._steps = 0
            try:
                self._expand(pair)
            except (_TooHard, RecursionError):
                self._edges[pair] = []
            self._edges[pair] = self._edges[pair] or [(pair, ())]

        @cache
        def possible(phrase: _StringPair) -> dict[_StringRule, None]:
            below = {child: None for _, children in self._edges[phrase] for child in children}
            own = {rule: None for rule, _ in self._edges[phrase]}
            return own | {rule: None for child in below for rule in possible(child)}

        uses = Counter(rule for pair in pairs for rule in possible(pair))
        hopes = Counter({rule: 1 + times // 4 for rule, times in uses.items()})
        for turn in range(ROUNDS):
            usual, best = _usual(uses), dict[_StringPair, _Parse]()
            costs = {x: _cost(x, times, usual[x[0]]) for x, times in uses.items()}
            for phrase, edges in self._edges.items():
                least = inf
                for rule, children in edges:
                    cost = costs.get(rule) or _cost(rule, 0.5, max(usual[rule[0]], 1))
                    cost += _lateness(rule, phrase[0]) + sum([best[x].cost for x in children])
                    if cost < least:
                        least = cost
                        best[phrase] = _Parse(cost, rule, tuple([best[x] for x in children]))
            uses = Counter(x for pair in pairs for x in best[pair].rules())
            if turn < ROUNDS // 2:
                uses = uses | hopes
        return {pair: best[pair] for pair in pairs}

    def by_known_rules(
        self, pairs: Sequence[_StringPair], chosen: Iterable[_Parse]
    ) -> dict[_StringPair, _Parse]:
        """The likeliest derivation of each pair that has one, given which rules fill which slots.

        That settles where a word is attached if the meaning is the same either way.
        """
        nodes = [node for top in chosen for node in top.nodes()]
        uses = Counter(node.rule for node in nodes)
        filled = Counter((x.rule, i, y.rule) for x in nodes for i, y in enumerate(x.children))
        known: dict[_RuleForm, list[_StringRule]] = {}
        for rule in uses:
            known.setdefault(rule[0], []).append(rule)

        # A rule whose slots mostly hold short phrases binds more tightly, as * does than +.
        levels = dict.fromkeys(uses, 0.0)
        for node in nodes:
            for child in node.children:
                levels[node.rule] += len(child.nodes()) / len(node.children) / uses[node.rule]

        @cache
        def surprise(parent: _StringRule, slot: int, child: _StringRule) -> float:
            return INVERSION * (levels[child] > levels[parent]) + log(
                (uses[parent] + 1) / (filled[parent, slot, child] + uses[child] / len(nodes))
            )

        @cache
        def fillers(
            words: Words, parent: _StringRule, slot: int
        ) -> list[tuple[float, str, _Parse]]:
            found = [(x.cost + surprise(parent, slot, x.rule), s, x) for s, x in readings(words)]
            best: dict[str, tuple[float, str, _Parse]] = {}
            for one in sorted(found, key=lambda one: one[0]):
                best.setdefault(one[1], one)
            return [*best.values()][:MAX_READINGS]

        def analyses(words: Words) -> Iterator[tuple[str, _Parse]]:
            for form, parts in ((words, ()), *self._splits(words)):
                for rule in known.get(form, ()):
                    for row in product(*[fillers(x, rule, i) for i, x in enumerate(parts)]):
                        cost = _lateness(rule, words) + sum([one[0] for one in row])
                        string = rule[1].translate([one[1] for one in row])
                        yield string, _Parse(cost, rule, tuple([one[2] for one in row]))

        readings = cache(lambda words: [*analyses(words)])
        found = {}
        for words, meant in pairs:
            if right := [x for string, x in analyses(words) if string == meant]:
                found[words, meant] = min(right, key=lambda x: x.cost - log(uses[x.rule]))
        return found


def _cost(rule: _StringRule, uses: float, usual: float) -> float:
    """One use's share of a rule's price, and a surcharge if its words mostly mean another thing."""
    form, string = rule
    return PRICE * (len(form) + len(string)) / uses + log(usual / uses)


def _lateness(rule: _StringRule, words: Words) -> float:
    """Other things being equal, a word that means nothing joins the smallest phrase."""
    return 1e-6 * len(words) if rule[1] == chr(0) else 0.0


def _with_predicates(rule: _StringRule, symbols: Sequence[str]) -> Rule:
    """The rule with its string as predicates, whose variables are the places between letters."""
    form, string = rule
    slots: dict[str, tuple[int, int]] = {}
    meaning: list[tuple[Label, tuple[int, ...]]] = []
    at, starts = 0, []
    while at < len(string):
        starts.append(at)
        letter, end = string[at], at + 1
        repeats = [(_times(string, start, at), start) for start in starts[:-1]]
        times, start = max(repeats, key=lambda x: (x[0] - 1) * (at - x[1]), default=(1, 0))
        if times > 1 and min(string[start:at]) < chr(2):
            end = start + times * (at - start)
            meaning.append(((REPEAT, None, None, None, times), (start, at, end)))
        elif letter >= chr(2):
            meaning.append(((SYMBOL, None, None, Text(symbols[ord(letter) - 2])), (at, end)))
        elif letter in slots:
            meaning.append(((COPY, None, None, None, None), (*slots[letter], at, end)))
        else:
            slots[letter] = at, end
        at = end
    return canonical(form, meaning, (0, at), [slots[x] for x in sorted(slots)], lambda _: "place")


def _times(string: str, start: int, end: int) -> int:
    """How often a stretch of the string occurs in a row."""
    times = 1
    while string.startswith(string[start:end], start + times * (end - start)):
        times += 1
    return times
