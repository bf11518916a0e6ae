"""Random grammars, run in an installed Babel and here, to find where matching and merging differ.

    python -m benchmarks.random_grammars "sbcl --core babel.core --noinform"

A grammar has a word, and a rule that tests and adds random features of every type. The word is
comprehended and its meaning formulated, and the sets of final structures are compared. A grammar
is put under a deliberate difference if it has what that is about. Any other must agree.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import dsl
from benchmarks import babel
from benchmarks.timing import table
from fcg import Direction, Grammar
from fcg.logic import Term, Var, equivalent, leaves, show, substitute, variables
from fcg.processing import Processing

OPENING = """(def-fcg-constructions random
  :feature-types ((form set-of-predicates) (meaning set-of-predicates) (footprints set)
                  (seen sequence) (seq sequence) (tags set) (facts set-of-predicates))
  :fcg-configurations ((:de-render-mode . :de-render-string-meets)
                       (:render-mode . :generate-and-test) (:node-tests :restrict-nr-of-nodes)))"""
REPORT = """(in-package :fcg)
(setf sb-ext:*evaluator-mode* :interpret)
(defun benchmark-ends (function input)
  (loop for node in (nth-value 1 (funcall function input :silent t))
        when (benchmark-solved node)
          collect (rest (find 'root (fcg-get-transient-unit-structure node)
                              :key #'first :test-not #'eq))))
(defmacro benchmark-grammar (&body forms)
  `(format t "~%@@ ~s~%"
           (handler-case (progn (eval '(progn ,@forms))
                                (list (benchmark-ends #'comprehend-all '("w"))
                                      (benchmark-ends #'formulate-all '((m)))))
             (error () :error))))"""
RULE_VARIABLES = Var("u"), Var("v")
Features = tuple[Any, ...]


class Case(NamedTuple):
    word: Features
    formulation_lock: Features
    comprehension_lock: Features
    contribution: Features
    linked: bool

    def __str__(self) -> str:
        word, one, other, given = (" ".join(map(show, part)) for part in self[:4])
        links = "(add-categories '(a b) *fcg-constructions*) (add-link 'a 'b *fcg-constructions*)"
        return (
            f"(def-fcg-cxn word ((?w (cat n) {word}) <-"
            ' (?w (HASH meaning ((m))) -- (HASH form ((string ?w "w"))))))\n'
            f"(def-fcg-cxn rule ((?w (seen (?u ?v)) {given}) <-"
            f" (?w (cat n) {one} -- (cat n) {other}))) {links * self.linked}"
        )


def random_feature(random: Random, name: str, names: Sequence[Var], lock: bool) -> Term:
    def atom() -> Term:
        return random.choice(["a", "a", "b", "c", *names, *[()] * (random.random() < 0.2)])

    def some(make: Callable[[], Term], most: int = 2) -> tuple[Term, ...]:
        return tuple(dict.fromkeys([make() for _ in range(random.randint(1, most))]))

    def fact() -> Term:
        return random.choice("pq"), atom()

    def nested(keys: Sequence[str]) -> list[Term]:
        chosen = sorted(random.sample(keys, random.randint(1, 2)))
        return [(key, *(nested(["num", "per"]) if key == "in" else [atom()])) for key in chosen]

    negated = lock and random.random() < 0.2
    if name == "f" or random.random() < 0.08:
        return name, atom() if name == "f" else random.choice(names)
    if name == "seq":
        return name, tuple([atom() for _ in range(random.randint(1, 3))])
    if name == "tags":
        return name, (*["not"] * negated, *some(atom))
    if name == "facts":
        return name, (("not", fact()),) if negated else some(fact)
    if negated:
        return name, ("not", (random.choice(["num", "per"]), atom()))
    return name, *nested(["in", "num", "per"])


def random_case(random: Random) -> Case:
    names = random.sample(["f", "seq", "tags", "facts", "agr"], random.randint(1, 2))

    def features(chance: float, known: Sequence[Var], lock: bool) -> Features:
        chosen = [name for name in names if random.random() < chance]
        return tuple([random_feature(random, name, known, lock) for name in chosen])

    word = features(0.85, (Var("x"), Var("y")), False)
    locks = [features(0.45, RULE_VARIABLES, True) for _ in Direction]
    return Case(word, *locks, features(0.45, RULE_VARIABLES, False), random.random() < 0.2)


def as_network(features: Any) -> tuple[Any, ...]:
    """A unit as predicates, so that order counts only where a feature's type says that it does."""

    def flat(path: str, value: Term) -> Iterator[Term]:
        if type(value) is tuple and value and path in ("tags", "facts"):
            yield from ((path, element) for element in value)
        elif type(value) is tuple and value and path in ("agr", "agr/in") and _pairs(value):
            yield from (found for key, inner in value for found in flat(f"{path}/{key}", inner))
        elif value != () or "/" in path:  # a feature that a unit lacks counts as nil
            yield path, value

    kept = [pair for pair in features if pair[0] in ("f", "seq", "tags", "facts", "agr", "seen")]
    return tuple(dict.fromkeys([found for pair in kept for found in flat(pair[0], pair[1])]))


def _pairs(value: Features) -> bool:
    return all(type(pair) is tuple and len(pair) == 2 for pair in value)


def our_ends(grammar: Grammar, direction: Direction) -> list[Any]:
    given = ["w"] if direction is Direction.COMPREHENSION else [("m",)]
    ends = []
    for node in Processing(grammar, direction, given, {}).nodes():
        (unit,) = [features for name, features in node.structure.units.items() if name != "root"]
        ends.append([(k, substitute(v, node.structure.bindings)) for k, v in unit.items()])
    return [end for i, end in enumerate(ends) if not any(same([end], [x]) for x in ends[:i])]


def same(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
    one, other = [*map(as_network, ours)], [*map(as_network, theirs)]
    return all(any(equivalent(x, y) for y in b) for a, b in ((one, other), (other, one)) for x in a)


def _has_nil(term: Term) -> bool:
    return term == () or (type(term) is tuple and any(map(_has_nil, term)))


def _binds_nil(case: Case, matched: Features, merged: Features) -> bool:
    held = {feature[0] for feature in case.word}
    lacked = any(type(f[1]) is Var and f[0] not in held for f in matched)
    return lacked or any(_has_nil(f) for f in (*case.word, *matched, *merged, *case.contribution))


def _merges_a_negation(case: Case, matched: Features, merged: Features) -> bool:
    negated = {feature[0] for feature in merged if "not" in leaves(feature)}
    others = [f for f in (*case.word, *merged) if variables(f)]
    return any(feature[0] in negated for feature in (*others, *case.contribution))


def _holds_a_set(case: Case, matched: Features, merged: Features) -> bool:
    features = (*case.word, *matched, *merged, *case.contribution)
    return any(f[0] != "f" and type(f[1]) is Var for f in features)


def _links_a_bound_variable(case: Case, matched: Features, merged: Features) -> bool:
    uses = Counter(leaves((*case.word, *matched, *merged, *case.contribution)))
    return case.linked and any(type(leaf) is Var and count > 1 for leaf, count in uses.items())


def _repeats_a_lock(case: Case, matched: Features, merged: Features) -> bool:
    open_sets = {f[0] for f in case.word if f[0] in ("tags", "facts") and variables(f)}
    return any(feature in merged and feature[0] in open_sets for feature in matched)


# The deliberate differences, as docs/from-babel.md lists them.
KINDS = {
    "a variable that becomes nil": _binds_nil,
    "a NOT in the merged lock, with a variable or a contribution": _merges_a_negation,
    "a variable for a whole set, sequence or bundle": _holds_a_set,
    "a link, and a variable that is used twice": _links_a_bound_variable,
    "the same test in both locks, on a set with variables": _repeats_a_lock,
}
OTHER, CRASH = "none of these", "an error in Babel"


def kind_of(case: Case, direction: Direction) -> str:
    locks = case.formulation_lock, case.comprehension_lock
    matched, merged = locks if direction is Direction.FORMULATION else locks[::-1]
    return next((kind for kind, has in KINDS.items() if has(case, matched, merged)), OTHER)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("babel", help="a command that starts Babel")
    parser.add_argument("--grammars", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", metavar="KIND", default=OTHER, help="print these differences")
    options = parser.parse_args()
    random = Random(options.seed)
    cases = [random_case(random) for _ in range(options.grammars)]
    calls = "\n".join(f"(benchmark-grammar {OPENING} {case})" for case in cases)
    runs, differences, shown = Counter[str](), Counter[str](), []
    found = babel.evaluate(options.babel, [REPORT, calls], len(cases))
    for case, ends in zip(cases, found, strict=True):
        grammar = dsl.loads(f"{OPENING} {case}")
        for i, direction in enumerate(Direction):
            kind, theirs = (CRASH, ()) if ends == "error" else (kind_of(case, direction), ends[i])
            runs[kind] += 1
            if not same(ours := our_ends(grammar, direction), theirs):
                differences[kind] += 1
                one, other = (show(tuple(map(as_network, side))) for side in (ours, theirs))
                text = f"{case}\n{direction.name.lower()}\n  ours:  {one}\n  Babel: {other}\n"
                shown += [text] * kind.startswith(options.show)
    rows = ([kind, count, differences[kind]] for kind, count in runs.most_common())
    table(["Grammars with", "Runs", "Differ"], rows)
    print("", *sorted(shown, key=len), sep="\n")
    sys.exit(bool(differences[OTHER]))


if __name__ == "__main__":
    main()
