"""Long ambiguous inputs and large grammars.

    python -m benchmarks.ambiguity

In `ambiguous.cxn` every noun and adjective can also be the other two, or a verb; nouns form
compounds, and prepositional phrases attach anywhere.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import dsl
from benchmarks.timing import table, timed
from fcg import Grammar

AMBIGUOUS = Path(__file__).with_name("ambiguous.cxn")
NOUNS = ["man", "dog", "park", "hill", "tree", "lake"]
ADJECTIVES = ["old", "big", "red", "wet", "calm", "dark"]
PREPOSITIONS = ["in", "on", "near"]


def sentence(random: Random, length: int, prepositions: float) -> list[str]:
    words = [random.choice(NOUNS)]
    while len(words) < length - 2:
        if words[-1] not in PREPOSITIONS and random.random() < prepositions:
            words.append(random.choice(PREPOSITIONS))
        words.append(random.choice(NOUNS + ADJECTIVES))
    return [*words[: length - 3], random.choice(NOUNS), "sees", random.choice(NOUNS)]


def meaning(random: Random, size: int, adjectives: int, flat: bool) -> list[tuple[str, ...]]:
    """With `flat`, every prepositional phrase is about the subject."""
    predicates: list[tuple[str, ...]] = [("sees", "e", "x0", "x1")]
    things = 0
    while len(predicates) < size:
        thing = f"x{things}"
        if things > 1:
            predicates.append(
                (random.choice(PREPOSITIONS), f"x{0 if flat else random.randrange(things)}", thing)
            )
        predicates += [("the", thing), (random.choice(NOUNS), thing)]
        predicates += [(adjective, thing) for adjective in random.sample(ADJECTIVES, adjectives)]
        things += 1
    return random.sample(predicates, len(predicates))


def worst(function: Any, inputs: list[Any], status: str) -> float:
    found = [timed(function, given) for given in inputs]
    assert all(result.status == status for _, result in found), [r.status for _, r in found]
    return max(ms for ms, _ in found)


def comprehension(grammar: Grammar, weighted: Grammar) -> Iterator[list[Any]]:
    for name, share in (("A preposition after two words", 0.5), ("Homonyms only", 0.0)):
        for length in (10, 20, 40, 100, 200):
            inputs = [
                sentence(Random(seed), length, share) for seed in range(5 if length < 100 else 1)
            ]
            counts = [timed(grammar.comprehend_all(words).count) for words in inputs]
            yield [
                name,
                length,
                f"{max(count or 0 for _, count in counts):.0e}",
                worst(grammar.comprehend, inputs, "ok"),
                worst(grammar.comprehend, [[*words, "the"] for words in inputs], "no-solution"),
                max(ms for ms, _ in counts),
                worst(weighted.comprehend, inputs, "ok"),
            ]


def formulation(grammar: Grammar, weighted: Grammar) -> Iterator[list[Any]]:
    shapes = {
        "Two adjectives a noun": (2, False),
        "Six adjectives a noun": (6, False),
        "All phrases on one noun": (0, True),
    }
    for name, shape in shapes.items():
        for size in (20, 60, 200):
            inputs = [meaning(Random(seed), size, *shape) for seed in range(5 if size < 100 else 1)]
            lacking = [[p for p in given if p != ("the", "x2")] for given in inputs]
            doubled = [[*given, ("the", "x2")] for given in inputs]
            yield [
                name,
                len(inputs[0]),
                worst(grammar.formulate, inputs, "ok"),
                worst(grammar.formulate, lacking, "no-solution"),
                worst(grammar.formulate, doubled, "no-solution"),
                worst(weighted.formulate, inputs, "ok"),
            ]


OPENING = """
import dsl, sys, time
start = time.process_time()
grammar = dsl.load(sys.argv[1])
loaded = time.process_time()
assert grammar.comprehend(sys.argv[2])
print(loaded - start, time.process_time() - loaded)
"""


def large() -> Iterator[list[Any]]:
    """A third are words. The rest are patterns of common words around two slots."""
    random, common = Random(0), [f"c{i}" for i in range(30)]
    for size in (3_000, 30_000):
        forms = [
            f'(def-phrase n{i} :features ((cat n) (args (?x))) :meaning ((n{i} ?x)) :form ("n{i}"))'
            for i in range(size // 3)
        ]
        while len(forms) < size:
            before, between = (" ".join(random.sample(common, random.randint(1, 4))) for _ in "12")
            forms.append(
                f"(def-phrase p{len(forms)} :meaning ((p{len(forms)} ?x ?y)) :form"
                f' ("{before}" (?a (cat n) (args (?x))) "{between}" (?b (cat n) (args (?y)))))'
            )
        with TemporaryDirectory() as folder:
            (path := Path(folder, "large.cxn")).write_text("\n".join(forms), "utf-8")
            command = [sys.executable, "-c", OPENING, str(path), f"{before} n1 {between} n2"]
            runs = [
                subprocess.check_output(command, env={**os.environ, "XDG_CACHE_HOME": folder})
                for _ in "12"
            ]
            yield [size, *(float(seconds) for run in runs for seconds in run.split())]


def main() -> None:
    grammar, weighted = dsl.load(AMBIGUOUS), dsl.load(AMBIGUOUS)
    grammar.settings = replace(grammar.settings, max_seconds=60)
    weighted.settings = replace(grammar.settings, ranking="weights")
    times = ["Accepted, ms", "Rejected, ms", "Counted, ms", "Best by weight, ms"]
    table(["Sentences", "Words", "Analyses", *times], comprehension(grammar, weighted))
    times = ["Formulated, ms", "An article missing, ms", "One too many, ms", "Best by weight, ms"]
    table(["Meanings", "Predicates", *times], formulation(grammar, weighted))
    times = ["First load, s", "First sentence, s", "Second load, s", "First sentence, s"]
    table(["Constructions", *times], large())


if __name__ == "__main__":
    main()
