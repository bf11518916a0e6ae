"""The .cxn language: reading and writing grammars and meanings."""

from dsl.babel import dumps_lisp, lisp_losses
from dsl.files import locate, save, shipped
from dsl.loader import load, loads
from dsl.reader import read, read_meaning
from dsl.writer import dump, dumps, show_construction

__all__ = [
    "dump",
    "dumps",
    "dumps_lisp",
    "lisp_losses",
    "load",
    "loads",
    "locate",
    "read",
    "read_meaning",
    "save",
    "shipped",
    "show_construction",
]
