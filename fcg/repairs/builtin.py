"""The repairs that a grammar can ask for by name."""

from __future__ import annotations

from collections.abc import Iterator

from fcg.construction import Direction
from fcg.fixes import Diagnostic, Fix
from fcg.inventory import ConstructionInventory
from fcg.logic import Text
from fcg.repairs.guessing import guess_word

MAX_SPELLINGS = 5


def skip_word(grammar: ConstructionInventory, diagnostic: Diagnostic) -> Iterator[Fix]:
    yield Fix(None)


def near_spelling(grammar: ConstructionInventory, diagnostic: Diagnostic) -> Iterator[Fix]:
    """An edit adds, drops or changes a letter, or swaps two. A long word may have two edits."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    word = diagnostic.word
    # One edit turns a very short word or a number into too many others.
    if diagnostic.problem != "unknown-word" or len(word) < 3 or any(map(str.isdigit, word)):
        return
    texts = grammar.index(Direction.COMPREHENSION).vocabulary.texts
    for entry, edits, _ in process.extract(
        word,
        [text.value for text in texts if type(text) is Text],
        scorer=OSA.distance,
        processor=str.casefold,
        score_cutoff=1 if len(word) < 8 else 2,
        limit=MAX_SPELLINGS,
    ):
        yield Fix(entry, size=max(edits, 1))


REPAIRS = {"skip-word": skip_word, "guess-word": guess_word, "near-spelling": near_spelling}
