"""Finding the pairs whose meanings are probably wrong.

If "red" nearly always means red, a pair that has the word without the predicate is suspect, and so
is one that has the predicate without a word for it. But "how big" always comes with a size that no
word stands for, so that is a construction, and no mistake.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from games.induction.rules import Derivation, Rule, Words, label_of, plain

USUAL = 0.75  # the share of its uses in which a word or a leaf is a construction of its own
FREAK = 200  # uses of a rule without a hole, for each one with it
LEAST = 3  # the uses that make a word a construction, or that make an oddity a regular one


def suspects(derivations: Sequence[Derivation], utterances: Sequence[Words]) -> list[bool]:
    """Whether each pair has an *oddity* that nothing else in it accounts for.

    An oddity is a word or a label that is mostly a construction of its own, in a larger rule.
    """
    used = [[node.rule for node in top] for top in derivations]
    uses = Counter(rule for rules in used for rule in rules)
    contents = {rule: {*rule.words, *map(label_of, rule.meaning)} for rule in uses}
    alone, inside = Counter[Hashable](), Counter[Hashable]()
    for rule, times in uses.items():
        for item in contents[rule]:
            (alone if _is_word(rule) else inside)[item] += times
    lexical = {x for x, times in alone.items() if times >= max(LEAST, USUAL * (times + inside[x]))}

    odd = {rule: some & lexical for rule, some in contents.items() if not _is_word(rule)}
    # What may excuse an oddity is the rest of its rule, and all in its pair that is not odd.
    cases = []
    inside.update(run for words in utterances for run in _runs(words))
    for rules, words in zip(used, utterances, strict=True):
        regular = {x for rule in rules if rule in odd for x in contents[rule]} - lexical
        regular.update(_runs(words))
        cases.append([(x, regular | contents[r] - {x}) for r in rules for x in odd.get(r, ())])
    together = Counter((x, y) for some in cases for x, others in some for y in others)
    return [
        not all(
            any(together[x, y] >= max(LEAST, inside[y] / 2) for y in others) for x, others in some
        )
        for some in cases
    ]


def miscut(derivations: Sequence[Derivation]) -> list[bool]:
    """Whether each passes a hole up through a rule that nearly never does so.

    In "a rubber thing behind the matte thing", either adjective can be aligned with either noun's
    filter. The wrong choice crosses the phrases, and its cut has a hole where none belongs. Kept,
    that would offer a heard but wrong analysis for every structure that was never heard.
    """
    used = [[node.rule for node in top] for top in derivations]
    uses = Counter(rule for rules in used for rule in rules)
    freaks = {rule for rule, times in uses.items() if uses[plain(rule)] >= FREAK * times}
    return [not freaks.isdisjoint(rules) for rules in used]


def _runs(words: Words) -> list[Words]:
    """Each two words in a row, and each three."""
    return [*pairwise(words), *zip(words, words[1:], words[2:], strict=False)]


def _is_word(rule: Rule) -> bool:
    return not rule.slots and len(rule.meaning) == 1
