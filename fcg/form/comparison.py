"""Whether two texts are one utterance to a grammar."""

from __future__ import annotations

from fcg.form.characters import normalised
from fcg.form.lexicon import Lexicon
from fcg.form.tokens import pieces_of


def sameness(text: str, lexicon: Lexicon) -> set[str]:
    """Two texts are read alike if their sets have something in common."""
    if lexicon.characters:
        return set(lexicon.spelling.keys(" ".join(normalised(text, lexicon).split())))
    return set(lexicon.spelling.keys(" ".join(map(str.lstrip, pieces_of(text, lexicon)))))
