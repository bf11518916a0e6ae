"""Terms, unification and networks of predicates. Nothing here needs a grammar."""

from fcg.logic.generalisation import Generalisation, anti_unify, anti_unify_networks
from fcg.logic.networks import Network, connected, equivalent, fingerprint, tidy
from fcg.logic.terms import (
    Bindings,
    Dotted,
    Real,
    Term,
    Text,
    Var,
    dotted,
    fresh,
    leaves,
    rename,
    show,
    substitute,
    variables,
)
from fcg.logic.unification import PYTHON, Backend, Linked, match_set, unify, walk

__all__ = [
    "PYTHON",
    "Backend",
    "Bindings",
    "Dotted",
    "Generalisation",
    "Linked",
    "Network",
    "Real",
    "Term",
    "Text",
    "Var",
    "anti_unify",
    "anti_unify_networks",
    "connected",
    "dotted",
    "equivalent",
    "fingerprint",
    "fresh",
    "leaves",
    "match_set",
    "rename",
    "show",
    "substitute",
    "tidy",
    "unify",
    "variables",
    "walk",
]
