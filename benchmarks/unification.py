"""Unification, side by side with NLTK's featstruct, logical-unification and SWI-Prolog.

    pip install nltk logical-unification
    python -m benchmarks.unification

Every library gets the same pairs, already in its own representation, and must agree on which of
them unify. Rounds alternate between the libraries, and each one's fastest round counts.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from random import Random
from typing import Any

import dsl
from benchmarks.timing import table, timed
from fcg import FcgError
from fcg.logic import PYTHON, Backend, Term, Var, prolog, unify

Pair = tuple[Any, Any]
Contender = tuple[Callable[..., Any], list[Pair], Any]  # the last is what stands for failure
SENTENCES = {
    "demo": "the linguist likes the mouse",
    "clevr": "What color is the large cube that is left of the metal sphere?",
}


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
    unification, featstruct = import_module("unification"), import_module("nltk.featstruct")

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
            converted(featstruct.Variable, featstruct.FeatList),
            None,
        ),
        "logical-unification": (unification.unify, converted(unification.var, tuple), False),
    }
    for backend in backends()[1:]:
        found["holophrase on SWI-Prolog"] = backend.unify, given, None
    return found


def size(term: Term) -> int:
    return 1 + sum(map(size, term)) if type(term) is tuple else 1


def run(function: Callable[..., Any], own: list[Pair]) -> None:
    for a, b in own:
        function(a, b)


def compare(given: list[Pair], rounds: int) -> dict[str, Any]:
    entered, best = contenders(given), dict[str, float]()
    expected = [unify(a, b) is not None for a, b in given]
    for name, (function, own, failure) in entered.items():
        if [function(a, b) is not failure for a, b in own] != expected:
            raise SystemExit(f"{name} disagrees on which pairs unify")
    for _ in range(rounds):
        for name, (function, own, _) in entered.items():
            best[name] = min(best.get(name, float("inf")), timed(run, function, own)[0])
    row: dict[str, Any] = {"nodes a side": sum(map(size, given)) // (2 * len(given))}
    for name, ms in best.items():
        ratio = "" if name == "holophrase" else f" ({ms / best['holophrase']:.1f}x)"
        row[name] = f"{ms * 1e3 / len(given):.1f} us{ratio}"
    return row


def grammar_rows() -> Iterator[list[Any]]:
    """What the back end costs a whole comprehension or formulation."""
    for name, text in SENTENCES.items():
        grammar = dsl.load(name)
        meaning = grammar.comprehend(text).meaning
        for method, given in (("comprehend", text), ("formulate", meaning)):
            calls = [partial(getattr(grammar, method), given, backend=b) for b in backends()]
            yield [name, method, *(min(timed(call)[0] for _ in range(20)) for call in calls)]


def backends() -> list[Backend]:
    try:
        return [PYTHON, prolog.backend()]
    except FcgError:
        return [PYTHON]


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares the speed of unification.")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    rows = [compare(list(pairs(arguments.pairs, d)), arguments.rounds) for d in (1, 2, 3, 4, 5)]
    table(list(rows[0]), [list(row.values()) for row in rows])
    table(["grammar", "direction", "Python, ms", "SWI-Prolog, ms"], grammar_rows())


if __name__ == "__main__":
    main()
