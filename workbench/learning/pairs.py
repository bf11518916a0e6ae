"""`fcg learn` on utterances with their meanings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import dsl
import games
from games.induction.teaching import Pupil
from workbench.console import warn_of_rows
from workbench.learning import Product, Request, phrasebook
from workbench.views.evaluations import evaluation_lines
from workbench.wording import abridged


def learn(request: Request, progress: Callable[[str], object]) -> Product:
    pupil = Pupil(request.start) if request.start else None
    stated = dsl.Notation.of(pupil.grammar.settings) if pupil else None
    corpus = dsl.read_pairs(request.corpus, request.notation or stated, request.encoding)
    warn_of_rows(corpus.faults)
    learned = games.learn(
        corpus, None, pupil, request.held_out, request.seed, request.loose, progress
    )
    return Product(
        learned.text,
        learned.to_json(),
        partial(phrasebook.sections, learned),
        f"{len(corpus.pairs):,} pairs",
        list(_remarks(learned)),
        complete=not corpus.faults,
    )


def _remarks(learned: games.Learned) -> Iterator[str]:
    if odd := learned.set_aside:
        places = abridged([pair.place for pair in odd], 3)
        yield f"{len(odd):,} of the pairs were set aside, as likely mistakes or too long: {places}"
    if learned.held_out:
        yield f"On {len(learned.held_out.verdicts):,} pairs that a trial had not seen:"
        yield from (*evaluation_lines(learned.held_out), "")
