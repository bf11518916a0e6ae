"""The REPL. Each module of commands registers its own when it is imported."""

from __future__ import annotations

import sys

import click

from workbench import console
from workbench.repl import editing, inventory, processing, semantics  # noqa: F401
from workbench.repl.commands import execute, statements
from workbench.repl.session import Session


def run(grammar: str, world: str | None, encoding: str, extensions: str | None = None) -> int:
    """The exit status, which for piped input says whether every line succeeded."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        session = Session(grammar, world, encoding, click.echo, extensions)
        for text in statements(console.stdin_lines()):
            execute(session, text)
            if session.finished:
                break
        return int(session.failed)

    from workbench.repl.terminal import Terminal, echo

    session = Session(grammar, world, encoding, echo, extensions)
    session.width = console.terminal_width
    Terminal(session).run()
    return 0
