"""The engine on its own: success, failure, large grammars, IRL and start-up.

python -m benchmarks.engine [clevr] [failure] [ambiguity] [independent] [size] [irl] [start]
"""

from __future__ import annotations

import subprocess
import sys
from dataclasses import replace
from random import Random
from time import perf_counter

import dsl
from benchmarks.timing import (
    NP_PP,
    clevr_data,
    clevr_questions,
    np_pp_sentence,
    percentile,
    table,
    timed,
)
from fcg import Grammar
from games.clevr import ONTOLOGY, read_scenes
from irl import Program


def warm_clevr() -> Grammar:
    grammar = dsl.load("clevr")
    for question in clevr_questions(300, seed=1):
        grammar.formulate(grammar.comprehend(question.text).meaning)
    return grammar


def clevr() -> None:
    grammar = warm_clevr()
    heard = [timed(lambda q=q: grammar.comprehend(q.text).meaning) for q in clevr_questions(2000)]
    said = [timed(lambda m=meaning: grammar.formulate(m).text) for _, meaning in heard]
    rows = [
        [name, len(runs), *(percentile([ms for ms, _ in runs], p) for p in (0.5, 0.95))]
        for name, runs in (("Comprehension", heard), ("Formulation", said))
    ]
    table(["CLEVR", "Inputs", "Median ms", "p95 ms"], rows)


def failure() -> None:
    grammar, random = warm_clevr(), Random(0)
    ratios: dict[str, list[float]] = {}
    for question in clevr_questions(600):
        intact, result = timed(grammar.comprehend, question.text)
        words = list(result.tokens)[:-1]
        i = random.randrange(len(words) - 1)
        for name, changed in {
            "A word dropped": words[:i] + words[i + 1 :],
            "A word doubled": words[: i + 1] + words[i:],
            "Two words swapped": [*words[:i], words[i + 1], words[i], *words[i + 2 :]],
        }.items():
            ms, settled = timed(grammar.comprehend, " ".join(changed))
            assert settled.status != "limit"
            ratios.setdefault(name, []).append(ms / intact)
        meaning, i = result.meaning, random.randrange(len(result.meaning))
        intact = timed(grammar.formulate, meaning)[0]
        ms, settled = timed(grammar.formulate, meaning[:i] + meaning[i + 1 :])
        assert settled.status != "limit"
        ratios.setdefault("A predicate dropped", []).append(ms / intact)
    rows = [[name, *(percentile(r, p) for p in (0.5, 0.95))] for name, r in ratios.items()]
    table(["CLEVR, time over that of the intact input", "Median", "p95"], rows)


def ambiguity() -> None:
    grammar, random = dsl.load(NP_PP), Random(0)
    vocabulary = sorted({word for _ in range(50) for word in np_pp_sentence(random, 20).split()})

    def damaged() -> list[str]:
        words = np_pp_sentence(random, 20).split()
        words[random.randrange(20)] = random.choice(vocabulary)
        return words

    longest = (
        "the man in the dog in the park on the hill near the tree by the lake behind the house"
    )
    kinds = {
        "Accepted": [np_pp_sentence(random, 20).split() for _ in range(60)],
        "One word replaced": [damaged() for _ in range(200)],
        "Random words": [random.choices(vocabulary, k=20) for _ in range(200)],
        "The most ambiguous": [longest.split()],
    }

    def readings(words: list[str]) -> int:
        search = grammar.comprehend_all(words)
        count = len(list(search))
        assert search.summary.status != "limit"
        return count

    rows = []
    for name, sentences in kinds.items():
        times, counts = zip(*(timed(readings, words) for words in sentences), strict=True)
        rows.append([name, len(times), max(counts), percentile(times, 0.5), max(times)])
    table(
        ["np-pp, 20 words, all readings", "Sentences", "Most readings", "Median ms", "Worst ms"],
        rows,
    )


LEXICON = """
(def-template noun (name) (def-fcg-cxn ${name}-cxn
  ((?w (cat n) (args (?x)) (left ?w) (right ?w))
   <- (?w (HASH meaning (($name ?x))) -- (HASH form ((string ?w "${name}")))))))
"""


def lexicon(size: int) -> str:
    return LEXICON + "".join(f"(noun w{i})\n" for i in range(size))


def independent() -> None:
    grammar, rows = dsl.loads(lexicon(120)), []
    for count in (15, 30, 60, 120):
        words, goals = [f"w{i}" for i in range(count)], ["no-applicable-cxns", lambda _: False]
        ms, result = timed(lambda w=words, g=goals: grammar.comprehend(w, goals=g))
        rows.append([count, result.nodes, ms])
    table(["Independent words, a goal that is never met", "Nodes", "ms"], rows)


def size() -> None:
    def row(count: int) -> list[object]:
        random = Random(0)
        loading, grammar = timed(dsl.loads, NP_PP.read_text("utf-8") + lexicon(count))
        names = [[f"w{random.randrange(count)}" for _ in range(3)] for _ in range(200)]
        sentences = [f"the old {a} sees the {b} in the {c}" for a, b, c in names]
        passes = [[timed(grammar.comprehend, s) for s in sentences] for _ in range(6)]
        said = [[timed(grammar.formulate, r.meaning) for _, r in passes[0][:50]] for _ in range(6)]
        template = grammar["w0-cxn"]

        def change(i: int) -> None:
            grammar.add(replace(template, name=f"new-{i}"))
            grammar.rescore(f"new-{i}", 0.7)
            grammar.remove(f"new-{i}")

        changing = percentile([timed(change, i)[0] for i in range(500)], 0.5)
        medians = [
            percentile([ms for ms, _ in run], 0.5) for run in (passes[0], passes[-1], said[-1])
        ]
        return [count, loading / 1e3, loading * 1e3 / count, *medians, changing * 1e3]

    header = ["Lexical constructions", "Loading s", "µs each", "Comprehension, new words ms"]
    header += ["known words ms", "Formulation ms", "Add, rescore, remove µs"]
    table(header, map(row, (100, 10_000, 100_000)))


def irl() -> None:
    grammar, scenes = dsl.load("clevr"), read_scenes(clevr_data() / "val_scenes.json.gz")
    pairs = [(grammar.comprehend(q.text).meaning, scenes[q.scene]) for q in clevr_questions(2000)]
    pairs = [pair for pair in pairs if 6 <= len(pair[0]) <= 8] * 200
    programs = [(Program(meaning, ONTOLOGY), scene) for meaning, scene in pairs]
    fresh = timed(lambda: sum(len(list(Program(m, ONTOLOGY).solutions(s))) for m, s in pairs))[0]
    again = timed(lambda: sum(len(list(program.solutions(s))) for program, s in programs))[0]
    rows = [
        ["From the network", len(pairs) / fresh * 1e3],
        ["A `Program` again", len(pairs) / again * 1e3],
    ]
    table(["IRL, 6-8 predicates, all solutions", "Programs a second"], rows)


def start() -> None:
    def once() -> float:
        began = perf_counter()
        command = [sys.executable, "-m", "workbench", "comprehend", "demo", "the dog sees a cat"]
        subprocess.run(command, check=True, capture_output=True)
        return perf_counter() - began

    table(
        ["Whole process", "Seconds"],
        [["`fcg comprehend demo`", percentile([once() for _ in range(9)], 0.5)]],
    )


if __name__ == "__main__":
    parts = {f.__name__: f for f in (clevr, failure, ambiguity, independent, size, irl, start)}
    for name in sys.argv[1:] or parts:
        parts[name]()
