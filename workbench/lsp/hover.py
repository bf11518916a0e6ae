"""What is shown over a word: what a template expands to, and what can fill a slot."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from dsl import show_construction
from dsl.editing.bodies import Occurrence
from dsl.editing.segments import Segment
from dsl.editing.source_atoms import SourceRange, is_list
from dsl.language.constructions import read_construction
from dsl.language.forms import Form
from dsl.language.templates import Allowance, fill
from dsl.writer import show_phrase
from fcg import Construction, GrammarError
from fcg.logic import Term, show
from workbench.authoring import slots
from workbench.authoring.completion import names
from workbench.lsp.references import word_of
from workbench.lsp.snapshot import Snapshot, head_of
from workbench.wording import and_more

MAX_FORMS = 6
MAX_NAMES = 30


def hover(snapshot: Snapshot, token: SourceRange, own: list[Occurrence]) -> str:
    """Markdown. All that comes from the grammar is in code blocks, so it is shown as it is."""
    whole = [use for use in own if word_of(use).is_written]
    distinct = {(use.kind, use.owner, use.term): use for use in whole or own}
    parts = (part for use in distinct.values() for part in _about(snapshot, token.segment, use))
    return "\n\n".join(dict.fromkeys(islice(parts, MAX_FORMS)))


def _block(text: str, language: str = "lisp") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _about(snapshot: Snapshot, segment: Segment, use: Occurrence) -> Iterator[str]:
    grammar, term, made = snapshot.grammar, use.term, snapshot.made.get(segment, [])
    if use.kind == "template" and str(term).startswith("@"):
        if shared := snapshot.loader.builder.descriptions.get(str(term)[1:]):
            yield _block("\n".join(map(show, [(term, *shared.parameters), *shared.body])))
    elif use.kind == "template" and (template := snapshot.loader.templates.get(str(term))):
        yield _block(show((term, *template.parameters)))
        if head_of(segment) == term:
            yield from _expansion(snapshot, segment)
    elif use.owner == "definition" and term == head_of(segment) == "for-each":
        yield from _expansion(snapshot, segment)
    elif use.owner == "definition" and term == head_of(segment) == "def-phrase" and made:
        yield f"Expands to\n{_forms([*map(show_construction, made[:MAX_FORMS])], len(made))}"
    elif use.kind == "construction" and term in grammar:
        variants = [cxn for cxn in made if cxn.definition == term]
        yield from _slots(snapshot, variants or [grammar[str(term)]], None)
    elif use.kind == "variable":
        yield from _slots(snapshot, made or _first_call(snapshot, segment), term)
    elif use.kind == "feature":
        kind = grammar.settings.types.get(str(term))
        values = [show(x) for x, _ in names(grammar, "value", str(term)).most_common()]
        inner = [show(x) for x, _ in names(grammar, "feature", str(term)).most_common()]
        lines = [f"feature {show(term)}, of type {kind.kind if kind else 'default'}"]
        lines += [f"{x}: {_some(y)}" for x, y in (("values", values), ("features", inner)) if y]
        yield _block("\n".join(lines), "text")
    elif use.kind == "value" and (lines := list(_value(snapshot, use))):
        yield _block("\n".join(lines), "text")


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:MAX_NAMES]) + and_more(len(items) - MAX_NAMES)


def _value(snapshot: Snapshot, use: Occurrence) -> Iterator[str]:
    grammar, value = snapshot.grammar, str(use.term)
    if use.owner and use.owner not in ("link", "meaning", "form", "unit"):
        found = slots.listed(grammar, slots.fillers(grammar, (use.owner,), value), MAX_NAMES)
        yield f"{show((use.owner, value))} is given by: {found or 'nothing'}"
    if links := grammar.categories.neighbours(value):
        ranked = sorted(links, key=lambda other: -links[other])
        yield f"linked to: {_some([f'{show(other)} {links[other]:g}' for other in ranked])}"


def _first_call(snapshot: Snapshot, segment: Segment) -> list[Construction]:
    """The slots of a template's body are shown as they are in its first call."""
    form = segment.form
    name = form[1] if segment in snapshot.template_segments and is_list(form) and form[1:] else None
    return next((made for call, made in snapshot.made.items() if head_of(call) == name), [])


def _slots(snapshot: Snapshot, made: list[Construction], name: Term | None) -> Iterator[str]:
    grammar = snapshot.grammar
    plans = [slots.plan_of(grammar, cxn) for cxn in made[:MAX_NAMES] if cxn.name in grammar]
    found = dict.fromkeys(slot for plan in plans for slot in slots.slots(grammar, plan))
    if lines := [slot.describe(grammar, MAX_NAMES) for slot in found if name in (None, slot.name)]:
        yield "Can be filled by\n" + _block("\n".join(lines), "text")


def _expansion(snapshot: Snapshot, segment: Segment) -> Iterator[str]:
    templates, allowance = snapshot.loader.templates, Allowance()

    def expanded(form: Term) -> Iterator[Term]:
        if is_list(form) and type(form[0]) is str and form[0] in templates:
            for inner in templates[form[0]].expand(form[1:], allowance):
                yield from expanded(inner)
        else:
            yield form

    try:
        tops = (
            fill([segment.form], {}, allowance)
            if head_of(segment) == "for-each"
            else [segment.form]
        )
        forms = [form for top in tops for form in expanded(top) if is_list(form)]
        yield f"Expands to\n{_forms([*map(_shown, forms[:MAX_FORMS])], len(forms))}"
    except (GrammarError, RecursionError):  # the call is marked with its error
        return


def _shown(form: Form) -> str:
    if form[0] == "def-fcg-cxn":
        return show_construction(read_construction(form, True, None))
    return show_phrase(form) if form[0] == "def-phrase" else show(form)


def _forms(texts: list[str], count: int) -> str:
    more = count - len(texts)
    return _block("\n\n".join(texts) + f"\n\n;; and {more:,} more" * (more > 0))
