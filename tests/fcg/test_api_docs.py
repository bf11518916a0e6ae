"""The examples in docs/api.md and docs/prolog.md give what they show."""

import doctest
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner

from fcg import Settings, logic, strategies
from workbench import cli

DOCS = Path(__file__).parents[2] / "docs"
WITH_EXAMPLES = [
    ".".join(path.relative_to(DOCS.parent).with_suffix("").parts)
    for path in sorted((DOCS.parent / "fcg").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
PROLOG = (DOCS / "prolog.md").read_text("utf-8")


def run_examples(page):
    found = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert found.attempted and not found.failed


@pytest.fixture
def family(swipl, tmp_path, monkeypatch):
    """The files that the page lists, in the current folder."""
    for text, name in re.findall(r"```\w+\n([%;]+ (\w+\.\w+)\n.*?)```", PROLOG, re.S):
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def test_the_api_examples():
    run_examples("api.md")


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_the_source(name):
    found = doctest.testmod(import_module(name))
    assert found.attempted and not found.failed


@pytest.mark.parametrize("module", [logic, strategies])
def test_the_api_page_names_what_is_exported(module):
    page = (DOCS / "api.md").read_text("utf-8")
    assert set(module.__all__) <= set(re.findall(r"\w+", page))


def test_the_api_page_names_every_setting():
    page = (DOCS / "api.md").read_text("utf-8")
    assert {field.name for field in fields(Settings)} <= set(re.findall(r"`(\w+)`", page))


def test_the_prolog_examples(family):
    run_examples("prolog.md")


def test_the_prolog_commands(family):
    commands = re.findall(r"^\$ fcg (.*)\n(.*\n)", PROLOG, re.M)
    assert commands
    for command, output in commands:
        assert CliRunner().invoke(cli.fcg, shlex.split(command)).output == output


def test_the_prolog_queries(swipl):
    queries = re.findall(r"^\?- (.*)\.\n(.*) \.$", PROLOG, re.M)
    typed = "".join(f"once({query}).\n" for query, _ in queries)
    command = [sys.executable, "-m", "workbench.prolog"]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=60)
    assert queries and all(answer in done.stdout for _, answer in queries)
