"""The report of a grammar of frames: its constructions, with the verbs that they go with."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping

import dsl
from fcg import Grammar
from games.frames import Scores
from games.frames.collostructions import Collostructions, Head
from workbench.pages.sections import Section
from workbench.views.frames import bracketed

MAX_CONSTRUCTIONS = 200  # of each kind
MAX_PREDICATES = 3_000
MAX_WORDS = 6
MAX_EXAMPLES = 3
MAX_USES = 12
MAX_LINKS = 8

_NAMES = (
    "A name gives each role's path from the predicate, and its label: obl/to.arg2 is an oblique"
    " with “to” as ARG2, and xcomp^nsubj goes up an xcomp and down an nsubj. Attraction is G²,"
    " among predicates of the word class that the construction has most. Click a name to see the"
    " construction and its strongest links."
)


def sections(
    grammar: Grammar,
    usage: Collostructions,
    sentences: int,
    counts: Mapping[str, int],
    scores: Scores | None,
) -> list[Section]:
    """`usage` is what the grammar finds in this many `sentences`."""
    kinds = Counter(card.sets[0] for card in grammar.cards)
    text = (
        f"From {counts['frames']:,} frames in {counts['sentences']:,} sentences:"
        f" {kinds['evoking']:,} constructions that evoke a frame, {kinds['sense']:,} senses,"
        f" {kinds['pattern']:,} patterns and {kinds['role']:,} single roles, with"
        f" {counts['links']:,} links. Uses and examples are what the grammar finds in"
        f" {sentences:,} of those sentences."
    )
    return [
        Section("The grammar", text),
        *([_trial(scores)] if scores else []),
        _constructions(
            grammar, usage, "pattern", "Patterns", f"Each gives several roles. {_NAMES}"
        ),
        _constructions(grammar, usage, "role", "Single roles", "They apply where no pattern does."),
        _predicates(usage),
    ]


def _trial(scores: Scores) -> Section:
    rows = [
        [name, *(f"{share:.1%}" for share in (t.precision, t.recall, t.f1)), t.expected]
        for name, t in scores.tallies.items()
    ]
    text = (
        f"A trial learned from all but {scores.sentences:,} sentences, and was tested on their"
        " trees. Overall counts senses and labelled argument heads together."
    )
    return Section("Held out", text, table=[["", "precision", "recall", "F1", "expected"], *rows])


def _example(usage: Collostructions, construction: str, head: Head) -> str:
    """Only the construction's own roles are marked, and the predicate is in capitals."""
    tree, frame = usage.examples[construction, head]
    left, word, right = bracketed(tree, frame, construction)
    return f"{left}{word.upper()}{right}".strip()


def _constructions(
    grammar: Grammar, usage: Collostructions, kind: str, title: str, text: str
) -> Section:
    names = [name for name in usage.uses if kind in grammar[name].sets]
    names.sort(key=lambda name: -usage.uses[name].total())
    rows = []
    for name in names[:MAX_CONSTRUCTIONS]:
        ranked, uses = usage.attractions(name), usage.uses[name]
        drawn = [pair for pair in ranked if pair[1] > 0][:MAX_WORDS]
        shunned = [pair for pair in ranked[::-1] if pair[1] < 0][:MAX_WORDS]
        heads = dict.fromkeys([head for head, _ in (*drawn, *uses.most_common(MAX_EXAMPLES))])
        first, *others = [_example(usage, name, head) for head in heads][: MAX_EXAMPLES + 1]
        rows.append(
            [
                (name.removesuffix("-cxn"), _account(grammar, name)),
                uses.total(),
                (first, "\n".join(others)) if others else first,
                *(", ".join(f"{x[0]} {abs(g):.0f}" for x, g in part) for part in (drawn, shunned)),
            ]
        )
    text += f" These are the commonest {len(rows)} of {len(names):,}." * (len(names) > len(rows))
    head = ["construction", "uses", "examples", "attracts", "repels"]
    return Section(title, text, table=[head, *rows])


def _account(grammar: Grammar, name: str) -> str:
    cxn, network = grammar[name], grammar.categories
    tested = dict.fromkeys(str(x[1]) for unit in cxn.conditional for x in unit.comprehension_lock)
    lines = []
    for category in tested:
        links = sorted(network.neighbours(category).items(), key=lambda link: -link[1])
        strongest = [f"{other} {weight:+}" for other, weight in links[:MAX_LINKS] if weight > 0]
        if strongest:
            lines.append(f"{category}: {', '.join(strongest)}")
    return "\n\n".join([*lines, dsl.show_construction(cxn)])


def _predicates(usage: Collostructions) -> Section:
    by_head: defaultdict[Head, Counter[str]] = defaultdict(Counter)
    for name, uses in usage.uses.items():
        for head, count in uses.items():
            by_head[head][name] = count
    rows = []
    for head, count in usage.heads.most_common(MAX_PREDICATES):
        used = [
            (name.removesuffix("-cxn"), name, n) for name, n in by_head[head].most_common(MAX_USES)
        ]
        details = [f"{short} ({n:,})\n    {_example(usage, name, head)}" for short, name, n in used]
        rows.append(
            [
                (head[0], "\n".join(details) or "It has no roles."),
                head[1],
                count,
                ", ".join(f"{roleset} {n:,}" for roleset, n in usage.rolesets[head].most_common(4)),
                ", ".join(f"{short} {n:,}" for short, _, n in used[:3]),
            ]
        )
    text = "Click a word to see its constructions, each with an example."
    head_row = ["lemma", "class", "uses", "senses", "constructions"]
    return Section("Verbs and other predicates", text, table=[head_row, *rows])
