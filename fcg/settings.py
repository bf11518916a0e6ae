"""What a grammar says about how it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from fcg.categories import Linking
from fcg.construction import Feature, FeatureType

ESSENTIAL_FEATURE_TYPES = {
    "form": FeatureType("set-of-predicates"),
    "meaning": FeatureType("set-of-predicates"),
    "footprints": FeatureType("set"),
}
DEFAULT_FEATURE_TYPES = {
    **ESSENTIAL_FEATURE_TYPES,
    **dict.fromkeys(["args", "form-args", "meaning-args", "boundaries"], FeatureType("sequence")),
    "subunits": FeatureType("set"),
}
DEFAULT_GOAL_TESTS = ("no-applicable-cxns", "no-input-in-root")


class FeatureTypes(dict[str, FeatureType]):
    """Types by the names of features. They are never changed, so they can be a key in a cache."""

    __hash__ = object.__hash__  # type: ignore[assignment]


class Scoping(NamedTuple):
    """The settings that `fcg.form.scope` reads."""

    hierarchy: Sequence[str] = ("subunits",)
    span_feature: str | None = None
    lasting: bool = False
    kinds: Sequence[str] | None = None

    @property
    def features(self) -> list[str]:
        """All those on which a span may depend."""
        return [*self.hierarchy, *filter(None, [self.span_feature])]


@dataclass(frozen=True)
class Settings:
    feature_types: Mapping[str, FeatureType] = field(default_factory=DEFAULT_FEATURE_TYPES.copy)
    hierarchy_features: tuple[str, ...] = ("subunits",)

    # Left as None, both follow from the predicates that the constructions use.
    form: Literal["tokens", "characters"] | None = None
    order_facts: tuple[str, ...] | None = None
    # Scoped form. A word spans the units under `span_feature`, or else its children. With
    # `lasting_order`, the order between two words still holds once their spans have grown.
    span_feature: str | None = None
    lasting_order: bool = False
    scoped_facts: tuple[str, ...] | None = None  # the kinds that exist, if not all do
    fold_case: bool = False
    language: str = ""  # a tag such as "tr", for its case and its spacing
    punctuation: str = ""
    end_mark: str = ""
    input_features: tuple[str, ...] = ()  # of the units in an initial structure from Python

    comprehension_goals: tuple[str, ...] = DEFAULT_GOAL_TESTS
    formulation_goals: tuple[str, ...] = DEFAULT_GOAL_TESTS
    skip_unknown_goals: bool = False  # ignore a goal test that Python has not supplied
    top: tuple[Feature, ...] = ()  # if given, there must be one top unit, and it must match these
    # The variables of a meaning to formulate. If None, they stay distinct but may take constants.
    # If True, they take no constants either. If False, two of them may be equated.
    distinct_variables: bool | None = None

    # "onward" may leave a set at any time; "exhaustive" only when nothing in it applies.
    sets: Literal["ignored", "onward", "exhaustive"] = "ignored"
    comprehension_order: tuple[str, ...] = ("morph", "lex", "cxn")
    formulation_order: tuple[str, ...] = ("lex", "cxn", "morph")

    ranking: Literal["search", "weights"] = "search"
    strategy: Literal["best-first", "depth-first", "breadth-first", "greedy"] = "best-first"
    heuristics: tuple[str, ...] = ("nr-of-applied-cxns", "cxn-score")
    linking: Linking = "neighbours"
    weak_links: float | None = None  # the first solution does without lower weights if it can
    max_nodes: int = 200_000
    max_depth: int = 2_000
    max_seconds: float = 5.0

    repairs: tuple[tuple[str, float], ...] = ()  # each with its cost

    world: str | None = None
    notation: tuple[str, ...] = ()  # of its meanings: a name and then a style, both for `dsl`

    @cached_property
    def scoping(self) -> Scoping:
        hierarchy = self.hierarchy_features
        return Scoping(hierarchy, self.span_feature, self.lasting_order, self.scoped_facts)

    @cached_property
    def types(self) -> FeatureTypes:
        """The declared feature types, and those that every grammar has."""
        return FeatureTypes(ESSENTIAL_FEATURE_TYPES | dict(self.feature_types))
