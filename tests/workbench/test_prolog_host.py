import os
import subprocess
import sys
from pathlib import Path

import lark
import pytest

from workbench.prolog import LIBRARY

janus = pytest.importorskip("janus_swi")

GRAMMAR = """
(def-phrase bank-1 :meaning ((shore ?x) (of (river ?x) "Nile" 1.5) (wet)) :form ("bank"))
(def-phrase bank-2 :meaning ((lender ?x)) :form ("bank"))
(def-phrase lender :meaning ((lender ?x)) :form ("lender"))
"""
ROUND_TRIP = 'comprehend(demo, "the dog sees a cat", M), formulate(demo, M, U), writeln(U)'


@pytest.fixture
def holds(tmp_path):
    """Whether a goal succeeds, with G as the file of a grammar."""
    janus.query_once("use_module(File)", {"File": str(LIBRARY)})

    def holds(goal, text=GRAMMAR):
        (tmp_path / "g.cxn").write_text(text)
        inputs = {"Text": goal, "File": str(tmp_path / "g.cxn")}
        query = "term_string(_Goal, Text, [variable_names(_Vs)]), ignore(memberchk('G'=File, _Vs))"
        return janus.query_once(f"{query}, call(_Goal)", inputs)["truth"]

    return holds


@pytest.mark.parametrize(
    "goal",
    [
        "findall(M, comprehend(G, bank, M), [_, _])",
        'comprehend(G, [bank], M), M =@= [shore(X), of([river, X], "Nile", 1.5), wet]',
        'findall(U, formulate(G, [lender(a)], U), Us), msort(Us, ["bank", "lender"])',
        'formulate(G, [wet, of(river(X), "Nile", 1.5), shore(X)], "bank"), var(X)',
        'load_grammar(G, H), comprehend(H, "lender", [lender(_)])',
        "findall(A-B, (comprehend(G, bank, A), comprehend(G, bank, B)), [_, _, _, _])",
        '\\+ comprehend(G, "river", _), \\+ formulate(G, [dry], _)',
        "catch(comprehend(nowhere, a, _), error(holophrase_error(_), _), E = 1), E == 1",
        "catch(comprehend(G, _, _), error(instantiation_error, _), E = 1), E == 1",
        "\\+ formulate(G, [wet, of(t{b: 1r3})], _)",
        "X = f(X), catch(formulate(G, [X], _), error(representation_error(_), _), E = 1), E == 1",
    ],
)
def test_goals(holds, goal):
    assert holds(goal)


def test_a_limit_is_an_error_and_not_a_failure(holds):
    limited = "(def-fcg-constructions g :fcg-configurations ((:max-nr-of-nodes . 1)))" + GRAMMAR
    goal = 'catch(comprehend(G, "bank bank bank", _), error(resource_error(R), _), true)'
    assert holds(f"{goal}, R == holophrase_limit(nodes)", limited)


def test_the_top_level(tmp_path):
    (tmp_path / "mine.pl").write_text(f":- use_module(library(holophrase)).\ngo :- {ROUND_TRIP}.")
    command = [sys.executable, "-m", "workbench.prolog", tmp_path / "mine.pl"]
    done = subprocess.run(command, input="once(go).\n", capture_output=True, text=True, timeout=60)
    assert ("The dog sees a cat\n" in done.stdout, done.stderr, done.returncode) == (True, "", 0)


def test_plain_swipl_as_the_host(tmp_path):
    home = Path(janus.query_once("current_prolog_flag(home, Home)")["Home"])
    swipl = [home.parents[1] / "bin" / "swipl", "-q", "-t", "halt"]
    probe = [*swipl, "--on-error=halt", "-g", "use_module(library(janus))"]
    if not swipl[0].exists() or subprocess.run(probe, input=b"", capture_output=True).returncode:
        pytest.skip("this swipl has no Python of its own")
    # Its Python is not ours. Of our dependencies, it needs lark alone.
    (tmp_path / "lark").symlink_to(Path(lark.__file__).parent)
    done = subprocess.run(
        [*swipl, "-g", ROUND_TRIP, LIBRARY],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        input="",
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.stdout, done.stderr) == ("The dog sees a cat\n", "")
