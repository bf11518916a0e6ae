"""Pattern finding: from utterances with their meanings to a small, weighted, two-way grammar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from dsl import Notation
from dsl.notations.sequences import symbols_of
from fcg import Grammar, InputError, Settings
from fcg.logic import Predicate, Var, variables
from games.induction.alignment import Aligner, Says
from games.induction.anchors import anchors_of, with_copies_shared
from games.induction.categories import Categories
from games.induction.cutting import Sketch, sketches_of
from games.induction.exceptions import miscut, suspects
from games.induction.factoring import factor_idle_words, inline_silent_rules
from games.induction.graphs import RootedGraph, VariableTypes, graphs_of
from games.induction.inventory import Inventory, settings_for
from games.induction.loose import Loose
from games.induction.names import Names
from games.induction.paradigms import analogies, unmarked, with_holes
from games.induction.rules import Derivation, Words
from games.induction.sequences import derive_sequences
from games.induction.text import settings_of, words_of
from games.induction.weights import weighted
from games.induction.wording import worded

Reporter: TypeAlias = Callable[[str], object]  # is told each stage as it starts

# Further copies of a pair are no news, and would hide that its words are like others.
MAX_COPIES = 2
MAX_SIZE = 150  # the words of a pair, and its predicates


class Pair(NamedTuple):
    utterance: str
    meaning: Sequence[Predicate]
    types: Mapping[Var, str] | None = None  # of its variables, where they are known
    words: Words | None = None  # the utterance in pieces, where more is known than its characters


@dataclass
class Induced:
    inventory: Inventory
    evidence: dict[str, list[int]]  # for each construction, the pairs that use it
    set_aside: list[int]  # the pairs that were taken for mistakes, or are too large

    @cached_property
    def grammar(self) -> Grammar:
        return self.inventory.grammar()


def induce(
    pairs: Iterable[Pair | tuple[str, Sequence[Predicate]]],
    settings: Settings | None = None,
    progress: Reporter = lambda stage: None,
    loose: bool = False,
) -> Induced:
    """`settings` say how text is read, and name the notation and the world.

    With `loose`, the grammar also gets loose constructions, unless the meanings are sequences.
    """
    if not (given := [Pair(*pair) for pair in pairs]):
        raise InputError("there are no pairs to learn from")
    texts = [pair.utterance for pair in given]
    settings = settings_for(settings or settings_of(texts))
    progress("reading")
    constants = {x for pair in given for p in pair.meaning for x in p if isinstance(x, str)}
    utterances = words_of(texts, settings, {name.strip('"') for name in constants})
    utterances = [pair.words or words for pair, words in zip(given, utterances, strict=True)]
    refused = {
        i for i, words in enumerate(utterances) if not _is_learnable(words, given[i].meaning)
    }
    if len(refused) == len(given):
        raise InputError(
            f"a pair needs from 1 to {MAX_SIZE} words and predicates, and no variable in a list"
        )
    usable = _usable(given, utterances, refused)
    words, notation = [utterances[i] for i in usable], Notation.of(settings).name
    gatherer = None
    if notation == "sequence":
        progress("cutting")
        found = derive_sequences(words, [symbols_of(given[i].meaning) for i in usable])
    else:
        graphs, sketches, says = _sketch(
            words, [given[i] for i in usable], notation == "term", progress
        )
        found = _derive(words, sketches, says, progress)
        gatherer = Loose(says, zip(words, graphs, sketches, strict=True)) if loose else None
    firm = any(pair.types for pair in given)
    if firm:  # such pairs come from intention reading, which has plenty to spare
        freaks = iter(miscut([derivation for derivation in found if derivation]))
        found = [None if not x or next(freaks) else x for x in found]
    kept = [i for i, derivation in zip(usable, found, strict=True) if derivation]
    if not kept:
        raise InputError("nothing could be learned from these pairs")
    progress("categorising")
    categories = Categories([derivation for derivation in found if derivation])
    entries, links, numbers = weighted(categories, [texts[i] for i in kept], firm)
    evidence: dict[str, dict[int, None]] = {entry.name: {} for entry in entries}
    uses = zip(categories.constructions.tolist(), categories.owners.tolist(), strict=True)
    for construction, owner in uses:
        evidence[entries[numbers[construction]].name][kept[owner]] = None
    if not gatherer:  # loose constructions cover what analogy would
        names = Names(entry.name for entry in entries)
        entries += [*analogies(entries, names), *with_holes(entries, links, names)]
        entries += [*unmarked(entries, names)]
    first = {entry.category: i for i, entry in reversed([*enumerate(entries)])}
    entries.sort(key=lambda entry: first[entry.category])
    if gatherer:
        taken = [x for entry in entries for x in (entry.name, entry.category, *entry.roles)]
        more, more_links = gatherer.weighed(Names(taken), progress)
        entries, links = entries + more, links | more_links
    return Induced(
        Inventory(entries, links, settings),
        {entry.name: [*evidence.get(entry.name, ())] for entry in entries},
        sorted(refused | {*usable} - {*kept}),
    )


def _is_learnable(words: Words, meaning: Sequence[Predicate]) -> bool:
    nested = any(variables(x) for predicate in meaning for x in predicate if isinstance(x, tuple))
    return 0 < len(words) <= MAX_SIZE and 0 < len(meaning) <= MAX_SIZE and not nested


def _usable(pairs: Sequence[Pair], utterances: Sequence[Words], refused: set[int]) -> list[int]:
    """An utterance with several meanings has each once, and the commonest twice."""
    keys = [(words, tuple(pair.meaning)) for words, pair in zip(utterances, pairs, strict=True)]
    counts = Counter(key for i, key in enumerate(keys) if i not in refused)
    commonest = dict(key for key, _ in reversed(counts.most_common()))
    room = {key: MAX_COPIES if commonest[key[0]] is key[1] else 1 for key in counts}
    usable = []
    for i, key in enumerate(keys):
        if room.get(key):
            room[key] -= 1
            usable.append(i)
    return usable


def _sketch(
    utterances: Sequence[Words], pairs: Sequence[Pair], has_copies: bool, progress: Reporter
) -> tuple[list[RootedGraph], list[Sketch], Says]:
    graphs = graphs_of([pair.meaning for pair in pairs])
    types = VariableTypes(graphs, [pair.types for pair in pairs])
    progress("aligning")
    aligner = Aligner(utterances, graphs)
    links = aligner.links()
    if has_copies:
        shared = [*map(with_copies_shared, graphs, links)]
        graphs, links = [graph for graph, _ in shared], [some for _, some in shared]
    progress("cutting")
    sketches = sketches_of(utterances, graphs, types, anchors_of(utterances, graphs, links))
    return graphs, sketches, aligner.says()


def _derive(
    utterances: Sequence[Words], sketches: Sequence[Sketch], says: Says, progress: Reporter
) -> list[Derivation | None]:
    progress("wording")
    derivations = worded(sketches, utterances, says)
    progress("factoring")
    found = [
        None if odd else x
        for x, odd in zip(derivations, suspects(derivations, utterances), strict=True)
    ]
    kept = [derivation for derivation in found if derivation]
    inline_silent_rules(kept)
    factor_idle_words(kept)
    return found
