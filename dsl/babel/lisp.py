"""The Lisp around a grammar. It is never run: this module judges whether that could matter.

>>> from dsl.reader import read
>>> skipper = Skipper()
>>> for form in read("(defun prune () (delete-cxn x)) (print 1) (prune)"):
...     print(skipper.skip(form))
None
None
(prune ...) is Lisp and is not run; it would delete constructions
"""

from __future__ import annotations

import re

from dsl.reader import Document
from fcg import GrammarError
from fcg.logic import Term, leaves, show

ENDINGS = (".lisp", ".fcg", ".lsp", ".cl", ".asd")

# What Babel's own functions do to a grammar.
_EFFECTS = {
    "define constructions": "def-fcg-cxn def-fcg-constructions add-cxn",
    "delete constructions": "delete-cxn",
    "change the categorial network": (
        "add-category add-categories add-link remove-category remove-link"
        " set-link-weight incf-link-weight decf-link-weight"
    ),
    "change settings": "set-configuration set-configurations",
    "load more of the grammar": "load",
}
_HOOKS = ("de-render", "render", "tokenize", "fcg-expand", "create-initial-structure")
_FUNCTIONS = ("defun", "defmacro", "defmethod", "defgeneric")
# Common Lisp itself, and Babel's calls that declare, demonstrate or display.
_KNOWN = re.compile(
    r"""in-package|quickload|operate|load-system|require|export|import|use-package|quote|declaim
    |def(package|class|struct|var|parameter|constant|test|primitive|system)|define-.*
    |(comprehend|formulate|evaluate|equivalent|test|activate|deactivate|find|get)(-.*)?|.*->.*
    |parse(-all)?|produce(-all)?|add-element|clear-page|create-static-html-page|make-html
    |size|constructions|link-weight|categorial-network|p?print|pp|format|time|length|first
    |loop|dolist|dotimes|mapcar|progn|let\*?|when|unless|if|eval|eval-when|set[fq]|push(new)?
    |multiple-value-bind|with-.*""",
    re.X,
)


def is_lisp(form: Term) -> bool:
    """Whether a form is plainly Lisp, and so no misspelling of anything in a .cxn file."""
    head = form[0] if type(form) is tuple and form else None
    return head in _FUNCTIONS or (type(head) is str and bool(_KNOWN.fullmatch(head)))


def read_document(text: str, file: str) -> Document:
    """A file may end in an unfinished call, since Lisp has loaded all before it by then."""
    try:
        return Document(text, file, lisp=True)
    except GrammarError as error:
        if error.position is None or "is never closed" not in error.message:
            raise
        text = error.position.text
        start = text.rfind("\n(", 0, error.position.offset + 1) + 1
        words = set(re.split(r"[\s()':]+", text[start:].lower()))
        if not start or any(words.intersection(names.split()) for names in _EFFECTS.values()):
            raise
        try:
            document = Document(text[:start], file, lisp=True)
        except GrammarError:
            raise error from None
        document.text = text
        document.remarks.append(("this form is never closed, so the rest is skipped", start))
        return document


class Skipper:
    """Remembers the functions that the files define, to know what a call of one would do."""

    def __init__(self) -> None:
        self._effects = {name: what for what, names in _EFFECTS.items() for name in names.split()}
        self._seen: set[str] = set()

    def effect(self, form: Term) -> str | None:
        """What a form would do to the grammar, judged by the functions that it names."""
        found = {self._effects.get(leaf) for leaf in leaves(form) if type(leaf) is str}
        return next((effect for effect in _EFFECTS if effect in found), None)

    def skip(self, form: Term) -> str | None:
        """A warning, if the grammar may behave differently because this form is skipped."""
        if type(form) is not tuple or not form or type(form[0]) is not str or form[0] == "quote":
            return None
        head, effect = form[0], self.effect(form)
        if head in _FUNCTIONS and len(form) > 1 and type(name := form[1]) is str:
            self._seen.add(name)
            if effect:
                self._effects[name] = effect
            if name in _HOOKS:
                return f"this Lisp method is not run, so {name} works in the built-in way"
            if {"def-fcg-cxn", "def-fcg-constructions"}.isdisjoint(leaves(form)):
                return None
            return f"{show(name)} is Lisp and is not run, so the constructions in it are missing"
        if effect:
            return f"({show(head)} ...) is Lisp and is not run; it would {effect}"
        if head in self._seen or _KNOWN.fullmatch(head):
            return None
        self._seen.add(head)
        return f"({show(head)} ...) is skipped, here and below: what it does is not known"
