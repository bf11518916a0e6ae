"""The learner of Nevens, Doumen, Van Eecke and Beuls (2022), kept as the papers' baseline.

It builds flat constructions: words, whole questions, and questions with one-word slots.
"""

from games.paper.learner import Learner, Reply, Speech, Strategy
from games.paper.repairs import PAPER

__all__ = ["PAPER", "Learner", "Reply", "Speech", "Strategy"]
