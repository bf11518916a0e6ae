import pickle

import numpy as np
import pytest

from games.grounded.classifiers import new_repertoire, restore
from games.grounded.numerics import Moments
from games.grounded.repertoire import Lesson
from irl.repertoire import Percept


def taught(threshold=None, scale=1.0, offset=0.0):
    """Channel a tells hot (0.8) from cold (0.2), b is noise and c is constant."""
    random, repertoire = np.random.default_rng(0), new_repertoire("abc", threshold)
    for game in range(200):
        word, own, other = ("hot", 0.8, 0.2) if game % 2 else ("cold", 0.2, 0.8)
        a = random.normal([own, other, other, other], 0.02)
        values = np.stack([a, random.random(4), np.ones(4)], axis=1)
        repertoire.learn([Lesson(Percept(values * scale + offset), word, [0], [1, 2, 3])])
    return repertoire


def scene(*temperatures, scale=1.0, offset=0.0):
    return Percept(np.array([[a, 0.5, 1] for a in temperatures]) * scale + offset)


def test_moments_in_batches_equal_those_of_all_the_values():
    values, moments = np.random.default_rng(0).normal(1e6, 3, (50, 2)), Moments(1, 2)
    for batch in np.split(values, [1, 2, 20]):
        moments.add(0, batch)
    assert moments.mean[0] == pytest.approx(values.mean(0))
    assert moments.squares[0] / 50 == pytest.approx(values.var(0))


@pytest.mark.parametrize("threshold", [None, 0.2])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (-3e6, 5), (0.01, 1e6)])
def test_a_concept_finds_its_channel_on_any_scale_and_survives_saving(threshold, scale, offset):
    entities = taught(threshold, scale, offset).entities()
    first, *rest = entities["hot"].channels
    assert first.name == "a"
    assert all(channel.weight < 0.1 for channel in rest)
    restored = restore(entities)
    having = restored.read(scene(0.79, 0.21, 0.5, 0.8, scale=scale, offset=offset)).having
    assert having == {"hot": 0b1001, "cold": 0b0010}
    assert restored.entities() == entities


def test_rivals_share_out_every_object():
    repertoire, lukewarm = taught(), scene(0.45, 0.55)
    assert repertoire.read(lukewarm).having == {"hot": 0, "cold": 0}
    repertoire.compete([("hot", "cold")])
    assert repertoire.read(lukewarm).having == {"hot": 0b10, "cold": 0b01}


def test_a_reading_follows_what_is_learned_since():
    repertoire, lukewarm = pickle.loads(pickle.dumps(taught())), scene(0.5, 0.8, 0.2)
    assert repertoire.point(lukewarm, "mild") is None
    assert "mild" not in repertoire.read(lukewarm).having
    repertoire.learn([Lesson(lukewarm, "mild", [0], [1, 2])])
    assert repertoire.point(lukewarm, "mild") == 0
    assert repertoire.read(lukewarm).having["mild"] & 1


def test_uniqueness_overrules_doubt_but_not_certainty():
    repertoire = taught()
    repertoire.compete([("hot", "cold")])
    assert repertoire.referent(scene(0.2, 0.49), 0b11, ["hot"]) == 1
    assert repertoire.referent(scene(0.8, 0.51), 0b11, ["hot"]) == 0
    assert repertoire.referent(scene(0.8, 0.81), 0b11, ["hot"]) is None
    assert repertoire.referent(scene(0.8, 0.49), 0b10, ["hot"]) == 1
    assert repertoire.referent(scene(0.2, 0.21), 0b11, ["hot"]) is None


@pytest.mark.parametrize("threshold", [None, 0.2])
@pytest.mark.parametrize("width", [1, 2, 4])
def test_rows_of_another_width_are_refused_and_teach_nothing(threshold, width):
    repertoire, narrow = taught(threshold), Percept(np.ones((2, width)))
    before = repertoire.entities()
    for use in (
        lambda: repertoire.read(narrow),
        lambda: repertoire.point(narrow, "hot"),
        lambda: repertoire.learn([Lesson(narrow, "warm", [0], [1])]),
    ):
        with pytest.raises(ValueError, match=r"each of the 3 channels \(a, b, c\)"):
            use()
    assert repertoire.entities() == before


@pytest.mark.parametrize(
    ("values", "message"),
    [([0.8, 0.5, 1], "a row for each object"), ([[0.8, np.nan, 1]], "row 0, column 1 is nan")],
)
def test_a_percept_is_rows_of_numbers(values, message):
    with pytest.raises(ValueError, match=message):
        Percept(np.array(values))


def test_columns_are_taken_by_name():
    repertoire = taught()
    columns = {"c": [1, 1], "name": ["tea", "ice"], "b": [0.5, 0.5], "a": [0.8, 0.2]}
    assert repertoire.read(repertoire.percept(columns)).having == {"hot": 0b01, "cold": 0b10}
    with pytest.raises(ValueError, match="no column for the channels b, c"):
        repertoire.percept({"a": [0.8]})
