"""Filling the gaps in paradigms, by the papers' *substitution*.

    turn on the X    on(X)        switch on X    on(X)        X on please    on(X)
    turn off the X   off(X)       switch off X   off(X)       ?

Where one word takes the place of another in several constructions, with the same change in their
meanings, it may do so in the rest. In the same way, "there is a ball; how many cubes are behind it"
lets "is there a X" take a phrase with a hole, as "how many X" was heard to.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import permutations
from math import log

from fcg.logic import Var
from games.induction.inventory import TOP, WEAK, Entry, Link
from games.induction.names import Names
from games.induction.rules import Label, Rule, is_mark, label_of, plain, variable

LEAST = 2  # pairs of rules that must show a substitution
SHARE = 0.3  # of the rules that have the word that it replaces
WORTH = 0.02  # of a use that was heard
MAX_PARADIGM = 30


def analogies(entries: Sequence[Entry], names: Names) -> Iterator[Entry]:
    """Unheard constructions. Each has the category and the roles of the one it is modelled on."""
    rules = [*{entry.rule: None for entry in entries if len(entry.rule.form) > 1}]
    having = Counter(word for rule in rules for word in {*rule.words})
    paradigms: dict[Hashable, list[tuple[str, Rule]]] = {}
    for rule in rules:
        shape = tuple([tuple([x for x in p if type(x) is Var]) for p in rule.meaning])
        for i, word in enumerate(rule.form):
            if isinstance(word, str):
                key = rule.form[:i], rule.form[i + 1 :], shape, rule.args, rule.slots
                paradigms.setdefault(key, []).append((word, rule))
    changes: dict[str, dict[str, list[dict[Label, Label]]]] = {}
    for members in paradigms.values():
        for (word, one), (other, two) in permutations(members[:MAX_PARADIGM], 2):
            labels = zip(map(label_of, one.meaning), map(label_of, two.meaning), strict=True)
            change = {a: b for a, b in labels if a != b}
            if word != other and all(a.count(None) == b.count(None) for a, b in change.items()):
                changes.setdefault(word, {}).setdefault(other, []).append(change)

    heard = {rule.form for rule in rules}
    made: dict[Hashable, Entry] = {}
    for entry in entries:
        rule = entry.rule
        for word in [x for x in rule.words if len(rule.form) > 1 and rule.form.count(x) == 1]:
            for other, seen in changes.get(word, {}).items():
                form = tuple([other if part == word else part for part in rule.form])
                usual = len(seen) >= SHARE * having[word]
                if (
                    usual
                    and form not in heard
                    and (new := _changed(rule._replace(form=form), seen))
                ):
                    score = entry.score + log(WORTH / entry.uses)
                    analogy = Entry("", new, entry.category, entry.roles, score)
                    made.setdefault((new, entry.category, entry.roles), analogy)
    return (entry._replace(name=names.of(entry.rule, "cxn")) for entry in made.values())


def unmarked(entries: Sequence[Entry], names: Names) -> Iterator[Entry]:
    """People leave out a closing mark, even where it helps to tell the meaning."""
    for entry in entries:
        rule = entry.rule._replace(form=entry.rule.form[:-1])
        if is_mark(entry.rule.form[-1]) and rule.words and not rule.is_idle:
            score = entry.score + log(WORTH)
            yield Entry(names.of(rule, "cxn"), rule, entry.category, entry.roles, score)


def with_holes(
    entries: Sequence[Entry], links: Mapping[Link, float], names: Names
) -> Iterator[Entry]:
    """Where a rule was heard passing a hole up, so may the rules that go where it goes.

    A rule must be so common that, at the rate of its model, it would have done so at least once.
    """
    filled = _slots_filled(entries, links)
    places: dict[Rule, set[Hashable]] = {}
    uses = Counter[Rule]()
    for entry in entries:
        if len(entry.roles) == 1 and len(entry.rule.args) == 1 and entry.rule.words:
            places.setdefault(entry.rule, set()).update(filled[entry.category])
            uses[entry.rule] += entry.uses
    models = [x for x in entries if len(x.rule.args) == 2 and plain(x.rule) in places]
    models.sort(key=lambda entry: -entry.uses)
    heard = {plain(model.rule) for model in models}
    for rule in [rule for rule in places if rule not in heard]:
        for model in models:
            like = plain(model.rule)
            is_common = (model.uses - 1) * uses[rule] >= uses[like]
            if is_common and like.kind(0) == rule.kind(0) and places[like] & places[rule]:
                hole = variable(len(rule.types))
                new = rule._replace(
                    args=(*rule.args, hole),
                    slots=((*rule.slots[0], hole),),
                    types=(*rule.types, model.rule.kind()[1]),
                )
                score = model.score + log(WORTH / model.uses)
                yield Entry(names.of(new, "cxn"), new, model.category, model.roles, score)
                break


def _slots_filled(
    entries: Sequence[Entry], links: Mapping[Link, float]
) -> dict[str, set[Hashable]]:
    """The slots of rules that each category fills. Before a closing mark counts as the top."""
    slots: dict[str, set[Hashable]] = {TOP: {TOP}}
    for entry in entries:
        closes = entry.rule.is_idle and links.get((TOP, entry.category), WEAK) > WEAK
        for i, role in enumerate(entry.roles):
            slots.setdefault(role, set()).add(TOP if closes else (entry.rule, i))
    filled: dict[str, set[Hashable]] = {entry.category: set() for entry in entries}
    for (role, category), weight in links.items():
        if weight > WEAK:
            filled[category] |= slots[role]
    return filled


def _changed(rule: Rule, seen: list[dict[Label, Label]]) -> Rule | None:
    """With the largest change of meaning that fits it, if one was seen often enough."""
    own = {*map(label_of, rule.meaning)}
    fitting = Counter(tuple(change.items()) for change in seen if change.keys() <= own)
    # Words that mostly differ in meaning are no synonyms.
    clear = [x for x, n in fitting.most_common() if n >= LEAST and (x or 2 * n > len(seen))]
    if not clear:
        return None
    largest = max(clear, key=len)
    change = dict(largest)
    meaning = []
    for predicate in rule.meaning:
        label, given = label_of(predicate), (x for x in predicate if type(x) is Var)
        meaning.append(tuple([next(given) if x is None else x for x in change.get(label, label)]))
    return rule._replace(meaning=tuple(meaning))
