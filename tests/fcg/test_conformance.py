"""Small model-written grammars, each with the whole set of solutions that Babel gives."""

import json
from pathlib import Path

import pytest

import dsl
from fcg.compiler.family import USES_BEFORE_SHORTCUT
from fcg.logic import equivalent

LINES = Path(__file__).with_name("conformance.jsonl").read_text("utf-8").splitlines()
CHECKS = [
    pytest.param(case["grammar"], check, id=f"{case['name']}-{i}")
    for case in map(json.loads, LINES)
    for i, check in enumerate(case["checks"])
]


def test_every_check_is_here():
    assert len(CHECKS) == 537


@pytest.mark.parametrize(("text", "check"), CHECKS)
def test_conformance(text, check):
    grammar = dsl.loads(text)
    # Repeating takes the constructions from the general procedure to their shortcuts.
    for _ in range(USES_BEFORE_SHORTCUT + 1):
        if check["direction"] == "comprehend":
            found = [result.meaning for result in grammar.comprehend_all(check["input"])]
            expected = [dsl.read_meaning(meaning) for meaning in check["solutions"]]
            assert len(found) == len(expected), found
            assert all(any(equivalent(a, b) for a in found) for b in expected), found
        else:
            found = [result.utterance for result in grammar.formulate_all(check["input"])]
            assert sorted(found) == sorted(check["solutions"])
