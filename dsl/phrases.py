"""`def-phrase`: a construction written as its words and constituents, in order.

It stands for one `def-fcg-cxn` for each choice of wording. The phrase is a new unit that knows its
`left` and `right` words; each constituent becomes one of its subunits, and of no other phrase.
On character form the parts share their edges, and nothing comes between them, not even a space.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, product
from math import prod

from dsl.constructions import OPTIONS, Form, FormError, brief, read_options
from dsl.templates import Allowance
from fcg.construction import HASH
from fcg.logic import Term, Text, Var

PHRASE_OPTIONS = ("features", "meaning", "form", "context")
_FREE = ("footprints", ("not", "constituent"))
_TAKEN = ("footprints", ("constituent",))


def expand_phrase(form: Form, allowance: Allowance, characters: bool = False) -> Iterator[Form]:
    if len(form) < 2 or type(form[1]) is not str:
        raise FormError("expected (def-phrase NAME :features (...) :meaning (...) :form (...))")
    name, options = form[1], read_options(form[2:], (*PHRASE_OPTIONS, *OPTIONS))
    features, meaning, parts, context = [
        _listed(key, options.pop(key, ())) for key in PHRASE_OPTIONS
    ]
    choices = [_choices(part) for part in parts]
    allowance.spend(prod(map(len, choices)) * (100 + 20 * len(parts)))
    rest = [
        item for pair in {"disable-automatic-footprints": "t", **options}.items() for item in pair
    ]
    for i, wording in enumerate(product(*choices), 1):
        body = _body(Var(f"{name}-unit"), features, meaning, wording, context, characters)
        yield ("def-fcg-cxn", name if i == 1 else f"{name}-{i}", body, *rest)


def _listed(key: str, value: Term) -> Form:
    if type(value) is not tuple:
        raise FormError(f":{key} must be a list, not {brief(value)}")
    return value


def _choices(part: Term) -> tuple[Term, ...]:
    alternatives = part[1:] if type(part) is tuple and part[:1] == ("one-of",) else (part,)
    for item in alternatives or (part,):
        if type(item) is not Text and not (type(item) is tuple and item and type(item[0]) is Var):
            message = f'expected "words", (?unit FEATURE...) or (one-of ...), found {brief(item)}'
            raise FormError(message, part)
    return alternatives


def _locks(unit: Form) -> tuple[Form, Form]:
    """Features serve in both locks unless `--` says otherwise."""
    if "--" in unit:
        return unit[1 : unit.index("--")], unit[unit.index("--") + 1 :]
    return unit[1:], unit[1:]


def _body(
    phrase: Var, features: Form, meaning: Form, wording: Form, context: Form, characters: bool
) -> Term:
    edges: list[tuple[Var, Var]] = []
    strings: list[Term] = []
    constituents: list[Form] = []
    for part in wording:
        start = edges[-1][1] if edges and characters else None
        if type(part) is Text and characters:
            if part.value:
                edges.append((start or Var("start"), Var(f"edge-{len(edges) + 1}")))
                strings.append(("sequence", part, *edges[-1]))
            continue
        if type(part) is Text:
            for word in part.value.split():
                token = Var(f"word-{len(strings) + 1}")
                strings.append(("string", token, Text(word)))
                edges.append((token, token))
            continue
        assert type(part) is tuple and type(part[0]) is Var
        name, (formulation, comprehension) = part[0], _locks(part)
        left, right = start or Var(f"{name.name}-left"), Var(f"{name.name}-right")
        edges.append((left, right))
        constituents.append(
            (
                name,
                *formulation,
                _FREE,
                "--",
                *comprehension,
                _FREE,
                ("left", left),
                ("right", right),
            )
        )
    if not edges:
        raise FormError("a phrase needs at least one word or constituent in its :form")
    others = []
    for unit in context:
        if type(unit) is not tuple or not unit:
            raise FormError(
                f"expected a unit such as (?name FEATURE...), found {brief(unit)}", context
            )
        others.append((unit[0], *_locks(unit)[0], "--", *_locks(unit)[1]))

    meets = [] if characters else [("meets", a[1], b[0]) for a, b in pairwise(edges)]
    form = (*strings, *meets)
    names = tuple([unit[0] for unit in constituents])
    subunits = [("subunits", names)] if names else []
    return (
        (phrase, *features, ("left", edges[0][0]), ("right", edges[-1][1]), *subunits),
        *((name, _TAKEN) for name in names),
        "<-",
        *constituents,
        *others,
        (phrase, *_hash("meaning", meaning), "--", *_hash("form", form)),
    )


def _hash(feature: str, predicates: Term) -> list[Term]:
    return [(HASH, feature, predicates)] if predicates else []
