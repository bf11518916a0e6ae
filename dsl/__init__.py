"""Text in and out: grammars, meanings, corpora and tables.

reader, writer      s-expressions to terms, and a grammar to .cxn text
language/           the forms of a .cxn file
loading/            from files to a `Grammar`
babel/              Babel's Lisp files and PyFCG's JSON
checking/           `fcg check`
editing/            grammars that are being edited
notations/          meanings as PENMAN, terms or sequences
pairs               corpora of utterances with their meanings
treebanks/          dependency trees and frames
tables, decimals    CSV and TSV files, and the numbers in them
files               reading and saving, for all of the above
"""

from dsl.babel.ofef import dumps_ofef, ofef_losses
from dsl.babel.writer import dumps_lisp, lisp_losses
from dsl.decimals import read_number, read_numbers
from dsl.files import save
from dsl.loading.load import load, loads
from dsl.loading.paths import locate, shipped
from dsl.notations import NOTATIONS, Notation
from dsl.notations.penman import from_penman, is_penman, to_penman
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
