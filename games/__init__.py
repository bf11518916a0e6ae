"""Worlds, and the language games that are played in them."""

from games.corpus import Learned, learn
from games.evaluation import Evaluation, evaluate
from games.world import Answer, World, ask, shipped_world

__all__ = ["Answer", "Evaluation", "Learned", "World", "ask", "evaluate", "learn", "shipped_world"]
