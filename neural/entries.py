"""What a construction's attributes say about teaching it: weight, vocabulary and violations.

An *entry* is a construction that the template `argument-structure` has made:

    (argument-structure conative (attempted-action target) (agent verb at target) ...
      :vocabulary (((agent people) (verb hitting-verb) (target "the door" "the box")))
      :violations ((wrong-preposition (replace at "of"))))

Its vocabulary is a list of *scenes*, here one, each with the fillers of every slot. A violation is
a list of edits. This module checks both, and replaces the names of classes by their members.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn, TypeAlias, cast

from fcg import Construction, Grammar, GrammarError
from fcg.construction import HASH
from fcg.logic import Term, Text, show
from neural.english import TAGS
from neural.fillers import FillerRow, Fillers, Member, plain

Classes: TypeAlias = Mapping[str, Mapping[str, Member]]  # the verbs that evidence puts in each

NONE = "none"  # the route of a sentence that has none of the constructions
ATTRIBUTES = ("weight", "vocabulary", "violations", "variant-of")
TENSE = "tense"  # in a scene: the auxiliaries and the verb's Penn tag, as in "has been VBG"
ENOUGH = 20  # if evidence puts fewer verbs in a class, those that the grammar lists are kept too


class Edit(NamedTuple):
    operation: str
    slots: tuple[str, ...]
    fillers: Fillers = Fillers((), {})


class Violation(NamedTuple):
    name: str
    edits: tuple[Edit, ...]
    repair: tuple[Edit, ...]  # these turn the violation into the good sentence of its pair


@dataclass(frozen=True)
class ArgumentStructure:
    """What one entry says."""

    name: str
    construction: str  # the one that it is a variant of, or its own name
    frame: str
    roles: tuple[str, ...]
    slots: tuple[str, ...]
    weight: float
    vocabulary: tuple[tuple[Fillers, ...], ...]
    violations: tuple[Violation, ...]

    def verb_lists(self) -> list[list[str]]:
        """The lemmas that fill the verb's slot, in each scene and in each violation."""
        edits = [e for v in self.violations for e in v.edits if e.operation == "replace"]
        lists = [*(f for scene in self.vocabulary for f in scene), *(e.fillers for e in edits)]
        return [verbs for fillers in lists if (verbs := fillers.verbs())]


def is_word_class(grammar: Grammar, name: str) -> bool:
    return ("word-class",) in grammar.networks.get(name, ())


def read_entries(grammar: Grammar, classes: Classes) -> dict[str, ArgumentStructure]:
    """The constructions that give a word `slots`, by name."""
    entries = {}
    for cxn in grammar:
        features = {f[0]: f[1] for unit in cxn.contributing for f in unit.features if len(f) == 2}
        if "slots" in features:
            entries[cxn.name] = _EntryReader(grammar, classes, cxn, features["slots"]).entry()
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


class _EntryReader:
    def __init__(self, grammar: Grammar, classes: Classes, cxn: Construction, slots: Term) -> None:
        self._grammar, self._classes, self._cxn = grammar, classes, cxn
        self._slots: tuple[Any, ...] = tuple(slot[0] for slot in self._list(slots, "slots"))

    def entry(self) -> ArgumentStructure:
        cxn, attributes = self._cxn, cast(Any, self._cxn.attributes)
        for key in attributes:
            if key not in ATTRIBUTES and (close := get_close_matches(key, ATTRIBUTES, 1, 0.8)):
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
        return ArgumentStructure(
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

    def _fillers(self, slots: tuple[str, ...], items: Any) -> Fillers:
        rows: dict[FillerRow, Member] = {}
        for item in items:
            for filler, member in self._spelled_out(item):
                rows[filler if type(filler) is tuple else (filler,)] = member
        width = len(slots)
        fitting = (len(row) == width and all(isinstance(x, str) for x in row) for row in rows)
        if not items or not all(fitting):
            self._fail(f"expected fillers for {width} slot(s), found {show(tuple(items))}")
        if TENSE in slots and TENSE not in self._slots:
            for row in rows:
                self._check_tense(row[slots.index(TENSE)])
        return Fillers(slots, rows)

    def _check_tense(self, tense: str) -> None:
        if plain(tense).rpartition(" ")[2] not in TAGS:
            self._fail(f"the tense {show(tense)} must end in one of {', '.join(sorted(TAGS))}")

    def _spelled_out(self, item: Term) -> list[tuple[Any, Member]]:
        """The members of a class or of a list of phrases, or else the filler itself."""
        grammar = self._grammar
        if type(item) is not str:
            return [(item, Member())]
        if is_word_class(grammar, item) or f"evidence-for-{item}" in grammar.networks:
            found = self._classes.get(item, {})
            thin = len(found) < ENOUGH and is_word_class(grammar, item)
            listed = grammar.categories.neighbours(item) if thin else ()
            return [*((lemma, Member()) for lemma in listed), *found.items()]
        lists = [p[1:] for p in grammar.networks.get(item, ()) if p[0] == "phrases"]
        if not lists:
            self._fail(f'{item} is no word class or list of phrases; a word is "{item}"')
        return [(phrase, Member()) for phrases in lists for phrase in phrases]

    def _choice(self, choice: Any) -> Fillers:
        names = choice[0] if type(choice[0]) is tuple else choice[:1]
        return self._fillers(tuple(n if n == TENSE else self._slot(n) for n in names), choice[1:])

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
                return Edit(operation, (self._slot(slot),), self._fillers((slot,), items))
            case ("insert", Text() as text, slot):
                return Edit("insert", (self._slot(slot),), self._fillers(("",), [text]))
            case ("drop", _) | ("swap", _, _):
                return Edit(form[0], tuple(map(self._slot, form[1:])))
        self._fail(
            f"{show(form)} is no edit; there are (replace SLOT FILLER...), (drop SLOT),"
            ' (swap SLOT SLOT), (insert "TEXT" SLOT) and (if SLOT FILLER...)'
        )
