"""Learning all of CLEVR from answers alone: the figures in docs/results.md.

    python -m benchmarks.answers plain --questions 30000 --seeds 0 1 2
    python -m benchmarks.answers replaced reversed hops

FCG_DATA must hold CLEVR's questions and scenes. Each run prints one JSON object. With --develop,
the test is the last 3,000 training questions, which are then not heard.
"""

from __future__ import annotations

import argparse
import gzip
import json
import re
import resource
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from random import Random
from string import ascii_lowercase
from typing import Any

import dsl
from benchmarks import new_places
from benchmarks.timing import clevr_data
from fcg import Grammar
from games import ask
from games.clevr import ONTOLOGY, Question, Scene, network, read_questions, read_scenes
from games.learning import learn_from_answers
from irl import Program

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


def wrong(grammar: Grammar, tests: Sequence[Question], scenes: Mapping[Any, Scene]) -> list[bool]:
    return [ask(grammar, q.text, scenes[q.scene]).answer != q.answer for q in tests]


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


def run(variant: str, size: int, seed: int, develop: bool, full: bool) -> dict[str, Any]:
    data, change = clevr_data(), VARIANTS[variant]
    scenes = known = read_scenes(data / "train_scenes.json.gz")
    heard = list(read_questions(data / "train_questions.json.gz"))
    if develop:
        heard, tests = heard[:-DEVELOP], heard[-DEVELOP:]
    else:
        tests = list(read_questions(data / "val_questions.json.gz"))
        scenes = read_scenes(data / "val_scenes.json.gz")
    if variant == "hops":
        with gzip.open(data / "train_questions.json.gz") as file:
            kinds = [entry["kind"] for entry in json.load(file)["questions"]]
        deep = [kind in ("two_hop", "three_hop") for kind in kinds]
        heard = [q for q, is_deep in zip(heard, deep, strict=False) if not is_deep]
        marks = deep[-DEVELOP:] if develop else [hops(q) > 1 for q in tests]
        tests = [q for q, is_deep in zip(tests, marks, strict=True) if is_deep]
    heard = Random(seed).sample(heard, min(size, len(heard)))
    heard, tests = ([q._replace(text=change(q.text)) for q in some] for some in (heard, tests))
    learned = learn_from_answers(heard, known, held_out=0, seed=seed)
    figures: dict[str, Any] = {"variant": variant, "heard": len(heard), "seed": seed}
    figures |= {"seconds": round(learned.seconds, 1), "constructions": len(learned.grammar)}
    figures["MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    errors = wrong(learned.grammar, tests, scenes)
    figures |= {"compressed": learned.compressed, "tests": len(tests), "wrong": sum(errors)}
    if develop:
        figures["missed"] = [q.text for q, error in zip(tests, errors, strict=True) if error][:12]
    if full and variant == "plain":
        figures["spoken"] = spoken(learned.grammar, tests, scenes)
    if full and variant == "plain" and not develop:
        places = list(new_places.questions(scenes))
        asked = [Question(x["question"], x["image_index"], x["answer"]) for x in places]
        pairs = zip(places, wrong(learned.grammar, asked, scenes), strict=True)
        figures["new places"] = Counter(x["kind"] for x, error in pairs if not error)
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="+", choices=VARIANTS)
    parser.add_argument("--questions", type=int, nargs="+", default=[30_000])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--develop", action="store_true")
    parser.add_argument("--full", action="store_true", help="also speaking, and the new places")
    given = parser.parse_args()
    for variant in given.variants:
        for size in given.questions:
            for seed in given.seeds:
                print(json.dumps(run(variant, size, seed, given.develop, given.full)), flush=True)
