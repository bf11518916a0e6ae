"""From induced categories to constructions with names, scores and weighted links.

A score is the log probability of a construction within its category, and a link's weight that of a
category in a role. If "cat" and "dog" were heard equally often, and only as objects of "feed":

    cat-cxn, dog-cxn                category cat-cat, score log(1/2) each
    (link feed-_-role cat-cat 0)    since nothing else was heard in that role

A category of the right type may also fill a role in which it was never heard. The engine takes a
link that weighs less than `WEAK` only where nothing else will do. Unheard links have three grades:

    just above WEAK    roles with the same fillers take the category, so it is likely here too
    just below WEAK    its phrases were heard in these rules, before the categories were split
    about UNHEARD      nothing but the types speaks for it
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from games.induction.alignment import Floats
from games.induction.categories import Categories
from games.induction.inventory import TOP, WEAK, Entry, Link
from games.induction.names import Names
from games.induction.rules import Rule

FIRM = 4  # two types are taken to differ if each was heard about so often
# This is far below any path of heard links. Otherwise one unheard link could outweigh the many
# heard ones in "the lid of the jar of the son of ...".
UNHEARD = -40.0
LIKELY = 0.03  # the estimated chance from which an unheard link has the best grade
MAX_WEAK = 60  # unheard links of one role


class _Categorised(NamedTuple):
    rule: Rule
    category: int
    roles: tuple[int, ...]


def weighted(
    found: Categories, utterances: Sequence[str], firm_types: bool
) -> tuple[list[Entry], dict[Link, float], list[int]]:
    """The entries, the links, and the number of each construction's entry.

    Constructions with the same rule, category and roles become one entry. With `firm_types`, no
    category is linked to a role of another type.
    """
    keys = [
        _Categorised(
            rule, int(category), tuple(found.roles[first : first + len(rule.slots)].tolist())
        )
        for rule, category, first in zip(
            found.rules, found.categories, found.first_slots, strict=False
        )
    ]
    uses = Counter[_Categorised]()
    for key, times in zip(keys, np.bincount(found.constructions).tolist(), strict=True):
        uses[key] += times
    examples: dict[_Categorised, str] = {}  # the shortest utterance that uses each
    order = np.argsort(np.array([*map(len, utterances)])[found.owners], kind="stable")
    shortest = np.unique(found.constructions[order], return_index=True)
    for construction, first in zip(*shortest, strict=True):
        examples.setdefault(keys[construction], utterances[found.owners[order[first]]])

    # A category or role is named after its commonest construction.
    names, sizes = Names(), Counter[int]()
    categories: dict[int, str] = {}
    roles = {int(found.roles[0]): TOP}
    for (rule, category, slots), times in uses.most_common():
        sizes[category] += times
        if category not in categories:
            categories[category] = names.of(rule, "cat")
        for place, role in enumerate(slots):
            if role not in roles:
                roles[role] = names.of(rule, "role", place)
    ranks = {category: i for i, category in enumerate(categories)}
    ordered = sorted(uses, key=lambda key: (not key.rule.slots, ranks[key.category], -uses[key]))
    entries = [
        Entry(
            names.of(key.rule, "cxn"),
            key.rule,
            categories[key.category],
            tuple([roles[role] for role in key.roles]),
            log(uses[key] / sizes[key.category]),
            uses[key],
            examples[key],
        )
        for key in ordered
    ]
    filled = found.roles[found.slots].tolist(), found.categories[found.constructions].tolist()
    heard = Counter(zip(*filled, strict=True))
    counts = {(roles[role], categories[category]): n for (role, category), n in heard.items()}
    numbers = {key: i for i, key in enumerate(ordered)}
    return entries, _links(entries, counts, firm_types), [numbers[key] for key in keys]


def _links(entries: Sequence[Entry], heard: dict[Link, int], firm_types: bool) -> dict[Link, float]:
    """The weights of the links that were `heard`, and of the unheard ones that fit."""
    kinds = {entry.category: entry.rule.kind() for entry in entries}
    lexical = {entry.category for entry in entries if not entry.rule.slots}
    wanted: dict[str, set[tuple[str, ...]]] = {TOP: {kinds[c] for role, c in heard if role == TOP}}
    for entry in entries:
        wanted.update({role: {entry.rule.kind(i)} for i, role in enumerate(entry.roles)})
    fillers: dict[str, set[str]] = {}
    for role, category in heard:
        fillers.setdefault(role, set()).add(category)
    wholes = fillers[TOP]
    evidence = Counter[tuple[str, ...]]()
    counts = np.zeros((len(wanted), len(kinds)))
    rows, columns = [{name: i for i, name in enumerate(names)} for names in (wanted, kinds)]
    for (role, category), times in heard.items():
        counts[rows[role], columns[category]] = times
        evidence[kinds[category]] += times * (role != TOP)

    def fits(role: str, category: str) -> float:
        """1 for a category of the role's type, and less for a word or sentence of doubtful type."""
        kind = kinds[category]
        if kind in wanted[role]:
            return 1.0
        alike = lexical if category in lexical else wholes if category in wholes else set()
        if firm_types or role == TOP or alike.isdisjoint(fillers[role]):
            return 0.0
        (other,) = wanted[role]
        return 0.01 * (len(kind) == len(other) and min(evidence[kind], evidence[other]) < FIRM)

    # A role is likely to take what the roles take that have the same fillers as it.
    shares = counts / counts.sum(1, keepdims=True)
    spread = (counts > 0).sum(0) / (counts > 0).sum()
    likely = 0.9 * shares @ (counts / counts.sum(0)).T @ shares + 0.1 * spread
    slots = [((e.rule, i), rows[role]) for e in entries for i, role in enumerate(e.roles)]
    rules = [(entry.rule, columns[entry.category]) for entry in entries]
    # Whether the role's rules were heard with the category's, under any categories.
    parted = _kin(slots, len(rows)) @ counts @ _kin(rules, len(columns))

    meanings: dict[Hashable, set[Hashable]] = {}
    for entry in entries:
        rule = entry.rule
        meanings.setdefault(rule.form, set()).add((rule.meaning, rule.args, rule.slots))
    # Where rules have one form, the words that go into each may be all that tells them apart.
    telling = {role for e in entries if len(meanings[e.rule.form]) > 1 for role in e.roles}

    def unheard(role: str, category: str, chance: float) -> float:
        is_word, is_parted = category in lexical, parted[rows[role], columns[category]]
        if chance >= LIKELY and role not in telling:
            return WEAK + log(chance / LIKELY) / 2
        price = UNHEARD if not is_parted else UNHEARD + 5 if is_word else WEAK
        return price + log(chance / 2) / 2

    weights: dict[Link, float] = {}
    for role, row in rows.items():
        own = [(shares[row, i], c) for c, i in columns.items() if counts[row, i]]
        weights |= {(role, c): max(log(share), WEAK) for share, c in sorted(own, reverse=True)}
        chances = {
            c: likely[row, i] * fits(role, c) for c, i in columns.items() if not counts[row, i]
        }
        others = [(unheard(role, c, chance), c) for c, chance in chances.items() if chance]
        weights |= {(role, c): weight for weight, c in sorted(others, reverse=True)[:MAX_WEAK]}
    return without_circles(entries, weights, heard)


def _kin(members: Iterable[tuple[Hashable, int]], size: int) -> Floats:
    """Which groups have a member in common."""
    groups: dict[Hashable, list[int]] = {}
    for member, group in members:
        groups.setdefault(member, []).append(group)
    kin = np.eye(size)
    for some in groups.values():
        kin[np.ix_(some, some)] = 1
    return kin


def without_circles(
    entries: Iterable[Entry], weights: Mapping[Link, float], kept: Iterable[Link]
) -> dict[Link, float]:
    """The links, without those that would let constructions apply for ever.

    That happens if a phrase can be its own constituent with no further words (in comprehension) or
    no further meaning (in formulation). Links are added from the heaviest down, and one that closes
    such a circle is dropped. Those that are `kept` are in the grammar already.
    """
    unary = [entry for entry in entries if len(entry.roles) == 1]
    links = dict(weights)
    for some in ([e for e in unary if not e.rule.words], [e for e in unary if e.rule.is_idle]):
        below: dict[str, set[str]] = {}
        for entry in some:
            below.setdefault(entry.category, set()).add(entry.roles[0])
        roles = set().union(*below.values())
        for role, category in [*kept, *sorted(links, key=lambda link: -links[link])]:
            if role not in roles or category not in below or category in roles:
                continue
            reached, stack = set(), [category]
            while stack:
                reached.add(name := stack.pop())
                stack += below.get(name, set()) - reached
            if role in reached:
                links.pop((role, category), None)
            else:
                below.setdefault(role, set()).add(category)
    return links
