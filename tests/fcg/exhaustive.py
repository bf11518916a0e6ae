"""A plain exhaustive search, the oracle for the engine's own.

It tries every construction on every choice of units and facts, in every order. It shares with the
engine only the general procedure that applies one construction: no index, finder, fast path,
forecast or chart. A unit is named after the application that made it, so that the same analysis is
the same structure whatever the order.
"""

from itertools import product

from fcg import Direction, Node
from fcg.compiler.application import apply
from fcg.compiler.plan import Plan
from fcg.logic import Var, rename, show, substitute, unify, variables
from fcg.processing import Processing
from fcg.search.goals import top_units

SETS = ("form", "meaning", "tags", "footprints", "subunits")


class TooLarge(Exception):
    pass


class Search:
    """With `words_first`, constructions that match no unit apply before the others and from left to
    right. That loses nothing where no lock looks at root, and makes eight words feasible."""

    def __init__(self, grammar, problem, words_first):
        self.grammar, self.problem, self.words_first = grammar, problem, words_first
        self.direction, self.context = problem.index.direction, problem.context
        plans = [Plan(cxn, self.direction, grammar.settings.types) for cxn in grammar]
        self.plans = [plan for plan in plans if not plan.is_spare]
        self.spares = [plan for plan in plans if plan.is_spare]
        self.serials = {}
        forward = self.direction is Direction.COMPREHENSION
        settings = grammar.settings
        self.order = settings.comprehension_order if forward else settings.formulation_order
        self.goals = settings.comprehension_goals if forward else settings.formulation_goals

    def fitting_facts(self, wanted, structure):
        return [
            (mask, term)
            for mask, term in structure.root.facts[wanted.feature]
            if mask & structure.present == mask
            and unify(wanted.term, term, {}, self.context.linked) is not None
        ]

    def fitting_units(self, plan, role, structure):
        def fits(name):
            features = structure.unit(name)
            needed = [entry for entry in role.matched if entry.value.needs_presence]
            return all(e.value.match(features.get(e.name, ()), {}, self.context) for e in needed)

        root_is_free = not plan.root_is_taken or any(r.name == "root" for r in plan.searched)
        return [n for n in structure.units if (n != "root" or root_is_free) and fits(n)]

    def serial(self, label, done):
        while (serial := self.serials.setdefault(label, len(self.serials))) in done:
            label = serial
        return serial

    def applications(self, plan, node, done, stage):
        structure = node.structure
        units = [self.fitting_units(plan, r, structure) + self.spares for r in plan.searched]
        choices = [self.fitting_facts(wanted, structure) for wanted in plan.facts]
        for chosen in product(*units):
            real = [name for name in chosen if name not in self.spares]
            if len(set(real)) < len(real) or (chosen and not real and not plan.facts):
                continue
            for facts in product(*choices):
                masks = [mask for mask, _ in facts]
                if sum(masks).bit_count() == sum(mask.bit_count() for mask in masks):
                    serial = self.serial((plan, chosen, facts), done)
                    for child in self.applied(plan, node, chosen, facts, serial, stage):
                        yield child, serial, sum(masks)

    def applied(self, plan, node, chosen, facts, serial, stage):
        names = list(chosen)
        for i, spare in enumerate(chosen):
            if spare in self.spares:
                (node,) = self.applied(spare, node, (), (), f"{serial}.{i}", stage)
                names[i] = node.touched[0]
        for after, touched in apply(
            plan, node.structure, names, facts, plan.bases, serial, self.context
        ):
            child = Node(after, self.direction, node, plan.cxn, touched, stage)
            child.weight = node.weight + plan.cxn.score
            for role, name in zip(plan.searched, names, strict=True):
                child.weight += self.link_weight([e.term for e in role.matched], node, name)
            yield child

    def link_weight(self, wanted, node, name):
        """The random grammars that are ranked by weights only link values of `cat`."""
        asked, held = dict(wanted).get("cat"), node.structure.unit(name).get("cat")
        return self.grammar.categories.neighbours(asked).get(held, 0) if asked != held else 0

    def children(self, node, done):
        sets, found = self.grammar.settings.sets, []
        for plan in self.plans:
            stages = [i for i, s in enumerate(self.order) if s in plan.cxn.sets and i >= node.stage]
            for stage in [0] if sets == "ignored" else stages[:1]:
                found += [(plan, *child) for child in self.applications(plan, node, done, stage)]
        if sets == "exhaustive" and found:
            first = min(child[1].stage for child in found)
            return [child for child in found if child[1].stage == first]
        return found

    def passes(self, node, stuck):
        tops, top = top_units(node.structure, ["subunits"]), self.grammar.settings.top
        tests = {
            "no-applicable-cxns": lambda: stuck,
            "no-input-in-root": lambda: not node.leftover,
            "at-least-one-cxn-applied": lambda: node.depth > 0,
            "connected-structure": lambda: len(tops) == 1,
        }
        if top:
            if len(tops) != 1:
                return False
            held = node.structure.unit(tops[0]).get("cat", ())
            if unify(top[0][1], held, {}, self.context.linked) is None:
                return False
        passed = all(tests[name]() for name in self.goals)
        return passed and all(
            test(node) for test in self.problem.goal.others if test.__name__ == "binds_a_variable"
        )

    def solutions(self, max_nodes, max_depth):
        stack, seen = [(self.problem.start, frozenset(), 0)], set()
        structure = self.problem.start.structure
        in_phrases = 0  # the input that some construction with a slot can consume
        for wanted in [wanted for plan in self.plans if plan.searched for wanted in plan.facts]:
            for mask, _ in self.fitting_facts(wanted, structure):
                in_phrases |= mask
        words = structure.root.content(self.direction.input) & ~in_phrases
        while stack:
            node, done, last = stack.pop()
            if len(seen) > max_nodes or node.depth > max_depth:
                raise TooLarge
            below = self.children(node, done)
            if self.passes(node, not below):
                if top := self.grammar.settings.top:
                    (name,) = top_units(node.structure, ["subunits"])
                    yield node, node.weight + self.link_weight(top, node, name)
                else:
                    yield node, node.weight
            for plan, child, serial, mask in below:
                lowest = 1 << structure.root.size if plan.searched else mask & -mask
                skipped = child.structure.present & words & lowest - 1
                if self.words_first and (lowest < last or skipped):
                    continue
                if (key := (done | {serial}, child.stage, contents(child))) not in seen:
                    seen.add(key)
                    stack.append((child, key[0], lowest))


def contents(node):
    """A structure up to the names of its variables and the order of its sets."""
    structure, rows = node.structure, []
    for name in sorted(structure.units, key=str):
        for feature, value in sorted(structure.features(name).items(), key=lambda x: str(x[0])):
            value = substitute(value, structure.bindings)
            if feature in SETS and type(value) is tuple:
                value = tuple(
                    sorted(value, key=lambda x: repr(rename(x, dict.fromkeys(variables(x), 0))))
                )
            rows.append((name, str(feature), value))
    numbers = {}

    def numbered(term):
        if type(term) is Var:
            return ("?", numbers.setdefault(term, len(numbers)))
        return tuple(map(numbered, term)) if isinstance(term, tuple) else term

    return numbered(tuple(rows))


def weighed(grammar, direction, given, max_nodes=1500, max_depth=9, words_first=False):
    """Every analysis that passes the goal tests, once, with its weight."""
    return [
        solution
        for problem in Processing(grammar, direction, given, {"max_seconds": 600}).problems()
        for solution in Search(grammar, problem, words_first).solutions(max_nodes, max_depth)
    ]


def solutions(grammar, direction, given):
    return [node for node, _ in weighed(grammar, direction, given)]


def blind(value, unordered):
    if type(value) is tuple:
        items = [blind(item, False) for item in value]
        return str(sorted(items) if unordered else items)
    text = show(value)
    return "?" if text.startswith("?") else "#" if "#" in text else text


def outline(node):
    """All of a node that does not depend on the names of its units and variables."""
    structure = node.structure
    units = [
        sorted((feature, blind(value, feature in SETS)) for feature, value in unit.items())
        for unit in map(structure.unit, structure.units)
    ]
    return str((sorted(cxn.name for cxn in node.applied), sorted(units, key=str)))
