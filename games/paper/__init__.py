"""A learner that builds a grammar from questions and answers."""

from games.paper.learner import Learner, Reply, Speech, Strategy
from games.paper.strategies import DEFAULT, PAPER

__all__ = ["DEFAULT", "PAPER", "Learner", "Reply", "Speech", "Strategy"]
