from collections import Counter

import pytest

import dsl
from fcg import Direction
from fcg.profiling import Profile


@pytest.fixture(scope="module")
def german():
    return dsl.load("german")


def test_a_hundred_sentences_are_declared_and_the_chart_takes_both_directions(german):
    kinds = Counter(example.kind for example in german.examples)
    assert kinds["round-trip"] + kinds["rejects"] >= 100
    forward, back = (Profile(german, direction) for direction in Direction)
    back.run(forward.run("Er holt den Freund, der hier arbeitet, ab.").meaning)
    assert (forward.charted, back.charted, forward.flaws(), back.flaws()) == (1, 1, [], [])


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        ("(sleep e) (agent e x)", "Der alte Student schläft."),
        ("(see e) (agent e i) (speaker i) (patient e x)", "Ich sehe den alten Studenten."),
        ("(help e) (agent e i) (speaker i) (partner e x)", "Ich helfe dem alten Studenten."),
        ("(arrive e) (agent e x) (several x)", "Die alten Studenten kommen an."),
    ],
)
def test_one_noun_phrase_takes_the_case_that_its_place_asks_for(german, frame, expected):
    meaning = f"(statement e) (student x) (old x) (definite x) {frame}"
    assert german.formulate(meaning).text == expected
