"""The learner's constructions: in its grammar, and indexed by their words for the repairs."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from typing import Any

from fcg import Construction, Grammar, Settings
from games.framework import entrench
from games.paper import chains
from games.paper.constructions import (
    FORMAT,
    KINDS,
    Analysis,
    SentenceForm,
    SentencePattern,
    Word,
    item_based,
    lexical,
    parts_of,
    sets_of,
    settings_like,
    slots_of,
)
from games.world import World
from irl import Composer, Program
from irl.trees import Tree

LINK_WEIGHT = 0.1
COMMUTING_TRIALS = 10


class _Node:
    """A node of the trie of patterns."""

    def __init__(self) -> None:
        self.words: dict[str, _Node] = {}
        self.slots: dict[str, _Node] = {}  # by role
        self.patterns: list[SentencePattern] = []


class Inventory:
    def __init__(self, world: World, composer: Composer, like: Settings) -> None:
        self.grammar = Grammar("learned", (), settings_like(like, world.name))
        self.ontology = world.ontology
        self.game = 0  # for the record of new constructions
        self.words: dict[str, list[Word]] = {}  # by form
        self.patterns: dict[str, SentencePattern] = {}  # by name
        self.parts: dict[str, Word | SentencePattern] = {}  # by name
        self.by_category: dict[str, Word] = {}
        self.counts = dict.fromkeys(KINDS, 0)
        self.programs: dict[Analysis, Program] = {}  # what the engine has made of each analysis
        self._arguments = composer.argument_types
        self._commuting: dict[str, int] = {}  # how often each primitive has passed, or -1
        self._root = _Node()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "programs": {}}

    def inherit(self, grammar: Grammar) -> None:
        """Takes over what an earlier learner has saved."""
        for part in parts_of(grammar, self.ontology):
            self._enter(part, replace(grammar[part.name], sets=sets_of(part)))
        for one, other, weight in grammar.categories.links():
            if one in self.grammar.categories and other in self.grammar.categories:
                self.grammar.categories.link(one, other, weight)
        self.grammar.networks.update(grammar.networks)
        self.grammar.entities.update(grammar.entities)

    def role(self, entity: Hashable) -> str:
        """The most specific type under which a primitive takes an entity."""
        kind = own = self.ontology.entities[entity].type
        for _ in self.ontology.supertypes:
            if kind not in self._arguments:
                kind = self.ontology.supertypes.get(kind, kind)
        return kind if kind in self._arguments else own

    def score(self, part: Word | SentencePattern) -> float:
        return self.grammar[part.name].score

    def __contains__(self, part: Word | SentencePattern) -> bool:
        return self.parts.get(part.name) is part

    def add_word(self, form: str, entity: Hashable, repair: str, fixed: bool = False) -> Word:
        """The lexical construction for a form and an entity, which is made if there is none."""
        for word in self.words.get(form, ()):
            if word.entity == entity:
                return word
        word = Word(self._name([form]), form, entity, self.role(entity), fixed)
        origin = {**self._origin(repair), **({"fixed": "t"} if fixed else {})}
        self._enter(word, lexical(word, self.ontology, origin))
        return word

    def add_pattern(
        self, shape: SentenceForm, program: Tree, repair: str, scene: Any
    ) -> SentencePattern:
        """Likewise. The scene serves to find out whether the program's steps commute."""
        chain = chains.only_chain(program, self.ontology)
        if chain and 0 <= (tried := self._commuting.get(chain.primitive, 0)) < COMMUTING_TRIALS:
            passed = chains.commutes(chain, self.ontology, scene)
            self._commuting[chain.primitive] = tried + 1 if passed else -1
        commuting = chain is not None and self.commutes(chain.primitive)
        if commuting:
            program = chains.aligned(program, (), self.ontology)
        for pattern in self.of_shape(shape):
            if pattern.program == program:
                return pattern
        slots = slots_of(shape)
        names = iter(slots)
        name = self._name([item if type(item) is str else str(next(names)) for item in shape])
        pattern = SentencePattern(name, shape, program, self.ontology)
        free = chain.arguments if chain and commuting and {*chain.arguments} <= {*slots} else ()
        self._enter(pattern, item_based(pattern, free, self._origin(repair)))
        return pattern

    def commutes(self, primitive: str) -> bool:
        return self._commuting.get(primitive, 0) >= 0

    def _origin(self, repair: str) -> dict[str, Any]:
        return {"game": self.game, "repair": repair, "format": FORMAT}

    def _name(self, words: Sequence[str]) -> str:
        stem = "-".join([word for word in words if any(map(str.isalnum, word))]).lower() or "mark"
        names = (f"{stem}-{i}-cxn" if i > 1 else f"{stem}-cxn" for i in count(1))
        return next(name for name in names if name not in self.grammar)

    def _enter(self, part: Word | SentencePattern, cxn: Construction) -> None:
        self.grammar.add(cxn)
        self.parts[part.name] = part
        self.counts[part.kind] += 1
        if isinstance(part, Word):
            self.words.setdefault(part.form, []).append(part)
            self.by_category[part.category] = part
            self.grammar.categories.add(part.category)
        else:
            self.patterns[part.name] = part
            self._node(part.shape).patterns.append(part)
            self.grammar.categories.add(*part.categories)

    def remove(self, part: Word | SentencePattern) -> None:
        """Removes a construction with its categories and their links."""
        self.grammar.remove(part.name)
        del self.parts[part.name]
        self.counts[part.kind] -= 1
        if isinstance(part, Word):
            self.words[part.form].remove(part)
            if not self.words[part.form]:
                del self.words[part.form]
            del self.by_category[part.category]
        else:
            del self.patterns[part.name]
            self._node(part.shape).patterns.remove(part)
        for category in [part.category] if isinstance(part, Word) else part.categories:
            self.grammar.categories.remove(category)

    def adjust(self, part: Word | SentencePattern, change: float) -> None:
        """Changes a score. At 0 the construction goes."""
        protected = change < 0 and isinstance(part, Word) and part.fixed
        if (
            change
            and not protected
            and part in self
            and not entrench(self.grammar, part.name, change)
        ):
            self.remove(part)

    def unlinked(self, analysis: Analysis) -> list[tuple[str, str]]:
        """The links that an analysis lacks, or that are only guessed."""
        neighbours = self.grammar.categories.neighbours
        pairs = zip(analysis.pattern.categories, analysis.words, strict=True)
        return [(c, w.category) for c, w in pairs if w and not neighbours(c).get(w.category)]

    def link(self, analysis: Analysis) -> None:
        for pair in self.unlinked(analysis):
            self.grammar.categories.link(*pair, LINK_WEIGHT)

    def fillers(self, category: str, near: bool = False) -> list[Word]:
        """The words that are linked to a slot or, if `near`, that a path of links leads to."""
        found = self.grammar.categories.matches("path" if near else "neighbours", category)
        return [self.by_category[other] for other in sorted(found) if other in self.by_category]

    def _node(self, shape: SentenceForm) -> _Node:
        node = self._root
        for item in shape:
            edges, key = (node.words, item) if isinstance(item, str) else (node.slots, item[0])
            node = edges.get(key) or edges.setdefault(key, _Node())
        return node

    def of_shape(self, shape: SentenceForm) -> list[SentencePattern]:
        node: _Node | None = self._root
        for item in shape:
            node = node and (
                node.words.get(item) if isinstance(item, str) else node.slots.get(item[0])
            )
        return list(node.patterns) if node else []

    def fitting(self, tokens: Sequence[str]) -> list[SentencePattern]:
        """The patterns whose own words fit the tokens, whatever would have to fill their slots."""
        nodes = [self._root]
        for token in tokens:
            following = []
            for node in nodes:
                if token in node.words:
                    following.append(node.words[token])
                if node.slots:
                    following += node.slots.values()
            nodes = following
        return [pattern for node in nodes for pattern in node.patterns]

    def analyses(self, tokens: Sequence[str], unknown: int | None = None) -> Iterator[Analysis]:
        """The ways to cover the tokens, links aside. The token at `unknown` is left in its slot."""
        for pattern in self.fitting(tokens):
            if unknown is None or unknown in pattern.places:
                choices: list[Sequence[Word | None]] = [
                    [w for w in self.words.get(tokens[i], ()) if w.role == pattern.shape[i][0]]
                    if i != unknown
                    else [None]
                    for i in pattern.places
                ]
                for words in product(*choices):
                    yield Analysis(pattern, words)
