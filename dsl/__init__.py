"""The .cxn language: reading and writing grammars and meanings."""

from dsl.amr import from_penman, is_penman, to_penman
from dsl.babel import dumps_lisp, lisp_losses
from dsl.files import locate, save, shipped
from dsl.loader import load, loads
from dsl.ofef import dumps_ofef, ofef_losses
from dsl.reader import read, read_meaning
from dsl.writer import dump, dumps, show_construction

__all__ = [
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
    "save",
    "shipped",
    "show_construction",
    "to_penman",
]
