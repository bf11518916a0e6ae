import signal
from fractions import Fraction

import pytest

import dsl
from fcg import InputError
from fcg.logic import Text, Var
from fcg.logic.prolog import PrologError
from fcg.logic.prolog.values import spell
from games.prolog import KnowledgeBase, prolog_world
from irl import Ontology, Primitive, Program, ProgramError, evaluate

pytest.importorskip("janus_swi")

PROGRAM = """
:- use_module(library(lists)).
:- table ancestor/2.
parent(ann, bob). parent(bob, 'Zoë'). parent(bob, dan).
ancestor(A, B) :- ancestor(A, C), parent(C, B).
ancestor(A, B) :- parent(A, B).
born_on(date(1950, "May", [2.0]), ann).
born_on([date, 1950, "May", [2.0]], bob).
nickname("bob", dan).
twice(Y, X) :- Y is 2 * X.
primitive_mode(twice(-, +)).
person(ann). person(ann, female).
wide(1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30).
loop(X) :- loop(X).
busy(_) :- repeat, fail.
endless(X) :- between(1, inf, X).
anything(_).
cycle(X) :- X = [a|X].
deep(X) :- length(L, 100000), foldl(wrap, L, a, X).
wrap(_, In, f(In)).
broken(X) :- missing(X).
handle(X) :- current_output(X).
open_dict(point{x: _}).
value(third, 1r3).
value(point, point{x: 1, y: "s", 3: [1r2, box{}]}).
value(other_tag, pixel{x: 1, y: "s", 3: [1r2, box{}]}).
value(untagged, _{z: 1}).
value(lookalike, '_'([z, 1])).
"""


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    path = tmp_path_factory.mktemp("it's here") / "family.pl"
    path.write_text(PROGRAM, "utf-8")
    return KnowledgeBase(path, max_inferences=2_000_000)


def values(base, text):
    return sorted(s[Var("x")] for s in evaluate(dsl.read_meaning(text), base.ontology(), None))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(parent ?x bob)", ["ann"]),
        ("(parent bob ?x)", ["Zoë", "dan"]),
        ("(parent ?x ?y) (parent ?y ?z) (bind person ?z |Zoë|)", ["ann"]),
        ("(ancestor ?x dan) (parent ?x bob)", ["ann"]),
        ("(parent ?x ?x)", []),
        ("(parent ?x nobody)", []),
        ("(parent ?x |bob), halt, parent(a|)", []),
        ("(twice ?x ?y) (twice ?y 5)", [20]),
        ("(born-on ?day ann) (born_on ?day ?x)", ["ann"]),
        ("(born-on ?day bob) (born-on ?day ?x)", ["bob"]),
        ('(nickname "bob" ?x)', ["dan"]),
        ("(nickname bob ?x)", []),
        ("(nickname ?x dan)", [Text("bob")]),
        ("(person/2 ann ?x)", ["female"]),
        (f"(wide {' '.join(map(str, range(1, 30)))} ?x)", [30]),
    ],
)
def test_predicates_run_in_any_direction(base, text, expected):
    assert values(base, text) == expected


@pytest.mark.parametrize(
    ("name", "spelled"),
    [
        ("third", "1/3"),
        ("point", "point{3: [1/2, box{}], x: 1, y: s}"),
        ("untagged", "_{z: 1}"),
        ("lookalike", "_([z, 1])"),
    ],
)
def test_any_value_can_be_passed_back(base, name, spelled):
    assert values(base, f"(value {name} ?v) (value ?x ?v)") == [name]
    assert list(map(spell, values(base, f"(value {name} ?x)"))) == [spelled]


def test_a_rational_stays_exact(base):
    assert values(base, "(value third ?v) (twice ?x ?v)") == [Fraction(2, 3)]


def test_a_predicate_waits_for_the_arguments_that_its_mode_needs(base):
    assert not Program(dsl.read_meaning("(twice 4 ?x)"), base.ontology()).complete


@pytest.mark.parametrize("text", ["(halt ?x)", "(append ?x ?y ?z)", "(primitive-mode ?x)"])
def test_only_the_files_own_predicates_are_primitives(base, text):
    with pytest.raises(ProgramError, match="no primitive"):
        values(base, text)


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("loop", PrologError, "family.pl, loop/1: it did not finish within 2,000,000"),
        ("endless", PrologError, "did not finish"),
        ("anything", PrologError, "leaves an argument unbound"),
        ("broken", PrologError, "Unknown procedure: missing/1"),
        ("handle", PrologError, "family.pl, handle/1: .*value_for_python.*stream"),
        ("open_dict", PrologError, "leaves an argument unbound"),
        ("cycle", InputError, "nested more than"),
        ("deep", InputError, "nested more than"),
    ],
)
def test_a_predicate_that_misbehaves_is_an_error(base, name, error, message):
    with pytest.raises(error, match=message):
        values(base, f"({name} ?x)")
    assert values(base, "(parent ?x bob)") == ["ann"]


def test_prolog_and_python_primitives_mix(base):
    shout = Primitive("shout", loud="text", who="person")
    shout.computes("loud")(lambda _, who: who.upper())
    parent = base.primitive("parent", parent="person", child="person")
    ontology = Ontology([shout, parent], {"person": ["bob"]})
    program = Program(dsl.read_meaning("(shout ?x ?p) (parent ?p bob)"), ontology)
    assert program.answers(None) == ["ANN"]
    with pytest.raises(InputError, match="does not define parent/1"):
        base.primitive("parent", who="person")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a(b).\na(c.\n", r"bad.pl:2:\d+: Syntax error"),
        (b"a(b).\n:- fail.\n", "bad.pl:2: Goal .* failed"),
        (b"a('caf\xe9 au lait').\n", "UTF-8"),
        (b"% one long comment\ra(b).\r", "defines no predicates"),
        (None, "no such file"),
    ],
)
def test_a_faulty_file_is_refused_and_nothing_is_printed(tmp_path, capfd, content, message):
    if content:
        (tmp_path / "bad.pl").write_bytes(content)
    with pytest.raises(InputError, match=message):
        KnowledgeBase(tmp_path / "bad.pl")
    assert capfd.readouterr() == ("", "")


def test_files_are_kept_apart_and_read_afresh(tmp_path):
    one, other = tmp_path / "one.pl", tmp_path / "other.pl"
    one.write_bytes("\ufeffp(é).\r\nq(1).\r\np(b).\r\n".encode())
    other.write_text(":- module(other, [p/1]).\np(X) :- hidden(X).\nhidden(c).\n")
    first, second = KnowledgeBase(one), KnowledgeBase(other)
    assert (values(first, "(p ?x)"), values(second, "(p ?x)")) == (["b", "é"], ["c"])
    assert list(second.predicates) == [("p", 1)]
    one.write_text("p(new).\n")
    assert values(KnowledgeBase(one), "(p ?x)") == ["new"]


def test_a_world_spells_values_as_prolog_does(base):
    [day] = values(base, "(born-on ?x ann)")
    assert prolog_world(base.path).spell(day) == "date(1950, May, [2.0])"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_stops_a_predicate(base):
    patient = KnowledgeBase(base.path, max_inferences=2 * 10**8)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            patient.solve("busy", 1, {})
    finally:
        signal.signal(signal.SIGALRM, before)
