"""`:fcg-configurations`: the one table from Babel's keys, and ours, to `fcg.Settings`.

>>> from dsl.reader import read
>>> fields = read_configuration(tuple(read("(:queue-mode . :depth-first) (:fold-case . t)")), print)
>>> fields
{'strategy': 'depth-first', 'fold_case': True}
>>> list(configuration(Settings(**fields)))
[('holophrase-format', 1), ('search-algorithm', 'depth-first'), ('fold-case', 't')]

Each key is in one of four tables: `MODES`, `VALUES`, `ACCEPTED` or `PARTLY`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from dsl.language.forms import FormError, brief, number, symbols, unquote
from dsl.notations import NOTATIONS, STYLES
from fcg import GOAL_TESTS, Settings
from fcg.errors import suggestion
from fcg.logic import Dotted, Real, Term, Text
from fcg.repairs.builtin import REPAIRS

FORMAT = 1
Warn = Callable[[str, Term], None]

_TOKENS = {"form": "tokens"}
_BY_SETS = ("cxn-sets", "cxn-sets-hashed", "hashed-cxn-sets")
_BY_LABEL = (
    "ordered-by-label",
    "ordered-by-label-and-score",
    "hashed-ordered-by-label",
    "hashed-scored-labeled",
    "ordered-by-label-hashed",
)
_UNORDERED = (
    "all-cxns",
    "all-cxns-except-incompatible-hashed-cxns",
    "hashed",
    "simple-queue",
    "scores",
    "hashed-simple-queue",
    "hashed-and-scored",
    "hashed-categorial-network",
)

# For a key with a fixed choice of values, the settings that each value stands for.
# The writer uses the first value that fits.
MODES: dict[str, dict[str, dict[str, Any]]] = {
    "de-render-mode": {
        "de-render-string-meets": {**_TOKENS, "order_facts": ()},
        "de-render-one-pole-meets-only": {**_TOKENS, "order_facts": ()},
        "de-render-in-one-pole-mode-meets-only": {**_TOKENS, "order_facts": ()},
        "de-render-with-scope": {**_TOKENS, "order_facts": ("sequence",)},
        "de-render-string-meets-precedes": {**_TOKENS, "order_facts": ("precedes", "sequence")},
        "de-render-string-meets-precedes-first": {
            **_TOKENS,
            "order_facts": ("precedes", "sequence", "first"),
        },
        "de-render-sequence-predicates": {"form": "characters"},
        "de-render-sequence": {"form": "characters"},
    },
    "form": {"tokens": _TOKENS, "characters": {"form": "characters"}},
    "cxn-supplier-mode": {
        **{name: {"sets": "ignored"} for name in _UNORDERED},
        **{name: {"sets": "onward"} for name in _BY_SETS},
        **{name: {"sets": "exhaustive"} for name in _BY_LABEL},
    },
    "ranking": {name: {"ranking": name} for name in ("search", "weights")},
    "search-algorithm": {
        **{name: {"strategy": name} for name in ("best-first", "depth-first", "breadth-first")},
        "random": {"strategy": "depth-first"},
        "greedy": {"strategy": "greedy"},
    },
    "queue-mode": {
        **{name: {"strategy": name} for name in ("depth-first", "breadth-first")},
        "greedy-best-first": {"strategy": "best-first"},
        "by-priority": {"strategy": "best-first"},
        "depth-first-avoid-duplicates": {"strategy": "depth-first"},
        "backtrack-over-grammatical-cxns-only": {"strategy": "depth-first"},
        "best-first": {"strategy": "best-first"},
    },
    "category-linking-mode": {
        "neighbours": {"linking": "neighbours"},
        "neighbours-w-weight-above-0": {"linking": "positive-neighbours"},
        "path-exists": {"linking": "path"},
        "path-exists-ignore-transitive-closure": {"linking": "path"},
        "path-exists-w-weight-above-0": {"linking": "positive-path"},
        "categories-exist": {"linking": "any"},
    },
}

# For the other keys, the setting and the kind of its value.
VALUES = {
    "world": ("world", "symbol"),
    "notation": ("notation", "symbols"),
    "order-facts": ("order_facts", "symbols"),
    "form-predicates": ("scoped_facts", "symbols"),
    "update-boundaries-feature": ("span_feature", "symbol"),
    "lasting-order": ("lasting_order", "flag"),
    "fold-case": ("fold_case", "flag"),
    "language": ("language", "string"),
    "top": ("top", "features"),
    "repairs": ("repairs", "costs"),
    "punctuation": ("punctuation", "string"),
    "end-mark": ("end_mark", "string"),
    "input-features": ("input_features", "symbols"),
    "distinct-variables": ("distinct_variables", "flag"),
    "parse-goal-tests": ("comprehension_goals", "symbols"),
    "production-goal-tests": ("formulation_goals", "symbols"),
    "skip-unknown-goal-tests": ("skip_unknown_goals", "flag"),
    "parse-order": ("comprehension_order", "symbols"),
    "production-order": ("formulation_order", "symbols"),
    "heuristics": ("heuristics", "symbols"),
    "weak-links": ("weak_links", "number"),
    "max-nr-of-nodes": ("max_nodes", "count"),
    "max-search-depth": ("max_depth", "count"),
    "max-seconds": ("max_seconds", "number"),
}

# These steer Babel's machinery or its display, and change no result, whatever their value.
ACCEPTED = (
    "hash-mode",
    "use-meta-layer",
    "consolidate-repairs",
    "initial-categorial-link-weight",
    "ignore-transitive-closure",
    "draw-meaning-as-network",
    "hide-features",
    "root-mode",
    "show-meaning/utterance",
    "add-form-and-meaning-to-car",
    "equivalent-cxn-key",
    "equivalent-cxn-fn",
)
_OFF: tuple[Term, ...] = ((),)
_ORDER = "the first solution may be another than Babel's"
_MORE = "there may be solutions that Babel does not give"
# For these keys, the values that agree with what we do anyway, and what follows from any other.
PARTLY: dict[str, tuple[tuple[Term, ...], str]] = {
    "render-mode": (
        (
            *("generate-and-test", "render-sequences", "render-with-scope"),
            *("render-string-meets", "render-string-meets-precedes", "default", "no-shuffle"),
            *("render-in-root-mode", "render-in-one-pole-mode"),
        ),
        "words are put in order by their form predicates, unless Python renders them",
    ),
    "create-initial-structure-mode": (
        ("one-pole-mode", "root-mode"),
        "there is only root to start with, unless Python gives initial units",
    ),
    "construction-inventory-processor-mode": (("heuristic-search", "default"), _ORDER),
    "node-expansion-mode": (("full-expansion", "default", "multiple-cxns"), _ORDER),
    "priority-mode": (("nr-of-applied-cxns", "depth-first"), _ORDER),
    "heuristic-value-mode": (("sum-heuristics-and-parent",), _ORDER),
    "shuffle-cxns-before-application": (("t",), f"where constructions tie, {_ORDER}"),
    "sort-cxns-before-application": (_OFF, _ORDER),
    "cxn-sets-with-sequential-application": (_OFF, _MORE),
    "ignore-nil-hashes": (_OFF, _MORE),
    "equivalent-meaning-mode": (("unify-no-equalities",), "the default is used"),
    "update-categorial-links": (_OFF, "processing adds no links"),
    "replace-when-equivalent": (("t",), "a construction replaces one of the same name"),
}  # fmt: skip
# These are mapped onto the nearest strategy, which is not quite the same.
_APPROXIMATED = {"random": _ORDER, "backtrack-over-grammatical-cxns-only": _MORE}
_SPANS = {"span_feature": "subunits"}  # Babel's default, whatever the hierarchy features are
# Each node test with the settings that it implies, unless they are stated.
_NODE_TESTS: dict[str, dict[str, Any]] = {
    "check-duplicate": {},
    "update-boundaries": _SPANS,
    "update-references": _SPANS,
    "update-references-dependency-grammar": {**_SPANS, "lasting_order": True},
    "restrict-nr-of-nodes": {},
    "restrict-search-depth": {},
}
_LIMITS = {"restrict-nr-of-nodes": "max_nodes", "restrict-search-depth": "max_depth"}
_HEURISTICS = ("nr-of-applied-cxns", "nr-of-units-matched", "cxn-score", "cxn-sets")
_WRITERS: dict[str, Callable[[Any], Term]] = {
    "flag": lambda on: "t" if on else (),
    "string": Text,
    "number": Real,
    "costs": lambda costs: tuple([(name, Real(cost)) for name, cost in costs]),
}
KEYS = (*MODES, *VALUES, *ACCEPTED, *PARTLY, "node-tests", "holophrase-format")


def read_configuration(entries: Term, warn: Warn, lisp: bool = False) -> dict[str, Any]:
    """The fields of `Settings` that the entries give. In `lisp`, unknown goal tests are skipped."""
    fields: dict[str, Any] = {}
    node_tests = None
    implied: dict[str, Any] = {}
    entries = unquote(entries)
    for entry in entries if type(entries) is tuple else (entries,):
        if type(entry) is Dotted and len(entry.items) == 1:
            key, value = entry.items[0], entry.tail
        elif type(entry) is tuple and entry:
            key, value = entry[0], entry[1:]
        else:
            raise FormError(
                f"expected a setting such as (:key . value), found {brief(entry)}", entries
            )
        if key == "de-render-mode" and value in ("de-render-with-scope", ("de-render-with-scope",)):
            implied |= _SPANS
        try:
            if key == "node-tests":
                node_tests = _names(
                    value, tuple(_NODE_TESTS), "node test", "it is ignored", entry, warn
                )
            else:
                fields.update(_read_entry(key, value, entry, warn, lisp))
        except FormError as error:
            raise FormError(error.message, entry) from None
    for test, field in _LIMITS.items():
        if node_tests is not None and test not in node_tests:
            fields.pop(field, None)  # in Babel a limit holds only through its node test
    for test in node_tests or ():
        implied |= _NODE_TESTS.get(test, {})
    return implied | fields


def _read_entry(key: Term, value: Term, entry: Term, warn: Warn, lisp: bool) -> Mapping[str, Any]:
    single = value[0] if type(value) is tuple and len(value) == 1 else value
    if key == "holophrase-format" and number(single, ":holophrase-format") > FORMAT:
        raise FormError(f"this file is in format {single}, which needs a newer Holophrase")
    if type(key) is str and key in MODES:
        if single not in MODES[key]:
            close = suggestion(single, MODES[key], ":")
            warn(f"unknown :{key} {brief(single)}, so the default is used{close}", entry)
        elif type(single) is str and single in _APPROXIMATED:
            warn(f":{key} {single} is taken as depth-first, so {_APPROXIMATED[single]}", entry)
        return MODES[key].get(single, {}) if type(single) is str else {}
    if type(key) is str and key in PARTLY and single not in PARTLY[key][0]:
        warn(f":{key} {brief(single)} is not followed, so {PARTLY[key][1]}", entry)
    if type(key) is not str or key not in VALUES:
        if key not in KEYS:
            warn(f"unknown setting :{brief(key)} is ignored{suggestion(key, KEYS, ':')}", entry)
        return {}
    return _read_value(key, value, single, entry, warn, lisp)


def _read_value(
    key: str, value: Term, single: Term, entry: Term, warn: Warn, lisp: bool
) -> Mapping[str, Any]:
    """For a key in `VALUES`. `single` is the value without the list that may be around it."""
    field, kind = VALUES[key]
    if key.endswith("goal-tests"):
        consequence = (
            "it is left out unless Python supplies it" if lisp else "Python must supply it"
        )
        names = _names(value, GOAL_TESTS, "goal test", consequence, entry, warn)
        skips = lisp and not {*names} <= {*GOAL_TESTS}
        return {field: names} | ({"skip_unknown_goals": True} if skips else {})
    if key == "notation":
        known = (*NOTATIONS, *STYLES)
        names = _names(value, known, "notation", "it is ignored", entry, warn)
        return {field: tuple([name for name in names if name in known])}
    if key == "heuristics":
        return {field: _names(value, _HEURISTICS, "heuristic", "Python may supply it", entry, warn)}
    if kind == "symbols":
        return {field: symbols(value, f"the values of :{key}")}
    if kind == "features":
        if type(value) is not tuple or not all(type(x) is tuple and x for x in value):
            raise FormError(
                f"expected features, as in (:{key} (cat sentence)), found {brief(value)}"
            )
        return {field: value}
    if kind == "costs":
        return {field: _repairs(value, entry, warn)}
    if key == "language" and type(single) is str:
        return {field: single}
    if key == "update-boundaries-feature" and single == ():
        return {}
    if kind == "flag":
        return {field: single != ()}
    if kind in ("count", "number"):
        return {
            field: int(number(single, f":{key}")) if kind == "count" else number(single, f":{key}")
        }
    if type(single) is not (Text if kind == "string" else str):
        raise FormError(f":{key} takes a {kind}, not {brief(single)}")
    return {field: single.value if type(single) is Text else single}


def _repairs(value: Term, entry: Term, warn: Warn) -> tuple[tuple[str, float], ...]:
    costs = {}
    for item in value if type(value) is tuple else (value,):
        match item:
            case str():
                costs[item] = 1.0
            case (str() as name, cost) if number(cost, f"the cost of {name}") > 0:
                costs[name] = number(cost, name)
            case _:
                found = brief(item)
                raise FormError(
                    f"expected a repair and a cost above 0, as in (skip-word 2): {found}"
                )
    _names(tuple(costs), tuple(REPAIRS), "repair", "Python must supply it", entry, warn)
    return tuple(costs.items())


def _names(
    value: Term, known: tuple[str, ...], what: str, consequence: str, entry: Term, warn: Warn
) -> tuple[str, ...]:
    """A list of names, with a warning for each that is not `known`."""
    names = symbols(value, f"{what}s")
    for name in names:
        if name not in known:
            close = suggestion(name, known, ":")
            warn(f"the {what} :{name} is not built in, so {consequence}{close}", entry)
    return names


def choices(key: str) -> tuple[str, ...]:
    """The built-in values of a setting."""
    if key.endswith("goal-tests"):
        return GOAL_TESTS
    listed = {"heuristics": _HEURISTICS, "node-tests": _NODE_TESTS, "repairs": REPAIRS}
    return tuple({**MODES, **listed, "notation": (*NOTATIONS, *STYLES)}.get(key, ()))


def mode(key: str, settings: Settings) -> str | None:
    """The first value of a key that stands for these settings."""
    fits = (v for v, fields in MODES[key].items() if fields.items() <= vars(settings).items())
    return next(fits, None)


def configuration(settings: Settings) -> Iterator[tuple[str, Term]]:
    """The keys and values that give these settings, leaving out what is the default."""
    default = Settings()
    yield "holophrase-format", FORMAT
    for key in (
        "form",
        "cxn-supplier-mode",
        "ranking",
        "search-algorithm",
        "category-linking-mode",
    ):
        if (value := mode(key, settings)) and value != mode(key, default):
            yield key, value
    for key, (field, kind) in VALUES.items():
        if (value := getattr(settings, field)) != getattr(default, field):
            yield key, _WRITERS[kind](value) if kind in _WRITERS else value
