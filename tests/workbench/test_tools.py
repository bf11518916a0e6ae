"""check, test, convert, and the options that explain."""

import json

import pytest
from click.testing import CliRunner
from IPython.core.interactiveshell import InteractiveShell

import dsl
from fcg import InputError
from fcg.logic import equivalent
from workbench import notebook
from workbench.cli import fcg
from workbench.pages import trace
from workbench.worlds import blaming_world


def run(*arguments, stdin=None):
    result = CliRunner().invoke(fcg, list(map(str, arguments)), stdin, catch_exceptions=False)
    return result.exit_code, result.output


@pytest.mark.parametrize("ending", ["", ".cxn", ".lisp", ".json"])
def test_awkward_words_work_in_both_directions(awkward, tmp_path, ending):
    path, words = awkward
    if ending:
        path = tmp_path / f"out{ending}"
        assert run("convert", awkward[0], path)[0] == 0
    grammar = dsl.load(path)
    for word in words:
        result = grammar.comprehend(word)
        assert result.tokens == [word]
        assert grammar.formulate(result.meaning).utterance == [word]
    assert grammar.comprehend("c++ WHY??").tokens == ["C++", "why?", "?"]
    assert grammar.formulate(grammar.comprehend("<b>").meaning).text == "<b>"


def test_failing_sentences_are_reported_where_they_are_declared(tmp_path):
    path = tmp_path / "g.cxn"
    path.write_text(
        f'(include "{dsl.locate("demo")}") (def-phrase idle :meaning ((i x)) :form ("idle"))\n'
        '(def-tests (accepts "a dogs")\n(rejects "a dog")\n(means "a dog" ((dog ?x)))\n'
        '(says "a cat" ((dog x) (one x) (indefinite x))))'
    )
    status, output = run("test", path)
    lines = [line.removeprefix(f"{path}:") for line in output.splitlines()]
    assert status == 1
    assert lines[0].startswith('2:12: accepts "a dogs": comprehension fails: no solution')
    assert lines[1].startswith('3:1: rejects "a dog": comprehension gives ((dog')
    assert lines[2].startswith('4:1: means "a dog": comprehension gives only ((dog')
    assert lines[3] == '5:1: says "a cat": formulation gives only "A dog"'
    assert lines[4].endswith("passed, 4 failed")
    assert lines[5].endswith("unused: idle")


def test_a_limit_is_no_rejection(tmp_path):
    path = tmp_path / "g.cxn"
    path.write_text(
        "(def-fcg-constructions g :fcg-configurations ((:max-nr-of-nodes . 80)))"
        '(def-fcg-cxn loop ((?u (a b)) <-)) (def-phrase a :form ("a")) (def-tests (rejects "a"))'
    )
    status, output = run("test", path)
    assert status == 1
    assert "loop may apply for ever" in output


def test_exit_status_of_check_and_test(tmp_path):
    (path := tmp_path / "g.cxn").write_text("(def-fcg-cxn loop ((?u (a b)) <-))")
    assert [run("check", "demo"), run("check", path)[0], run("test", path)[0]] == [(0, ""), 1, 2]


def test_why_not_in_json():
    status, output = run(
        "formulate",
        "demo",
        "(indefinite x) (dog x) (several x)",
        "--json",
        "--why-not",
        "noun-phrase",
    )
    assert status == 1
    assert "?noun, feature number: expected sg, found pl" in json.loads(output)["why_not"][-1]
    assert run("comprehend", "demo", "a dog", "--why-not", "nothing")[0] == 2


def test_a_trace_needs_one_input_and_a_page_s_name(tmp_path):
    assert run("comprehend", "demo", "a dog", "--trace", tmp_path / "g.cxn")[0] == 2
    assert run("comprehend", "demo", "--trace", tmp_path / "t.html", stdin="a dog\na cat")[0] == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_prolog_back_end_gives_the_same(jobs):
    pytest.importorskip("janus_swi")
    lines = "the dogs see a cat\na dogs"
    ours = run("comprehend", "demo", stdin=lines)[1].splitlines()
    theirs = run("comprehend", "demo", "--backend", "prolog", "--jobs", jobs, stdin=lines)[
        1
    ].splitlines()
    assert equivalent(dsl.read_meaning(ours[0]), dsl.read_meaning(theirs[0]))
    assert ours[1:] == theirs[1:]


def test_jupyter_display(awkward, tmp_path):
    shell = InteractiveShell.instance(ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "workbench")
    grammar = dsl.load(awkward[0])
    result = grammar.comprehend("<b>")
    things = grammar["<b>-cxn"], result, result.meaning, grammar.comprehend("<b> <b>x")
    for thing in (*things, notebook.trace(grammar, "<b>")):
        html = shell.display_formatter.format(thing)[0]["text/html"]
        assert "lt;b&" in html
        assert "<b>&#34;" not in html
    assert "<svg" in notebook.html(result.meaning)


def test_the_trace_of_a_value_that_doubles_stays_small(monkeypatch):
    monkeypatch.setattr(trace, "MAX_WORK", 20_000)
    grammar = dsl.loads("""
      (def-fcg-cxn w ((?w (cat n) (tail ?t) (meaning ((m ?t))))
        <- (?w -- (HASH form ((string ?w "a"))))))
      (def-fcg-cxn double ((?n (cat n) (tail ?u)) (?w (tail (?u ?u))) <- (?w -- (cat n))))""")
    page = trace.trace_page(grammar, "a", options={"max_nodes": 15})
    assert "further nodes are left out" in page
    assert len(page) < 500_000


def test_why_not_speaks_of_a_definition_and_of_all_the_values_that_it_takes(tmp_path):
    (path := tmp_path / "g.cxn").write_text("""
      (def-phrase him :features ((cat np) (case dat)) :meaning ((he ?_x)) :form ("him"))
      (def-phrase go :meaning ((go ?_e))
        :form ((any-order "go" (?who (cat np)
                                     (case (one-of nom acc))))))""")
    _, output = run("comprehend", path, "go him", "--why-not", "go")
    assert output.startswith("go does not apply.")
    assert "g.cxn:5: ?who, feature case: expected (one-of nom acc), found dat" in output


def test_a_fault_in_a_user_s_world_is_an_error_that_names_its_line():
    named = r"world w.py failed: KeyError: 1 \(.*test_tools.py:"
    with pytest.raises(InputError, match=named), blaming_world("w.py"):
        {}[1]
    with pytest.raises(KeyError), blaming_world(None):
        {}[1]
