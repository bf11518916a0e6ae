"""The generalisation operators of Botoko Ekila et al. (2025), and one more for plurals."""

from __future__ import annotations

from dataclasses import replace
from difflib import get_close_matches

from games.framework import repairs
from games.paper import PAPER, Learner
from games.paper.learner import INCOMPLETE, Failure
from games.paper.repairs import Spared, add_links, holophrase, lexical_to_item_based

LIKENESS = 0.8


@repairs(INCOMPLETE)
def new_form(learner: Learner, failure: Failure) -> Spared:
    """An unknown word that is spelled like a grounded one has its concept, if the answer agrees.

    It fills a slot of a known pattern or, since no wording takes both a singular and a plural,
    of a new one. Without the likeness, "things" would get whichever concept fits one game.
    """
    inventory = learner.inventory
    grounded = {word.form: word.entity for word in inventory.by_category.values() if word.fixed}
    for token in failure.episode.tokens:
        if token not in inventory.words and (
            like := get_close_matches(token, grounded, 1, LIKENESS)
        ):
            word = inventory.add_word(token, grounded[like[0]], "item-based->lexical", fixed=True)
            spared: Spared = add_links.fix(learner, failure)
            if spared := spared or lexical_to_item_based.fix(learner, failure):
                return spared
            inventory.remove(word)
    return None


# As in the authors' code, a failure costs 0.1, and no scenes are remembered.
STRATEGY = replace(
    PAPER, repairs=(add_links, new_form, lexical_to_item_based, holophrase), penalty=0.1, recall=1
)
