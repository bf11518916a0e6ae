"""Learning all of CLEVR from answers alone: the figures in docs/results.md.

    python -m benchmarks.answers plain --questions 1000 3000 10000 30000 --keep measured
    python -m benchmarks.answers replaced reversed hops --keep measured

FCG_DATA must hold CLEVR's questions and scenes. Each run is `fcg learn` and then `fcg ask`, with
their defaults. Runs that are kept in the folder count, and are not repeated. With --develop, the
test is the last 3,000 training questions, which are then not heard.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from string import ascii_lowercase
from typing import Any

import dsl
from benchmarks import new_places
from benchmarks.timing import clevr_data, table
from fcg import Grammar
from games.clevr import ONTOLOGY, Question, Scene, network, read_questions, read_scenes
from irl import Program

FCG = [sys.executable, "-m", "workbench"]
ALL = 30_000
DEVELOP = 3_000
SPOKEN = 1_000
WORD = re.compile(r"\w+|[^\w\s]")


def replaced(text: str) -> str:
    """Each word becomes one of six random letters, so that even "cube" and "cubes" are unlike."""
    return re.sub(
        r"\w+", lambda m: "".join(Random(m[0]).choices(ascii_lowercase, k=6)), text.lower()
    )


VARIANTS: dict[str, Callable[[str], str]] = {
    "plain": str,
    "hops": str,
    "replaced": replaced,
    "reversed": lambda text: " ".join(WORD.findall(text.lower())[::-1]),
}


def saved(questions: Sequence[Question], path: Path) -> Path:
    rows = [{"question": q.text, "image_index": q.scene, "answer": q.answer} for q in questions]
    dsl.save(path, json.dumps({"questions": rows}))
    return path


def learn(questions: Sequence[Question], folder: Path, seed: int) -> dict[str, float]:
    """The processor time and the peak memory of the whole command."""
    corpus, scenes = saved(questions, folder / "heard.json"), clevr_data() / "train_scenes.json.gz"
    call = [*FCG, "learn", corpus, "--scenes", scenes, "--seed", seed, "--out", folder / "out"]
    process = subprocess.Popen(
        [*map(str, call)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, _, usage = os.wait4(process.pid, 0)
    return {"seconds": usage.ru_utime + usage.ru_stime, "MB": usage.ru_maxrss / 1024}


def answered(questions: Sequence[Question], folder: Path, scenes: Path, name: str) -> float:
    """The share that the saved grammar gets right. Its answers are kept under the name."""
    asked = saved(questions, folder / f"{name}.json")
    call = [*FCG, "ask", folder / "out" / "grammar.cxn", "--scenes", scenes, "--questions", asked]
    printed = subprocess.run([*map(str, call), "--json"], capture_output=True, text=True).stdout
    dsl.save(folder / f"{name}.jsonl", printed)
    rows = map(json.loads, printed.splitlines())
    return fmean(row["answer"] == q.answer for row, q in zip(rows, questions, strict=True))


def hops(question: Question) -> int:
    """The number of relations in a chain, or 0 if the program is no plain chain of them."""
    names = [predicate[0] for predicate in network(question.program or ())]
    plain = {"bind", "scene", "filter", "unique", "relate", "query", "count", "exist"}
    return names.count("relate") if plain.issuperset(names) else 0


def spoken(grammar: Grammar, tests: Sequence[Question], scenes: Mapping[Any, Scene]) -> float:
    """The share that `clevr` understands, with the same answers in their own scene and 19 more."""
    clevr, random, right = dsl.load("clevr"), Random(0), 0
    for question in random.sample(tests, SPOKEN):
        meaning = (
            network(question.program)
            if question.program
            else clevr.comprehend(question.text).meaning
        )
        text = grammar.formulate(meaning or ()).text
        if meaning and text and (heard := clevr.comprehend(text).meaning):
            one, other = Program(meaning, ONTOLOGY), Program(heard, ONTOLOGY)
            some = [scenes[question.scene], *random.sample(list(scenes.values()), 19)]
            right += all(one.answers(scene) == other.answers(scene) for scene in some)
    return right / SPOKEN


def run(variant: str, size: int, seed: int, develop: bool, folder: Path) -> dict[str, float]:
    data, change = clevr_data(), VARIANTS[variant]
    scenes = data / ("train_scenes.json.gz" if develop else "val_scenes.json.gz")
    heard = list(read_questions(data / "train_questions.json.gz"))
    if develop:
        heard, tests = heard[:-DEVELOP], heard[-DEVELOP:]
    else:
        tests = list(read_questions(data / "val_questions.json.gz"))
    if variant == "hops":
        with gzip.open(data / "train_questions.json.gz") as file:
            kinds = [entry["kind"] for entry in json.load(file)["questions"]]
        deep = [kind in ("two_hop", "three_hop") for kind in kinds]
        heard = [q for q, is_deep in zip(heard, deep, strict=False) if not is_deep]
        marks = deep[-DEVELOP:] if develop else [hops(q) > 1 for q in tests]
        tests = [q for q, is_deep in zip(tests, marks, strict=True) if is_deep]
    heard = Random(seed).sample(heard, min(size, len(heard)))
    heard, tests = ([q._replace(text=change(q.text)) for q in some] for some in (heard, tests))
    folder.mkdir(parents=True)
    figures = {"heard": len(heard), "tests": len(tests), **learn(heard, folder, seed)}
    grammar = dsl.load(folder / "out" / "grammar.cxn")
    figures |= {"constructions": len(grammar), "right": answered(tests, folder, scenes, "tests")}
    if variant == "plain" and size == ALL:
        known = read_scenes(scenes)
        figures["spoken"] = spoken(grammar, tests, known)
        if not develop:
            places = new_places.questions(known)
            asked = [Question(x["question"], x["image_index"], x["answer"]) for x in places]
            figures["new places"] = answered(asked, folder, scenes, "places")
    return figures


def rows(given: argparse.Namespace) -> Iterator[Sequence[Any]]:
    for variant in given.variants:
        for size in given.questions:
            runs = []
            for seed in given.seeds:
                folder = given.keep / f"{variant}-{size}-{seed}{'-develop' * given.develop}"
                if not (path := folder / "figures.json").exists():
                    dsl.save(path, json.dumps(run(variant, size, seed, given.develop, folder)))
                runs.append(json.loads(path.read_text()))
            for share in [key for key in ("right", "spoken", "new places") if key in runs[0]]:
                values = [one[share] for one in runs]
                costs = [[one[key] for one in runs] for key in ("constructions", "seconds", "MB")]
                yield (
                    f"{variant}, {runs[0]['heard']:,}: {share}",
                    f"{fmean(values):.2%} ({min(values):.2%})",
                    *(f"{fmean(x):.0f} ({max(x):.0f})" for x in costs),
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="+", choices=VARIANTS)
    parser.add_argument("--questions", type=int, nargs="+", default=[ALL])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--develop", action="store_true")
    table(["Heard", "Mean (worst)", "Constructions", "Seconds", "MB"], rows(parser.parse_args()))
