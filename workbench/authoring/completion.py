"""What may be typed at a place in a definition or a meaning, for the REPL and for editors.

The word at the cursor is replaced by a mark, and `dsl.editing.occurrences` says what the mark
stands for. So inside a template's call, the proposals are those for the place where the argument
ends up.

>>> loader = Loader.of("demo", "utf-8")
>>> typed = "(def-phrase owl :features ((number s"
>>> start, proposals = complete(typed, len(typed), loader.builder.grammar(), loader)
>>> typed[start:], sorted(proposal.text for proposal in proposals)
('s', ['pl', 'sg'])
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from dsl.editing.bodies import NameKind, Occurrence
from dsl.editing.occurrences import occurrences, occurrences_in_meaning
from dsl.editing.segments import Segment, tokens
from dsl.editing.source_atoms import SourceAtom, is_list, term_of, with_sources
from dsl.language.templates import Template
from dsl.loading.loader import Loader
from dsl.writer import construction_form
from fcg import Grammar
from fcg.checks.usage import by_shape
from fcg.compiler.shape import Shape
from fcg.logic import Term, Text, Var, leaves, show
from workbench.wording import quantity

_MARK = "\2"
_USES: WeakKeyDictionary[Shape, set[Occurrence]] = WeakKeyDictionary()


class Suggestion(NamedTuple):
    text: str
    kind: NameKind
    detail: str = ""


def names(grammar: Grammar, kind: NameKind, owner: str | None = None) -> Counter[Term]:
    """The names of one kind, in one feature or in any, with how many constructions have each."""
    counts: Counter[Term] = Counter()
    for shape, cards in by_shape(grammar.cards).items():
        if shape not in _USES:
            form = construction_form(shape.construction("shape"))
            found = occurrences(form, {}, grammar.settings.types)
            _USES[shape] = {Occurrence(use.kind, use.atom, use.owner) for use in found}
        for atom in {u.atom for u in _USES[shape] if u.kind == kind and owner in (None, u.owner)}:
            if (blank := shape.blanks.get(atom)) is None:
                counts[atom] += len(cards)
            else:
                counts.update([card.atoms[blank] for card in cards])
    return counts


def complete(
    text: str, cursor: int, grammar: Grammar, loader: Loader
) -> tuple[int, list[Suggestion]]:
    """Where the word before the cursor starts, and all that could stand there, likeliest first.

    `text` is one form. It may be a meaning, and it may be unfinished.
    """
    if (word := _word_at(text, cursor)) is None:
        return cursor, []
    start, end, sign = word
    closing = "}" * (sign == "${")
    form = with_sources(Segment(text[:start] + sign + _MARK + closing + text[end:], True))
    descriptions = {f"@{name}": each for name, each in loader.builder.descriptions.items()}
    found = occurrences(form, loader.templates | descriptions, grammar.settings.types)
    if is_list(form) and form[0] not in loader.heads:
        found += occurrences_in_meaning(form if is_list(form[0]) else (form,))
    marked = [
        use
        for use in found
        if type(use.atom) is SourceAtom and use.atom.is_written and _MARK in use.atom
    ]
    if sign == "?":
        every = (*map(term_of, leaves(form)), *(use.term for use in found))
        variables = [x for x in every if type(x) is Var and "${" not in x.name]
        proposals = [Suggestion(show(variable), "variable") for variable in variables]
    elif "$" in sign:
        bound = [name for use in marked if use.kind == "parameter" for name in use.choices]
        proposals = [Suggestion(sign + name, "parameter") for name in bound]
    else:
        typed, heads_a_list = text[start:end].lower(), text[:start].rstrip().endswith("(")
        proposals = [
            proposal
            for use in {(use.kind, use.owner): use for use in marked}.values()
            for proposal in _proposals(use, typed, heads_a_list, grammar, loader)
        ]
    unique = {p.text: p for p in proposals if _MARK not in p.text}
    return start, list(unique.values())


def _word_at(text: str, cursor: int) -> tuple[int, int, str] | None:
    """Its start and end, and the sign of a variable or parameter. A comment has no words."""
    done = 0
    for kind, start, end in tokens(text, unfinished=True):
        if start > cursor or (start == cursor and kind != "ATOM"):
            break
        before, done = text[start:cursor], end
        is_open = kind == "ATOM" or (kind == "STRING" and before.count('"') == 1)
        if cursor < end or (cursor == end and is_open):
            if hole := re.search(r"\$\{[^}]*$", before):
                return start + hole.start(), cursor, "${"
            if kind == "STRING":
                return cursor - len(re.split(r'[\s"]', before)[-1]), cursor, ""
            return start, end, sign[0] if (sign := re.match(r"\$@?|[?@]", before)) else ""
    return None if ";" in text[done:cursor].rpartition("\n")[2] else (cursor, cursor, "")


def _proposals(
    use: Occurrence, typed: str, heads_a_list: bool, grammar: Grammar, loader: Loader
) -> Iterator[Suggestion]:
    def known(kind: NameKind, owner: str | None = None) -> Iterator[Suggestion]:
        for name, count in names(grammar, kind, owner).most_common():
            # An editor's grammar already has the half-typed word, which is not proposed for that.
            if isinstance(name, str) and (count > 1 or name != typed):
                text = name.value if type(name) is Text else show(name)
                yield Suggestion(text, kind, f"in {quantity(count, 'construction')}")

    if use.owner == "definition":
        yield from (_head(head, loader.templates) for head in loader.heads)
    elif use.kind in ("keyword", "option", "template"):
        yield from (Suggestion(":" * (use.kind == "option") + x, use.kind) for x in use.choices)
    elif use.kind == "feature":
        if use.owner:
            yield from known("feature", use.owner)
        yield from known("feature")
        yield from (Suggestion(show(name), "feature") for name in grammar.settings.types)
    elif use.kind == "predicate":
        yield from known("predicate", use.owner)
    elif use.kind == "string" and use.owner in ("test", "form"):
        yield from known("string", "form")
    elif use.kind == "set":
        orders = grammar.settings.comprehension_order + grammar.settings.formulation_order
        yield from (Suggestion(show(name), "set") for name in orders)
    elif use.kind == "value" and use.owner != "unit":
        values = list(known("value", None if use.owner == "link" else use.owner))
        is_linked = use.owner == "link" or any(x.text in grammar.categories for x in values)
        categories = [x for x in grammar.categories if is_linked and x != typed]
        if heads_a_list:
            yield from known("feature", use.owner)
        yield from values if use.owner != "link" else ()
        yield from (Suggestion(show(name), "value", "category") for name in categories)
        yield from values if use.owner == "link" else ()


def _head(head: str, templates: Mapping[str, Template]) -> Suggestion:
    if head in templates:
        return Suggestion(show(head), "template", show((head, *templates[head].parameters)))
    return Suggestion(head, "keyword")
