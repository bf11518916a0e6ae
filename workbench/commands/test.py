"""`fcg test`."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any

import click

import dsl
from fcg import GrammarError
from workbench.commands import options


@click.command()
@click.argument("grammar")
@options.limits
@options.encoding
def test(grammar: str, encoding: str, **limits: Any) -> None:
    """Run the sentences that a grammar declares, and list the constructions that none used."""
    from workbench.testing import TestRun

    loaded = dsl.load(grammar, encoding)
    if not loaded.examples:
        raise GrammarError(f'{grammar} declares no tests: add (def-tests (accepts "a sentence"))')
    loaded.settings = replace(loaded.settings, **{k: v for k, v in limits.items() if v is not None})
    run = TestRun(loaded)
    for line in run.report():
        click.echo(line)
    sys.exit(1 if run.failed else 0)
