"""From induced categories to constructions with names, scores and weighted links.

A score is the log probability of a construction within its category, and a link's weight that of a
category in a role. A category may also fill a role in which it was never heard, at a cost.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np

from games.induction.categories import Categories
from games.induction.inventory import TOP, Entry
from games.induction.names import Names
from games.induction.rules import Rule

NOVELTY = 0.05  # how many uses of a role all the categories that it has never had are worth
FIRM = 4  # two types are taken to differ if each was heard about so often


def weighted(
    found: Categories, utterances: Sequence[str], firm_types: bool
) -> tuple[list[Entry], dict[tuple[str, str], float], list[int]]:
    """Also gives the entry of each construction, since some turn out to be the same."""
    keys = [
        (rule, int(category), tuple(found.roles[first : first + len(rule.slots)].tolist()))
        for rule, category, first in zip(
            found.rules, found.categories, found.first_slots, strict=False
        )
    ]
    uses = Counter[tuple[Rule, int, tuple[int, ...]]]()
    examples: dict[tuple[Rule, int, tuple[int, ...]], str] = {}
    for key, times in zip(keys, np.bincount(found.constructions).tolist(), strict=True):
        uses[key] += times
    lengths = np.array([len(text) for text in utterances])[found.owners]
    order = np.argsort(lengths, kind="stable")
    for construction, first in zip(
        *np.unique(found.constructions[order], return_index=True), strict=True
    ):
        examples.setdefault(keys[construction], utterances[found.owners[order[first]]])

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
    ranks = {
        category: (not rule.slots, i)
        for i, (rule, category, _) in enumerate(reversed([k for k, _ in uses.most_common()]))
    }
    ordered = sorted(uses, key=lambda key: (ranks[key[1]][0], -ranks[key[1]][1], -uses[key]))
    entries = [
        Entry(
            names.of(key[0], "cxn"), key[0], categories[key[1]],
            tuple([roles[role] for role in key[2]]), log(uses[key] / sizes[key[1]]),
            uses[key], examples[key],
        )
        for key in ordered
    ]  # fmt: skip
    heard = Counter(
        zip(
            found.roles[found.slots].tolist(),
            found.categories[found.constructions].tolist(),
            strict=True,
        )
    )
    counts = {(roles[role], categories[category]): n for (role, category), n in heard.items()}
    numbers = {key: i for i, key in enumerate(ordered)}
    return entries, _links(entries, counts, firm_types), [numbers[key] for key in keys]


def _links(
    entries: Sequence[Entry], heard: dict[tuple[str, str], int], firm_types: bool
) -> dict[tuple[str, str], float]:
    kinds = {entry.category: entry.rule.kind() for entry in entries}
    words = {entry.category for entry in entries if not entry.rule.slots}
    wanted: dict[str, set[tuple[str, ...]]] = {TOP: {kinds[c] for role, c in heard if role == TOP}}
    for entry in entries:
        wanted.update({role: {entry.rule.kind(i)} for i, role in enumerate(entry.roles)})
    totals, spread, evidence = Counter[str](), Counter[str](), Counter[tuple[str, ...]]()
    takes_words = {role for role, category in heard if category in words}
    for (role, category), times in heard.items():
        totals[role] += times
        spread[category] += 1
        evidence[kinds[category]] += times * (role != TOP)

    def fits(role: str, category: str) -> float:
        """1 for a category of the role's type, and less for a word whose type is in doubt."""
        kind = kinds[category]
        if kind in wanted[role]:
            return 1.0
        if firm_types or category not in words or role not in takes_words or role == TOP:
            return 0.0
        (other,) = wanted[role]
        return 0.1 * (len(kind) == len(other) and min(evidence[kind], evidence[other]) < FIRM)

    weights = {}
    for role in wanted:
        shares = {c: spread[c] * share for c in kinds if (share := fits(role, c))}
        scale = NOVELTY / sum(shares.values())
        for category, share in shares.items():
            chance = heard.get((role, category), 0) + scale * share
            weights[role, category] = log(chance / (totals[role] + NOVELTY))
    for role, category in _circular(entries, weights, heard):
        del weights[role, category]
    order = {role: i for i, role in enumerate(wanted)}
    return dict(sorted(weights.items(), key=lambda link: (order[link[0][0]], -link[1])))


def _circular(
    entries: Sequence[Entry],
    weights: dict[tuple[str, str], float],
    heard: dict[tuple[str, str], int],
) -> set[tuple[str, str]]:
    """The weakest links by which a phrase could hold itself, with no more words or meaning."""
    dropped = set()
    for some in (
        [e for e in entries if e.rule.form == (0,)],
        [e for e in entries if e.rule.is_idle],
    ):
        below: dict[str, set[str]] = {}
        for entry in some:
            below.setdefault(entry.category, set()).add(entry.roles[0])
        roles = set().union(*below.values())
        links = [link for link in weights if link[0] in roles and link[1] in below]
        for role, category in sorted(links, key=lambda link: (-heard.get(link, 0), -weights[link])):
            reached, stack = set(), [category]
            while stack:
                reached.add(name := stack.pop())
                stack += below.get(name, set()) - reached
            if role in reached:
                dropped.add((role, category))
            else:
                below.setdefault(role, set()).add(category)
    return dropped
