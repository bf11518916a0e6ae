"""`fcg check`."""

from __future__ import annotations

import sys

import click

from dsl.checking.findings import KINDS, grouped
from workbench.commands import options
from workbench.extensions import loader_of

MAX_LISTED = 10  # findings of one kind


@click.command()
@click.argument("grammar")
@click.option("--ignore", multiple=True, type=click.Choice([*KINDS]), help="Leave out this kind.")
@click.option("--all", "every", is_flag=True, help=f"List more than {MAX_LISTED} of a kind.")
@options.extensions
@options.encoding
def check(
    grammar: str, ignore: tuple[str, ...], every: bool, encoding: str, extensions: str | None
) -> None:
    """Find likely mistakes in a grammar. It prints nothing if there are none.

    A comment `; check-ignore KIND` silences a line or a definition, and `; check-ignore-all KIND`
    the whole grammar.
    """
    from dsl.checking import checker

    findings = checker.check_loaded(loader_of(grammar, encoding, extensions))
    findings = [finding for finding in findings if finding.kind not in ignore]
    for line in grouped(findings, None if every else MAX_LISTED):
        click.echo(line)
    sys.exit(1 if findings else 0)
