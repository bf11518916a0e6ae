"""The engine finds the same solutions as a plain exhaustive search."""

from random import Random

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import dsl
from fcg import Direction
from fcg.logic import equivalent
from fcg.processing import Processing
from tests.fcg import exhaustive, random_grammars


def compare(seed):
    """Checks one random grammar on a few inputs, and returns how many had solutions."""
    r = Random(seed)
    text = random_grammars.grammar_text(r)
    grammar, solved = dsl.loads(text), 0
    for direction in [*Direction] * 2:
        forward = direction is Direction.COMPREHENSION
        given = random_grammars.utterance(r, grammar) if forward else random_grammars.meaning(r)
        try:
            expected = exhaustive.solutions(grammar, direction, given)
        except exhaustive.TooLarge:
            continue
        options = {"seed": r.choice([None, None, 1]), "max_seconds": 600}
        processing = Processing(grammar, direction, given, options)
        found = list(processing.nodes())
        assert processing.summary().limit is None
        assert set(map(exhaustive.outline, found)) == set(map(exhaustive.outline, expected)), (
            text,
            given,
        )
        if forward:  # an outline is blind to which variables are shared
            meanings = {node.meaning for node in found}
            for meaning in {node.meaning for node in expected}:
                assert any(equivalent(meaning, other) for other in meanings), (text, given)
        solved += bool(expected)
    return solved


@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_same_solutions_as_exhaustive_search(seed):
    assume(compare(seed))
