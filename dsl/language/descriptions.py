"""`def-description`: features, parts or predicates that constructions share.

    (def-description np (case x) (cat np) (case $case) (args ($x)))

makes `(?object (@np acc ?y))` stand for `(?object (cat np) (case acc) (args (?y)))`. It is a
template whose body is put in place inside a construction.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dsl.language.forms import Form, FormError
from dsl.language.templates import Allowance, Template
from fcg import Construction, FeatureType, GrammarError
from fcg.errors import suggestion
from fcg.logic import Term, leaves

MAX_NESTING = 40


def read_description(form: Form) -> Template:
    try:
        return Template.read(form)
    except GrammarError:
        raise FormError("expected (def-description NAME (PARAMETER...) FEATURE...)") from None


def check_unused(name: str, earlier: Iterable[Construction]) -> None:
    """Refuses a description that comes after a construction which names it."""
    for cxn in earlier:
        if f"@{name}" in leaves(tuple(map(tuple, (*cxn.contributing, *cxn.conditional)))):
            raise FormError(f"@{name} is used at {cxn.position}, so it must be defined before that")


def _called(term: Term) -> str | None:
    """The name of the description that a term stands for, if it does."""
    head = term[0] if type(term) is tuple and term else None
    return head[1:] if type(head) is str and head.startswith("@") and head != "@" else None


def describe(
    items: Iterable[Term],
    descriptions: Mapping[str, Template],
    allowance: Allowance,
    within: tuple[str, ...] = (),
) -> Form:
    """Puts in each description. A list without one is not copied, so it keeps its position."""
    filled: list[Term] = []
    for item in items:
        if (name := _called(item)) is None:
            inner = describe(item, descriptions, allowance, within) if type(item) is tuple else item
            filled.append(item if inner == item else inner)
            continue
        assert type(item) is tuple
        if name not in descriptions:
            close = suggestion(name, descriptions, "@")
            raise FormError(f"no description @{name} is defined before this{close}", item)
        if name in within or len(within) > MAX_NESTING:
            raise FormError(f"the description @{name} ends up using itself")
        # The arguments go first, so that one may use the description that it is given to.
        arguments = describe(item[1:], descriptions, allowance, within)
        try:
            body = descriptions[name].expand(arguments, allowance)
        except GrammarError as error:
            raise FormError(f"in @{name}: {error.message}", item) from None
        filled += describe(body, descriptions, allowance, (*within, name))
    return tuple(filled)


def joined(features: Form, types: Mapping[str, FeatureType]) -> Form:
    """Joins the features that have one name, where it can, since Babel allows each name once.

    `(syn (cat np)) (syn (case acc))` is `(syn (cat np) (case acc))`, and two sets are their union.
    """
    kept: list[Term] = []
    places: dict[Term, int] = {}  # of each name, in the lock that is being read
    for feature in features:
        if type(feature) is not tuple or len(feature) < 2 or feature[0] in ("hash", "not"):
            places = {} if feature == "--" else places
            kept.append(feature)
            continue
        at = places.setdefault(feature[0], len(kept))
        if at == len(kept) or (both := _both(kept[at], feature, types)) is None:
            kept.append(feature)
        else:
            kept[at] = both
    return tuple(kept)


def _both(one: Term, other: Form, types: Mapping[str, FeatureType]) -> Form | None:
    assert type(one) is tuple
    name, values = other[0], (*one[1:], *other[1:])
    kind = types[name].kind if type(name) is str and name in types else "default"
    lists = [value for value in values if type(value) is tuple and value and value[0] != "not"]
    if one == other:
        return other
    if len(lists) < len(values):
        return None
    if kind == "default" and all(len(value) > 1 for value in lists):
        return (name, *joined(values, types))
    if kind in ("set", "set-of-predicates") and len(lists) == 2 and "not" not in lists[0]:
        return name, (*lists[0], *[x for x in lists[1] if x not in lists[0] or "not" in lists[1]])
    return None
