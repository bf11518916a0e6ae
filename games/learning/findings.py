"""From readings to the grammar that is saved.

A reading of "how many red cubes?" has the program `(count (filter (filter (scene) cube) red))`.
Pattern finding compresses such pairs, and its grammar is then checked on the tutor's answers. With
only some dozens of long questions it can fail that check, since it cannot yet tell which word means
what. The hypotheses are then written down as they are: see `transcription`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import dsl
from fcg import Grammar, Settings
from fcg.logic import Network, Text, Var, show
from games.answer_words import ANSWER_WORDS, answer_words
from games.induction import Inventory, Pair, induce, settings_for
from games.induction.rules import is_mark
from games.induction.teaching import Pupil
from games.learning.analyses import Analysis
from games.learning.evidence import Example
from games.learning.meanings import Meaning, meanings
from games.learning.reader import Reader
from games.learning.transcription import transcribed
from games.world import World, answer
from irl import Program

CHECKED = 300
TOLERATED = 0.02  # the share of answers that compression may lose


class Findings(NamedTuple):
    text: str  # of the .cxn file
    grammar: Grammar
    meanings: dict[Example, Meaning]
    compressed: bool = True


def find_patterns(
    readings: Mapping[Example, Analysis],
    reader: Reader,
    world: World,
    settings: Settings,
    pupil: Pupil | None,
    progress: Callable[[str], object],
) -> Findings:
    """The grammar for the readings. A `pupil` keeps its own, and is taught what it gets wrong."""
    found = dict(zip(readings, meanings(list(readings.values()), reader.laws), strict=True))
    words = {topic: word for word, topic in reader.answers.learned.items()}

    def findings(text: str, compressed: bool = True) -> Findings:
        if words != (answer_words(pupil.grammar) if pupil else {}):
            says = tuple([("says", Text(topic), Text(word)) for topic, word in words.items()])
            text += f"\n{show(('def-network', ANSWER_WORDS, says))}\n"
        return Findings(text, dsl.loads(text), found, compressed)

    def errs(grammar: Grammar, example: Example) -> bool:
        result = grammar.comprehend(example.text, repairs=False)
        return answer(result, example.scene, world).answer != reader.answers.topic(example.answer)

    if pupil:
        new = [Pair(e.text, x.network) for e, x in found.items() if errs(pupil.grammar, e)]
        return findings(pupil.taught(new, progress)[0])
    if not found:
        return findings(Inventory([], {}, settings_for(settings)).text())
    pairs = [_pair(e, readings[e], x.network, world, settings) for e, x in found.items()]
    best = findings(induce(pairs, settings, progress).inventory.text())
    progress("checking")
    checked = list(found)[:: len(found) // CHECKED + 1]
    errors = sum(errs(best.grammar, example) for example in checked[::3])
    if errors:  # mostly there is none, and a third of the sample is enough
        errors += sum(errs(best.grammar, e) for i, e in enumerate(checked) if i % 3)
    if errors > TOLERATED * len(checked):
        plain = findings(transcribed(readings, world.ontology, settings).text(), compressed=False)
        if sum(errs(plain.grammar, example) for example in checked) < errors:
            return plain
    return best


def _pair(
    example: Example, reading: Analysis, network: Network, world: World, settings: Settings
) -> Pair:
    types = {
        x: kind for x, kind in Program(network, world.ontology).types.items() if type(x) is Var
    }
    words = tuple(_pieces(reading)) if settings.form == "characters" else None
    return Pair(example.text, network, types, words)


def _pieces(reading: Analysis) -> Iterator[str]:
    """A text of characters, cut where its constructions meet, and at its punctuation.

    Alignment would otherwise take a single letter, such as the x of "texas", to be the word.
    """
    parts = iter(reading.parts)
    for is_text, run in groupby(reading.hypothesis.skeleton.form, lambda x: isinstance(x, str)):
        if is_text:
            yield from ("".join(some) for _, some in groupby(map(str, run), is_mark))
        else:
            for _ in run:
                yield from _pieces(next(parts))
