"""`fcg convert`."""

from __future__ import annotations

from pathlib import Path

import click

import dsl
from dsl.babel.writer import EXPORTER
from workbench.authoring.export import export
from workbench.commands import options


def _print_exporter(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(EXPORTER.read_text("utf-8"), nl=False)
        context.exit()


@click.command()
@click.argument("grammar")
@click.argument("out", type=Path)
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@click.option(
    "--exporter",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_exporter,
    help="Only print the Lisp file that exports a grammar from a running Babel.",
)
@options.encoding
def convert(grammar: str, out: Path, force: bool, encoding: str) -> None:
    """Write a grammar in the format of OUT's ending: .cxn, .lisp for Babel, or .json for OFEF."""
    for loss in export(dsl.load(grammar, encoding), out, None if force else "--force"):
        click.echo(f"note: {loss}", err=True)
