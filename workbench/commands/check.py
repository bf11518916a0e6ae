"""`fcg check`."""

from __future__ import annotations

import sys

import click

from workbench.commands import options


@click.command()
@click.argument("grammar")
@options.encoding
def check(grammar: str, encoding: str) -> None:
    """Find likely mistakes in a grammar. It prints nothing if there are none."""
    from dsl import checker

    findings = checker.check(grammar, encoding)
    for finding in findings:
        click.echo(finding)
    sys.exit(1 if findings else 0)
