"""`:fcg-configurations`: the one table from Babel's keys, and ours, to `fcg.Settings`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from dsl.constructions import FormError, brief, number, suggestion, symbols, unquote
from dsl.notations import NOTATIONS, STYLES
from fcg import GOAL_TESTS, Settings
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
    },
    "queue-mode": {
        **{name: {"strategy": name} for name in ("depth-first", "breadth-first")},
        "greedy-best-first": {"strategy": "best-first"},
        "by-priority": {"strategy": "best-first"},
        "depth-first-avoid-duplicates": {"strategy": "depth-first"},
        "backtrack-over-grammatical-cxns-only": {"strategy": "depth-first"},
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
    "parse-order": ("comprehension_order", "symbols"),
    "production-order": ("formulation_order", "symbols"),
    "heuristics": ("heuristics", "symbols"),
    "weak-links": ("weak_links", "number"),
    "max-nr-of-nodes": ("max_nodes", "count"),
    "max-search-depth": ("max_depth", "count"),
    "max-seconds": ("max_seconds", "number"),
}

# These steer Babel's machinery or its display, and change no result here.
ACCEPTED = (
    "render-mode",
    "hash-mode",
    "ignore-nil-hashes",
    "node-expansion-mode",
    "construction-inventory-processor-mode",
    "priority-mode",
    "heuristic-value-mode",
    "shuffle-cxns-before-application",
    "cxn-sets-with-sequential-application",
    "equivalent-meaning-mode",
    "create-initial-structure-mode",
    "use-meta-layer",
    "consolidate-repairs",
    "initial-categorial-link-weight",
    "draw-meaning-as-network",
    "form-predicates",
    "hide-features",
)
_NODE_TESTS = {
    "check-duplicate": None,
    "update-references": None,
    "update-references-dependency-grammar": None,
    "restrict-nr-of-nodes": "max_nodes",
    "restrict-search-depth": "max_depth",
}
_HEURISTICS = (
    "nr-of-applied-cxns",
    "nr-of-units-matched",
    "cxn-score",
    "cxn-sets",
    "prefer-local-bindings",
)
_WRITERS: dict[str, Callable[[Any], Term]] = {
    "flag": lambda on: "t" if on else (),
    "string": Text,
    "number": Real,
    "costs": lambda costs: tuple([(name, Real(cost)) for name, cost in costs]),
}
KEYS = (*MODES, *VALUES, *ACCEPTED, "node-tests", "holophrase-format")


def read_configuration(entries: Term, warn: Warn, lisp: bool = False) -> dict[str, Any]:
    """The fields of `Settings` that the entries give. In `lisp`, unknown goal tests are Lisp's."""
    fields: dict[str, Any] = {}
    node_tests = None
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
        try:
            if key == "node-tests":
                node_tests = _names(
                    value, tuple(_NODE_TESTS), "node test", "it is ignored", entry, warn
                )
            else:
                fields.update(_read_entry(key, value, entry, warn, lisp))
        except FormError as error:
            raise FormError(error.message, entry) from None
    for test, field in _NODE_TESTS.items():
        if field and node_tests is not None and test not in node_tests:
            fields.pop(field, None)  # in Babel a limit holds only through its node test
    return fields


def _read_entry(key: Term, value: Term, entry: Term, warn: Warn, lisp: bool) -> Mapping[str, Any]:
    single = value[0] if type(value) is tuple and len(value) == 1 else value
    if key == "holophrase-format" and number(single, ":holophrase-format") > FORMAT:
        raise FormError(f"this file is in format {single}, which needs a newer Holophrase")
    if type(key) is str and key in MODES:
        if single not in MODES[key]:
            close = suggestion(single, MODES[key], ":")
            warn(f"unknown :{key} {brief(single)}, so the default is used{close}", entry)
        return MODES[key].get(single, {}) if type(single) is str else {}
    if type(key) is not str or key not in VALUES:
        if key not in KEYS:
            warn(f"unknown setting :{brief(key)} is ignored{suggestion(key, KEYS, ':')}", entry)
        return {}
    field, kind = VALUES[key]
    if key.endswith("goal-tests"):
        consequence = "it is left out" if lisp else "Python must supply it"
        names = _names(value, GOAL_TESTS, "goal test", consequence, entry, warn)
        return {field: tuple([name for name in names if name in GOAL_TESTS or not lisp])}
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
