"""Grouping rows of counts so that they take the fewest bits.

Here three words were counted in two slots. It is shorter to give the first two one distribution:

>>> clusters(np.array([[20.0, 0], [9, 1], [0, 15]]), cell_bits=5, cluster_bits=5).tolist()
[0, 0, 1]

Each row joins the cluster to which it adds fewest bits, or starts its own. Then clusters are merged
while that saves bits. Both steps are taken twice, since the first rows had little to go by.
"""

from __future__ import annotations

import numpy as np

from games.induction.alignment import Floats, Ints


def clusters(
    rows: Floats, cell_bits: float, cluster_bits: float, tables: int = 1, chosen: bool = False
) -> Ints:
    """The cluster of each row, numbered from 0. Each cell of a cluster that is not zero costs bits.

    A row may be several `tables` side by side, which have the same total. If the clusters are
    `chosen`, it also takes bits to say for each count which of them it belongs to.
    """
    if len(rows) < 2:
        return np.zeros(len(rows), np.intp)
    rows = rows[:, rows.any(0)]

    def bits(counts: Floats) -> Floats:
        total = counts.sum(-1)
        data = (1 - chosen / tables) * total * np.log2(total / tables + 1e-300)
        data -= (counts * np.log2(counts + 1e-300)).sum(-1)
        return data + cell_bits * (counts > 0).sum(-1) + cluster_bits * (total > 0)  # type: ignore[no-any-return]

    members = np.full(len(rows), -1)
    sums = np.zeros((1, rows.shape[1]))  # one of them is always empty
    order = np.argsort(-rows.sum(1), kind="stable").tolist()
    for _ in range(2):
        costs = bits(sums)
        for i in order:
            if (old := members[i]) >= 0:
                sums[old] = np.where((rest := sums[old] - rows[i]) > 1e-9, rest, 0)
                costs[old] = bits(sums[old])
            joined = bits(sums + rows[i])
            members[i] = -1
            # A row with few counts is most likely of a kind that many rows are.
            sizes = np.bincount(members + 1, minlength=len(sums) + 1)[1:]
            members[i] = best = (joined - costs - np.log2(np.maximum(sizes, 1))).argmin()
            sums[best] += rows[i]
            costs[best] = joined[best]
            if best == len(sums) - 1:
                sums, costs = np.vstack([sums, np.zeros_like(sums[:1])]), np.append(costs, 0)
        changes = np.array(
            [bits(sums + one) - costs - cost for one, cost in zip(sums, costs, strict=True)]
        )
        np.fill_diagonal(changes, 0)
        while changes.min() < -1e-6:
            kept, gone = np.unravel_index(changes.argmin(), changes.shape)
            members[members == gone] = kept
            sums[kept] += sums[gone]
            sums[gone], costs[gone], costs[kept] = 0, 0, bits(sums[kept])
            changes[kept] = changes[:, kept] = bits(sums + sums[kept]) - costs - costs[kept]
            changes[gone] = changes[:, gone] = changes[kept, kept] = 0
    return np.unique(members, return_inverse=True)[1]
