"""Terms, unification and networks of predicates. Nothing here needs a grammar."""

from fcg.logic.facts import Facts, query
from fcg.logic.generalisation import Generalisation, anti_unify, anti_unify_networks
from fcg.logic.networks import Network, connected, equivalent, fingerprint, tidy
from fcg.logic.subsumption import match, subsumes
from fcg.logic.terms import (
    MAX_DEPTH,
    Bindings,
    Dotted,
    Real,
    Term,
    Text,
    Var,
    check_depth,
    dotted,
    fresh,
    leaves,
    rename,
    show,
    substitute,
    to_term,
    variables,
)
from fcg.logic.unification import PYTHON, Backend, Linked, match_set, unify, walk

__all__ = [
    "MAX_DEPTH",
    "PYTHON",
    "Backend",
    "Bindings",
    "Dotted",
    "Facts",
    "Generalisation",
    "Linked",
    "Network",
    "Real",
    "Term",
    "Text",
    "Var",
    "anti_unify",
    "anti_unify_networks",
    "check_depth",
    "connected",
    "dotted",
    "equivalent",
    "fingerprint",
    "fresh",
    "leaves",
    "match",
    "match_set",
    "query",
    "rename",
    "show",
    "substitute",
    "subsumes",
    "tidy",
    "to_term",
    "unify",
    "variables",
    "walk",
]
