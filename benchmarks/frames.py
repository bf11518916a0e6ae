"""Learns a grammar of frames with the command, and measures it on a test set.

    python -m benchmarks.frames TRAIN TEST [--spacy PIPELINE] [--spans FILE]

With a pipeline, a second grammar is learned with its trees too, and both are tested on raw text.
`--spans` adds the word-level score of Van Eecke and Beuls. The file has a JSON object for each test
sentence: `sent_id`, and `frames`, each with `predicate` (from 0), `roleset` and `roles`, which are
[label, start, end].
"""

from __future__ import annotations

import argparse
import gc
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import dsl
from benchmarks.timing import table
from dsl.files import lines
from dsl.treebanks import spacy
from dsl.treebanks.frames import comprehend_tree, frames_in, role_words
from dsl.treebanks.trees import text_of
from fcg import Grammar
from games.frames import Scores, Tally, read_annotated
from games.frames.alignment import aligned, carried

CORE = re.compile(r"ARG[0-9]")
LEFT_OUT = ("be", "have", "do", "get")


def command(*arguments: object) -> tuple[float, int]:
    """The CPU seconds and the peak megabytes of one call of `fcg`."""
    call = [sys.executable, "-m", "workbench", *map(str, arguments)]
    child = subprocess.Popen(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(call)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


class WordScores:
    """Each word of a core role counts, and so does the predicate.

    `theirs` is Van Eecke and Beuls's score. It leaves out four verbs, and any frame that is found
    but whose roleset the sentence does not have. `every_frame` leaves out nothing.
    """

    def __init__(self) -> None:
        self.theirs, self.every_frame = Tally(), Tally()

    def add(self, found: list[dict], expected: list[dict]) -> None:
        self.every_frame.add(self._words(found), self._words(expected))
        expected = [x for x in expected if x["roleset"].partition(".")[0] not in LEFT_OUT]
        names = {x["roleset"] for x in expected}
        self.theirs.add(
            self._words([x for x in found if x["roleset"] in names]), self._words(expected)
        )

    def _words(self, frames: list[dict]) -> set[tuple[int, str, str, int]]:
        return {
            (frame["predicate"], frame["roleset"], label, word)
            for frame in frames
            for label, start, end in [*frame["roles"], ("", frame["predicate"], None)]
            if CORE.fullmatch(label) or end is None
            for word in range(start, start + 1 if end is None else end)
        }


def measure(
    grammar: Grammar, test: list, trees: list, spans: dict[str, list[dict]], given: bool = False
) -> list[object]:
    """The F1 scores on `trees`, one for each test sentence. With `given`, predicates are known."""
    scores, words = Scores(), WordScores()
    for sentence, tree in zip(test, trees, strict=True):
        result = comprehend_tree(grammar, tree, sentence.frames if given else None)
        assert result, f"{sentence.name}: {result.status}"
        frames, places = frames_in(result.node, tree), aligned(tree, sentence.tree)
        scores.add(carried(frames, places), sentence.frames)
        found = [
            {
                "predicate": places.get(frame.predicate, -1 - frame.predicate),
                "roleset": frame.roleset,
                "roles": [
                    (role.label, place, place + 1)
                    for role, span in zip(frame.roles, role_words(tree, frame), strict=True)
                    for place in (places.get(at, -1 - at) for at in span)
                ],
            }
            for frame in frames
        ]
        if sentence.name in spans:
            words.add(found, spans[sentence.name])
    tallies = [scores.senses, scores.arguments, scores.overall]
    tallies += [words.theirs, words.every_frame] if spans else []
    return [f"{100 * tally.f1:.1f}" for tally in tallies]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--spacy", metavar="PIPELINE")
    parser.add_argument("--spans", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    gc.set_threshold(50_000)  # as the command does
    test = list(read_annotated([arguments.test]))
    objects = map(json.loads, lines(arguments.spans)) if arguments.spans else ()
    spans = {x["sent_id"]: x["frames"] for x in objects}
    gold, parsed = [sentence.tree for sentence in test], []
    if arguments.spacy:
        parsed = list(spacy.parser(arguments.spacy).parse(map(text_of, gold)))
    quality, costs = [], []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        Path(folder, "empty.conllu").touch()
        for extra in [[], ["--spacy", arguments.spacy]][: 1 + bool(parsed)]:
            name, out = " ".join(["learn", *extra[:1]]), Path(folder, str(len(extra)))
            seconds, peak = command("learn", arguments.train, "--out", out, *extra)
            summary = json.loads((out / "summary.json").read_text())
            call = ("comprehend", out / "grammar.cxn", "--json", "--conllu")
            opening, _ = command(*call, Path(folder, "empty.conllu"))
            through_command, _ = command(*call, arguments.test)
            grammar, rates = dsl.load(out / "grammar.cxn"), []
            for _ in range(2):
                start = process_time()
                for tree in gold:
                    frames_in(comprehend_tree(grammar, tree).node, tree)
                rates.append(round(len(gold) / (process_time() - start)))
            sizes = summary["constructions"], summary["links"]
            times = (f"{x:.1f}" for x in (summary["seconds"], seconds, opening, through_command))
            costs.append([name, *sizes, *times, peak, *rates])
            quality.append([name, "gold trees", *measure(grammar, test, gold, spans)])
            quality.append([name, "predicates given", *measure(grammar, test, gold, spans, True)])
            if parsed:
                quality.append([name, "raw text", *measure(grammar, test, parsed, spans)])
    by_words = ["Words, their way", "Words, all frames"] * bool(spans)
    table(["Grammar", "Input", "Senses", "Arguments", "Overall", *by_words], quality)
    times_head = ["Fitting, s", "fcg learn, s", "Opening, s", "fcg comprehend, s"]
    rates_head = ["Sentences/s, first pass", "Sentences/s, second"]
    table(["Grammar", "Constructions", "Links", *times_head, "Peak MB", *rates_head], costs)


if __name__ == "__main__":
    main()
