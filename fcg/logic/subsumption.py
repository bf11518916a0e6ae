"""One-way matching: whether a term is an instance of a pattern, and how."""

from __future__ import annotations

from fcg.logic.terms import Bindings, Dotted, Term, Var, check_depth
from fcg.logic.unification import align


def match(pattern: Term, term: Term) -> Bindings | None:
    """The values for the pattern's variables that turn it into the term, or None.

    The term's variables are constants here, even those that the pattern has too. So the result is
    applied with `rename`, in one step.
    """
    check_depth(pattern)
    check_depth(term)
    found: Bindings = {}
    pending = [(pattern, term)]
    while pending:
        a, b = pending.pop()
        if type(a) is Var:
            if found.setdefault(a, b) != b:
                return None
        elif isinstance(a, tuple) and isinstance(b, tuple):
            aligned = align(a, b) if Dotted in (type(a), type(b)) else (a, b)
            if aligned is None or len(aligned[0]) != len(aligned[1]):
                return None
            pending += reversed(list(zip(*aligned, strict=True)))
        elif a != b:
            return None
    return found


def subsumes(general: Term, specific: Term) -> bool:
    """Whether the second term is an instance of the first."""
    return match(general, specific) is not None
