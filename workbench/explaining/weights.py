"""Saying in words why the greedy search took an application, or passed it over."""

from __future__ import annotations

from fcg import Grammar, Node
from fcg.explanation.weights import Weighing, weighings
from fcg.logic import Term, show

MAX_LINKS = 6


def accounts(grammar: Grammar, end: Node, name: str | None = None) -> list[list[str]]:
    """Of one construction or, without a name, of those that were nearest to being applied."""
    return [_account(weighing, end) for weighing in weighings(grammar, end, name)]


def _account(weighing: Weighing, end: Node) -> list[str]:
    card, units, weight, links, applied, rival = weighing
    if applied:
        verdict = f"and was applied at step {applied.depth}"
    elif weight <= 0:
        verdict = "which is not above 0"
    elif rival and rival.construction:
        verdict = f"and {rival.construction.name} shut it out at step {rival.depth}"
    else:
        verdict = "but the rest of its lock does not fit"
    links = sorted(links, key=lambda link: -abs(link[2]))
    parts = [(card.score, "its score")]
    parts += [(w, f"{show(one)} with {show(other)}") for one, other, w in links[:MAX_LINKS]]
    if rest := links[MAX_LINKS:]:
        parts.append((sum(link[2] for link in rest), "its other links"))
    return [
        f"{card.name} weighs {weight:.2f}, {verdict}:",
        "  " + ", ".join(f"{show(role)} = {_unit(end, name)}" for role, name in units.items()),
        *(f"  {part:+6.2f}  {what}" for part, what in parts),
    ]


def _unit(node: Node, name: Term) -> str:
    lemma = node.structure.units[name].get("lemma")
    return f"{name} [{lemma}]" if lemma else str(name)
