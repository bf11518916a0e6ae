"""Small model-written grammars, each with the whole set of solutions that Babel gives."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import dsl
from fcg.compiler.family import USES_BEFORE_FAST_PATH
from fcg.logic import PYTHON, equivalent

LINES = Path(__file__).with_name("conformance.jsonl").read_text("utf-8").splitlines()
# Here Babel takes two variables for one thing, which a grammar of ours must ask for.
EQUATING = ("input-variables-unify", "input-variables-get-equated")
CHECKS = [
    pytest.param(case["name"], case["grammar"], check, id=f"{case['name']}-{i}")
    for case in map(json.loads, LINES)
    for i, check in enumerate(case["checks"])
]


def test_every_check_is_here():
    assert len(CHECKS) == 537


@pytest.mark.filterwarnings("ignore:.*of the same name")
@pytest.mark.parametrize(("name", "text", "check"), CHECKS)
def test_conformance(name, text, check, backend):
    grammar = dsl.loads(text)
    if name in EQUATING:
        grammar.settings = replace(grammar.settings, distinct_variables=False)
    # Repeating takes the constructions from the general procedure to their fast paths.
    for _ in range(USES_BEFORE_FAST_PATH + 1 if backend is PYTHON else 1):
        if check["direction"] == "comprehend":
            found = [r.meaning for r in grammar.comprehend_all(check["input"], backend=backend)]
            expected = [dsl.read_meaning(meaning) for meaning in check["solutions"]]
            assert len(found) == len(expected), found
            assert all(any(equivalent(a, b) for a in found) for b in expected), found
        else:
            found = [r.utterance for r in grammar.formulate_all(check["input"], backend=backend)]
            assert sorted(found) == sorted(check["solutions"])
