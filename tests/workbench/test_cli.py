import json
import subprocess
import sys

import pytest

import dsl

SCENE = {
    "image_index": 7,
    "objects": [
        {"shape": "cube", "color": "red", "size": "large", "material": "metal"},
        {"shape": "sphere", "color": "blue", "size": "small", "material": "metal"},
    ],
}


def fcg(*arguments, stdin=b""):
    command = [sys.executable, "-m", "workbench", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_there_and_back():
    status, meaning, _ = fcg("parse", "demo", "The mice chase a big cat")
    assert status == 0
    assert fcg("produce", "demo", meaning) == (0, "The mice chase a big cat\n", "")


def test_a_failure_exits_with_1_and_says_what_is_left():
    status, output, message = fcg("comprehend", "demo", "the dog barks")
    assert (status, output) == (1, "")
    assert "barks" in message


def test_lines_of_input_give_records_in_order_and_a_bad_one_stops_nothing():
    lines = b"\xef\xbb\xbfa dog\r\n\r\ncaf\xe9\r\ndog a\r\nthe cats"
    status, output, _ = fcg("comprehend", "demo", "--json", stdin=lines)
    found = records(output)
    assert (status, [r["status"] for r in found]) == (1, ["ok", "error", "no-solution", "ok"])
    assert (found[0]["input"], found[0]["tokens"]) == ("a dog", ["a", "dog"])
    assert len(dsl.read_meaning(found[0]["solutions"][0])) == 3
    assert all(r["ms"] >= 0 for r in found)


def test_formulation_records():
    lines = b"(dog x\n((dog x) (one x) (definite x))\n"
    found = records(fcg("formulate", "demo", "--json", "--all", stdin=lines)[1])
    assert [(r["status"], r["solutions"]) for r in found] == [
        ("error", []),
        ("ok", [["the", "dog"]]),
    ]


def test_a_limit_has_its_own_status():
    status, output, _ = fcg("comprehend", "demo", "the dog", "--max-nodes", 1, "--json")
    assert (status, records(output)[0]["status"]) == (1, "limit")


def test_ask(tmp_path):
    (tmp_path / "s.json").write_text(json.dumps({"scenes": [SCENE]}))
    texts = ["What color is the ball?", "How big is the metal thing?", "How many cubes are there?"]
    questions = [{"question": q, "image_index": i, "answer": "x"} for q in texts for i in (7, 8)]
    (tmp_path / "q.json").write_text(json.dumps({"questions": questions}))
    files = ["--scenes", tmp_path / "s.json", "--questions", tmp_path / "q.json"]
    status, output, _ = fcg("ask", "clevr", *files, "--json")
    found = [(r["status"], r["answer"]) for r in records(output)]
    assert (status, found[::2]) == (1, [("ok", "blue"), ("no-solution", None), ("ok", "1")])
    assert found[1::2] == [("error", None)] * 3
    assert fcg("ask", "clevr", "is there a red cube", *files[:2]) == (0, "yes\n", "")


def test_an_answer_about_a_made_up_scene_says_so(tmp_path):
    call = "ask", "clevr", "How many cubes are there?"
    status, answer, message = fcg(*call, "--scene", 3)
    assert (status, message) == (0, "No --scenes are given, so scene 3 is made up.\n")
    (record,) = records(fcg(*call, "--scene", 3, "--json")[1])
    assert (record["answer"], record["made_up_scene"]) == (answer.strip(), True)
    (path := tmp_path / "s.json").write_text(json.dumps({"scenes": [SCENE]}))
    assert "made_up_scene" not in records(fcg(*call, "--scenes", path, "--json")[1])[0]


def test_a_grammar_cannot_make_us_import_its_world(tmp_path):
    (tmp_path / "g.cxn").write_text("(def-fcg-constructions g :fcg-configurations ((:world . os)))")
    status, _, message = fcg("ask", tmp_path / "g.cxn", "hello")
    assert status == 2
    assert "--world" in message


def test_convert_keeps_the_grammar_and_replaces_nothing_unasked(tmp_path):
    assert fcg("convert", "demo", tmp_path / "d.cxn")[0] == 0
    assert fcg("convert", "clevr", tmp_path / "d.cxn")[0] == 2
    assert dsl.load(tmp_path / "d.cxn") == dsl.load("demo")


@pytest.mark.parametrize(
    "arguments",
    [
        ["comprehend", "nowhere.cxn", "a"],
        ["comprehend", ".", "a"],
        ["comprehend", "demo", "a", "--encoding", "klingon"],
        ["ask", "clevr", "a", "--scenes", "nowhere.json"],
        ["ask", "clevr", "a", "--world", "no_such_module"],
        ["convert", "demo", "out.txt"],
        ["convert", "demo", "no/such/folder/out.cxn"],
    ],
)
def test_a_bad_call_or_file_exits_with_2(arguments):
    status, output, message = fcg(*arguments)
    assert (status, output) == (2, "")
    assert "rror" in message


def test_counts_and_the_best_by_weight(tmp_path):
    (path := tmp_path / "g.cxn").write_text("""
      (def-fcg-constructions g :fcg-configurations ((:ranking . :weights) (:top (cat x))))
      (for-each (name score) ((low 0.25) (high 1))
        (def-phrase $name :features ((cat x)) :meaning (($name ?_x)) :form ("a") :score $score))
      (def-phrase two :features ((cat x)) :form ((?l (cat x)) (?r (cat x))) :score 0)""")
    status, output, _ = fcg("parse", path, "--best", 2, "--count", "--json", stdin=b"a a a\nb")
    found, failed = records(output)
    assert (status, found["status"], found["count"], found["weights"]) == (1, "ok", 16, [3, 2.25])
    assert (len(found["solutions"]), failed["count"], failed["status"]) == (2, 0, "no-solution")
    assert fcg("parse", path, "a a", "--count")[:2] == (0, "4 analyses\n")


def test_a_ctrl_c_that_arrives_in_a_finaliser_is_not_lost():
    program = """
import signal, sys, time
from workbench import cli

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it

class Garbage:
    def __del__(self):
        raise KeyboardInterrupt

def work(prog_name):
    try:
        Garbage()
        for _ in range(600):
            time.sleep(0.05)
    except KeyboardInterrupt:
        sys.exit(130)

cli.fcg = work
cli.main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
