"""`fcg lsp`."""

from __future__ import annotations

from importlib.util import find_spec

import click

from fcg import FcgError
from workbench.commands import options


@click.command()
@click.option(
    "--grammar",
    metavar="FILE,FILE",
    help="Files that are one grammar, although none of them includes the others.",
)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
@options.encoding
def lsp(grammar: str | None, encoding: str) -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output."""
    if find_spec("pygls") is None:
        raise FcgError('fcg lsp needs pygls: run pip install ".[lsp]" in Holophrase\'s folder')
    from dsl.loading.paths import resolve
    from workbench.lsp.requests import serve

    serve(encoding, tuple(resolve(grammar, None)[0]) if grammar else ())
