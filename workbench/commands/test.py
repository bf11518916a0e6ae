"""`fcg test`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fcg import GrammarError
from workbench.commands import options
from workbench.extensions import load_grammar


@click.command()
@click.argument("grammar")
@click.argument("tables", nargs=-1, type=Path, metavar="[TABLE]...")
@click.option("--first", is_flag=True, help="Let `means` and `says` pass on the first result only.")
@options.limits
@options.extensions
@options.encoding
def test(
    grammar: str,
    tables: tuple[Path, ...],
    first: bool,
    encoding: str,
    extensions: str | None,
    **limits: Any,
) -> None:
    """Run the sentences that a grammar declares, or those in CSV or TSV tables.

    It also lists the constructions that none of them used.
    """
    from dsl.files import read_text
    from dsl.language.examples import read_test_table
    from workbench.authoring.testing import TestRun

    loaded = load_grammar(grammar, encoding, extensions)
    if tables:
        found = [read_test_table(path, read_text(path, encoding), encoding) for path in tables]
        loaded.examples = [example for examples in found for example in examples]
        if not loaded.examples:
            raise GrammarError(f"{tables[0]} has no rows under its header")
    if not loaded.examples:
        raise GrammarError(f'{grammar} declares no tests: add (def-tests (accepts "a sentence"))')
    loaded.settings = replace(loaded.settings, **options.given(limits))
    run = TestRun(loaded, first)
    for line in run.report():
        click.echo(line)
    sys.exit(1 if run.failed else 0)
