"""Teaching a saved grammar further. Its text stays as it is, edits included, and more is added.

Each construction has an example. Those and the new pairs are learned from together, which gives
some of the old constructions again. They show which new categories and roles are old ones, so that
a new word goes wherever the old words like it go.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

import dsl
from dsl.files import read_text
from fcg import Grammar, InputError
from fcg.logic import Predicate
from games.induction.inventory import TOP, Entry, Inventory, entry_of
from games.induction.learner import Induced, Pair, Reporter, induce
from games.induction.names import Names
from games.induction.rules import Rule
from games.induction.text import words_of
from games.induction.weights import without_circles


def learned_file(path: str | os.PathLike[str]) -> Path:
    """The grammar in a folder that `fcg learn` or a run has written, or else the one named."""
    return Path(path, "grammar.cxn") if os.path.isdir(path) else dsl.locate(path)


def has_phrases(grammar: Grammar) -> bool:
    """Whether pattern finding made it. The paper's learner makes flat grammars instead."""
    return grammar.settings.top == (("cat", TOP),)


class Pupil:
    """A caller that has already `loaded` the grammar at the path can pass it."""

    def __init__(self, path: str | os.PathLike[str], loaded: Grammar | None = None) -> None:
        file = learned_file(path)
        self.grammar = loaded or dsl.load(file)
        if not has_phrases(self.grammar):
            raise InputError(
                f"{file}: only a learned grammar, with (:top (cat {TOP})), can be taught"
            )
        text = read_text(file) if file.suffix.lower() == ".cxn" else None
        # What a file includes would not be found from the new one.
        self._text = dsl.dumps(self.grammar) if text is None or "(include" in text.lower() else text
        self._entries = [entry for cxn in self.grammar if (entry := entry_of(cxn))]

    def taught(self, given: Sequence[Pair], progress: Reporter) -> tuple[str, list[int]]:
        """The new text, and the pairs that were taken for mistakes."""
        progress("comprehending")
        pairs = [*given]
        if not (new := [i for i, pair in enumerate(pairs) if not _gets(self.grammar, pair)]):
            return self._text, []
        texts = {pair.utterance.casefold() for pair in pairs}
        for text in dict.fromkeys(entry.example for entry in self._entries):
            if text and text.casefold() not in texts and (heard := _heard(self.grammar, text)):
                pairs.append(Pair(text, heard))
        induced = induce(pairs, self.grammar.settings, progress)
        wanted = {*new}
        needed = {name for name, uses in induced.evidence.items() if not wanted.isdisjoint(uses)}
        taken = {cxn.name for cxn in self.grammar} | {*self.grammar.categories}
        names = Names(
            taken | {x for entry in self._entries for x in (entry.category, *entry.roles)}
        )
        added = self._joined(induced.inventory, needed, names)
        progress("checking")
        # The user's word is the last.
        added.entries += holophrases(dsl.loads(self._with(added)), [pairs[i] for i in new], names)
        return self._with(added), []

    def _with(self, added: Inventory) -> str:
        return f"{self._text.rstrip()}\n\n;;;; Taught further\n\n{added.body()}"

    def _joined(self, learned: Inventory, needed: set[str], names: Names) -> Inventory:
        """What is needed of a new inventory, in the old grammar's names."""
        old: dict[Hashable, list[Entry]] = {}
        for entry in self._entries:
            if not entry.loose:
                old.setdefault(_key(entry), []).append(entry)
        twins: dict[str, Counter[str]] = {TOP: Counter([TOP])}
        entries = []
        for entry, cxn in zip(learned.entries, learned.grammar(), strict=True):
            same = old.get(_key(entry_of(cxn) or entry), [])
            for twin in same:
                for a, b in zip(
                    (entry.category, *entry.roles), (twin.category, *twin.roles), strict=True
                ):
                    twins.setdefault(a, Counter())[b] += twin.uses or 1
            if entry.name in needed and not same:
                entries.append(entry)

        def renamed(name: str) -> str:
            if name not in twins:
                twins[name] = Counter([names.free(name)])
            return twins[name].most_common(1)[0][0]

        entries = [
            entry._replace(
                name=names.free(entry.name),
                category=renamed(entry.category),
                roles=tuple(map(renamed, entry.roles)),
            )
            for entry in entries
        ]
        links: dict[tuple[str, str], float] = {}
        for (role, category), weight in learned.links.items():
            for link in [(a, b) for a in twins.get(role, ()) for b in twins.get(category, ())]:
                if link[1] not in self.grammar.categories.neighbours(link[0]):
                    links[link] = max(weight, links.get(link, weight))
        network = self.grammar.categories
        kept = [(role, category) for role in network for category in network.neighbours(role)]
        links = without_circles([*self._entries, *entries], links, kept)
        return Inventory(entries, links, learned.settings)


def holophrases(grammar: Grammar, pairs: Sequence[Pair], names: Names) -> list[Entry]:
    """A construction for the whole of each pair that the grammar gets wrong."""
    entries = []
    for pair in {pair.utterance.casefold(): pair for pair in pairs}.values():
        if not _gets(grammar, pair):
            (words,) = words_of([pair.utterance], grammar.settings, ())
            rule = Rule(words, tuple(pair.meaning), ())
            score = max(grammar.comprehend(pair.utterance, repairs=False).weight or 0, 0) + 1
            entries += [
                Entry(names.of(rule, "cxn"), rule, TOP, (), score, 1, pair.utterance)
            ] * bool(words)
    return entries


def _heard(grammar: Grammar, text: str) -> Sequence[Predicate] | None:
    meaning = grammar.comprehend(text, repairs=False).meaning
    try:
        return meaning and dsl.Notation.of(grammar.settings).plain(meaning)
    except InputError:
        return None


def _gets(grammar: Grammar, pair: Pair) -> bool:
    heard = _heard(grammar, pair.utterance)
    return heard is not None and dsl.Notation.of(grammar.settings).same(heard, pair.meaning)


def complete(induced: Induced, pairs: Sequence[Pair]) -> None:
    """Makes sure of each pair that was not set aside, and whose utterance is there only once."""
    times = Counter(pair.utterance.casefold() for pair in pairs)
    odd, inventory = {*induced.set_aside}, induced.inventory
    sure = [p for i, p in enumerate(pairs) if times[p.utterance.casefold()] == 1 and i not in odd]
    names = Names(entry.name for entry in inventory.entries)
    inventory.entries += holophrases(inventory.grammar(), sure, names)


def _key(entry: Entry) -> Hashable:
    rule = entry.rule
    form = tuple([part.casefold() if isinstance(part, str) else part for part in rule.form])
    return form, rule.meaning, rule.args, rule.slots
