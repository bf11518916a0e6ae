"""The .cxn language: reading and writing grammars, meanings and tables."""

from dsl.amr import from_penman, is_penman, to_penman
from dsl.babel import dumps_lisp, lisp_losses
from dsl.files import locate, save, shipped
from dsl.notations import NOTATIONS, Notation
from dsl.numbers import read_number, read_numbers
from dsl.ofef import dumps_ofef, ofef_losses
from dsl.opening import load, loads
from dsl.pairs import Corpus, Pair, read_pairs
from dsl.reader import read, read_meaning
from dsl.tables import read_rows, read_table
from dsl.writer import dump, dumps, show_construction

__all__ = [
    "NOTATIONS",
    "Corpus",
    "Notation",
    "Pair",
    "dump",
    "dumps",
    "dumps_lisp",
    "dumps_ofef",
    "from_penman",
    "is_penman",
    "lisp_losses",
    "load",
    "loads",
    "locate",
    "ofef_losses",
    "read",
    "read_meaning",
    "read_number",
    "read_numbers",
    "read_pairs",
    "read_rows",
    "read_table",
    "save",
    "shipped",
    "show_construction",
    "to_penman",
]
