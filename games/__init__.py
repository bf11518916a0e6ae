"""Worlds, and the language games that are played in them."""

from games.evaluation import Evaluation, evaluate
from games.world import Answer, World, ask, shipped_world

__all__ = ["Answer", "Evaluation", "World", "ask", "evaluate", "shipped_world"]
