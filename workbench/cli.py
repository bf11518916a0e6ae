"""The `fcg` command. A subcommand's module is imported only when it is called."""

from __future__ import annotations

import _thread
import gc
import io
import os
import sys
import threading
import warnings
from importlib import import_module
from typing import Any

import click

from workbench.console import warn

# Each command is the function of its own name, in this module of workbench.commands.
COMMANDS = {
    "comprehend": "process",
    "formulate": "process",
    "ask": "ask",
    "evaluate": "evaluate",
    "find": "find",
    "repl": "repl",
    "check": "check",
    "test": "test",
    "profile": "profile",
    "convert": "convert",
    "learn": "learn",
    "lsp": "lsp",
    "play": "play",
    "neural": "neural",
}
ALIASES = {"parse": "comprehend", "produce": "formulate"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        if name not in COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"workbench.commands.{COMMANDS[name]}"), name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return self._reporting(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)

    def _reporting(self, ctx: click.Context) -> Any:
        """The engine is imported only here, so that Ctrl-C ends a slow start quietly too."""
        from fcg import FcgError, GrammarWarning

        with warnings.catch_warnings():
            warnings.simplefilter("always", GrammarWarning)
            warnings.showwarning = lambda message, *_, **__: warn(message)
            try:
                return super().invoke(ctx)
            except FcgError as error:
                click.echo(f"error: {error}", err=True)
                ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="holophrase")
def fcg() -> None:
    """Fluid Construction Grammar. GRAMMAR is a file, or the name of a shipped grammar.

    The exit status is 0 if every input succeeded, 1 if some did not, and 2 for a bad call or file.
    """


def _keep_interrupt(unraisable: Any) -> None:
    """Python drops a Ctrl-C that it notices inside a finaliser, so that one is sent again."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)


def main() -> None:
    sys.unraisablehook = _keep_interrupt
    gc.set_threshold(50_000)  # grammars and learners are many small objects that stay alive
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        fcg(prog_name="fcg")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        click.echo(f"error: {error}", err=True)
        sys.exit(2)
