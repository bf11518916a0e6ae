"""The engine finds the same solutions, counts and weights as a plain exhaustive search."""

from collections import Counter
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import dsl
from fcg import Direction
from fcg.logic import equivalent
from fcg.processing import Processing
from tests.fcg import exhaustive, random_grammars, random_phrases


def agrees(grammar, direction, given, seed, note, **oracle):
    """Checks one input. Returns its number of analyses, or None if the oracle gives up."""
    try:
        expected = exhaustive.weighed(grammar, direction, given, **oracle)
    except exhaustive.TooLarge:
        return None
    processing = Processing(grammar, direction, given, {"seed": seed, "max_seconds": 600})
    found = list(processing.nodes())
    assert processing.summary().limit is None, note
    outlines = {exhaustive.outline(node) for node, _ in expected}
    assert set(map(exhaustive.outline, found)) == outlines, note
    assert (count := processing.count()) == len(expected), (*note, count, len(expected))
    if direction is Direction.COMPREHENSION:  # an outline is blind to which variables are shared
        meanings = {node.meaning for node in found}
        for meaning in {node.meaning for node, _ in expected} - meanings:
            assert any(equivalent(meaning, other) for other in meanings), note
    if grammar.settings.ranking == "weights":
        weights = list(map(processing.problem().weight, found))
        best_first = sorted([weight for _, weight in expected], reverse=True)
        assert weights[:1] == pytest.approx(best_first[:1]), note
        assert weights[len(weights) - len(expected) :] == pytest.approx(best_first), note
    return len(expected)


def compare_interfering(seed):
    r = Random(seed)
    text = random_grammars.grammar_text(r)
    grammar, counts = dsl.loads(text), []
    for direction in [*Direction] * 2:
        forward = direction is Direction.COMPREHENSION
        given = random_grammars.utterance(r, grammar) if forward else random_grammars.meaning(r)
        counts.append(agrees(grammar, direction, given, r.choice([None, None, 1]), (text, given)))
    return counts


def compare_phrases(seed, max_nodes=400):
    """For each input that the oracle finishes: its direction, length and number of analyses."""
    r = Random(seed)
    text = random_phrases.grammar_text(r)
    grammar, compared = dsl.loads(text), []
    for direction in Direction:
        forward = direction is Direction.COMPREHENSION
        given = (random_phrases.utterance if forward else random_phrases.meaning)(r, grammar)
        oracle = {"max_nodes": max_nodes, "max_depth": 40, "words_first": True}
        count = agrees(grammar, direction, given, r.choice([None, 1]), (text, given), **oracle)
        size = len(given.replace(" ", "") if forward else given)
        compared += [] if count is None else [(direction, size, count)]
    return compared


@settings(max_examples=200)
@given(st.integers(0, 2**32))
def test_constructions_that_interfere_in_every_way(seed):
    assume(any(compare_interfering(seed)))


@pytest.mark.parametrize("first", [0, 60])
def test_phrases_on_up_to_eight_words(first):
    compared = [row for seed in range(first, first + 60) for row in compare_phrases(seed)]
    ambiguous = Counter(direction for direction, _, count in compared if count > 1)
    assert min(ambiguous[direction] for direction in Direction) >= 5
    assert any(size == 8 and count for _, size, count in compared)
