"""IRL: semantic networks as programs over a scene."""

from irl.composer import Composer, Composition, Compositions, Overview
from irl.goals import ANY, Goal, Input, Passing
from irl.ontology import Entity, Ontology
from irl.primitive import Primitive, Procedure
from irl.program import Program, ProgramError, Solution, evaluate

__all__ = [
    "ANY",
    "Composer",
    "Composition",
    "Compositions",
    "Entity",
    "Goal",
    "Input",
    "Ontology",
    "Overview",
    "Passing",
    "Primitive",
    "Procedure",
    "Program",
    "ProgramError",
    "Solution",
    "evaluate",
]
