"""Pattern finding: a small, weighted, two-way grammar from utterances with their meanings."""

from games.induction.inventory import TOP, Entry, Inventory, settings_for
from games.induction.learner import Induced, Pair, induce
from games.induction.rules import Rule
from games.induction.text import settings_of

__all__ = [
    "TOP",
    "Entry",
    "Induced",
    "Inventory",
    "Pair",
    "Rule",
    "induce",
    "settings_for",
    "settings_of",
]
