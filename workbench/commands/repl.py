"""`fcg repl`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from random import Random

import click

import dsl
import games
from fcg import FcgError, Result
from workbench import batch, failures
from workbench.commands import options
from workbench.worlds import load_world

HELP = """\
UTTERANCE      comprehend it
(MEANING)      formulate it
:ask QUESTION  answer it in the current scene
:scene [N]     show the scene, or make scene N
:show NAME     show a construction
:reload        read the grammar again
:quit          leave (or Ctrl-D)"""


def _typed() -> Iterator[str]:
    from prompt_toolkit import PromptSession

    session: PromptSession[str] = PromptSession("fcg> ")
    click.echo("Type an utterance, a meaning, or :help.")
    while True:
        try:
            yield session.prompt().strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _outcome(result: Result) -> str:
    return (
        str(result.meaning if result.text is None else result.text)
        if result
        else failures.reason(result)
    )


@click.command()
@click.argument("grammar", default="demo")
@options.world
@options.encoding
def repl(grammar: str, world: str | None, encoding: str) -> None:
    """Try a grammar out, line by line."""
    loaded = dsl.load(grammar, encoding)
    place = load_world(world, loaded)
    scene = place.make_scene(Random(0))
    for line in filter(None, _typed() if sys.stdin.isatty() else batch.stdin_lines()):
        command, _, rest = line.partition(" ")
        try:
            if command == ":quit":
                return
            if command == ":ask":
                answer = games.ask(loaded, rest, scene, place)
                click.echo(answer.answer or f"no answer: {answer.reason}")
            elif command == ":scene":
                scene = place.make_scene(Random(int(rest))) if rest.isdecimal() else scene
                click.echo(place.describe(scene))
            elif command == ":show":
                name = rest.strip().lower()
                click.echo(
                    dsl.show_construction(loaded[name]) if name in loaded else f"there is no {name}"
                )
            elif command == ":reload":
                click.echo(loaded := dsl.load(grammar, encoding))
            elif command.startswith(":"):
                click.echo(HELP)
            else:
                click.echo(
                    _outcome(
                        (loaded.formulate if line.startswith("(") else loaded.comprehend)(line)
                    )
                )
        except FcgError as error:
            click.echo(f"error: {error}")
        except KeyboardInterrupt:
            click.echo("stopped")
