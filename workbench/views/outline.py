"""A meaning in an order that a person can follow: from its target down.

A predicate is taken to be *about* its first variable, and to *use* the others. That is IRL's
convention, and it suits most flat semantics too. The target is a variable that nothing uses, and
under each predicate come those about the variables that it uses:

    ((count ?answer ?cubes)                                   ((dog ?x) (several ?x)
       (filter ?cubes ?all ?shape) (bind shape ?shape cube)      (see ?x ?y)
         (scene ?all))                                             (cat ?y) (one ?y))

>>> import dsl
>>> print(laid_out(dsl.read_meaning("((cat ?y) (see ?x ?y) (dog ?x))"), width=20))
((dog ?x)
   (see ?x ?y)
     (cat ?y))
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from fcg.logic import Term, Var, leaves, show

MAX_INDENT = 20  # levels


class OutlineRow(NamedTuple):
    depth: int
    members: list[int]  # places in the meaning
    above: list[int]  # the rows that lead to it; it is listed under the first


def referents(meaning: Sequence[Term]) -> list[list[Term]]:
    """The things that each predicate speaks of. In a meaning to formulate they may be constants."""
    # The first argument of (bind TYPE ?VARIABLE ENTITY) is no thing.
    arguments = [
        [*leaves(p[1 + (p[:1] == ("bind",)) :])] if type(p) is tuple else [] for p in meaning
    ]
    constants = {atoms[0] for atoms in arguments if atoms and Var not in map(type, atoms)}
    return [
        [x for x in dict.fromkeys(atoms) if type(x) is Var or x in constants] for atoms in arguments
    ]


def outline(meaning: Sequence[Term]) -> list[OutlineRow]:
    """Every predicate once. A row has a thing's properties, or a predicate with its binds."""
    things = referents(meaning)
    about: dict[Term, list[int]] = defaultdict(list)
    for i, mentioned in enumerate(things):
        about[mentioned[0] if mentioned else ("nothing", i)].append(i)
    used = {thing for mentioned in things for thing in mentioned[1:]}
    rows: list[OutlineRow] = []
    homes: dict[Term, int] = {}

    def is_bind(thing: Term) -> bool:
        first, *others = [meaning[i] for i in about[thing]]
        return not others and type(first) is tuple and first[0] == "bind"

    # Where predicates use each other in a circle, the thing that most is said about goes first.
    targets = sorted(about, key=lambda thing: (thing in used, -len(about[thing])))
    # An item is a thing, a further predicate about it (None at its first visit), and the row above.
    stack: list[tuple[Term, int | None, int | None]] = [(x, None, None) for x in targets[::-1]]
    while stack:
        thing, predicate, above = stack.pop()
        relations: list[int] = []
        if predicate is not None:
            members = [predicate]
        elif thing in homes:
            if above is not None and above != homes[thing]:
                rows[homes[thing]].above.append(above)
            continue
        elif above is not None and (thing not in about or is_bind(thing)):
            homes[thing] = above
            rows[above].members.extend(about.get(thing, ()))
            continue
        else:
            homes[thing] = len(rows)
            relations = [i for i in about[thing] if len(things[i]) > 1]
            members = [i for i in about[thing] if len(things[i]) < 2] or [relations.pop(0)]
        stack += [(thing, i, len(rows)) for i in relations[::-1]]
        stack += [(other, None, len(rows)) for other in things[members[0]][:0:-1]]
        depth = 0 if above is None else rows[above].depth + 1
        rows.append(OutlineRow(depth, members, [] if above is None else [above]))
    return rows


def wrapped(members: Iterable[int], texts: Sequence[str], width: int) -> list[list[int]]:
    """The members in lines, with as many on each as fit the width."""
    lines: list[list[int]] = []
    room = 0
    for i in members:
        if cell_len(texts[i]) > room or not lines:
            lines.append([])
            room = width
        lines[-1].append(i)
        room -= cell_len(texts[i]) + 1
    return lines


def laid_out(meaning: Sequence[Term], width: int) -> str:
    """An s-expression that reads back as the meaning, on one line if that fits."""
    if cell_len(flat := show(tuple(meaning))) <= width:
        return flat
    texts, lines = [*map(show, meaning)], []
    for row in outline(meaning):
        indent = 1 + 2 * min(row.depth, MAX_INDENT)
        for line in wrapped(row.members, texts, width - indent - 1):
            lines.append(" " * indent + " ".join(texts[i] for i in line))
    return "(" + "\n".join(lines)[1:] + ")"
