"""What a construction's attributes say about teaching it: weight, vocabulary and violations."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn, TypeAlias, cast

from fcg import Construction, Grammar, GrammarError
from fcg.construction import HASH
from fcg.logic import Term, Text, show

# A symbol is a lemma, which is inflected where it stands for a verb. A `Text` is used as it is.
Filler: TypeAlias = str
# Some slots, and the rows of fillers that they may take together.
Choice: TypeAlias = tuple[tuple[str, ...], list[tuple[Filler, ...]]]

NONE = "none"  # the route of a sentence that has none of the constructions
ATTRIBUTES = ("weight", "vocabulary", "violations", "variant-of")


class Edit(NamedTuple):
    operation: str
    slots: tuple[str, ...]
    fillers: tuple[Filler, ...] = ()


class Violation(NamedTuple):
    name: str
    edits: tuple[Edit, ...]
    repair: tuple[Edit, ...]  # these turn the violation into the good sentence of its pair


@dataclass(frozen=True)
class Entry:
    name: str
    construction: str  # the one that it is a variant of, or its own name
    frame: str
    roles: tuple[str, ...]
    slots: tuple[str, ...]
    weight: float
    vocabulary: tuple[tuple[Choice, ...], ...]
    violations: tuple[Violation, ...]

    def verb_lists(self) -> list[list[str]]:
        """The lemmas that fill the verb's slot, in each scene and in each violation."""
        lists = [
            [row[slots.index("verb")] for row in rows]
            for scene in self.vocabulary
            for slots, rows in scene
            if "verb" in slots
        ]
        for violation in self.violations:
            lists += [list(e.fillers) for e in violation.edits if e[:2] == ("replace", ("verb",))]
        return [[plain(verb).lower() for verb in verbs] for verbs in lists]


def plain(filler: Filler) -> str:
    return filler.value if isinstance(filler, Text) else filler


def is_word_class(grammar: Grammar, name: str) -> bool:
    return ("word-class",) in grammar.networks.get(name, ())


def read_entries(grammar: Grammar) -> dict[str, Entry]:
    """The constructions that give a word `slots`, by name."""
    entries = {}
    for cxn in grammar:
        features = {f[0]: f[1] for unit in cxn.contributing for f in unit.features if len(f) == 2}
        if "slots" in features:
            entries[cxn.name] = _Reader(grammar, cxn, features["slots"]).entry()
    if not entries:
        raise GrammarError(
            f"{grammar.name} has no entry made with the template `argument-structure`"
        )
    for entry in entries.values():
        main = entries.get(entry.construction)
        if main is None or main.construction != main.name:
            message = f"{entry.name} is a variant of {entry.construction}, which is no main entry"
            raise GrammarError(message, grammar[entry.name].position)
    return entries


class _Reader:
    def __init__(self, grammar: Grammar, cxn: Construction, slots: Term) -> None:
        self._grammar, self._cxn = grammar, cxn
        self._slots: tuple[Any, ...] = tuple(slot[0] for slot in self._list(slots, "slots"))

    def entry(self) -> Entry:
        cxn, attributes = self._cxn, cast(Any, self._cxn.attributes)
        for key in attributes:
            if close := get_close_matches(key, ATTRIBUTES, 1, 0.8) * (key not in ATTRIBUTES):
                self._fail(f"unknown attribute :{key}; did you mean :{close[0]}?")
        weight = attributes.get("weight", 0.1)
        if not isinstance(weight, int | float) or weight <= 0:
            self._fail(f":weight must be a number above 0, not {show(weight)}")
        if cxn.name == NONE:
            self._fail("this name is kept for sentences that have no construction")
        meaning = [
            predicate
            for unit in cxn.conditional
            for feature in unit.formulation_lock
            if feature[:2] == (HASH, "meaning")
            for predicate in cast(Any, feature[2])
        ]
        if not meaning:
            self._fail("it has no frame")
        scenes = self._list(attributes.get("vocabulary", ()), ":vocabulary")
        violations = self._list(attributes.get("violations", ()), ":violations")
        self._slot("verb")
        return Entry(
            cxn.name,
            attributes.get("variant-of", cxn.name),
            meaning[0][0],
            tuple(self._slot(predicate[0]) for predicate in meaning[1:]),
            self._slots,
            float(weight),
            tuple(tuple(map(self._choice, self._list(scene, "a scene"))) for scene in scenes),
            tuple(map(self._violation, violations)),
        )

    def _fail(self, message: str) -> NoReturn:
        raise GrammarError(f"{self._cxn.name}: {message}", self._cxn.position)

    def _list(self, term: Term, what: str) -> tuple[Any, ...]:
        if type(term) is not tuple or not all(type(item) is tuple and item for item in term):
            self._fail(f"{what} must be a list of lists, not {show(term)}")
        return term

    def _slot(self, name: Term) -> str:
        if name not in self._slots:
            self._fail(f"{show(name)} is not one of its slots: {', '.join(self._slots)}")
        return str(name)

    def _rows(self, items: Any, width: int) -> list[tuple[Filler, ...]]:
        """Fillers, with the names of word classes and of lists of phrases spelled out."""
        grammar, found = self._grammar, []
        for item in items:
            if type(item) is not str:
                found.append(item)
            elif is_word_class(grammar, item):
                found += grammar.categories.neighbours(item)
            elif item in grammar.networks:
                found += [phrase for listed in grammar.networks[item] for phrase in listed[1:]]
            else:
                self._fail(f'{item} is no word class or list of phrases; a word is "{item}"')
        rows = [row if type(row) is tuple else (row,) for row in found]
        if not rows or any(len(r) != width or not all(isinstance(x, str) for x in r) for r in rows):
            self._fail(f"expected fillers for {width} slot(s), found {show(tuple(items))}")
        return rows

    def _choice(self, choice: Any) -> Choice:
        slots = tuple(map(self._slot, choice[0] if type(choice[0]) is tuple else choice[:1]))
        return slots, self._rows(choice[1:], len(slots))

    def _violation(self, form: Any) -> Violation:
        steps = self._list(form[1:], f"the edits of {show(form[0])}")
        edits = tuple(self._edit(step) for step in steps if step[0] != "repair")
        if type(form[0]) is not str or all(edit.operation == "if" for edit in edits):
            self._fail(f"expected a violation such as (no-theme (drop theme)), found {show(form)}")
        repair = [self._edit(edit) for step in steps if step[0] == "repair" for edit in step[1:]]
        return Violation(form[0], edits, tuple(repair))

    def _edit(self, form: Any) -> Edit:
        match form:
            case ("if" | "replace" as operation, slot, *items):
                fillers = tuple(row[0] for row in self._rows(items, 1))
                return Edit(operation, (self._slot(slot),), fillers)
            case ("insert", Text() as text, slot):
                return Edit("insert", (self._slot(slot),), (text,))
            case ("drop", _) | ("swap", _, _):
                return Edit(form[0], tuple(map(self._slot, form[1:])))
        self._fail(
            f"{show(form)} is no edit; there are (replace SLOT FILLER...), (drop SLOT),"
            ' (swap SLOT SLOT), (insert "TEXT" SLOT) and (if SLOT FILLER...)'
        )
