"""A transient structure as constituents over its words, in the order of the utterance.

>>> import dsl
>>> grammar = dsl.load("demo")
>>> print(*constituents(grammar, grammar.comprehend("a cat").node).lines(), sep="\\n")
noun-phrase  noun-phrase-cxn
├─ determiner "a"  a-cxn
└─ noun "cat"  cat-cxn
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from fcg import Construction, Direction, Grammar, InputError, Node
from fcg.errors import Runaway
from fcg.form.render import arrange
from fcg.form.scope import in_phrases
from fcg.logic import Predicate, Term, Text, Var, leaves, show, substitute
from fcg.root import CharacterRoot
from workbench.views.outline import MAX_INDENT

# FCG prescribes no feature for a unit's category. These are the usual ones, the likeliest first.
CATEGORY_FEATURES = ("cat", "phrase-type", "clause-type", "lex-class", "lex-cat", "pos", "category")


def _may_hold_category(feature: str) -> bool:
    return feature in CATEGORY_FEATURES or "cat" in feature  # as in (syn-cat (lex-class noun))


def category(features: Mapping[str, Term]) -> str:
    """The category that a unit's features give it, or nothing."""
    found: dict[Term, Term] = {}
    for feature, value in features.items():
        if _may_hold_category(feature):
            parts = value if type(value) is tuple else ()
            found[feature] = value
            found.update([(x[0], x[1]) for x in parts if type(x) is tuple and len(x) == 2])
    atoms = (x for f in CATEGORY_FEATURES for x in leaves(found.get(f, ())) if type(x) is not Var)
    return str(next(atoms, ""))


class Leaf(NamedTuple):
    text: str
    unit: Term | None  # None if it is left over
    joined: bool  # no space comes before it, so it is a morpheme within a word


@dataclass(eq=False)
class Constituent:
    name: Term
    category: str
    constructions: list[Construction]  # the one that made it, and those that changed only it
    words: list[int] = field(default_factory=list)  # its own, by their places
    children: list[Constituent] = field(default_factory=list)
    first: float = inf  # the places of the outermost words under it
    last: float = -inf


class ConstituentTree:
    """`units` has each unit after its children. One with two parents is under the first."""

    def __init__(
        self, words: list[Leaf], units: dict[Term, Constituent], below: Mapping[Term, list[Term]]
    ) -> None:
        """`below` gives the names of each unit's children, which may form circles."""
        for place, word in enumerate(words):
            if word.unit in units:
                units[word.unit].words.append(place)
        listed = {child for children in below.values() for child in children}
        tops, downwards, seen = [], [], set()
        for top in sorted(units, key=listed.__contains__):  # a circle of units has no true top
            if top in seen:
                continue
            seen.add(top)
            tops.append(units[top])
            reached = [units[top]]
            for unit in reached:
                unit.children = [units[x] for x in dict.fromkeys(below[unit.name]) if x not in seen]
                seen.update(below[unit.name])
                reached += unit.children
            downwards += reached
        self.words, self.units = words, downwards[::-1]
        for unit in self.units:
            unit.children.sort(key=lambda child: child.first)
            unit.first = min([inf, *unit.words, *(child.first for child in unit.children)])
            unit.last = max([-inf, *unit.words, *(child.last for child in unit.children)])
        self.tops = sorted(tops, key=lambda top: top.first)

    def lines(self) -> Iterator[str]:
        """The tree, for a terminal."""
        left = [place for place, word in enumerate(self.words) if word.unit is None]
        stack = [(part, "", "") for part in self._parts(left, self.tops)[::-1]]
        while stack:
            part, branch, indent = stack.pop()
            if isinstance(part, str):
                yield branch + part if branch else f"{part}  (left over)"
                continue
            parts = self._parts(part.words, part.children)
            # A unit that has only one stretch of words has it on its own line.
            own = parts.pop() if len(parts) == 1 and not part.children else ""
            label = " ".join(filter(None, [part.category, str(own)]))
            names = ", ".join(cxn.written_name for cxn in part.constructions)
            yield branch + "  ".join(filter(None, [label, names]))
            for i, below in enumerate(parts[::-1]):
                deeper = indent + ("│  " if i else "   ")
                stack.append((below, indent + ("├─ " if i else "└─ "), deeper[-6 * MAX_INDENT :]))

    def _parts(self, words: list[int], units: list[Constituent]) -> list[Constituent | str]:
        """Units and words in their order, with words that follow each other as one text."""
        parts: list[tuple[float, Constituent | str]] = [(unit.first, unit) for unit in units]
        for run in consecutive(words):
            text = " ".join("-" * self.words[i].joined + self.words[i].text for i in run)
            parts.append((run[0], show(Text(text))))
        return [part for _, part in sorted(parts, key=lambda pair: pair[0])]


def consecutive(places: Iterable[int]) -> list[list[int]]:
    """
    >>> consecutive([0, 1, 2, 5, 6])
    [[0, 1, 2], [5, 6]]
    """
    runs: list[list[int]] = []
    for place in places:
        if not runs or runs[-1][-1] != place - 1:
            runs.append([])
        runs[-1].append(place)
    return runs


def constituents(grammar: Grammar, node: Node) -> ConstituentTree:
    units = {
        name: Constituent(name, _category(node, name), [])
        for name in node.structure.units
        if name != "root"
    }
    for step in node.path:
        touched = [units[name] for name in step.touched if name in units]
        for unit in touched:
            if step.construction and (not unit.constructions or len(touched) == 1):
                unit.constructions.append(step.construction)
    hierarchy = grammar.settings.hierarchy_features[:1]
    below: dict[Term, list[Term]] = {
        name: [x for f in hierarchy for x in leaves(_value(node, name, f)) if x in units]
        for name in units
    }
    return ConstituentTree(_words(grammar, node), units, below)


def _value(node: Node, name: Term, feature: str) -> tuple[Term, ...]:
    structure = node.structure
    with suppress(Runaway, InputError):  # a grammar that loops can make a value of any size
        value = substitute(structure.units[name].get(feature, ()), structure.bindings)
        return value if type(value) is tuple else (value,)
    return ()


def _category(node: Node, name: Term) -> str:
    features = [f for f in node.structure.units[name] if type(f) is str]
    return category({f: _value(node, name, f) for f in features if _may_hold_category(f)})


def _words(grammar: Grammar, node: Node) -> list[Leaf]:
    """In comprehension their order is that of the input, and in formulation that of the form."""
    root = node.structure.root
    form: list[tuple[Term | None, Predicate]] = [
        (name, predicate)
        for name in node.structure.units
        for predicate in _value(node, name, "form")
        if type(predicate) is tuple and predicate
    ]
    if forward := node.direction is Direction.COMPREHENSION:
        form += [(None, predicate) for predicate in node.leftover]
    # A unit that is named after a token stands for it, whichever unit holds its string.
    strings = {
        p[1]: Leaf(_text(p[2]), p[1] if unit and p[1] in node.structure.units else unit, False)
        for unit, p in form
        if p[0] == "string" and len(p) == 3
    }
    sequences = [(unit, p) for unit, p in form if p[0] == "sequence" and len(p) == 4]
    if isinstance(root, CharacterRoot):
        return _morphemes(_stretches(root.text, sequences))
    if forward:
        return [strings[x] for x in sorted(strings, key=lambda x: root.spans.get(x, (inf,)))]
    predicates: list[Term] = [predicate for _, predicate in form]
    if grammar.index(Direction.COMPREHENSION).vocabulary.scoped:
        predicates = in_phrases(predicates, node.structure, grammar.settings.scoping)
    order = arrange(predicates)
    if strings:
        return [strings[token] for token in order or strings if token in strings]
    places = [i for i in order or range(len(sequences)) if type(i) is int]
    return _morphemes((sequences[i][0], _text(sequences[i][1][1])) for i in places)


def _stretches(
    text: str, sequences: Iterable[tuple[Term | None, Predicate]]
) -> Iterator[tuple[Term | None, str]]:
    """The text as its sequences divide it, with the white space between them."""
    units = {(a, b): unit for unit, (_, _, a, b) in sequences if type(a) is int and type(b) is int}
    reached = 0
    for start, end in sorted(units):
        yield from [(None, text[reached:start]), (units[start, end], text[start:end])]
        reached = end


def _morphemes(stretches: Iterable[tuple[Term | None, str]]) -> list[Leaf]:
    words, before = [], " "
    for unit, text in stretches:
        if text.strip():
            words.append(Leaf(text.strip(), unit, not (before.isspace() or text[0].isspace())))
        before = text[-1:] or before
    return words


def _text(term: Term) -> str:
    match term:
        case ("regex", _, text):
            return _text(text)
    return term.value if type(term) is Text else show(term)
