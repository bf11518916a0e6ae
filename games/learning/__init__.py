"""Learning a recursive grammar from questions and answers alone."""

from games.learning.corpus import Answered, learn_from_answers
from games.learning.learner import Learner
from games.learning.shortfalls import Shortfall, shortfalls, unused_primitives

__all__ = [
    "Answered",
    "Learner",
    "Shortfall",
    "learn_from_answers",
    "shortfalls",
    "unused_primitives",
]
