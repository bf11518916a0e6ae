"""The words of an utterance that has failed, and the repairs that are proposed for each."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from fcg.construction import Direction
from fcg.errors import GrammarError
from fcg.fixes import Diagnostic, Repair
from fcg.inventory import ConstructionInventory
from fcg.logic import Text
from fcg.repairs.builtin import REPAIRS
from fcg.root import CharacterRoot, TextRoot

MAX_WORDS = 200


class DiagnosedWord(NamedTuple):
    text: str
    start: int
    end: int
    known: bool
    repairs: list[Repair]


def diagnosed(
    grammar: ConstructionInventory, root: TextRoot, check_time: Callable[[], None]
) -> list[DiagnosedWord]:
    """On character form, a word is what stands between spaces and punctuation."""
    settings, vocabulary = grammar.settings, grammar.index(Direction.COMPREHENSION).vocabulary
    covered = 0
    for token in root.tokens:
        if type(token.content) is not Text or token.content in vocabulary.texts:
            covered |= (1 << token.end) - (1 << token.start)
    if isinstance(root, CharacterRoot):
        spans = [match.span() for match in re.finditer(r"\w+|\S", root.text)]
        texts = tuple([root.text[start:end] for start, end in spans])
    else:
        spans = [(token.start, token.end) for token in root.tokens if token.usual]
        texts = tuple(root.words())
    available = {**REPAIRS, **grammar.extensions.repairs}
    if missing := [name for name, _ in settings.repairs if name not in available]:
        raise GrammarError(
            f"the repair {missing[0]} is not built in, and Python has not supplied it"
        )
    words = []
    for place, (start, end) in enumerate(spans if len(spans) <= MAX_WORDS else ()):
        check_time()
        known = vocabulary.lexicon.is_open or not ((1 << end) - (1 << start)) & ~covered
        diagnostic = Diagnostic("unfit-word" if known else "unknown-word", texts, place)
        # Every utterance is given its end mark, so to skip that would change nothing.
        is_end = place == len(texts) - 1 and texts[place] == settings.end_mark
        repairs = [
            Repair(name, diagnostic, fix, round(cost * fix.size, 9))
            for name, cost in (() if is_end and known else settings.repairs)
            for fix in available[name](grammar, diagnostic)
        ]
        words.append(DiagnosedWord(texts[place], start, end, known, repairs))
    return words
