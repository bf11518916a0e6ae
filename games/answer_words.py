"""A grammar's words for answers, which tutors and learners both keep in a named network:

(def-network answer-words ((says red "rojo") (says yes "sí")))
"""

from __future__ import annotations

from fcg import Grammar, InputError
from fcg.logic import Text, show

ANSWER_WORDS = "answer-words"


def answer_words(grammar: Grammar) -> dict[str, str]:
    """The word for each topic."""
    words = {}
    for entry in grammar.networks.get(ANSWER_WORDS, ()):
        if len(entry) != 3 or entry[0] != "says" or type(entry[2]) is not Text:
            raise InputError(f'{ANSWER_WORDS}: expected (says ANSWER "word"), found {show(entry)}')
        words[entry[1].value if type(entry[1]) is Text else str(entry[1])] = entry[2].value
    return words
