"""The colon of `(:arg0 ?s ?x)`. It means nothing to us, but Babel tells `:arg0` from `arg0`.

Terms do not keep the colon, so a writer looks it up in the constructions' source texts.
AMR has both `(:name ?p ?n)` and `(name ?n)`, so a symbol is judged together with its place.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from dsl.language.forms import Form, lists_in
from dsl.reader import Document
from fcg import ConditionalUnit, Construction, ContributingUnit, GrammarError
from fcg.logic import Term, leaves

# It stands for the colon inside a symbol. Unicode keeps this code point out of all texts.
COLON = "\ufdd0"
_IN_LISP = re.compile(r"(?<=[\s(']):(?=([^\s()\"|;:]+)[\s()])")
_IN_JSON = re.compile(r'(?<=[\s\[,{:])":([^\s()"|;:]+)"')
_OPTIONS = {"form", "meaning", "string", "lex-id"}  # keywords in the language, but not in a body

Place = tuple[Term, int, int, str]  # the list's head and length, and the index and name in it


def with_colons(constructions: Iterable[Construction]) -> list[Construction]:
    """The constructions with `COLON` in front of each symbol that was written as a keyword."""
    constructions = list(constructions)
    texts = {cxn.position.text for cxn in constructions if cxn.position}
    names = {name.lower() for t in texts for p in (_IN_LISP, _IN_JSON) for name in p.findall(t)}
    units = (unit for cxn in constructions for unit in (*cxn.contributing, *cxn.conditional))
    if not names or (names - _OPTIONS).isdisjoint(leaves(tuple(map(tuple, units)))):
        return constructions
    spelled = {text: _spellings(text) for text in texts}
    # A template or a table's `for-each` may be in another of the texts.
    anywhere = set[Place]().union(*(keywords for keywords, _ in spelled.values()))
    found = {text: anywhere - plain for text, (_, plain) in spelled.items()}
    return [
        _marked(cxn, found[cxn.position.text]) if cxn.position else cxn for cxn in constructions
    ]


def _spellings(text: str) -> tuple[set[Place], set[Place]]:
    """The places at which a text has a keyword, and those at which it has a plain symbol."""
    from dsl.babel.ofef import read_ofef

    forms: Sequence[Term] = ()
    with suppress(GrammarError):  # a table, for instance
        if text.lstrip().startswith("{"):
            forms = read_ofef(_IN_JSON.sub(rf'"{COLON}\1"', text), "", "grammar").forms
        else:
            forms = Document(_IN_LISP.sub(COLON, text), "", lisp=True).forms
    keywords, plain = set[Place](), set[Place]()
    for items in lists_in(tuple(forms)):
        bare = tuple([x.removeprefix(COLON) if type(x) is str else x for x in items])
        for i, item in enumerate(items):
            if type(item) is str:
                (keywords if item.startswith(COLON) else plain).add(_place(bare, i))
    return keywords, plain


def _place(items: Form, i: int) -> Place:
    return items[0] if type(items[0]) is str else (), len(items), i, str(items[i])


def _marked(cxn: Construction, keywords: set[Place]) -> Construction:
    def mark(items: Form) -> Form:
        return tuple([marked_item(items, i) for i in range(len(items))])

    def marked_item(items: Form, i: int) -> Term:
        if type(item := items[i]) is tuple:
            return mark(item)
        return COLON + item if type(item) is str and _place(items, i) in keywords else item

    return replace(
        cxn,
        contributing=tuple([ContributingUnit(n, (*map(mark, fs),)) for n, fs in cxn.contributing]),
        conditional=tuple(
            [ConditionalUnit(n, (*map(mark, a),), (*map(mark, b),)) for n, a, b in cxn.conditional]
        ),
    )
