"""What is particular to running on SWI-Prolog. The laws are tested on both back ends elsewhere."""

import pickle
import signal
import subprocess
import sys
import time

import pytest

from benchmarks.backends_agree import compare
from fcg.logic import PYTHON, Var


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)


def test_random_pairs_get_the_same_answer(swipl):
    counts = compare(swipl, 3000)
    assert min(counts["unify"], counts["fail"], counts["set matchings"]) > 500


def test_the_back_end_pickles(swipl):
    assert pickle.loads(pickle.dumps(swipl)).unify(Var("x"), "a", {}, None) == {Var("x"): "a"}


def test_without_prolog_all_else_works_and_one_message_says_what_to_install():
    done = python("""
import sys
sys.modules["janus_swi"] = None
import dsl, fcg
from fcg.logic import prolog
assert dsl.load("demo").comprehend("the dog sees a cat")
try:
    prolog.backend()
except fcg.FcgError as error:
    print(error)
""")
    assert not done.stderr
    [message] = done.stdout.splitlines()
    assert "9.1.12" in message and "pip install" in message and "swi-prolog" in message


def test_prolog_may_start_in_a_thread_that_then_ends(swipl):
    done = python("""
from concurrent.futures import ThreadPoolExecutor
from fcg.logic import Var, prolog
def work(i):
    return prolog.backend().unify(Var("x"), i, {}, None)[Var("x")]
for _ in range(2):
    with ThreadPoolExecutor(4) as pool:
        print(sum(pool.map(work, range(100))))
print(work(7))
""")
    assert (done.stdout.split(), done.stderr, done.returncode) == (["4950", "4950", "7"], "", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_one_long_call_and_the_back_end_still_works(backend):
    code = f"""
import signal
from fcg.logic import PYTHON, Var, prolog
signal.signal(signal.SIGINT, signal.default_int_handler)
backend = {"PYTHON" if backend is PYTHON else "prolog.backend()"}
patterns = [*(Var(f"v{{i}}") for i in range(15)), "absent"]
try:
    print("ready", flush=True)
    next(backend.match_set(patterns, list(range(20)), {{}}, None))
except KeyboardInterrupt:
    print(backend.unify(Var("x"), "a", {{}}, None))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            time.sleep(0.3)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20)[0] == "{?x: 'a'}\n"
        finally:
            child.kill()
