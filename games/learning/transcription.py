"""The hypotheses themselves as a grammar, with categories induced from the readings.

The hypothesis `set <- "left of the" [set]`, with the program `(relate (unique ?0) left)`, becomes a
rule with those words and that slot, and a predicate for each of `relate`, `unique` and `left`.

Such a grammar understands what intention reading does. It says a meaning only if that is put
together as its own would be, so it is the second choice to what pattern finding makes of the pairs.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from itertools import count

from fcg import Settings
from fcg.logic import Var, fresh
from games.induction import Inventory, Rule, settings_for
from games.induction.categories import Categories
from games.induction.rules import Derivation, canonical, label_of
from games.induction.weights import weighted
from games.learning.analyses import Analysis
from games.learning.evidence import Example
from games.learning.hypotheses import Hypothesis
from irl import Ontology
from irl.trees import Tree


def transcribed(
    readings: Mapping[Example, Analysis], ontology: Ontology, settings: Settings
) -> Inventory:
    rule = cache(lambda hypothesis: _rule(hypothesis, ontology))

    def derivation(analysis: Analysis) -> Derivation:
        return Derivation(rule(analysis.hypothesis), [*map(derivation, analysis.parts)])

    categories = Categories([*map(derivation, readings.values())])
    entries, links, _ = weighted(categories, [example.text for example in readings], True)
    return Inventory(entries, links, settings_for(settings))


def _rule(hypothesis: Hypothesis, ontology: Ontology) -> Rule:
    types = {
        x: kind for x, (kind,) in zip(hypothesis.slots, hypothesis.skeleton.slots, strict=True)
    }
    predicates = []

    def add(tree: Tree) -> Var:
        if isinstance(tree, Var):
            return tree
        if type(tree) is tuple:
            kind = ontology.primitives[tree[0]].types[0]
            predicates.append((tree[0], output := fresh(kind), *map(add, tree[1:])))
        else:
            kind = ontology.entities[tree].type
            predicates.append(("bind", kind, output := fresh(kind), tree))
        types[output] = kind
        return output

    types[output := add(hypothesis.program)] = hypothesis.type
    places = count()
    return canonical(
        [x if isinstance(x, str) else next(places) for x in hypothesis.skeleton.form],
        [(label_of(p), [x for x in p if type(x) is Var]) for p in predicates],
        [output],
        [[x] for x in hypothesis.slots],
        types.__getitem__,
    )
