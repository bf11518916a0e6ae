"""Unification, side by side with NLTK's featstruct, logical-unification and SWI-Prolog.

    pip install nltk logical-unification
    python -m benchmarks.unification

Every library gets the same pairs, already in its own representation, and must agree on which of
them unify. Rounds alternate between the libraries, and each one's fastest round counts.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from random import Random
from time import process_time
from typing import Any

from fcg import FcgError
from fcg.logic import Term, Var, prolog, unify

Pair = tuple[Any, Any]
Contender = tuple[Callable[..., Any], list[Pair], Any]  # the last is what stands for failure


def ground(r: Random, depth: int) -> Term:
    if not depth:
        return r.choice("abcdefgh")
    arguments = [ground(r, r.choice([depth - 1, depth - 1, 0])) for _ in range(r.randint(2, 3))]
    return (r.choice("fgh"), *arguments)


def blurred(r: Random, term: Term, names: dict[Term, Var], prefix: str) -> Term:
    """The term with some arguments replaced by variables, the same one for equal arguments."""
    if type(term) is not tuple:
        return term
    return term[0], *[
        names.setdefault(part, Var(f"{prefix}{len(names)}"))
        if r.random() < 0.2
        else blurred(r, part, names, prefix)
        for part in term[1:]
    ]


def spoiled(r: Random, term: Term) -> Term:
    """The term with one of its leaves changed."""
    if type(term) is not tuple:
        return "other"
    i = r.randrange(1, len(term))
    return (*term[:i], spoiled(r, term[i]), *term[i + 1 :])


def pairs(count: int, depth: int) -> Iterator[Pair]:
    r = Random(depth)
    for _ in range(count):
        term = ground(r, depth)
        other = spoiled(r, term) if r.random() < 0.5 else term
        yield blurred(r, term, {}, "x"), blurred(r, other, {}, "y")


def contenders(given: list[Pair]) -> dict[str, Contender]:
    import unification
    from nltk import featstruct
    from nltk.sem.logic import Variable

    def converted(variable: Callable[[str], Any], listed: Callable[[Any], Any]) -> list[Pair]:
        def convert(term: Term) -> Any:
            if type(term) is tuple:
                return listed([convert(item) for item in term])
            return variable(repr(term)) if type(term) is Var else term

        return [(convert(a), convert(b)) for a, b in given]

    found: dict[str, Contender] = {
        "holophrase": (unify, given, None),
        # The two sides share no variables, so NLTK is spared its renaming.
        "nltk.featstruct": (
            lambda a, b: featstruct.unify(a, b, rename_vars=False),
            converted(Variable, featstruct.FeatList),
            None,
        ),
        "logical-unification": (unification.unify, converted(unification.var, tuple), False),
    }
    try:
        found["holophrase on SWI-Prolog"] = prolog.backend().unify, given, None
    except FcgError as error:
        print(error)
    return found


def size(term: Term) -> int:
    return 1 + sum(map(size, term)) if type(term) is tuple else 1


def compare(given: list[Pair], rounds: int) -> None:
    entered, best = contenders(given), dict[str, float]()
    expected = [unify(a, b) is not None for a, b in given]
    for name, (function, own, failure) in entered.items():
        if [function(a, b) is not failure for a, b in own] != expected:
            raise SystemExit(f"{name} disagrees on which pairs unify")
    for _ in range(rounds):
        for name, (function, own, _) in entered.items():
            start = process_time()
            for a, b in own:
                function(a, b)
            best[name] = min(best.get(name, float("inf")), process_time() - start)
    nodes = sum(map(size, given)) / len(given) / 2
    print(f"{nodes:.0f} nodes a side; {sum(expected)} of {len(given)} pairs unify")
    for name, seconds in best.items():
        ratio = seconds / best["holophrase"]
        print(f"  {name:<26}{len(given) / seconds:>10,.0f} pairs/s{ratio:>7.1f} x the time")


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares the speed of unification.")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    for depth in (1, 2, 3, 4):
        compare(list(pairs(arguments.pairs, depth)), arguments.rounds)


if __name__ == "__main__":
    main()
