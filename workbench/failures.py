"""Saying in words why there is no solution."""

from __future__ import annotations

from fcg import Result
from fcg.logic import show

_LIMITS = {"nodes": "--max-nodes", "depth": "--max-depth", "time": "--max-seconds"}


def reason(result: Result) -> str:
    if result.limit:
        return f"the search reached its limit on {result.limit}; {_LIMITS[result.limit]} raises it"
    left = result.node.leftover if result.node else ()
    if not left:
        return "no solution"
    words = [p[2] if p[0] == "string" else p[1] if p[0] == "sequence" else p for p in left[:20]]
    return "no solution; left over: " + " ".join(map(show, words)) + " ..." * (len(left) > 20)
