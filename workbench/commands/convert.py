"""`fcg convert`."""

from __future__ import annotations

from pathlib import Path

import click

import dsl
from workbench.commands import options
from workbench.export import export


@click.command()
@click.argument("grammar")
@click.argument("out", type=Path)
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@options.encoding
def convert(grammar: str, out: Path, force: bool, encoding: str) -> None:
    """Write a grammar in the format of OUT's ending: .cxn, .lisp for Babel, or .json for OFEF."""
    for loss in export(dsl.load(grammar, encoding), out, None if force else "--force"):
        click.echo(f"note: {loss}", err=True)
