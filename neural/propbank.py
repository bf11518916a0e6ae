"""A grammar learned from PropBank as evidence on verbs, in the terms of VerbNet's frames.

Each sense of such a grammar lists the valencies that its verb had in the corpus:

    (12 "nsubj.arg0" "obj.arg1" "obl/to.arg2")      is  {np, agent} {verb} {np} {prep, to} {np, ...}

PropBank's roles tell "she sang" from "it broke", which a tree alone does not.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from fcg import Grammar, InputError
from fcg.logic import Text
from neural.verbnet import Syntax, VerbNet

FEWEST = 10  # uses of a verb; with fewer, a frame may be missing by chance
RAREST = 0.03  # of its uses, below which a frame is taken for a slip

# What the numbered arguments most often are. Their meaning differs from verb to verb.
_ROLES = {"0": {"agent"}, "1": {"theme", "patient"}, "2": {"recipient"}}
_ORDER = ("nsubj", "verb", "iobj", "obj", "nsubj-pass", "obl")
_SUBTYPE = re.compile(r"-(?!pass)[a-z]+")  # as in obl-agent and obl-tmod, which are obliques too


def read_propbank(grammar: Grammar, verbnet: VerbNet | None = None) -> VerbNet:
    """The frames of each verb that the grammar knows well, added to those of VerbNet."""
    counts: dict[str, Counter[Syntax]] = defaultdict(Counter)
    for cxn in grammar:
        match cxn.attributes.get("verb"), cxn.attributes.get("valencies"):
            case Text() as verb, tuple() as valencies:
                for valency in valencies:
                    match valency:
                        case (int() as times, *slots):
                            roles = [slot.value for slot in slots if type(slot) is Text]
                            counts[verb.value.lower()][_frame(roles)] += times
    if not counts:
        raise InputError(f"{grammar.name} lists no valencies: learn it from a PropBank corpus")
    verbs = {verb: set(frames) for verb, frames in (verbnet or {}).items()}
    for name, frames in counts.items():
        if (total := frames.total()) >= FEWEST:
            usual = (frame for frame, times in frames.items() if times >= RAREST * total)
            verbs.setdefault(name, set()).update(usual)
    return verbs


def _frame(slots: Sequence[str]) -> Syntax:
    """A passive is put as its active, with an agent even if none was named."""
    parts = {"nsubj": [frozenset({"np", "agent"})], "verb": [frozenset({"verb"})]}
    for slot in slots:
        path, _, label = slot.rpartition(".")
        relation, _, marker = path.partition("/")
        relation = _SUBTYPE.sub("", relation)
        phrase = frozenset({"np", *_ROLES.get(label[-1:], ())})
        if relation == "nsubj":
            parts[relation] = [phrase]
        elif relation not in _ORDER:
            parts.setdefault("obl", []).append(frozenset({"clause"}))
        elif not (marker and label.endswith("0")):
            preposition = [frozenset({"prep", marker})] if marker else []
            parts.setdefault(relation, []).extend([*preposition, phrase])
    return tuple([part for relation in _ORDER for part in parts.get(relation, ())])
