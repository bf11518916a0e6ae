"""What each number of a game's report counts."""

from __future__ import annotations

from games.experiment import WINDOW

_COUNTS = {
    "seconds": "Processor time in play, without the final test",
    "success": f"The share of games that succeeded, among a run's last {WINDOW:,} at most",
    "constructions": "Constructions in the learner's grammar at the end",
    "unseen questions": "Test questions, on new scenes, that the learner never heard",
    "unseen meanings": "Test meanings that the learner never heard expressed",
    "meanings recovered": "The share of test meanings that the tutor got back from the learner",
    "frozen games": "Test games, in which the learner no longer learns",
    "pointed rightly": "The share of test games in which the learner pointed at the topic",
    "answered": "The share of test questions that the learner answered rightly",
    "answered in 2A": "The same, for counting questions",
    "answered in 2B": "The same, for questions of existence",
    "answered in 2C": "The same, for querying questions",
    "answered by the saved grammar": "The share answered rightly by grammar.cxn, loaded afresh",
    "new shapes": "Test questions that are put together as none that was heard",
    "new shapes answered": "The share of those that the saved grammar answered rightly",
    "deeper questions": "Test questions that nest more deeply than any that was heard",
    "deeper questions answered": "The share of those that the saved grammar answered rightly",
    "zero counts": "Test questions whose answer is 0",
    "grounding errors": "Wrong test answers that the tutor's senses would have put right",
    "grammar errors": "The other wrong test answers",
    "grounded words": "Words that have a concept or a relation",
    "word clusters": "Groups of words that fill the same slots",
}
_NAMING = {"constructions": "Names that the first agent knows at the end; its grammar is saved"}


def counts(game: str) -> dict[str, str]:
    return _COUNTS | (_NAMING if game == "naming" else {})
