"""Applying a construction to signatures.

    noun-phrase-cxn on   (cat determiner) (number ?0)   and   (cat noun) (number pl)
    gives                (cat noun-phrase) (number pl)

The combiner makes a small structure with one unit for each signature, and the few facts that the
construction consumes. It applies the construction as the search would, and takes the signature of
the unit that results. None of that depends on the input, so it is done once and kept.

Nor does it depend on what the atoms are called. So the construction's own atoms are first turned
into its shape's blanks, and one application serves every construction of that shape.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeAlias, overload

from fcg.chart.signatures import (
    FIRST,
    HOLE,
    LAST,
    MADE_UP,
    Description,
    Signature,
    Unpackable,
    describe,
)
from fcg.chart.traits import Traits
from fcg.compiler.application import Link, Outcome, links_used
from fcg.compiler.family import Rule
from fcg.compiler.index import Index
from fcg.compiler.outline import Outline, Slot
from fcg.compiler.plan import Plan, Role
from fcg.compiler.rows import SlotKey
from fcg.compiler.shape import Card, Shape, filled
from fcg.construction import Direction
from fcg.logic import Predicate, Term, Var, fresh, rename, substitute, variables
from fcg.patterns import Context
from fcg.root import Fact, Root
from fcg.structure import Features, Structure

# What fills a part of a row: a signature, the text of a word that may be any, or else None.
Filler: TypeAlias = Signature | Term | None
_NO_INPUT = Root({}, 0)


class Application(NamedTuple):
    card: Card
    outcome: int  # which of the ways in which the construction applies
    signature: Signature  # of the unit that results
    links: tuple[Link, ...]
    size: int  # of its row
    facts: tuple[Fact, ...] = ()  # in formulation; an utterance's follow from its tokens


class Combiner:
    def __init__(self, index: Index, traits: Traits) -> None:
        self.traits = traits
        self.size = 0  # of all that it keeps
        self._index = index
        self._forward = index.direction is Direction.COMPREHENSION
        self._visible = traits.visible - {"form", "meaning", *index.settings.hierarchy_features}
        self._signatures: dict[Description, Signature] = {}
        self._applications: dict[Hashable, list[Application]] = {}
        self._rules: dict[Shape, Rule] = {}
        self._shared: dict[Hashable, tuple[list[Application], list[Link]]] = {}
        self._projections: dict[tuple[Signature, SlotKey], tuple[Signature, Link | None]] = {}

    def signature(self, description: Description) -> Signature:
        known = self._signatures.get(description)
        return known or self._signatures.setdefault(description, Signature(description))

    def project(self, signature: Signature, slot: SlotKey) -> tuple[Signature, Link | None]:
        """A signature as one slot sees it, and the link, if any, through which it fits.

        Every word that is linked to the slot's category thus looks the same.
        """
        path, atom, reads, plain = slot
        if reads is None or self.traits.watches or signature is HOLE:
            return signature, None
        if known := self._projections.get((signature, slot)):
            return known
        values = {f: v for f, v in signature.values.items() if f in reads or type(f) is not str}
        link = None
        if plain and type(held := values.get(path[0])) is type(atom) is str and held != atom:
            values[path[0]], link = atom, (atom, held)
        projected = self.signature(signature.description._replace(features=(*values.items(),)))
        return self._projections.setdefault((signature, slot), (projected, link))

    def applications(
        self,
        card: Card,
        fillers: tuple[Filler, ...],
        terms: tuple[Predicate, ...] | None,
        context: Context,
        still_applies: Callable[[Signature, Context], bool] | None,
    ) -> list[Application]:
        """`terms` are the predicates that it consumes in formulation.

        `still_applies` tells whether any construction applies to one unit alone.
        """
        key = card, fillers, terms, still_applies is None
        if (known := self._applications.get(key)) is None:
            known = self._by_shape(card, fillers, terms, context)
            if known is None:
                known = self._apply(self._index.rule(card), fillers, terms, context, still_applies)
            known = self._applications.setdefault(key, known)
            self.size += 1
        return known

    def _by_shape(
        self,
        card: Card,
        fillers: tuple[Filler, ...],
        terms: tuple[Predicate, ...] | None,
        context: Context,
    ) -> list[Application] | None:
        """The applications of the card's shape, with the card's atoms put back in.

        None if the result depends on this very construction: on its footprints or its links. The
        shape is applied without links, and each link that it asked about is then looked up.
        """
        plan = self._index.surveys[card.shape].plan
        footprints = plan.searched and (plan.marked or self.traits.watches)
        if footprints or not card.shape.fixed.isdisjoint(card.atoms):
            return None
        values = card.values()
        blanks = {atom: blank for blank, atom in values.items()}
        fillers = tuple([self._renamed(filler, blanks) for filler in fillers])
        key = card.shape, fillers, terms and tuple([filled(term, blanks) for term in terms])
        if key not in self._shared:
            asked: list[Link] = []

            def unlinked(one: str, other: str) -> bool:
                asked.append((one, other))
                return False

            noting = context._replace(linked=context.linked and unlinked)
            rule = self._rules.get(card.shape) or self._rules.setdefault(
                card.shape, Rule(plan, card, (0, 0, 0))
            )
            self._shared[key] = self._apply(rule, fillers, key[2], noting, lambda *_: False), asked
        applications, asked = self._shared[key]
        for one, other in asked:
            a, b = values.get(one, one), values.get(other, other)
            if context.linked and type(a) is type(b) is str and context.linked(a, b):
                return None
        return [
            made._replace(card=card, signature=self._renamed(made.signature, values))
            for made in applications
        ]

    @overload
    def _renamed(self, filler: Signature, atoms: dict[Term, Term]) -> Signature: ...
    @overload
    def _renamed(self, filler: Filler, atoms: dict[Term, Term]) -> Filler: ...
    def _renamed(self, filler: Filler, atoms: dict[Term, Term]) -> Filler:
        if type(filler) is not Signature:
            return None if filler is None else filled((filler,), atoms)[0]
        if filler is HOLE:
            return filler
        renamed = [
            (f, filled(value, atoms) if isinstance(value, tuple) else atoms.get(value, value))
            for f, value in filler.description.features
        ]
        return self.signature(filler.description._replace(features=tuple(renamed)))

    def _apply(
        self,
        rule: Rule,
        fillers: tuple[Filler, ...],
        terms: tuple[Predicate, ...] | None,
        context: Context,
        still_applies: Callable[[Signature, Context], bool] | None,
    ) -> list[Application]:
        """Raises `Unpackable` if a result shows that the chart would be unsound."""
        card, outline = rule.card, self._index.surveys[rule.card.shape].outline
        assert outline is not None
        plan, output = rule.plan, self._index.direction.output
        edges = self._edges(fillers)
        names: list[Term] = [""] * len(plan.searched)
        units: dict[Term, Features] = {}
        clash = False
        for i, (part, filler) in enumerate(zip(outline.row, fillers, strict=True)):
            if type(part) is Slot:
                assert type(filler) is Signature
                role = plan.roles[part.role]
                signature = self._wanted(role) if filler is HOLE else filler
                clash = clash or (signature.description.has_output and output in role.written)
                names[part.role], features = signature.unit(i, *edges[i])
                units[names[part.role]] = features
        if terms is None:
            terms = self._form(plan, outline, fillers, edges)
        facts = [(1 << i, term) for i, term in enumerate(terms)]
        before = Structure(units, {}, _NO_INPUT, (1 << len(facts)) - 1)
        bases = [f"{MADE_UP}unit {role.index}" for role in plan.roles]

        applications = []
        first, last = (edges[0][0], edges[-1][1]) if self._forward else ("<", ">")
        only = fillers[0] if outline.refines else None
        refined = only.description if type(only) is Signature else None
        gapped = any(type(filler) is Signature and filler.gapped for filler in fillers)
        for number, (after, all_names) in _distinct(
            rule.apply(before, names, facts, bases, 0, context)
        ):
            if clash:  # the two outputs may unify, and one of them is not known
                raise Unpackable(
                    f"{card.cxn.written_name} merges {output} into a unit that has some"
                )
            name = all_names[outline.unit]
            description = self._describe(after, name, first, last, bool(names))
            has_output = (refined is not None and refined.has_output) or (
                output in self.traits.visible and output in after.units[name]
            )
            description = description._replace(
                has_output=has_output, refined=outline.refines, gapped=gapped
            )
            signature = self.signature(description)
            if not gapped and still_applies:
                self._check(signature, refined)
                for child in names if self.traits.watches and not outline.refines else ():
                    if still_applies(
                        self.signature(self._describe(after, child, "<", ">", True)), context
                    ):
                        parent = card.cxn.written_name
                        raise Unpackable(f"a constituent of {parent} can be used again")
            links = links_used(plan, before, all_names, facts, context) if context.linked else []
            applications.append(Application(card, number, signature, tuple(links), len(fillers)))
        return applications

    def _edges(self, fillers: tuple[Filler, ...]) -> list[tuple[Term, Term]]:
        """Made-up names for the first and last token of each part, or for its offsets."""
        if self.traits.characters:
            return [(f"{MADE_UP}{i}", f"{MADE_UP}{i + 1}") for i in range(len(fillers))]
        singles = [type(x) is not Signature or x.description.single for x in fillers]
        return [(f"{MADE_UP}<{i}", f"{MADE_UP}{'><'[one]}{i}") for i, one in enumerate(singles)]

    def _form(
        self,
        plan: Plan,
        outline: Outline,
        fillers: tuple[Filler, ...],
        edges: list[tuple[Term, Term]],
    ) -> tuple[Predicate, ...]:
        """The facts that an utterance has where the row stands."""
        terms: list[Predicate] = [()] * len(plan.facts)
        for part, filler, (left, right) in zip(outline.row, fillers, edges, strict=True):
            if not isinstance(part, Slot):
                assert type(filler) is not Signature
                written = plan.facts[part.fact].term
                if self.traits.characters:
                    terms[part.fact] = ("sequence", filler or written[1], left, right)
                else:
                    terms[part.fact] = ("string", left, filler or written[2])
        for i, fact in enumerate(outline.meetings):
            terms[fact] = ("meets", edges[i][1], edges[i + 1][0])
        return tuple(terms)

    def _describe(
        self, structure: Structure, name: Term, first: Term, last: Term, marked: bool
    ) -> Description:
        """A construction without slots never looks at its own footprints, so they are left out."""
        features = [
            (feature, substitute(value, structure.bindings))
            for feature, value in structure.units[name].items()
            if feature in self._visible or (marked and type(feature) is not str)
        ]
        return describe(name, features, first, last)

    def _wanted(self, role: Role) -> Signature:
        """The least unit that fills a role."""
        entries = [entry for entry in role.matched if entry.value.term != ()]
        terms = tuple([entry.term for entry in entries])
        values: dict[Var, Term] = {variable: fresh("v") for variable in variables(terms)}
        for path, leaf in [key for entry in role.matched for key in entry.places(())]:
            for side in (0, 1):
                if (path, side) in self.traits.edges and type(leaf) is Var and leaf in values:
                    values[leaf] = f"{MADE_UP}{side}"
        features = [(entry.feature, rename(entry.value.term, values)) for entry in entries]
        return self.signature(describe(f"{MADE_UP}hole", features, f"{MADE_UP}0", f"{MADE_UP}1"))

    def _check(self, signature: Signature, refined: Description | None) -> None:
        """Refuses a unit that could be joined to others than its neighbours, or be made twice."""
        for path, side in self.traits.edges:
            held = signature.atoms(path, None)
            if held is None or (self.traits.characters and held != [(FIRST, LAST)[side]]):
                raise Unpackable(f"a unit's {path[-1]} is not one of its edges")
        # Two refinements of one unit may apply in either order, and give the same analysis.
        if refined and refined.refined:
            raise Unpackable("two constructions refine one unit")


def _distinct(outcomes: list[Outcome]) -> list[tuple[int, Outcome]]:
    """The outcomes with their numbers, less those that repeat a structure."""
    if len(outcomes) < 2:
        return [*enumerate(outcomes)]
    kept: dict[Description, tuple[int, Outcome]] = {}
    for number, outcome in enumerate(outcomes):
        units, bindings = outcome[0].units, outcome[0].bindings
        whole = [
            (f"{i} {f}", substitute(v, bindings))
            for i, n in enumerate(outcome[1])
            for f, v in units[n].items()
        ]
        kept.setdefault(describe("", whole, "<", ">"), (number, outcome))
    return [*kept.values()]
