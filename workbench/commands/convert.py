"""`fcg convert`."""

from __future__ import annotations

from pathlib import Path

import click

import dsl
from workbench.commands import options


@click.command()
@click.argument("grammar")
@click.argument("out", type=Path)
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@options.encoding
def convert(grammar: str, out: Path, force: bool, encoding: str) -> None:
    """Write a grammar in the format of OUT's ending: .cxn, or .lisp for Babel."""
    ending = out.suffix.lower()
    if ending not in (".cxn", ".lisp"):
        raise click.UsageError("OUT must end in .cxn or .lisp")
    # A converted grammar has lost its templates and comments, so it must not replace a source.
    if out.exists() and not force:
        raise click.UsageError(f"{out} exists; --force replaces it")
    loaded = dsl.load(grammar, encoding)
    dsl.save(out, dsl.dumps(loaded) if ending == ".cxn" else dsl.dumps_lisp(loaded))
    for loss in dsl.lisp_losses(loaded) if ending == ".lisp" else ():
        click.echo(f"note: {loss}", err=True)
