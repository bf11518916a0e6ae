"""`fcg learn` on a corpus with PropBank's annotation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random
from time import process_time

import dsl
from dsl.treebanks import spacy
from dsl.treebanks.frames import find_frames
from dsl.treebanks.trees import Sentence
from fcg import Grammar
from games.frames import Scores, read_annotated
from games.frames import learn as learn_frames
from games.frames.alignment import reparsed
from games.frames.collostructions import Collostructions
from workbench.learning import Product, Request, constructicon
from workbench.pages.sections import Section
from workbench.views.evaluations import score_lines

MAX_REPORTED = 15_000  # sentences


def learn(request: Request, progress: Callable[[str], object]) -> Product:
    parser, seed = request.parser, request.seed
    progress("reading")
    sentences = list(read_annotated(request.corpus))
    parses: list[Sentence] = []
    if parser:
        progress("parsing")
        parses = list(reparsed(sentences, spacy.parser(parser)))

    scores = None
    order = Random(seed).sample(range(len(sentences)), len(sentences))
    tested = set(order[: int(request.held_out * len(order))])
    seen = [x for part in (sentences, parses) for i, x in enumerate(part) if i not in tested]
    if tested and any(sentence.frames for sentence in seen):
        progress("learning a trial")
        scores = _scores(learn_frames(seen, seed=seed), [sentences[i] for i in sorted(tested)])

    progress("learning")
    before = process_time()
    grammar = learn_frames([*sentences, *parses], seed=seed)
    seconds = process_time() - before
    counts = {
        "sentences": len(sentences),
        "frames": sum(len(sentence.frames or ()) for sentence in sentences),
        "constructions": len(grammar),
        "links": sum(1 for _ in grammar.categories.links()),
    }

    def sections() -> list[Section]:
        usage, shown = Collostructions(), [sentences[i].tree for i in sorted(order[:MAX_REPORTED])]
        for tree in shown:
            usage.add(tree, find_frames(grammar, tree))
        return constructicon.sections(grammar, usage, len(shown), counts, scores)

    trial = scores and scores.to_json()
    summary = {"spacy": parser, "seed": seed, "held_out": trial, "seconds": round(seconds, 3)}
    remarks = []
    if scores:
        heading = f"On {scores.sentences:,} sentences that a trial had not seen:"
        remarks = [heading, *score_lines(scores), ""]
    source = f"{len(sentences):,} sentences"
    return Product(dsl.dumps(grammar), counts | summary, sections, source, remarks, large=True)


def _scores(grammar: Grammar, sentences: Sequence[Sentence]) -> Scores:
    scores = Scores()
    for tree, frames, _ in sentences:
        scores.add(find_frames(grammar, tree), frames or ())
    return scores
