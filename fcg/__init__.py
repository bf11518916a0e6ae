"""Fluid Construction Grammar: constructions, grammars, comprehension and formulation."""

from fcg.categories import CategorialNetwork
from fcg.chart.labels import Hole
from fcg.chart.phrases import Chart, Phrase
from fcg.construction import ConditionalUnit, Construction, ContributingUnit, Direction, FeatureType
from fcg.errors import FcgError, GrammarError, GrammarWarning, InputError, Position
from fcg.example import Example
from fcg.extensions import Extensions
from fcg.fixes import Diagnostic, Fix, Repair
from fcg.form import tokenise
from fcg.grammar import Grammar
from fcg.node import Node
from fcg.processing import Options
from fcg.result import Result, Solutions
from fcg.search.goals import GOAL_TESTS
from fcg.settings import Settings
from fcg.structure import Structure

__all__ = [
    "GOAL_TESTS",
    "CategorialNetwork",
    "Chart",
    "ConditionalUnit",
    "Construction",
    "ContributingUnit",
    "Diagnostic",
    "Direction",
    "Example",
    "Extensions",
    "FcgError",
    "FeatureType",
    "Fix",
    "Grammar",
    "GrammarError",
    "GrammarWarning",
    "Hole",
    "InputError",
    "Node",
    "Options",
    "Phrase",
    "Position",
    "Repair",
    "Result",
    "Settings",
    "Solutions",
    "Structure",
    "tokenise",
]
