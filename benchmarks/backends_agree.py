"""Checks that Python and SWI-Prolog give the same answers on random terms.

    python -m benchmarks.backends_agree [--pairs 100000]

Each pair is unified and matched as sets, half of the time under earlier bindings or with links.
"""

from __future__ import annotations

import argparse
from collections import Counter
from random import Random

from fcg.logic import (
    PYTHON,
    Backend,
    Bindings,
    Real,
    Term,
    Text,
    Var,
    dotted,
    prolog,
    rename,
    show,
    substitute,
    variables,
)

VARIABLES = tuple(map(Var, "uvwxyz"))
ATOMS = ("a", "b", "c", Text("a"), 1, Real(1.0), (), "[]", "?x")


def linked(one: Term, other: Term) -> bool:
    return {one, other} in ({"a", "b"}, {"b", "c"})


def random_term(r: Random, depth: int) -> Term:
    if not depth or r.random() < 0.4:
        return r.choice(VARIABLES if r.random() < 0.3 else ATOMS)
    items = tuple([random_term(r, depth - 1) for _ in range(r.randint(1, 3))])
    return dotted(items, random_term(r, 0)) if r.random() < 0.1 else items


def changed(r: Random, term: Term) -> Term:
    if r.random() < 0.2:
        return r.choice(VARIABLES) if r.random() < 0.7 else random_term(r, 1)
    if type(term) is not tuple:
        return term
    items = tuple([changed(r, item) for item in term])
    return dotted(items[:1], r.choice(VARIABLES)) if r.random() < 0.1 else items


def answer(bindings: Bindings | None) -> Term:
    """The value of every variable, up to renaming."""
    if bindings is None:
        return None
    values = substitute(VARIABLES, bindings)
    return rename(values, {v: Var(str(i)) for i, v in enumerate(variables(values))})


def compare(backend: Backend, pairs: int) -> Counter[str]:
    """Counts the outcomes, and raises AssertionError at the first difference."""
    r, counts = Random(0), Counter[str]()
    for _ in range(pairs):
        shape = [random_term(r, 3) for _ in range(r.randint(1, 3))]
        one, other = (tuple([changed(r, item) for item in shape]) for _ in range(2))
        earlier = PYTHON.unify(r.choice(VARIABLES), random_term(r, 2), {}, None)
        known = earlier if earlier and r.random() < 0.5 else {}
        links = r.choice([None, linked])
        ours, theirs = (
            (
                answer(b.unify(one, other, known, links)),
                list(map(answer, b.match_set(one[:2], other, known, links))),
            )
            for b in (PYTHON, backend)
        )
        if ours != theirs:
            raise AssertionError(f"{show(one)} and {show(other)}, given {known} and {links}")
        counts["fail" if ours[0] is None else "unify"] += 1
        counts["set matchings"] += len(ours[1])
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compares the answers of the two back ends.")
    parser.add_argument("--pairs", type=int, default=100_000)
    print("no differences:", dict(compare(prolog.backend(), parser.parse_args().pairs)))
