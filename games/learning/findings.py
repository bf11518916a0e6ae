"""From readings to the grammar that is saved.

The readings give pairs of questions and meanings, which pattern finding compresses. The result is
checked on the answers. If it does worse than the readings did, they are written down as they are.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import dsl
from fcg import Grammar, Settings
from fcg.logic import Text, Var, show
from games.answer_words import ANSWER_WORDS, answer_words
from games.induction import Inventory, Pair, induce, settings_for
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
    pairs = [
        Pair(example.text, network, {x: kind for x, kind in types.items() if type(x) is Var})
        for example, (_, network) in found.items()
        for types in [Program(network, world.ontology).types]
    ]
    best = findings(induce(pairs, settings, progress).inventory.text())
    progress("checking")
    checked = list(found)[:: len(found) // CHECKED + 1]
    if (errors := sum(errs(best.grammar, e) for e in checked)) > TOLERATED * len(checked):
        plain = findings(transcribed(readings, world.ontology, settings).text(), compressed=False)
        if sum(errs(plain.grammar, example) for example in checked) < errors:
            return plain
    return best
