"""How the utterances of a corpus are cut into words, and how those are spelled.

>>> texts = ["Is Ohio big?", "Where is Ohio?"]
>>> words_of(texts, settings_of(texts), ())
[('is', 'Ohio', 'big', '?'), ('where', 'is', 'Ohio', '?')]
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from fcg import Settings
from fcg.form.lexicon import Lexicon
from fcg.form.spelling import cleaned
from games.induction.rules import Words

MARKS = ".,?!;"  # are tokens whether or not the corpus has them
_IN_WORDS = "'’-_#@%&*/\\"  # Unicode's punctuation that stays part of a word
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)+")  # such as 3.5 or 10:30, which is one word


def settings_of(utterances: Sequence[str]) -> Settings:
    """Case is ignored, and the marks at the edges of words are tokens. A script that is written
    without spaces is read as characters."""
    words = {word for utterance in utterances for word in utterance.split()}
    edges = {c for word in words for c in (word[0], word[-1]) if c not in _IN_WORDS}
    marks = sorted({c for c in edges if unicodedata.category(c)[0] == "P"} - {*MARKS})
    unspaced = 2 * sum([len(text) > 4 and " " not in text for text in utterances]) > len(utterances)
    if unspaced and len(words) > len(set(utterances)) / 2:
        return Settings(fold_case=True, form="characters")
    return Settings(fold_case=True, punctuation=MARKS + "".join(marks))


def words_of(utterances: Sequence[str], settings: Settings, names: Collection[str]) -> list[Words]:
    """Each word is spelled as it mostly is inside an utterance, or else as one of the `names`."""
    lexicon = Lexicon(settings, False)
    lower = lexicon.spelling.lower

    def typed(text: str) -> list[str]:
        if settings.form == "characters":
            return [*" ".join(cleaned(text).split())]
        stretches = _NUMBER.split(text := cleaned(text))
        found = [piece.lstrip() for piece in lexicon.pieces(stretches[0])]
        for number, rest in zip(_NUMBER.findall(text), stretches[1:], strict=True):
            found += [number, *(piece.lstrip() for piece in lexicon.pieces(rest))]
        mark = settings.end_mark
        return [*found, mark] if mark and found[-1:] != [mark] else found

    rows = [*map(typed, utterances)]
    spellings = {word: word for row in rows for word in row}
    if settings.fold_case:
        inner = Counter(word for row in rows for word in row[1:] if settings.form != "characters")
        usual = {lower(word): word for word in spellings if word in names}
        usual |= {lower(word): word for word, _ in reversed(inner.most_common())}
        spellings = {word: usual.get(lower(word), lower(word)) for word in spellings}
    return [tuple(map(spellings.__getitem__, row)) for row in rows]
