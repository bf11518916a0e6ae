"""Cross-situational learning: which entity a word names, before any question is understood.

Whatever a question means, its answer is likely to be that of some small program over the entities
that its words name. In "what size is the red cube left of the ball?" there may be just one red
thing, and then `(query (unique (filter (scene) red)) size)` gives the answer too. So each example
is explained as a draw from all small programs, in which those that name a word's entity weigh
more. A word gets the entity that saves the most bits in that way (after Siskind 1996).

A word is any stretch of units that recurs, so it may be several tokens, or a few characters.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from games.learning.evidence import SYMBOL, Answers, Example, Units, contains, segmented
from games.world import World
from irl import ANY, Composer, Goal
from irl.trees import Evaluator, Tree, constants, steps

ASSOCIATED = 1_000  # short questions in which words are sought
MAX_PROGRAMS = 2_000
PROBES = 24  # scenes in which programs are told apart
MIN_COUNT = 3
LETTER = 0.5  # bits for each character of a word, so that it takes in no neighbour by chance
DOUBT = 0.1  # bits for each occurrence, since so rough a model misleads a little in all of them
LIKENESS = 0.8  # the share of its places that a word has in common with its fellows
PULL = 100.0  # how much more a program weighs for each entity that a word of the question names
TRUST = 0.5  # the share of answers that small programs are taken to explain


class _Row(NamedTuple):
    """A scene's value under each program, as numbers."""

    scene: Any
    values: Any


class Association:
    def __init__(
        self, world: World, primitives: Sequence[str], scenes: Sequence[Any], characters: bool
    ) -> None:
        ontology = world.ontology
        self._spell, self._characters = world.spell, characters
        trees = _small_programs(world, primitives, scenes)
        named = [constants(tree) for tree in trees]
        self.entities = list(dict.fromkeys(entity for some in named for entity in some))
        names = np.array([[e in some for e in self.entities] for some in named], np.float32)
        self._names = names.reshape(len(trees), len(self.entities))
        sizes = np.array(
            [len(list(steps(tree))) + len(x) for tree, x in zip(trees, named, strict=True)]
        )
        types = [ontology.primitives[tree[0]].types[0] for tree in trees]
        self._types = np.unique(types, return_inverse=True)[1]
        # Each size of each type has a share, which halves from one size to the next.
        alike = Counter(zip(types, sizes, strict=True))
        self._prior = 0.5**sizes / [alike[key] for key in zip(types, sizes, strict=True)]
        self._evaluate = Evaluator(trees, ontology)
        self._topics: dict[str | None, int] = {None: 0}
        self._numbers: dict[Any, int] = {None: 0}
        self._rows: dict[int, _Row] = {}

    def _values(self, scene: Any) -> Any:
        row = self._rows.get(id(scene))
        if row is None or row.scene is not scene:  # an id is another's after pickling
            values, topics = self._evaluate(scene), self._topics
            for value in dict.fromkeys(values):
                if value not in self._numbers:
                    self._numbers[value] = topics.setdefault(self._spell(value), len(topics))
            numbers = np.fromiter(map(self._numbers.__getitem__, values), np.int32, len(values))
            self._rows[id(scene)] = _Row(scene, numbers)
        return self._rows[id(scene)].values

    def _pulls(self, examples: Sequence[Example], lexicon: Mapping[Units, Hashable]) -> Any:
        """Which entities each example's words name."""
        places = {entity: i for i, entity in enumerate(self.entities)}
        known = np.zeros((len(examples), len(places)), np.float32)
        for row, example in zip(known, examples, strict=True):
            for piece in segmented(example.units, lexicon):
                if lexicon.get(piece) in places:
                    row[places[lexicon[piece]]] = 1
        return known

    def _weights(self, known: Any) -> Any:
        return (np.exp(known @ self._names.T * np.log(PULL)) * self._prior).astype(np.float32)

    def words(
        self,
        examples: Sequence[Example],
        answers: Answers,
        known: Mapping[Units, Hashable],
        doubt: float = DOUBT,
    ) -> dict[Units, Hashable]:
        """The words that pay for themselves, besides those that are known."""
        examples = [example for example in examples if answers.topic(example.answer)]
        if not examples or not self.entities:
            return {}
        values = np.array([self._values(example.scene) for example in examples])
        topics = np.array([self._topics.get(answers.topic(e.answer), -1) for e in examples])
        right = values == topics[:, None]
        # Which type of answer a question asks for is no sign of an entity, so it is given.
        kinds = np.zeros((len(self._topics) + 1, self._types.max() + 1), bool)
        kinds[values, self._types] = True
        defined = (values > 0) & kinds[topics][:, self._types]
        kind = kinds[topics].argmax(1)
        usual = np.bincount(topics + 1)[topics + 1] / np.bincount(kind)[kind]

        lexicon = dict(known)
        texts = [example.units for example in examples]
        if len({units[-1:] for units in texts}) == 1:  # an end mark is part of no word
            texts = [units[:-1] for units in texts]
        stretches = _stretches(texts, lexicon, self._characters)
        holds = np.zeros((len(stretches), len(examples)), np.float32)
        for row, places in zip(holds, stretches.values(), strict=True):
            row[list(places)] = 1
        forms = list(stretches)
        cost = np.array([2 * SYMBOL + LETTER * len("".join(form)) for form in forms])
        partial = (values == 0).any(0)
        possible, names = values[:, partial] > 0, self._names[partial]
        rates = possible.mean(0, np.float32)
        presupposed = np.zeros((len(examples), len(self.entities)))
        pulls, gains = self._pulls(examples, lexicon), np.zeros((len(examples), len(self.entities)))
        changed = np.arange(len(examples))
        while forms:
            weights = self._weights(pulls[changed])
            hits, tries = weights * right[changed], weights * defined[changed]
            more = (PULL - 1) * (1 - pulls[changed])
            hit, tried = hits.sum(1, keepdims=True), tries.sum(1, keepdims=True) + 1e-30
            after = (hit + more * (hits @ self._names)) / (tried + more * (tries @ self._names))
            rest = (1 - TRUST) * usual[changed, None]
            gains[changed] = np.log2((TRUST * after + rest) / (TRUST * hit / tried + rest))
            # A speaker asks what has an answer, and so names what there is in the scene.
            here, anywhere = (
                (w @ names + 1e-30) / (w.sum(1, keepdims=True) + 1e-30)
                for w in (weights[:, partial] * possible[changed], weights[:, partial] * rates)
            )
            presupposed[changed] = np.log2(TRUST * here / anywhere + 1 - TRUST)
            # An entity that helps whatever the question only mends the prior.
            saved = holds @ (
                gains - np.maximum(gains.mean(0), 0) + presupposed * (1 - pulls) - doubt
            )
            # Nor does a word name any if its best entity does no better than the next.
            ranked = np.sort(np.column_stack([saved, np.zeros(len(saved))]))
            margins = ranked[:, -1] - np.maximum(ranked[:, -2], 0) - cost
            if margins[best := int(margins.argmax())] <= 0:
                break
            entity = int(saved[best].argmax())
            # "The red" may do better than "red", but that does not make "the" a part of it.
            enough = (saved[:, entity] > saved[best, entity] / 2) & (saved.argmax(1) == entity)
            within = [i for i in enough.nonzero()[0] if contains(forms[best], forms[i])]
            best = min(within, key=lambda i: (len(forms[i]), -saved[i, entity]))
            lexicon[form := forms[best]] = self.entities[entity]
            changed = holds[best].nonzero()[0]
            pulls[changed] = self._pulls([examples[i] for i in changed], lexicon)
            holds[best] = 0
            for i, other in enumerate(forms):
                if _overlap(form, other):
                    for j in changed[holds[i, changed] > 0]:
                        holds[i, j] = _is_free(other, examples[j].units, lexicon)
        return {form: entity for form, entity in lexicon.items() if form not in known}

    def topics(
        self,
        examples: Sequence[Example],
        answers: Answers,
        lexicon: Mapping[Units, Hashable],
        settled: Collection[str],
    ) -> dict[str, str]:
        """The answer words that pay for themselves, each with a topic of its own.

        Those that are `settled` keep theirs.
        """
        heard = dict.fromkeys(example.answer for example in examples)
        if not (words := [x for x in heard if x not in settled and not answers.is_given(x)]):
            return {}
        taken = set(map(answers.topic, settled))
        values = np.array([self._values(example.scene) for example in examples])
        weights = self._weights(self._pulls(examples, lexicon))
        shares = np.array(
            [np.bincount(v, w, len(self._topics))[1:] for v, w in zip(values, weights, strict=True)]
        )
        shares = shares / (shares.sum(1, keepdims=True) + 1e-30)
        gains = np.log2(TRUST * shares / (shares.mean(0) + 1e-30) + 1 - TRUST)
        topics = list(self._topics)[1:]
        free = [x for x in topics if x and x not in taken and not answers.is_given(x)]
        options = [
            (saved, word, topic)
            for word in words
            for saved, topic in zip(
                gains[[e.answer == word for e in examples]].sum(0), topics, strict=True
            )
            if topic and saved > 2 * SYMBOL and topic in free
        ]
        found: dict[str, str] = {}
        for _, word, topic in sorted(options, reverse=True):
            if word not in found and topic not in found.values():
                found[word] = topic
        # "Yes" is a likely value whatever is asked, so nothing points to it. But once most answer
        # words are settled, one that is left gets the likeliest of the topics that are left.
        for word in words if len(settled) > len(words) else ():
            own = shares[[example.answer == word for example in examples]]
            fits = dict(zip(topics, np.log2(own + 1e-3).sum(0), strict=True))
            left = [topic for topic in free if topic not in found.values()]
            if left and word not in found and len(own) >= MIN_COUNT:
                found[word] = max(left, key=fits.__getitem__)
        return found


def _small_programs(world: World, primitives: Sequence[str], scenes: Sequence[Any]) -> list[Tree]:
    """One for each way to behave, up to the largest size that keeps their number in bounds."""
    probes = list({id(scene): scene for scene in scenes}.values())[:PROBES]
    goal = Goal(world.answer_types, probes, [ANY] * len(probes), tolerance=len(probes) - 1)
    found: list[Tree] = []
    for size in range(1, 8):
        composer = Composer(world.ontology, primitives, (), size, 3 * MAX_PROGRAMS)
        programs = composer.compose(goal)
        trees = [composition.tree for composition in programs]
        if found and (programs.limit == "items" or len(trees) > MAX_PROGRAMS):
            break
        found = trees
    return found[:MAX_PROGRAMS]


def _edges(units: Units, lexicon: Mapping[Units, Any]) -> set[int]:
    return set(accumulate(map(len, segmented(units, lexicon)), initial=0))


def _overlap(one: Units, other: Units) -> bool:
    return not set(one).isdisjoint(other)


def _is_free(form: Units, units: Units, lexicon: Mapping[Units, Any]) -> bool:
    """Whether a stretch occurs without cutting into a known word."""
    edges = _edges(units, lexicon)
    return any(units[i : i + len(form)] == form and i + len(form) in edges for i in edges)


def _stretches(
    texts: Sequence[Units], lexicon: Mapping[Units, Any], characters: bool
) -> dict[Units, set[int]]:
    """The stretches that recur, each with the texts that have it, the longest first.

    One that is always part of the same longer stretch is left out, unless it is a single token.
    """
    edges = [_edges(units, lexicon) for units in texts]
    level: dict[Units, list[tuple[int, int]]] = {
        (): [(t, i) for t, e in enumerate(edges) for i in e]
    }
    found: dict[Units, set[int]] = {}
    while level:
        longer: dict[Units, list[tuple[int, int]]] = {}
        for form, places in level.items():
            for t, i in places:
                if i + len(form) < len(texts[t]):
                    longer.setdefault(texts[t][i : i + len(form) + 1], []).append((t, i))
        level = {form: places for form, places in longer.items() if len(places) >= MIN_COUNT}
        for form, places in level.items():
            whole = [(t, i) for t, i in places if i + len(form) in edges[t]]
            before = {texts[t][i - 1] if i else t for t, i in whole}
            after = {texts[t][i + len(form) : i + len(form) + 1] or t for t, i in whole}
            is_token = len(form) == 1 and not characters and len(whole) >= MIN_COUNT
            if (is_token or (len(before) > 1 and len(after) > 1)) and form not in lexicon:
                found[form] = {t for t, _ in whole}
    return dict(reversed(found.items()))


def taking_turns(
    forms: Sequence[Units], texts: Sequence[Units], fellows: Collection[Units]
) -> list[Units]:
    """The forms that stand where the `fellows` do, and at times without one beside them.

    An entity that changes nothing fits any word, so no answer can show that "thing" names it, and
    "the" or "other" does not.
    """
    places: dict[Units | None, list[tuple[Units | None, Units | None]]] = {}  # None is a fellow
    lexicon = dict.fromkeys([*forms, *fellows], True) | dict.fromkeys(fellows, False)
    for units in texts:
        row = [(), *[x if lexicon.get(x, True) else None for x in segmented(units, lexicon)], ()]
        for before, piece, after in zip(row, row[1:], row[2:], strict=False):
            places.setdefault(piece, []).append((before, after))
    usual = set(places.get(None, ()))

    def takes_turns(form: Units) -> bool:
        shared = [pair for pair in places.get(form, ()) if pair in usual]
        is_alone = any(None not in pair for pair in shared)
        return is_alone and len(shared) >= LIKENESS * len(places[form])

    return list(filter(takes_turns, forms))
