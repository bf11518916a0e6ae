import json
import pickle

import pytest
from hypothesis import given

import dsl
from fcg import InputError, strategies
from fcg.convert import from_json, to_json
from fcg.logic import (
    Facts,
    Real,
    Text,
    Var,
    anti_unify,
    check_depth,
    equivalent,
    fresh,
    match,
    rename,
    show,
    substitute,
    tidy,
    to_term,
)


@given(strategies.terms())
def test_a_term_survives_text_json_and_pickle(term):
    assert dsl.read_meaning(show((("p", term),))) == (("p", term),)
    assert from_json(json.loads(json.dumps(to_json(term)))) == term
    assert pickle.loads(pickle.dumps(term)) == term


def test_namesakes_stay_apart_in_json_and_pickle():
    a, b = fresh("x"), fresh("x")
    network = (("r", a, b, a, Var("x"), Var("x#2")),)
    assert equivalent(from_json(to_json(network)), network)
    assert equivalent(pickle.loads(pickle.dumps(network)), network)


def test_python_values_as_terms():
    found = to_term(["p", "?x", "?", 1, 1.0, [Text("?x")]])
    assert found == ("p", Var("x"), "?", 1, Real(1), (Text("?x"),))
    assert type(found[4]) is Real


@pytest.mark.parametrize("convert", [to_term, from_json])
@pytest.mark.parametrize("bad", [None, True, {"a": 1}, {1}])
def test_what_is_no_term_is_refused(convert, bad):
    with pytest.raises(InputError):
        convert(["p", bad])


@pytest.mark.parametrize(
    "use",
    [
        check_depth,
        show,
        to_term,
        to_json,
        lambda term: substitute(term, {}),
        lambda term: rename(term, {}),
        lambda term: tidy([term], {}),
        lambda term: match(term, term),
        lambda term: anti_unify(term, "a"),
        lambda term: equivalent([term], [term]),
        lambda term: Facts([term]),
    ],
)
def test_a_term_nested_100000_deep_is_refused(use):
    term = "a"
    for _ in range(100_000):
        term = ("f", term)
    with pytest.raises(InputError, match="nested more than 200 deep"):
        use(term)
