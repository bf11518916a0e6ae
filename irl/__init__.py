"""IRL: semantic networks as programs over a scene."""

from irl.ontology import Entity, Ontology
from irl.primitive import Primitive, Procedure
from irl.program import Program, ProgramError, Solution, evaluate

__all__ = [
    "Entity",
    "Ontology",
    "Primitive",
    "Procedure",
    "Program",
    "ProgramError",
    "Solution",
    "evaluate",
]
