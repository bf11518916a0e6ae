"""A learner that builds a grammar from questions and answers."""

from games.learning.learner import Learner, Reply, Speech, Strategy
from games.learning.strategies import DEFAULT, PAPER

__all__ = ["DEFAULT", "PAPER", "Learner", "Reply", "Speech", "Strategy"]
