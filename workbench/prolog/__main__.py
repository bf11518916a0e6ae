"""`python -m workbench.prolog`: SWI-Prolog on this Python, with library(holophrase) at hand."""

from __future__ import annotations

import click

from fcg import FcgError
from fcg.logic import prolog
from workbench.prolog import LIBRARY


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("--path", is_flag=True, help="Print the folder of holophrase.pl, and stop.")
def main(files: tuple[str, ...], path: bool) -> None:
    """Load library(holophrase) and FILES, and start Prolog's top level."""
    if path:
        click.echo(LIBRARY.parent)
        return
    try:
        janus = prolog.start()
    except FcgError as error:
        click.echo(f"error: {error}", err=True)
        raise SystemExit(2) from None
    janus.query_once(
        "assertz(user:file_search_path(library, Folder)), use_module(library(holophrase))",
        {"Folder": str(LIBRARY.parent)},
    )
    for file in files:
        janus.consult(file)
    janus.prolog()


if __name__ == "__main__":
    main()
