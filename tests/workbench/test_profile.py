import json

from click.testing import CliRunner

import dsl
from fcg import Direction
from fcg.profiling import Profile
from workbench.cli import fcg

GRAMMAR = """(def-fcg-constructions g :fcg-configurations ((:top (cat s))))
(def-phrase fish :features ((cat (one-of n v))) :meaning ((fish ?x)) :form ("fish"))
(def-phrase s :features ((cat s)) :meaning ((go ?e)) :form ((?n (cat n)) "go"))
(def-phrase idle :features ((cat x)) :meaning ((idle ?e)) :form ((?v (cat v)) "go"))
"""
NOSY = '(def-phrase nosy :meaning ((nosy ?e)) :form ("go") :context ((?n (cat n))))'


def profile(path, text, *options, given):
    path.write_text(text)
    arguments = ["profile", str(path), *options]
    return CliRunner().invoke(fcg, arguments, input=given, catch_exceptions=False)


def test_attempts_are_counted_for_each_input_under_the_written_name(tmp_path):
    result = profile(tmp_path / "g.cxn", GRAMMAR, "--json", "--all", given="fish go\n" * 3 + "go\n")
    forward, back = map(json.loads, result.output.splitlines())
    rows = {row["name"]: row for row in forward["constructions"]}
    assert {name: row["used"] for name, row in rows.items()} == {"fish": 3, "s": 3, "idle": 0}
    assert rows["idle"]["useless"] == 3
    assert 0 < sum(row["ms"] for row in rows.values()) < forward["ms"]
    assert (forward["statuses"], forward["charted"]) == ({"ok": 3, "no-solution": 1}, 4)
    assert (back["direction"], back["inputs"], back["obstacles"]) == ("formulation", 3, {})


def test_it_names_what_keeps_inputs_off_the_chart(tmp_path):
    output = profile(tmp_path / "g.cxn", GRAMMAR + NOSY, given="fish go\nfish\n").output
    assert "The chart applies to 1 of 2.\n  1 kept out: nosy does not build a phrase" in output
    assert "g.cxn:5:1: nosy: it does not make one unit with all the others as its" in output


def test_a_cause_that_only_the_chart_finds_is_named():
    grammar = dsl.loads("""
      (def-phrase a :features ((cat a) (n z)) :form ("a"))
      (def-phrase more :features ((cat a) (n (s ?n))) :form ((?a (cat a) (n ?n))))
      (def-phrase b :form ((?a (cat a) (n z)) "b"))""")
    found = Profile(grammar, Direction.COMPREHENSION)
    found.run("a", {"max_nodes": 50})
    assert found.obstacles == {"a feature grows without end": 1}


def test_a_bad_input_does_not_stop_the_rest(tmp_path):
    result = profile(tmp_path / "g.cxn", GRAMMAR, "--meanings", given="(fish\n(fish x) (go e)\n")
    assert result.exit_code == 1
    assert "(fish is left out" in result.output
    assert "Formulation of 1 input (1 ok)" in result.output
    assert profile(tmp_path / "g.cxn", GRAMMAR, given="").exit_code == 2


def test_profiling_changes_no_result():
    grammar = dsl.load("turkish")
    found = Profile(grammar, Direction.COMPREHENSION)
    for example in grammar.examples:
        assert found.run(example.utterance).meaning == grammar.comprehend(example.utterance).meaning
