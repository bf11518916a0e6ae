"""`def-phrase`: a construction written as its words and constituents, in order.

>>> from dsl.reader import read
>>> (phrase,) = read('(def-phrase a :meaning ((one ?x)) :form ("a" (?n (args (?x)))))')
>>> ((_, _, body, *_),) = expand_phrase(phrase, Allowance())
>>> print(*map(show, body), sep="\\n")
(?a-unit (left ?word-1) (right ?n-right) (subunits (?n)))
(?n (footprints (constituent)))
<-
(?n (args (?x)) (footprints (not constituent)) --
    (args (?x)) (footprints (not constituent)) (left ?n-left) (right ?n-right))
(?a-unit (hash meaning ((one ?x))) -- (hash form ((string ?word-1 "a") (meets ?word-1 ?n-left))))

It stands for one `def-fcg-cxn` for each choice. The phrase is a new unit that knows its `left` and
`right` words; each constituent becomes one of its subunits, and of no other phrase.
On character form the parts share their edges, and nothing comes between them, not even a space.

A phrase with a gap is two such units, so that each has one span and the chart still applies:

    :features ((cat verb)) :form ("ruft" ... "an")

    "ruft"    (discontinuous (continued-by "an") (cat verb))
    "an"      (continuation +) (continues "an")

The first has the meaning. Its features are nested, where only a phrase that also takes the second,
with `(rest-of ?verb)`, looks for them. The link between the two holds their shared variables.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple, cast
from zlib import crc32

from dsl.language.constructions import OPTIONS
from dsl.language.forms import Form, FormError, brief, read_options
from dsl.language.one_of import check_count, choose, has_choice
from dsl.language.templates import Allowance
from dsl.language.word_order import GAP, is_constituent, is_plain, is_rest, listed, locks, wordings
from fcg import FeatureType
from fcg.construction import HASH
from fcg.logic import Term, Text, Var, show, variables
from fcg.settings import DEFAULT_FEATURE_TYPES

PHRASE_OPTIONS = ("features", "meaning", "form", "context", "constituents")
CONTINUED, CONTINUES = "continued-by", "continues"
_FREE = ("footprints", ("not", "constituent"))
_TAKEN = ("footprints", ("constituent",))
_NEVER_NESTED = ("left", "right", "footprints", HASH)


class PhraseVariant(NamedTuple):
    body: Form  # of a `def-fcg-cxn`
    choice: str  # what was chosen for it, in words
    options: Form
    rest: Form | None  # the `def-fcg-cxn` for what comes after its gap


def expand_phrase(form: Form, allowance: Allowance, characters: bool = False) -> list[Form]:
    """The `def-fcg-cxn` forms of a phrase that a program wrote, with the default feature types."""
    phrases = read_phrase(form, allowance, characters, DEFAULT_FEATURE_TYPES)
    return [*numbered(str(form[1]), phrases), *continuations(phrases)]


def numbered(name: str, phrases: list[PhraseVariant]) -> list[Form]:
    return [
        ("def-fcg-cxn", name if i == 1 else f"{name}-{i}", phrase.body, *phrase.options)
        for i, phrase in enumerate(phrases, 1)
    ]


def continuations(phrases: list[PhraseVariant]) -> list[Form]:
    return list(dict.fromkeys([phrase.rest for phrase in phrases if phrase.rest]))


def read_phrase(
    form: Form, allowance: Allowance, characters: bool, types: Mapping[str, FeatureType]
) -> list[PhraseVariant]:
    """The phrase for each wording and choice of values."""
    if len(form) < 2 or type(form[1]) is not str:
        raise FormError("expected (def-phrase NAME :features (...) :meaning (...) :form (...))")
    name, options = form[1], read_options(form[2:], (*PHRASE_OPTIONS, *OPTIONS))
    features, meaning, parts, context, constituents = [
        listed(key, options.pop(key, ())) for key in PHRASE_OPTIONS
    ]
    for unit in context:
        if type(unit) is not tuple or not unit:
            message = f"expected a unit such as (?name FEATURE...), found {brief(unit)}"
            raise FormError(message, context)
    options = {"disable-automatic-footprints": "t", **options}
    unit = Var(f"{name}-unit")
    words_only = {*map(type, parts)} == {Text} and not (context or constituents)
    if words_only and not has_choice(features) and (blocks := _blocks(parts, characters)):
        allowance.spend(100 + 20 * len(parts))  # most of a lexicon is such entries
        body = _body(unit, features, meaning, blocks[0], (), characters)
        return [PhraseVariant(body, "", _flat(options), None)]

    # A plain list of wordings may pass the limit on variants, as far as the allowance reaches.
    spare = is_plain(parts) * allowance.left // 120
    rows = wordings(parts, constituents, lambda count: check_count(name, count, spare))
    drafts = []  # each wording as a list of units, which is what `choose` takes
    for row in rows:
        head = (unit, *features, *row.features), (row.scores, ("meaning", meaning + row.meaning))
        drafts.append(((*head, *context, *row.parts), str(row) if len(rows) > 1 else ""))
    phrases = []
    for draft, choice in choose(name, drafts, types):
        allowance.spend(60 + 20 * len(draft))
        (_, *own), (scores, (_, meant)), *units = cast("Any", draft)
        given, others = tuple(own), tuple(units[: len(context)])
        blocks, rest = _blocks(tuple(units[len(context) :]), characters), None
        if len(blocks) == 2:
            before = given, meant, blocks[0], others
            link, rest = _rest(name, blocks[1], before, options, characters)
            given = _discontinuous(given, link)
        if blocks:
            body = _as_declared(
                _body(unit, given, meant, blocks[0], others, characters), constituents
            )
            scored = options | {"score": scores[-1]} if scores else options
            phrases.append(PhraseVariant(body, choice, _flat(scored), rest))
    if not phrases:
        raise FormError("a phrase needs at least one word or constituent in its :form")
    return phrases


def _as_declared(body: Form, constituents: Form) -> Form:
    """Puts the units in their declared order, so that all wordings share one compiled shape."""
    if not constituents:
        return body
    places = {unit[0]: i for i, unit in enumerate(constituents) if is_constituent(unit)}

    def ordered(units: Form) -> list[Term]:
        return sorted(units, key=lambda u: places.get(u[0] if type(u) is tuple else u, len(places)))

    arrow = body.index("<-")
    return body[0], *ordered(body[1:arrow]), "<-", *ordered(body[arrow + 1 :])


def _flat(options: dict[str, Term]) -> Form:
    return tuple([item for pair in options.items() for item in pair])


def _blocks(parts: Form, characters: bool) -> list[Form]:
    """The stretches between gaps that are not empty, each part as a word or as a unit's locks."""
    split = {part[1] for part in parts if is_rest(part)}
    blocks: list[list[Term]] = [[]]
    for part in parts:
        if part == GAP:
            blocks.append([])
        elif type(part) is Text:
            blocks[-1] += [part] if (part.value if characters else part.value.split()) else []
        elif is_rest(part):
            name = Var(f"rest-of-{show(part[1])[1:]}")
            blocks[-1].append((name, ("continuation", "+"), (CONTINUES, _link(part[1]))))
        elif is_constituent(part) and part[0] in split:
            one, other = (_discontinuous(lock, (_link(part[0]),)) for lock in locks(part))
            blocks[-1].append((part[0], *one, "--", *other))
        else:
            blocks[-1].append(part)
    found = [tuple(block) for block in blocks if block]
    if len(found) > 2:
        raise FormError(f"a phrase can have one gap, {GAP}, and no more")
    return found


def _link(constituent: Term) -> Var:
    return Var(f"{show(constituent)[1:]}-continuation")


def _discontinuous(features: Form, link: Form) -> Form:
    """Nests the features of a first piece, so that ordinary phrases do not take it."""
    outer = [f for f in features if type(f) is not tuple or not f or f[0] in _NEVER_NESTED]
    inner = [feature for feature in features if feature not in outer]
    return ("discontinuous", (CONTINUED, *link), *inner), *outer


def _rest(
    name: str, block: Form, others: Form, options: dict[str, Term], characters: bool
) -> tuple[Form, Form | None]:
    """The link to what comes after a gap, and the construction for that, if it needs one.

    For words alone the link is their text, so all verbs with one particle share a construction.
    """
    match block:
        case ((_, ("continuation", "+"), (feature, Var() as link)),) if feature == CONTINUES:
            return (link,), None  # the gap is only handed on
    kept = {k: v for k, v in options.items() if k not in ("score", "attributes", "description")}
    words = [part.value for part in block if type(part) is Text]
    if len(words) == len(block):
        text = ("" if characters else " ").join(words)
        sets = f" in {show(kept['cxn-set'])}" if "cxn-set" in kept else ""
        name, spelled = GAP + "-".join(text.lower().split()), (Text(text + sets),)
        return spelled, _continuation(name, spelled, block, kept, characters)
    shared = [variable for variable in variables(block) if variable in variables(others)]
    key = Text(f"{name} {crc32(repr((block, shared, kept)).encode('utf-8', 'replace')):08x}")
    bundle: Form = ("key", key), *[(f"shared-{i}", x) for i, x in enumerate(shared, 1)]
    return bundle, _continuation(name + GAP, bundle, block, kept, characters)


def _continuation(
    name: str, link: Form, block: Form, options: dict[str, Term], characters: bool
) -> Form:
    """The construction for a second piece. It scores 0, so that the phrase counts only once."""
    features = ("continuation", "+"), (CONTINUES, *link)
    body = _body(Var("continuation"), features, (), block, (), characters)
    return "def-fcg-cxn", name, body, *_flat(options), "score", 0


def _body(
    phrase: Var, features: Form, meaning: Form, parts: Form, context: Form, characters: bool
) -> Form:
    """The units of the `def-fcg-cxn` for one row of words and constituents."""
    edges: list[tuple[Var, Var]] = []
    strings: list[Term] = []
    constituents: list[Form] = []
    for part in parts:
        start = edges[-1][1] if edges and characters else None
        if type(part) is Text and characters:
            edges.append((start or Var("start"), Var(f"edge-{len(edges) + 1}")))
            strings.append(("sequence", part, *edges[-1]))
        elif type(part) is Text:
            for word in part.value.split():
                token = Var(f"word-{len(strings) + 1}")
                strings.append(("string", token, Text(word)))
                edges.append((token, token))
        else:
            assert type(part) is tuple and type(part[0]) is Var
            name, (formulation, comprehension) = part[0], locks(part)
            left, right = start or Var(f"{name.name}-left"), Var(f"{name.name}-right")
            edges.append((left, right))
            located = (*comprehension, _FREE, ("left", left), ("right", right))
            constituents.append((name, *formulation, _FREE, "--", *located))
    others = [(u[0], *locks(u)[0], "--", *locks(u)[1]) for u in context if type(u) is tuple]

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
