import doctest

import numpy as np
import pytest

import dsl
from fcg import GrammarError, InputError
from games.grounded import induction, relations, repertoire, repertoire_of
from games.grounded.relations import Relations
from irl.concepts import Relation

GRAMMAR = """(def-fcg-constructions g :fcg-configurations ((:world . grounded)))
(def-perception perception :channels (("mass" :mean 150.0 :deviation 50.0)))
(def-relation heavier :examples 9 :bias -0.5 :channels (("mass" :slope 1e-07)))"""


def teach(known, direction, games=100):
    """The topic is the foremost of five objects along a direction, and the landmark the next."""
    random = np.random.default_rng(0)
    for _ in range(games):
        values = random.random((5, len(direction)))
        landmark, topic = np.argsort(values @ direction)[-2:]
        known.learn("ahead", values, landmark, topic)
    slopes = known.entities()["ahead"].slopes
    return np.array([slopes.get(channel, 0) for channel in known.channels])


@pytest.mark.parametrize("module", [induction, relations, repertoire])
def test_the_worked_examples(module):
    assert doctest.testmod(module).failed == 0


def test_a_diagonal_is_found_among_channels_of_noise():
    direction = np.array([0, 0.8, 0, 0, -0.6, 0, 0, 0])
    slopes = teach(Relations("abcdefgh"), direction)
    assert slopes / np.linalg.norm(slopes) == pytest.approx(direction, abs=0.03)


def test_an_inherited_relation_stays_only_while_it_is_right():
    known = Relations("ab")
    known.restore("ahead", Relation({"a": 7.0}, examples=4000))
    assert list(teach(known, [1, 0], 20)) == [7, 0]
    known = Relations("ab")
    known.restore("ahead", Relation({"a": 7.0}, examples=4000))
    along_a, along_b = teach(known, [0, 1], 20)
    assert along_b > 10 * abs(along_a)


def test_a_relation_is_read_and_written():
    grammar = dsl.loads(GRAMMAR)
    assert grammar.entities["heavier"] == Relation({"mass": 1e-7}, 9, -0.5)
    assert dsl.loads(dsl.dumps(grammar)) == grammar
    assert repertoire_of(grammar).entities()["heavier"] == grammar.entities["heavier"]


def test_a_malformed_relation_is_refused():
    with pytest.raises(GrammarError, match=r':3:\d+: expected \("CHANNEL" :slope S\)'):
        dsl.loads(GRAMMAR.replace(":slope", ":weight"))
    with pytest.raises(InputError, match='heavier has the channel "size"'):
        repertoire_of(dsl.loads(GRAMMAR.replace('("mass" :slope', '("size" :slope')))
