"""Where a part of a construction was written. Constructions keep only their own position."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from dsl.constructions import Form
from dsl.reader import Document
from fcg import Construction, FcgError, Position
from fcg.construction import HASH
from fcg.logic import Term


@lru_cache(maxsize=8)
def _forms(text: str, file: str) -> tuple[Document | None, dict[int, Form]]:
    try:
        document = Document(text, file, lisp=True)
    except FcgError:  # OFEF is no list of forms
        return None, {}
    lists = [item for form in document.forms for item in _lists(form)]
    return document, {at.offset: item for item in lists if (at := document.position(item))}


def _lists(form: Term) -> Iterator[Form]:
    if type(form) is tuple and form:
        yield form
        for item in form:
            yield from _lists(item)


def place(
    cxn: Construction,
    unit: Term | None = None,
    path: Sequence[Term] = (),
    holding: Term | None = None,
) -> Position | None:
    """The position of a unit's feature, or of as much of it as is there to be seen.

    Of several that fit, it is the one `holding` a given atom. A template's constructions were
    never written, so they have the position of its call.
    """
    if cxn.position is None:
        return None
    document, forms = _forms(cxn.position.text, cxn.position.file)
    if document is None or (form := forms.get(cxn.position.offset)) is None:
        return cxn.position
    found = [form]
    for name in (unit, *path) if unit is not None else ():
        inner = [
            item
            for outer in found
            for item in _lists(outer)
            if item[0] == name or item[:2] == (HASH, name)
        ]
        found = inner or found  # def-phrase does not name its own unit
    holders = [item for outer in found for item in _lists(outer) if holding in item]
    if unit is not None and holders:
        holders = [outer for outer in found if any(holding in item for item in _lists(outer))]
    return document.position(holders[0] if holders else found[-1]) or cxn.position
