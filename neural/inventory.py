"""The bridge to the engine: a grammar finds frames in trees, and formulates examples of them."""

from __future__ import annotations

from random import Random
from typing import Any, cast

from dsl.trees import Tree, text_of
from fcg import Grammar, GrammarError, InputError
from neural.clauses import Clause, Piece, filled, with_stop
from neural.english import lemmatised
from neural.entries import TENSE, Entry, is_word_class, read_entries
from neural.fillers import Filler, Usable, plain
from neural.frames import Frame

MAX_WORDS = 500
_DONE = ["no-applicable-cxns"]


class Inventory:
    """The constructions of a grammar that a language model can be taught."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.entries = read_entries(grammar, {})
        self.constructions = {n: e for n, e in self.entries.items() if e.construction == n}
        # Variants share their frame, so each entry formulates in a grammar of its own.
        self._speakers = {
            name: Grammar(name, [grammar[name]], grammar.settings) for name in self.entries
        }

    def frames(self, tree: Tree) -> list[Frame]:
        if len(tree) > MAX_WORDS:
            raise InputError(f"a sentence may have {MAX_WORDS} words at most, not {len(tree)}")
        tree = lemmatised(tree)
        names = {f"word-{i}": i for i in range(len(tree))}
        units: dict[str, dict[str, Any]] = {
            name: {"lemma": w.lemma, "upos": w.upos, "relation": w.relation, "dependents": []}
            for name, w in zip(names, tree, strict=True)
        }
        for name, word in zip(names, tree, strict=True):
            if word.head >= 0:
                units[f"word-{word.head}"]["dependents"].append((word.relation, name))
        result = self.grammar.comprehend(units, goals=_DONE)
        if not result or result.node is None:
            raise GrammarError(f"the grammar does not come to an end on: {text_of(tree)}")
        structure, frames = result.node.structure, []
        for name in names:
            if "slots" in structure.units[name]:
                unit: Any = structure.unit(name)
                heads = {slot: names[word] for slot, word in unit["slots"] if word in names}
                frames.append(Frame(self.entries[unit["construction"]], tree, heads))
        return frames

    def example(self, entry: Entry, random: Random, usable: Usable) -> Clause | None:
        """A clause from one of the entry's scenes, unless that has no usable verb."""
        fillers: dict[str, Filler] = {}
        strength = 1.0
        for choice in random.choice(entry.vocabulary):
            if not (drawn := choice.draw(random, usable)):
                return None
            fillers.update(zip(choice.slots, drawn[0], strict=True))
            strength = min(strength, drawn[1])
        return self.formulate(entry, fillers, strength)

    def formulate(self, entry: Entry, fillers: dict[str, Filler], strength: float = 1.0) -> Clause:
        """The engine expresses the frame, which orders the slots and supplies the fixed words."""
        meaning = [(entry.frame, "verb"), *((role, "verb", role) for role in entry.roles)]
        position = self.grammar[entry.name].position
        result = self._speakers[entry.name].formulate(meaning, goals=["no-input-in-root"])
        if not result or result.node is None:
            raise GrammarError(f"{entry.name} cannot formulate its own frame", position)
        structure, clause = result.node.structure, []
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
                    clause.append(Piece(None, auxiliaries))
                piece = Piece(slot, "", tag=tag)
                clause.append(filled(piece, fillers.get(slot, str(fixed)), strength))
            elif plain(filler := fillers.get(slot, str(fixed))):
                clause.append(filled(Piece(slot, ""), filler))
        return with_stop(clause)
