"""The examples of the grammar writer's pages, run in the order in which they are written.

A fence `lisp NAME`, `csv NAME` or `python NAME` adds to the file NAME; `console` is commands with
their output; `text GRAMMAR` is a REPL session; `pycon` is a doctest. In output, ... is anything.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from workbench.cli import fcg
from workbench.repl.commands import execute
from workbench.repl.session import Session

DOCS = Path(__file__).parents[2] / "docs"
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def compare(call, expected, found):
    assert doctest.OutputChecker().check_output(expected, found, FLAGS), f"{call}\n{found}"


def exchanges(body, prompt):
    for part in re.split(f"^{re.escape(prompt)}", body, flags=re.M)[1:]:
        typed, expected = re.fullmatch(r"(.*\n(?:\.\.\.  .*\n)*)((?s:.*))", part).groups()
        yield typed.replace("\n...  ", "\n").strip(), expected


@pytest.mark.parametrize(
    "page",
    ["tutorial.md", "language.md", "from-babel.md", "repl.md", "german.md", "learning-pairs.md"],
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(DOCS.parent / "examples")
    ran = 0
    fences = re.findall(
        r"^```(\w+) ?(\S*)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S
    )
    for kind, name, body in fences:
        if kind == "lisp" or (kind in ("csv", "python") and name):
            assert name, f"this example is in no file:\n{body}"
            with Path(name).open("a", encoding="utf-8") as file:
                file.write(body)
        elif kind == "console":
            for typed, expected in exchanges(body, "$ "):
                result = CliRunner().invoke(fcg, shlex.split(typed)[1:], catch_exceptions=False)
                compare(typed, expected, result.output)
                ran += 1
        elif kind == "text" and name:
            said = []
            session = Session(name, None, "utf-8", said.append)
            for typed, expected in exchanges(body, "fcg> "):
                said.clear()
                execute(session, typed)
                compare(typed, expected, "".join(f"{line}\n" for line in said))
                ran += 1
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, {}, page, page, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test).failed
    assert ran >= 5


def test_the_readme_s_python_gives_what_it_says():
    readme = (DOCS.parent / "README.md").read_text("utf-8")
    body, last, expected = re.search(r"```python\n(.*)\n(.*?)  # (.*?)\n```", readme, re.S).groups()
    exec(body, names := {})
    assert repr(eval(last, names)) == expected
