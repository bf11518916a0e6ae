"""IRL: semantic networks as programs over a scene."""

from irl.composer import ANY, Composer, Composition, Goal, Input, Survey
from irl.ontology import Entity, Ontology
from irl.primitive import Primitive, Procedure
from irl.program import Program, ProgramError, Solution, evaluate

__all__ = [
    "ANY",
    "Composer",
    "Composition",
    "Entity",
    "Goal",
    "Input",
    "Ontology",
    "Primitive",
    "Procedure",
    "Program",
    "ProgramError",
    "Solution",
    "Survey",
    "evaluate",
]
