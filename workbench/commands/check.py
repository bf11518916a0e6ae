"""`fcg check`."""

from __future__ import annotations

import sys

import click

from workbench.commands import options
from workbench.extensions import load_draft


@click.command()
@click.argument("grammar")
@options.extensions
@options.encoding
def check(grammar: str, encoding: str, extensions: str | None) -> None:
    """Find likely mistakes in a grammar. It prints nothing if there are none."""
    from dsl import checker

    findings = checker.check_loaded(load_draft(grammar, encoding, extensions))
    for finding in findings:
        click.echo(finding)
    sys.exit(1 if findings else 0)
