"""What the locks of one shape mention, in one direction. Its atoms may be the shape's blanks.

>>> import dsl
>>> index = dsl.load("demo").index(Direction.COMPREHENSION)
>>> card = next(card for card in index.cards if card.name == "dog-cxn")
>>> [card.atom(anchor) for anchor in index.surveys[card.shape].anchors]
[Text('dog')]
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fcg.compiler.outline import outline
from fcg.compiler.plan import Plan
from fcg.compiler.shape import Shape
from fcg.construction import Direction, Feature, is_hashed
from fcg.form.scope import is_scoped
from fcg.logic import Predicate, Term, Text, Var
from fcg.patterns import is_negation
from fcg.root import LOOSE
from fcg.settings import FeatureTypes


class Survey:
    def __init__(
        self,
        shape: Shape,
        direction: Direction,
        types: FeatureTypes,
        hierarchy: Sequence[str],
    ) -> None:
        cxn = shape.construction("shape")
        self.plan = Plan(cxn, direction, types)
        found = outline(self.plan, hierarchy, shape.blanks)
        self.outline = None if isinstance(found, str) else found
        self.flaw = found if isinstance(found, str) else None
        # Each with the name of the counter in `Vocabulary` that it belongs to.
        self.mentions: list[tuple[str, Term]] = [("retyped", name) for name in cxn.feature_types]
        self.predicates: list[Term] = []  # the names of those that are looked for in root
        self.texts: list[Term] = []  # the words and character sequences in them
        # The atoms that root must have, each with the predicate that it is in.
        self.anchors: dict[Term, Term | None] = {}
        needed: list[Predicate] = []
        for unit in cxn.conditional:
            for side, lock in enumerate(unit.locks(direction)):
                for feature in lock:
                    if not (hashed := is_hashed(feature)):
                        self._unit_feature(feature)
                    if not side and (
                        hashed or (unit.name, feature[0]) == ("root", direction.input)
                    ):
                        self.mentions.append(("hashed", feature[-2]))
                        for predicate, positive in _predicates(feature[-1]):
                            self._predicate(predicate)
                            needed += [predicate] * (positive and not is_scoped(predicate))
        for name, *arguments in needed:
            if type(name) is str:
                self.anchors.update({x: name for x in arguments[::-1] if type(x) not in LOOSE})
                # Every utterance has `string` and `meets`, so there a name rules nothing out.
                self.anchors.update({name: None} if direction is Direction.FORMULATION else {})
        words = {p[1]: p[2] for p in needed if p[0] == "string" and type(p[-1]) is Text and p[2:]}
        meetings = [p[1:] for p in needed if p[0] == "meets" and len(p) == 3]
        self.pairs = [(words[a], words[b]) for a, b in meetings if a in words and b in words]
        literal = sum(type(text) is Text for text in self.texts)
        # With more open parts than its texts can keep apart, two of them may be neighbours.
        if len(self.plan.searched) + len(self.texts) - literal > literal + 1:
            self.mentions.append(("adjoining", ()))

    def _unit_feature(self, feature: Feature) -> None:
        if feature[0] == "not":
            self.mentions += [("features", x[0]) for x in feature[1:] if type(x) is tuple]
            return
        self.mentions.append(("features", feature[0]))
        if not (len(feature) == 2 and is_negation(feature[1])):
            self.mentions.append(("read", feature[0]))

    def _predicate(self, predicate: Predicate) -> None:
        if is_scoped(predicate):
            self.mentions.append(("scoped", predicate[0]))
            return
        self.predicates.append(predicate[0])
        match predicate:
            case ("string", _, text) | ("sequence", text, _, _):
                if type(text) in (Text, Var) or (type(text) is tuple and text[:1] == ("regex",)):
                    self.mentions.append(("forms", predicate[0]))
                    self.texts.append(text)


def _predicates(items: Term, positive: bool = True) -> Iterator[tuple[Predicate, bool]]:
    """The predicates in a written set, each with whether it must be present."""
    for item in items if type(items) is tuple else ():
        if item == "not":
            positive = False
        elif is_negation(item) and isinstance(item[1], tuple):
            yield from _predicates(item[1:], False)
        elif type(item) is tuple and item:
            yield item, positive
