"""Learned constructions as plain data, and as the grammar and the text that they stand for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import dsl
from dsl.language.configuration import configuration
from dsl.language.constructions import read_construction
from dsl.language.phrases import expand_phrase
from dsl.language.templates import Allowance
from dsl.writer import header, wrap
from fcg import Construction, Grammar, Settings
from fcg.logic import Real, Term, Text, Var, rename, show
from games.induction.rules import ALSO, IS, Part, Rule, canonical, label_of, variable

Link: TypeAlias = tuple[str, str]  # a role and a category

TOP = "utterance"  # the role that a whole utterance fills
LOOSE = "comprehension-only"  # the set of loose constructions
WEAK = -8.0  # only a link that was never heard weighs less
REPAIRS = (("near-spelling", 20.0), ("skip-word", 30.0), ("guess-word", 32.0))


class Entry(NamedTuple):
    """A construction. It fills each slot whose role is its category, or is linked to that."""

    name: str
    rule: Rule
    category: str
    roles: tuple[str, ...] = ()  # of its slots
    score: float = 0.0
    uses: int = 0
    example: str = ""  # an utterance that it was learned from
    loose: bool = False  # it serves comprehension alone


def settings_for(base: Settings) -> Settings:
    """The settings of a learned grammar, which reads text and names its world as `base` does."""
    goals = ("no-input-in-root", "connected-structure")
    return replace(
        base, ranking="weights", top=(("cat", TOP),), distinct_variables=True,
        repairs=base.repairs or REPAIRS, weak_links=WEAK,
        comprehension_goals=goals, formulation_goals=goals,
    )  # fmt: skip


@dataclass
class Inventory:
    entries: list[Entry]
    links: dict[Link, float]  # the weight of each category in each role
    settings: Settings = field(default_factory=lambda: settings_for(Settings()))
    name: str = "learned"

    def grammar(self) -> Grammar:
        """The grammar that `text` loads as."""
        characters = self.settings.form == "characters"
        grammar = Grammar(
            self.name, [_construction(e, characters) for e in self.entries], self.settings
        )
        grammar.extensions.read_meaning = dsl.Notation.of(self.settings).read_typed
        for (role, category), weight in self.links.items():
            grammar.categories.add(role, category)
            grammar.categories.link(role, category, round(weight, 3))
        return grammar

    def text(self) -> str:
        opening = header(Grammar(self.name), None, configuration(self.settings))
        return f"{opening})\n\n{self.body()}"

    def body(self) -> str:
        """Its constructions and links, without the settings."""
        characters = self.settings.form == "characters"
        parts = []
        for category, entries in groupby(self.entries, lambda entry: entry.category):
            parts.append(f";;; {category}")
            parts += [_shown(entry, characters) for entry in entries]
        parts.append(
            ";;; (link ROLE CATEGORY WEIGHT): how well the category fits a slot with the role"
        )
        for _, links in groupby(self.links.items(), lambda link: link[0][0]):
            lines = (show(("link", *names, Real(round(weight, 3)))) for names, weight in links)
            parts.append("\n".join(lines))
        return "\n\n".join(parts) + "\n"


@lru_cache(maxsize=20_000)
def _construction(entry: Entry, characters: bool) -> Construction:
    options = [item for pair in _options(entry, characters).items() for item in pair]
    (form,) = expand_phrase(("def-phrase", entry.name, *options), Allowance(), characters)
    return read_construction(form, True, None)


def _options(entry: Entry, characters: bool) -> dict[str, Term]:
    """Those of its `def-phrase`."""
    rule = entry.rule
    values = {p[1]: p[2] for p in rule.meaning if p[0] == IS and len(p) == 3 and type(p[1]) is Var}
    meaning = [
        p[2] if p[0] == IS else p for p in rule.meaning if p[0] != ALSO and (p[0] != IS or p[3:])
    ]
    form: list[Term] = []
    for is_word, parts in groupby(rule.form, lambda part: isinstance(part, str)):
        if is_word:
            form.append(Text(("" if characters else " ").join(map(str, parts))))
        else:
            form += [
                (Var(f"part-{i + 1}"), *_features(entry.roles[i], rule.slots[i]))
                for i in map(int, parts)
            ]
    options: dict[str, Term] = {
        "form": tuple(form),
        "meaning": tuple(meaning),
        "features": _features(entry.category, rule.args),
        "score": Real(round(entry.score, 3)),
        "cxn-set": LOOSE if entry.loose else (),
        "attributes": ("uses", entry.uses, "example", Text(entry.example)) if entry.uses else (),
    }
    names = _names(rule) | values
    return {key: rename(value, names) for key, value in options.items() if value != ()}


def _names(rule: Rule) -> dict[Var, Term]:
    """Where the world's types are known, they name the variables: `?set`, `?set-b`."""
    types = {variable(i): kind for i, kind in enumerate(rule.types)}
    for name in types:
        types[name] = next(
            (str(p[1]) for p in rule.meaning if p[:3:2] == ("bind", name)), types[name]
        )
    if not all(kind.isidentifier() and kind != "part" for kind in types.values()):
        return {}
    seen, names = Counter[str](), dict[Var, Term]()
    for name, kind in types.items():
        names[name] = Var(f"{kind}-{variable(seen[kind]).name}" if seen[kind] else kind)
        seen[kind] += 1
    return names


def _features(category: str, args: tuple[Var, ...]) -> tuple[Term, ...]:
    return (("cat", category), ("args", args))[: 1 + bool(args)]


def _shown(entry: Entry, characters: bool) -> str:
    lines = [f"(def-phrase {show(entry.name)}"]
    for key, value in _options(entry, characters).items():
        if key == "attributes":
            lines[-1] += f" :attributes (:uses {entry.uses} :example {show(Text(entry.example))})"
        elif type(value) is tuple:
            lines.append(wrap(f"  :{key} (", map(show, value), len(key) + 5) + ")")
        else:
            lines.append(f"  :{key} {show(value)}")
    return "\n".join(lines) + ")"


def entry_of(cxn: Construction) -> Entry | None:
    """The entry that a construction stands for, if it is a `def-phrase` like the learned ones."""

    def values(features: Iterable[Term]) -> dict[Term, Any]:
        return {f[-2]: f[-1] for f in features if type(f) is tuple and len(f) > 1}

    if not (cxn.contributing and cxn.conditional):
        return None
    own, whole = values(cxn.contributing[0].features), cxn.conditional[-1]
    slots = [values(unit.comprehension_lock) for unit in cxn.conditional[:-1]]
    if not all({"cat", "left", "right"} <= unit.keys() for unit in (own, *slots)):
        return None
    # From the left edge of each part, the part and its right edge.
    parts: dict[Term, tuple[Part, Term]] = {x["left"]: (i, x["right"]) for i, x in enumerate(slots)}
    meets: dict[Term, Term] = {}
    for fact in values(whole.comprehension_lock).get("form", ()):
        match fact:
            case ("string", edge, Text() as word):
                parts[edge] = word.value, edge
            case ("sequence", Text() as word, left, right):
                parts[left] = word.value, right
            case ("meets", left, right):
                meets[left] = right
    form, edge = [], own["left"]
    while edge in parts:
        part, edge = parts.pop(edge)
        form.append(part)
        edge = meets.get(edge, edge)
    meaning = values(whole.formulation_lock).get("meaning", ())
    rows = [own.get("args", ()), *(slot.get("args", ()) for slot in slots)]
    if parts or not all(type(row) is tuple for row in (meaning, *rows)):
        return None
    labelled = [(label_of(p), [x for x in p if type(x) is Var]) for p in meaning]
    rule = canonical(form, labelled, rows[0], rows[1:], lambda _: "")
    uses, example = cxn.attributes.get("uses"), cxn.attributes.get("example")
    return Entry(
        cxn.name, rule, str(own["cat"]), tuple([str(slot["cat"]) for slot in slots]), cxn.score,
        uses if type(uses) is int else 0, example.value if type(example) is Text else "",
        cxn.sets == (LOOSE,),
    )  # fmt: skip
