"""From text to form predicates and back.

Reading does not choose between the ways to split and spell a text. With "." as punctuation and the
entries "Sat.", "sat" and ".", the text "sat." gives three tokens, of which the first overlaps the
other two. Each is a fact in root, and the search consumes those that fit.
"""

from fcg.form.characters import character_root
from fcg.form.comparison import sameness
from fcg.form.lexicon import Lexicon
from fcg.form.render import Rendering, Unwritable, render
from fcg.form.spacing import write
from fcg.form.tokens import token_root, tokenise

__all__ = [
    "Lexicon",
    "Rendering",
    "Unwritable",
    "character_root",
    "render",
    "sameness",
    "token_root",
    "tokenise",
    "write",
]
