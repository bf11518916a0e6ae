"""`fcg learn` on a corpus with PropBank's annotation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from time import process_time

import dsl
from dsl.treebanks import spacy
from dsl.treebanks.frames import find_frames
from dsl.treebanks.trees import Sentence
from fcg import Grammar
from games.frames import Scores, learn, read_annotated
from games.frames.alignment import reparsed
from games.frames.collostructions import Usage
from workbench.frames import evaluating
from workbench.learning import constructicon
from workbench.outputs import SUMMARY, Output

MAX_REPORTED = 15_000  # sentences


def learn_frames(
    corpus: Sequence[Path],
    output: Output,
    parser: str | None,
    held_out: float,
    seed: int,
    progress: Callable[[str], object],
) -> list[str]:
    """Writes the grammar, its report and the summary, and gives the lines that say so."""
    start = process_time()
    progress("reading")
    sentences = list(read_annotated(corpus))
    parses: list[Sentence] = []
    if parser:
        progress("parsing")
        parses = list(reparsed(sentences, spacy.parser(parser)))

    scores = None
    order = Random(seed).sample(range(len(sentences)), len(sentences))
    tested = set(order[: int(held_out * len(order))])
    seen = [x for part in (sentences, parses) for i, x in enumerate(part) if i not in tested]
    if tested and any(sentence.frames for sentence in seen):
        progress("learning a trial")
        scores = _scores(learn(seen, seed=seed), [sentences[i] for i in sorted(tested)])

    progress("learning")
    before = process_time()
    grammar = learn([*sentences, *parses], seed=seed)
    seconds = process_time() - before
    progress("finding examples")
    usage, shown = Usage(), sorted(order[:MAX_REPORTED])
    for tree, _, _ in map(sentences.__getitem__, shown):
        usage.add(tree, find_frames(grammar, tree))
    counts = {
        "sentences": len(sentences),
        "frames": sum(len(sentence.frames or ()) for sentence in sentences),
        "constructions": len(grammar),
        "links": sum(1 for _ in grammar.categories.links()),
    }
    progress("writing")
    page = constructicon.page(grammar, usage, len(shown), counts, scores, corpus)
    with output.claimed():
        output.check_unused()
        output.save("grammar.cxn", dsl.dumps(grammar))
        output.save("report.html", page)
        dsl.load(output.folder / "grammar.cxn")  # this fills the cache, so that it opens quickly
        times = {"seconds": round(seconds, 3), "total_seconds": round(process_time() - start, 3)}
        trial = scores and scores.to_json()
        output.write(SUMMARY, {**counts, "spacy": parser, "seed": seed, "held_out": trial, **times})
    told = []
    if scores:
        told = [f"On {scores.sentences:,} sentences that a trial had not seen:"]
        told += [*evaluating.lines(scores), ""]
    return [
        *told,
        f"{len(grammar):,} constructions from all {len(sentences):,} sentences are in"
        f" {output.folder / 'grammar.cxn'}; see {output.folder / 'report.html'}",
    ]


def _scores(grammar: Grammar, sentences: Sequence[Sentence]) -> Scores:
    scores = Scores()
    for tree, frames, _ in sentences:
        scores.add(find_frames(grammar, tree), frames or ())
    return scores
