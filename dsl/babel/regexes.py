r"""Text in `(sequence TEXT ?left ?right)`, which is literal for us and an expression for Babel.

Babel takes `? ( ) / + *` literally, and the rest of Perl's syntax as it is. So its "gr[ae]y" is our
`(regex "gr[ae]y")`, and our "dr." must become "dr\\." for it, or it would match "dry".
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from dsl.language.forms import Form
from fcg import Construction
from fcg.construction import Feature
from fcg.logic import Term, Text, leaves, show

_ONLY_IN, _SUFFIX = "only-in", "-in-formulation"
_SPECIAL = re.compile(r"[.\[\]{}|^$\\]")
_ESCAPED = re.compile(rf"\\({_SPECIAL.pattern})")
# A lone dot or dollar is surely meant literally. A class, a count or a choice is surely not.
_EXPRESSION = re.compile(r"\[.+\]|\\[dDsSwWbB]|.\{\d+,?\d*\}|.\|.")


def _respelled(term: Term, respell: Callable[[str], Term]) -> Term:
    match term:
        case ("sequence", Text() as text, left, right):
            return "sequence", respell(text.value), left, right
    return tuple([_respelled(part, respell) for part in term]) if type(term) is tuple else term


def from_babel(form: Form) -> tuple[Form, str | None]:
    """A `def-fcg-cxn` with its texts as Babel means them, and a remark if one is an expression."""
    expressions = []
    if _ONLY_IN in leaves(form) and str(form[1]).endswith(_SUFFIX):  # its text is never matched
        return form, None

    def respell(text: str) -> Term:
        if _EXPRESSION.search(_ESCAPED.sub("", text)):
            expressions.append(Text(text))
            return "regex", Text(re.sub(r"[?()+*]", r"\\\g<0>", text))
        return Text(_ESCAPED.sub(r"\1", text))

    form = tuple([_respelled(part, respell) for part in form])
    if not expressions:
        return form, None
    remark = "is a regular expression, as in Babel, so it can be comprehended but not formulated"
    return form, f"{show(expressions[0])} {remark}"


def for_babel(cxn: Construction) -> Iterator[Construction]:
    """The construction or, if a text needs escaping, one for each direction.

    Babel would formulate the backslashes. Each of the two has a feature that no unit holds in the
    lock of the other direction, so that it never applies there.
    """

    def escaped(features: tuple[Feature, ...]) -> Any:
        return _respelled(features, lambda text: Text(_SPECIAL.sub(r"\\\g<0>", text)))

    units = list(cxn.conditional)
    matching = [u._replace(comprehension_lock=escaped(u.comprehension_lock)) for u in units]
    at = next((i for i, unit in enumerate(units) if unit.name != "root"), None)
    if matching == units or at is None:
        yield replace(cxn, conditional=tuple(matching))
        return
    lock = (*units[at].formulation_lock, (_ONLY_IN, "comprehension"))
    matching[at] = matching[at]._replace(formulation_lock=lock)
    lock = (*units[at].comprehension_lock, (_ONLY_IN, "formulation"))
    units[at] = units[at]._replace(comprehension_lock=lock)
    yield replace(cxn, conditional=tuple(matching))
    yield replace(cxn, name=cxn.name + _SUFFIX, conditional=tuple(units))
