"""Laws of whole constructions, on both back ends."""

from collections import Counter
from dataclasses import replace
from functools import partial

from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from fcg import ConditionalUnit, ContributingUnit, Grammar, strategies
from fcg.logic import PYTHON, Var, equivalent, rename, substitute, variables

SETS = ("form", "meaning", "tags", "subunits")


@st.composite
def cases(draw):
    grammar = draw(strategies.grammars())
    return grammar, draw(strategies.utterances(grammar)), draw(strategies.meanings(grammar))


def solutions(grammar, utterance, meaning, **options):
    heard = grammar.comprehend_all(utterance, **options)
    said = grammar.formulate_all(meaning, **options)
    found = [result.meaning for result in heard], sorted(result.utterance for result in said)
    assert heard.summary.limit is said.summary.limit is None
    return found


def assert_same(one, other):
    assert len(one[0]) == len(other[0])
    assert all(any(equivalent(a, b) for a in one[0]) for b in other[0])
    assert one[1] == other[1]


def rewritten(grammar, rewrite):
    """The grammar with each construction's units, as plain terms, put through `rewrite`."""
    constructions = []
    for cxn in grammar:
        given, needed = rewrite((cxn.contributing, cxn.conditional))
        contributing = tuple(ContributingUnit(*unit) for unit in given)
        conditional = tuple(ConditionalUnit(*unit) for unit in needed)
        constructions.append(replace(cxn, contributing=contributing, conditional=conditional))
    return Grammar(grammar.name, constructions, grammar.settings)


def keeps(feature, before, after):
    if feature in SETS:
        return not Counter(before) - Counter(after)
    if feature == "syn":
        return set(before) <= set(after)
    if feature == "args":
        rest = iter(after)
        return all(item in rest for item in before)
    return before == after


def test_the_grammars_have_phrases_that_apply_in_both_directions():
    drawn = partial(find, cases(), settings=settings(phases=[Phase.generate]))
    assert drawn(lambda case: "phrase-0" in case[0].comprehend(case[1]).applied)
    assert drawn(lambda case: "phrase-0" in case[0].formulate(case[2]).applied)


@settings(max_examples=60)
@given(case=cases())
def test_merging_never_loses_information(backend, case):
    nodes = []
    solutions(*case, backend=backend, observer=nodes.append)
    steps = [(node.parent, node) for node in nodes if node.parent]
    assert steps
    for parent, node in steps:
        old, new = parent.structure, node.structure
        assert old.bindings.items() <= new.bindings.items()
        for name in old.units.keys() - {"root"}:
            for feature, value in old.unit(name).items():
                assert keeps(feature, substitute(value, new.bindings), new.unit(name)[feature])
        feature = node.direction.input
        before, after = ([*s.unit("root")[feature], *s.gather(feature)] for s in (old, new))
        assert Counter(before) == Counter(after)  # input only moves, from root into units


@settings(max_examples=60)
@given(case=cases(), random=st.randoms(use_true_random=False))
def test_the_names_of_variables_make_no_difference(backend, case, random):
    def renamed(units):
        old = variables(units)
        new = random.sample([*old, *(Var(f"new-{i}") for i in range(3))], len(old))
        return rename(units, dict(zip(old, new, strict=True)))

    grammar, *inputs = case
    found = solutions(rewritten(grammar, renamed), *inputs, backend=backend)
    assert_same(found, solutions(*case, backend=PYTHON))


@settings(max_examples=60)
@given(case=cases(), random=st.randoms(use_true_random=False))
def test_the_order_of_set_elements_makes_no_difference(backend, case, random):
    def mixed(items):
        return tuple(random.sample(items, len(items)))

    def shuffled(term):
        if not isinstance(term, tuple):
            return term
        if len(term) > 1 and term[-2] in SETS:
            return (*term[:-1], mixed(term[-1]))
        return ("syn", *mixed(term[1:])) if term[:1] == ("syn",) else tuple(map(shuffled, term))

    grammar, utterance, meaning = case
    found = solutions(rewritten(grammar, shuffled), utterance, mixed(meaning), backend=backend)
    assert_same(found, solutions(*case, backend=PYTHON))
