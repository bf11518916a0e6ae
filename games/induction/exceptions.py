"""Finding the pairs whose meanings are probably wrong.

If "red" nearly always means red, a pair that has the word without the predicate is suspect, and so
is one that has the predicate without a word for it. But "how big" always comes with a size that no
word stands for, so that is a construction, and no mistake.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from games.induction.rules import Derivation, Rule, label_of

USUAL = 0.75  # the share of its uses in which a word or a leaf is a construction of its own
LEAST = 3


def suspects(derivations: Sequence[Derivation]) -> list[bool]:
    uses = Counter(node.rule for top in derivations for node in top)
    contents = {
        rule: [*dict.fromkeys([*rule.words, *map(label_of, rule.meaning)])] for rule in uses
    }
    alone, inside = Counter[Hashable](), Counter[Hashable]()
    for rule, times in uses.items():
        for item in contents[rule]:
            (alone if _is_word(rule) else inside)[item] += times

    def oddities(rule: Rule) -> list[Hashable]:
        return [x for x in contents[rule] if alone[x] >= max(LEAST, USUAL * (alone[x] + inside[x]))]

    odd = {rule: found for rule in uses if not _is_word(rule) and (found := oddities(rule))}
    together = Counter[tuple[Hashable, Hashable]]()
    for rule, found in odd.items():
        for pair in [(x, y) for x in found for y in contents[rule] if x != y]:
            together[pair] += uses[rule]

    def is_explained(item: Hashable, rule: Rule) -> bool:
        return any(together[item, y] >= max(LEAST, inside[y] / 2) for y in contents[rule])

    wrong = {rule for rule, found in odd.items() if not all(is_explained(x, rule) for x in found)}
    return [any(node.rule in wrong for node in top) for top in derivations]


def _is_word(rule: Rule) -> bool:
    return not rule.slots and len(rule.meaning) == 1
