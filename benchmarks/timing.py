"""What the benchmarks share: CPU timing, percentiles, tables and the real data."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from time import process_time
from typing import Any

from games.clevr import Question, read_questions

NP_PP = Path(__file__).with_name("np-pp.cxn")


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Milliseconds of CPU time, and the result."""
    start = process_time()
    result = function(*arguments)
    return (process_time() - start) * 1e3, result


def percentile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))]


def figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Prints Markdown, a row as soon as it is ready."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(figure, row)) + " |", flush=True)


def data() -> Path:
    if "FCG_DATA" not in os.environ:
        sys.exit("set FCG_DATA to the folder of real data")
    return Path(os.environ["FCG_DATA"])


def clevr_data() -> Path:
    return data() / "clevr"


def clevr_questions(count: int, seed: int = 0) -> list[Question]:
    """Real questions from scenes 0-199, the part of the file that is an unbiased sample."""
    questions = read_questions(clevr_data() / "val_questions.json.gz")
    unbiased = [question for question in questions if (question.scene or 0) < 200]
    return Random(seed).sample(unbiased, min(count, len(unbiased)))


def np_pp_sentence(random: Random, words: int) -> str:
    """A sentence that np-pp.cxn accepts, of at least five words."""
    phrases: list[list[str]] = [[], []]
    spare = words - 5
    while spare:
        if spare >= 3 and random.random() < 0.6:
            phrases.append([])
            spare -= 3
        else:
            random.choice(phrases).append(random.choice(["old", "big"]))
            spare -= 1
    links = [random.choice(["in", "on", "near", "by", "behind"]) for _ in phrases[1:]]
    links[random.randrange(len(links))] = "sees"
    nouns = ["man", "dog", "park", "hill", "tree", "lake", "house"]
    parts = zip(["", *links], phrases, strict=True)
    return " ".join(
        " ".join([link, "the", *adjectives, random.choice(nouns)]) for link, adjectives in parts
    ).strip()
