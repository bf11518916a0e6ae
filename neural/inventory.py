"""The bridge to the engine: a grammar finds frames in trees, and formulates examples of them."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from random import Random
from typing import Any, cast

from dsl.treebanks.frames import comprehend_tree, frames_in
from dsl.treebanks.trees import DependencyTree, text_of
from dsl.treebanks.units import reads_trees
from fcg import Grammar, GrammarError
from neural.clauses import Clause, ClausePart, filled, with_stop
from neural.english import lemmatised
from neural.entries import TENSE, ArgumentStructure, is_word_class, read_entries
from neural.fillers import FillerText, Usable, plain
from neural.instances import Instance

_FEATURES = ("lemma", "upos", "relation", "dependents")  # unless the grammar names its own
_DONE = ["no-applicable-cxns"]


class Inventory:
    """The constructions of a grammar that a language model can be taught."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = self._reader = grammar
        if not reads_trees(grammar):
            self._reader = copy(grammar)
            self._reader.settings = replace(grammar.settings, input_features=_FEATURES)
        self.entries = read_entries(grammar, {})
        self.constructions = {n: e for n, e in self.entries.items() if e.construction == n}
        # Variants share their frame, so each entry formulates in a grammar of its own.
        self._speakers = {
            name: Grammar(name, [grammar[name]], grammar.settings) for name in self.entries
        }

    def frames(self, tree: DependencyTree) -> list[Instance]:
        tree = lemmatised(tree)
        result = comprehend_tree(self._reader, tree, goals=_DONE)
        if not result or result.node is None:
            raise GrammarError(f"the grammar does not come to an end on: {text_of(tree)}")
        return [
            Instance(self.entries[name], tree, {"verb": verb, **{x.label: x.head for x in roles}})
            for verb, name, roles in frames_in(result.node, tree)
        ]

    def example(self, entry: ArgumentStructure, random: Random, usable: Usable) -> Clause | None:
        """A clause from one of the entry's scenes, unless that has no usable verb."""
        fillers: dict[str, FillerText] = {}
        strength = 1.0
        for choice in random.choice(entry.vocabulary):
            if not (drawn := choice.draw(random, usable)):
                return None
            fillers.update(zip(choice.slots, drawn[0], strict=True))
            strength = min(strength, drawn[1])
        return self.formulate(entry, fillers, strength)

    def formulate(
        self, entry: ArgumentStructure, fillers: dict[str, FillerText], strength: float = 1.0
    ) -> Clause:
        """The engine expresses the frame, which orders the slots and supplies the fixed words."""
        meaning = [(entry.frame, "verb"), *((role, "verb", role) for role in entry.roles)]
        position = self.grammar[entry.name].position
        result = self._speakers[entry.name].formulate(meaning, goals=["no-input-in-root"])
        if not result or result.node is None:
            raise GrammarError(f"{entry.name} cannot formulate its own frame", position)
        structure, clause = result.node.structure, []
        # A grammar may have a slot of its own that is called `tense`.
        tense = "VBD" if TENSE in entry.slots else plain(fillers.get(TENSE, "VBD"))
        auxiliaries, _, tag = tense.rpartition(" ")
        for slot, name in cast(Any, structure.unit("verb")["slots"]):
            fixed = structure.unit(name).get("lemma") if name in structure.units else None
            if slot not in fillers and (
                type(fixed) is not str or is_word_class(self.grammar, fixed)
            ):
                message = f"{entry.name}: a scene in its :vocabulary has nothing for {slot}"
                raise GrammarError(message, position)
            if slot == "verb":
                if auxiliaries:
                    clause.append(ClausePart(None, auxiliaries))
                part = ClausePart(slot, "", tag=tag)
                clause.append(filled(part, fillers.get(slot, str(fixed)), strength))
            elif plain(filler := fillers.get(slot, str(fixed))):
                clause.append(filled(ClausePart(slot, ""), filler))
        return with_stop(clause)
