"""Worlds, and the language games that are played in them."""

from games.world import Answer, World, ask, shipped_world

__all__ = ["Answer", "World", "ask", "shipped_world"]
