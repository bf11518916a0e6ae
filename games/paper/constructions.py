"""The learner's words and patterns, and the constructions that they are in its grammar."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias, cast

from fcg import (
    ConditionalUnit,
    Construction,
    ContributingUnit,
    FeatureType,
    Grammar,
    InputError,
    Settings,
)
from fcg.construction import HASH, Feature
from fcg.logic import Term, Text, Var
from irl import Ontology, ProgramError
from irl.trees import Evaluator, Tree, to_network, to_trees

LEXICAL, ITEM_BASED, HOLOPHRASE = KINDS = "lexical", "item-based", "holophrase"
FORMAT = 1
# Patterns with slots wait for the words, so that each is matched once and not after every word.
SETS = ("lex", "cxn")

# A word, or a slot as the one-element tuple of the role that its filler must have.
SentenceForm: TypeAlias = tuple[str | tuple[str], ...]


def slot(index: int) -> Var:
    return Var("xyzuvw"[index] if index < 6 else f"x{index + 1}")


def slots_of(shape: SentenceForm) -> list[Var]:
    return [slot(i) for i in range(sum(type(item) is tuple for item in shape))]


@dataclass(eq=False)
class Word:
    """`role` is the type under which primitives take its entity. A `fixed` word never changes."""

    name: str
    form: str
    entity: Hashable
    role: str
    fixed: bool = False
    kind = LEXICAL

    @property
    def category(self) -> str:
        return self.name.removesuffix("-cxn") + "-word"


@dataclass(eq=False)
class SentencePattern:
    """An item-based construction or, if it has no slots, a holophrase."""

    name: str
    shape: SentenceForm
    program: Tree
    ontology: Ontology = field(repr=False)

    @cached_property
    def places(self) -> list[int]:
        return [i for i, item in enumerate(self.shape) if type(item) is tuple]

    @cached_property
    def slots(self) -> list[Var]:
        return slots_of(self.shape)

    @cached_property
    def categories(self) -> list[str]:
        return [f"{self.name.removesuffix('-cxn')}/{variable.name}" for variable in self.slots]

    @cached_property
    def evaluate(self) -> Evaluator:
        return Evaluator([self.program], self.ontology, self.slots)

    @property
    def kind(self) -> str:
        return ITEM_BASED if self.places else HOLOPHRASE

    @cached_property
    def type(self) -> str:
        return self.ontology.primitives[self.program[0]].types[0]

    def value(self, scene: Any, entities: Sequence[Hashable]) -> Any:
        known = self.ontology.entities
        return self.evaluate(scene, [known[entity].value for entity in entities])[0]


class Analysis(NamedTuple):
    """A pattern with a word for each slot. In a partial analysis, None marks an unknown word."""

    pattern: SentencePattern
    words: tuple[Any, ...]

    @property
    def parts(self) -> list[Word | SentencePattern]:
        return [self.pattern, *dict.fromkeys(filter(None, self.words))]

    def value(self, scene: Any) -> Any:
        return self.pattern.value(scene, [word.entity for word in self.words])


def sets_of(part: Word | SentencePattern) -> tuple[str, ...]:
    return SETS[1:] if part.kind == ITEM_BASED else SETS[:1]


def settings_like(other: Settings, world: str) -> Settings:
    """A learner's settings. It shares with its tutor only how text is split into words."""
    sets = dict.fromkeys(["args", "category"], FeatureType("set"))
    return replace(
        Settings(fold_case=other.fold_case, punctuation=other.punctuation, end_mark=other.end_mark),
        feature_types={**Settings().feature_types, **sets},
        comprehension_goals=("no-strings-in-root", "connected-structure"),
        formulation_goals=("no-meaning-in-root", "connected-structure"),
        distinct_variables=True,
        sets="onward",
        comprehension_order=SETS,
        formulation_order=SETS,
        world=world,
    )


def _construction(
    item: Word | SentencePattern,
    features: tuple[Feature, ...],
    units: Sequence[ConditionalUnit],
    origin: Mapping[str, Any],
) -> Construction:
    return Construction(
        item.name,
        (ContributingUnit(units[-1].name, features),) if features else (),
        tuple(units),
        sets=sets_of(item),
        automatic_footprints=False,  # each uses up input, so none can apply twice
        attributes={"kind": item.kind, **origin},
    )


def _hashed(name: Var, meaning: Sequence[Any], form: Sequence[Term]) -> ConditionalUnit:
    return ConditionalUnit(
        name, ((HASH, "meaning", tuple(meaning)),), ((HASH, "form", tuple(form)),)
    )


def lexical(word: Word, ontology: Ontology, origin: Mapping[str, Any]) -> Construction:
    unit, value = Var("word"), Var(kind := ontology.entities[word.entity].type)
    features = ("args", (value,)), ("role", word.role), ("category", (word.category,))
    own = _hashed(unit, [("bind", kind, value, word.entity)], [("string", unit, Text(word.form))])
    return _construction(word, features, [own], origin)


def item_based(
    pattern: SentencePattern, unordered: Sequence[Var], origin: Mapping[str, Any]
) -> Construction:
    """The `unordered` slots feed steps that commute. In formulation their links alone place the
    fillers, so that it does not matter in which order a meaning has those steps."""
    names = [Var(f"token-{i}") for i in range(1, len(pattern.shape) + 1)]
    units = []
    for place, variable, category in zip(
        pattern.places, pattern.slots, pattern.categories, strict=True
    ):
        names[place] = Var(f"{variable.name}-unit")
        link, args = ("category", (category,)), ("args", (variable,))
        heard: Any = ("role", pattern.shape[place][0]), args, link
        said = (link,) if variable in unordered else (link, args)
        units.append(ConditionalUnit(names[place], said, heard))
    pairs = zip(names, pattern.shape, strict=True)
    form = [
        *(("string", name, Text(item)) for name, item in pairs if type(item) is str),
        ("first", names[0]),
        *(("meets", *pair) for pair in pairwise(names)),
        ("last", names[-1]),
    ]
    own = _hashed(Var("question"), to_network(pattern.program, pattern.ontology), form)
    subunits = ("subunits", tuple([unit.name for unit in units]))
    return _construction(pattern, (subunits,) if units else (), [*units, own], origin)


def _role(features: Sequence[Any]) -> Any:
    return dict(features)["role"]


def parts_of(grammar: Grammar, ontology: Ontology) -> list[Word | SentencePattern]:
    """The words and patterns that a saved grammar was made from."""
    parts = []
    for cxn in grammar:
        if cxn.attributes.get("format", FORMAT) != FORMAT:
            raise InputError(f"{cxn.name} was learned by another version of Holophrase")
        try:
            parts.append(_read_back(cxn, ontology))
        except ProgramError as error:
            raise InputError(f"{cxn.name} is not about this world: {error}") from None
        except (KeyError, IndexError, ValueError, TypeError, AttributeError):
            raise InputError(
                f"a learner can go on only from a learned grammar, and {cxn.name} in"
                f" {grammar.name} is not a learned construction"
            ) from None
    return parts


def _read_back(cxn: Construction, ontology: Ontology) -> Word | SentencePattern:
    *units, own = cast(Any, cxn.conditional)
    meaning, form = own.formulation_lock[0][2], own.comprehension_lock[0][2]
    items: dict[Term, Any] = {p[1]: p[2].value for p in form if p[0] == "string"}
    (program,) = to_trees(meaning, ontology)
    if cxn.attributes["kind"] == LEXICAL:
        role = _role(cxn.contributing[0].features)
        fixed = "fixed" in cxn.attributes
        return Word(cxn.name, items[own.name], program, role, fixed)
    items |= {unit.name: (_role(unit.comprehension_lock),) for unit in units}
    order = [p[1] for p in form if p[0] == "first"] + [p[2] for p in form if p[0] == "meets"]
    return SentencePattern(cxn.name, tuple(map(items.__getitem__, order)), program, ontology)
