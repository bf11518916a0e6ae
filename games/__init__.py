"""Worlds, and the language games that are played in them."""

from importlib import import_module
from typing import TYPE_CHECKING

from games.world import Answer, World, ask, shipped_world

if TYPE_CHECKING:
    from games.corpus import Learned, learn
    from games.evaluation import Evaluation, evaluate
else:

    def __getattr__(name):
        """A program that only asks questions does not wait for the learner to be imported."""
        if name in ("Learned", "learn"):
            return getattr(import_module("games.corpus"), name)
        if name in ("Evaluation", "evaluate"):
            return getattr(import_module("games.evaluation"), name)
        raise AttributeError(f"module 'games' has no attribute {name!r}")


__all__ = ["Answer", "Evaluation", "Learned", "World", "ask", "evaluate", "learn", "shipped_world"]
