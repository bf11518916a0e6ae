import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsl
from fcg import InputError
from fcg.logic import Dotted, Real, Text, Var, dotted, show

names = st.text(st.sampled_from("abXé狗?:|\\\"#.;()' 1-+e,`"), max_size=4)
atoms = st.one_of(
    names.filter(lambda name: not (len(name) > 1 and name[0] == name[-1] == '"')),
    st.sampled_from(["nil", "NIL", "1.5", "."]),
    names.filter(lambda name: not name.startswith("?")).map(Var),
    names.map(Text),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False).map(Real),
)
terms = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner, max_size=4).map(tuple)
        | st.builds(dotted, st.lists(inner, min_size=1, max_size=2).map(tuple), inner)
    ),
)


@given(terms)
def test_what_is_shown_reads_back(term):
    assert dsl.read(show(term)) == [term]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Dog", "dog"),
        ("|DOG|", "dog"),
        ("|Dog|", "Dog"),
        ("fcg::dog", "dog"),
        (":dog", "dog"),
        ("?X", Var("x")),
        ('"a\\"B"', Text('a"B')),
        ("+3", 3),
        ("3.0", Real(3)),
        ("1+", "1+"),
        ("nil", ()),
        ("'a", ("quote", "a")),
        ("(a . (b))", ("a", "b")),
        ("(a . ?b)", Dotted(("a",), Var("b"))),
        ('#| a #| "b |# |# c ; d', "c"),
        ('("#|" ; #|\n a)', (Text("#|"), "a")),
        ("\ufeffa\r\n", "a"),
        ('"e\u0301"', Text("é")),
    ],
)
def test_reads(text, term):
    assert dsl.read(text) == [term]


def test_numbers_and_strings_differ_by_type():
    assert len(set(dsl.read('3 3.0 "3" |3|'))) == 4


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        ("(a\n  (b (c)\n", 2, 3, "never closed"),
        ("(a))", 1, 4, "closes nothing"),
        ('(a\n "b)', 2, 2, "string is never closed"),
        ("a #| b", 1, 3, "comment is never closed"),
        ("(a . b c)", 1, 1, "dot"),
        ("(a ')", 1, 4, "nothing follows"),
        ("(a “b”)", 1, 4, "typographic"),
        ("1e999", 1, 1, "too large"),
        ("(" * 100_000, 1, 201, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_are_located(text, line, column, message):
    with pytest.raises(InputError, match=message) as caught:
        dsl.read(text, "f.cxn")
    assert str(caught.value).startswith(f"f.cxn:{line}:{column}: ")
    assert str(caught.value).endswith("^")


def test_indentation_points_at_the_list_that_lacks_its_end():
    with pytest.raises(InputError, match=r"1:1: .* line 2, column 3 that lacks"):
        dsl.read("(grammar\n  (one (a #:b)\n  (two (c)))")


@pytest.mark.parametrize("text", ["((dog x) (big x))", "(dog x) (big x)", "((DOG X)\n(big x)) ; a"])
def test_a_meaning_may_lack_its_outer_parentheses(text):
    assert dsl.read_meaning(text) == (("dog", "x"), ("big", "x"))


@pytest.mark.parametrize("text", ["", "dog", "((dog x) big)", "((?p x))", "(())"])
def test_a_meaning_is_made_of_predicates(text):
    with pytest.raises(InputError, match="expected a"):
        dsl.read_meaning(text)
