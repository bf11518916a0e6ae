"""`fcg repl`."""

from __future__ import annotations

import sys

import click

from workbench.commands import options


@click.command()
@click.argument("grammar", default="demo")
@options.world
@options.extensions
@options.encoding
def repl(grammar: str, world: str | None, encoding: str, extensions: str | None) -> None:
    """Try a grammar out and work on it, at a prompt or from standard input."""
    from workbench.repl import run

    sys.exit(run(grammar, world, encoding, extensions))
