"""A transient structure as constituents over its words, in the order of the utterance.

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


class Word(NamedTuple):
    text: str
    unit: Term | None  # None if it is left over
    joined: bool  # no space comes before it, so it is a morpheme within a word


@dataclass(eq=False)
class Constituent:
    name: Term
    category: str
    constructions: list[Construction]  # the one that made it, and those that worked on it alone
    words: list[int] = field(default_factory=list)  # its own, by their places
    children: list[Constituent] = field(default_factory=list)
    first: float = inf  # the places of the outermost words under it
    last: float = -inf


class Analysis:
    """`units` has each unit after its children. One with two parents is under the first."""

    def __init__(self, grammar: Grammar, node: Node) -> None:
        self._grammar, self._node = grammar, node
        self.words = self._words()
        units = {
            name: Constituent(name, self._category(name), [])
            for name in node.structure.units
            if name != "root"
        }
        for step in node.path:
            touched = [units[name] for name in step.touched if name in units]
            for unit in touched:
                if step.construction and (not unit.constructions or len(touched) == 1):
                    unit.constructions.append(step.construction)
        for place, word in enumerate(self.words):
            if word.unit in units:
                units[word.unit].words.append(place)
        self.tops, self.units = self._nested(units)

    def _value(self, name: Term, feature: str) -> tuple[Term, ...]:
        structure = self._node.structure
        with suppress(Runaway, InputError):  # a grammar that loops can make a value of any size
            value = substitute(structure.units[name].get(feature, ()), structure.bindings)
            return value if type(value) is tuple else (value,)
        return ()

    def _category(self, name: Term) -> str:
        features = [f for f in self._node.structure.units[name] if type(f) is str]
        return category({f: self._value(name, f) for f in features if _may_hold_category(f)})

    def _words(self) -> list[Word]:
        node, root = self._node, self._node.structure.root
        form: list[tuple[Term | None, Predicate]] = [
            (name, predicate)
            for name in node.structure.units
            for predicate in self._value(name, "form")
            if type(predicate) is tuple and predicate
        ]
        if forward := node.direction is Direction.COMPREHENSION:
            form += [(None, predicate) for predicate in node.leftover]
        # A unit that is named after a token stands for it, whichever unit holds its string.
        strings = {
            p[1]: Word(_text(p[2]), p[1] if unit and p[1] in node.structure.units else unit, False)
            for unit, p in form
            if p[0] == "string" and len(p) == 3
        }
        sequences = [(unit, p) for unit, p in form if p[0] == "sequence" and len(p) == 4]
        if isinstance(root, CharacterRoot):
            return _morphemes(_stretches(root.text, sequences))
        if forward:
            return [strings[x] for x in sorted(strings, key=lambda x: root.spans.get(x, (inf,)))]
        order = self._arranged([predicate for _, predicate in form])
        if strings:
            return [strings[token] for token in order or strings if token in strings]
        places = [i for i in order or range(len(sequences)) if type(i) is int]
        return _morphemes((sequences[i][0], _text(sequences[i][1][1])) for i in places)

    def _arranged(self, form: list[Term]) -> list[Term] | None:
        if self._grammar.index(Direction.COMPREHENSION).vocabulary.scoped:
            form = in_phrases(form, self._node.structure, self._grammar.settings.scoping)
        return arrange(form)

    def _nested(
        self, units: dict[Term, Constituent]
    ) -> tuple[list[Constituent], list[Constituent]]:
        hierarchy = self._grammar.settings.hierarchy_features[:1]
        below = {
            name: [x for f in hierarchy for x in leaves(self._value(name, f)) if x in units]
            for name in units
        }
        listed = {child for children in below.values() for child in children}
        tops, downwards, seen = [], [], set()
        for top in sorted(units, key=listed.__contains__):  # a circle of units has no true top
            if top in seen:
                continue
            seen.add(top)
            tops.append(units[top])
            for unit in (piece := [units[top]]):
                unit.children = [units[x] for x in dict.fromkeys(below[unit.name]) if x not in seen]
                seen.update(below[unit.name])
                piece += unit.children
            downwards += piece
        for unit in reversed(downwards):
            unit.children.sort(key=lambda child: child.first)
            unit.first = min([inf, *unit.words, *(child.first for child in unit.children)])
            unit.last = max([-inf, *unit.words, *(child.last for child in unit.children)])
        return sorted(tops, key=lambda top: top.first), downwards[::-1]

    def lines(self) -> Iterator[str]:
        """The tree, for a terminal."""
        left = [place for place, word in enumerate(self.words) if word.unit is None]
        stack = [(part, "", "") for part in self._parts(left, self.tops)[::-1]]
        while stack:
            part, branch, indent = stack.pop()
            if isinstance(part, str):
                yield branch + part + "  (left over)" * (not branch)
                continue
            parts = self._parts(part.words, part.children)
            own = parts.pop() if parts and len(parts) == 1 and not part.children else ""
            label = " ".join(filter(None, [part.category, str(own)]))
            names = ", ".join(cxn.written_name for cxn in part.constructions)
            yield branch + "  ".join(filter(None, [label, names]))
            for i, below in enumerate(parts[::-1]):
                deeper = indent + ("│  " if i else "   ")
                stack.append((below, indent + ("├─ " if i else "└─ "), deeper[-6 * MAX_INDENT :]))

    def _parts(self, words: list[int], units: list[Constituent]) -> list[Constituent | str]:
        """Units and words in their order, with words that follow each other as one text."""
        runs: list[list[int]] = []
        for place in words:
            if runs and runs[-1][-1] == place - 1:
                runs[-1].append(place)
            else:
                runs.append([place])
        parts: list[tuple[float, Constituent | str]] = [(unit.first, unit) for unit in units]
        for run in runs:
            text = " ".join("-" * self.words[i].joined + self.words[i].text for i in run)
            parts.append((run[0], show(Text(text))))
        return [part for _, part in sorted(parts, key=lambda pair: pair[0])]


def _stretches(
    text: str, sequences: Iterable[tuple[Term | None, Predicate]]
) -> Iterator[tuple[Term | None, str]]:
    """The text as its sequences divide it, with the white space between them."""
    units = {(a, b): unit for unit, (_, _, a, b) in sequences if type(a) is int and type(b) is int}
    reached = 0
    for start, end in sorted(units):
        yield from [(None, text[reached:start]), (units[start, end], text[start:end])]
        reached = end


def _morphemes(stretches: Iterable[tuple[Term | None, str]]) -> list[Word]:
    words, before = [], " "
    for unit, text in stretches:
        if text.strip():
            words.append(Word(text.strip(), unit, not (before.isspace() or text[0].isspace())))
        before = text[-1:] or before
    return words


def _text(term: Term) -> str:
    match term:
        case ("regex", _, text):
            return _text(text)
    return term.value if type(term) is Text else show(term)
