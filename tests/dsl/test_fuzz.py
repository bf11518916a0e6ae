"""Whatever is done to a grammar or meaning, it either works or gives a located error."""

import json
import re
import warnings
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

import dsl
from fcg import FcgError, GrammarWarning

CASES = Path(__file__).parents[1] / "fcg" / "conformance.jsonl"
PIECES = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s()]+|[()]')
STRAY_TEXT = """( ) () nil . ' ` , #' " | \\ #| ; -- <- >> NOT HASH ?x root 3 -1.5 "" "a" $a
$@a ${a} quote one-of for-each form meaning string sequence meets regex footprints :score t (a)
((a)) (a.b) (?x) (NOT) (HASH) 狗"""
STRAYS = STRAY_TEXT.split()
JSON_STRAYS = [None, True, False, 0, 1.5, "", "?x", "not", '"', [], [[]], {}, {"a": 1}, ["not"]]
LIMITS = {"max_nodes": 200, "max_depth": 20}


@cache
def samples():
    """Grammars, each with an utterance and a meaning."""
    found = []
    for case in map(json.loads, CASES.read_text("utf-8").splitlines()):
        inputs = {check["direction"]: check["input"] for check in case["checks"]}
        found.append(
            (case["grammar"], inputs.get("comprehend", "a"), inputs.get("formulate", "(a b)"))
        )
    for name, utterance in (("demo", "the dog sees a cat"), ("turkish", "evler")):
        text = re.sub(r"(?m)^\s*;.*", "", dsl.locate(name).read_text("utf-8"))
        found += [(text, utterance, "(dog x) (one x)")] * 30
    return found


def mutated(text, r):
    pieces = PIECES.findall(re.sub(r"(?m)^\s*;.*", "", text))
    for _ in range(r.choice([1, 1, 2, 3])):
        i = end = r.randrange(len(pieces))
        depth = pieces[i] == "("
        while depth and end + 1 < len(pieces):  # a whole list, so that most results still read
            end += 1
            depth += {"(": 1, ")": -1}.get(pieces[end], 0)
        part, stray = pieces[i : end + 1], r.choice(STRAYS)
        options = [
            [stray],
            [stray, *part],
            part * 2,
            ["(", *part, ")"],
            part[1:-1],
            [r.choice(pieces)],
        ]
        pieces[i : end + 1] = r.choice([*options, [".", *part]]) or [""]
    return " ".join(pieces)


def mutated_json(value, r):
    if not isinstance(value, dict | list) or not value or r.random() < 0.12:
        return r.choice([*JSON_STRAYS, [value]])
    value = value.copy()
    key = (
        r.choice(["cxns"] * 6 * ("cxns" in value) + list(value))
        if isinstance(value, dict)
        else r.randrange(len(value))
    )
    if r.random() < 0.1:
        del value[key]
    else:
        value[key] = mutated_json(value[key], r)
    return value


def exercise(text, utterance, meaning, file):
    try:
        grammar = dsl.loads(text, file)
    except FcgError as error:
        assert file in str(error)
        return
    uses = [
        *[lambda: list(islice(grammar.comprehend_all(utterance, **LIMITS), 3))] * 3,
        *[lambda: list(islice(grammar.formulate_all(meaning, **LIMITS), 3))] * 3,
        lambda: dsl.dumps_lisp(grammar),
        lambda: dsl.dumps_ofef(grammar),
    ]
    for use in uses:
        try:
            use()
        except FcgError as error:
            assert error.message
    assert len(dsl.loads(dsl.dumps(grammar))) == len(grammar)


def fuzz(seed):
    r = Random(seed)
    text, utterance, meaning = r.choice(samples())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GrammarWarning)
        match r.randrange(6):
            case 0:
                exercise(text, utterance, mutated(meaning, r), "f.cxn")
            case 1 | 2:
                data = mutated_json(json.loads(dsl.dumps_ofef(dsl.loads(text))), r)
                exercise(json.dumps(data), utterance, meaning, "f.json")
            case _:
                exercise(mutated(text, r), utterance, meaning, "f.cxn")


@settings(max_examples=500)
@given(st.integers(0, 2**32))
def test_mutated_grammars_and_meanings(seed):
    fuzz(seed)


@given(st.text(st.sampled_from("()\"';|\\#`,.?:a1 \n\0é"), max_size=30))
def test_arbitrary_text(text):
    for read in (dsl.loads, dsl.read_meaning):
        try:
            with warnings.catch_warnings(action="ignore"):
                read(text)
        except FcgError as error:
            assert error.position
