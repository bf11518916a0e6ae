"""The table of commands, and how a line finds its command.

:tree the dog             a command, by its name
parse the dog             a few need no colon, unless the grammar has them as words
(def-phrase owl ...)      :define, as the list starts with the name of a definition or template
((dog ?x))                :produce, as it is any other list
the dog                   :parse
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import dsl
from fcg import Direction, FcgError, InputError
from fcg.errors import suggestion
from fcg.logic import Text
from irl import ProgramError
from workbench.console import BadLine
from workbench.repl.session import Session
from workbench.worlds import explain

Action = Callable[[Session, str], None]
PAGE = 40
MAX_HELD = 20_000  # characters; a list that is open for longer has lost its )
_COMMAND = re.compile(r"(:?)([a-z][a-z-]*!?)(?:\s+(.*))?", re.S | re.I)
_WITHOUT_COLON = ("parse", "produce", "round-trip", "why-not", "unify")
_SECTIONS = ("processing", "semantics", "inventory", "editing", "commands")


class Command(NamedTuple):
    name: str
    argument: str
    action: Action

    @property
    def help(self) -> str:
        return self.action.__doc__ or ""


COMMANDS: dict[str, Command] = {}


def command(names: str, argument: str = "") -> Callable[[Action], Action]:
    """Registers an action under a name and its aliases. An argument in brackets may be left out."""

    def register(action: Action) -> Action:
        COMMANDS.update(dict.fromkeys(names.split(), Command(names.split()[0], argument, action)))
        return action

    return register


def is_incomplete(text: str) -> bool:
    """Whether an s-expression is still open. An utterance never is, whatever brackets it has."""
    if not (opening := re.match(r"\s*(?::?[a-z-]+\s+(?:\S+\s+)??)?(?=\(|#\|)", text)):
        return False
    name = opening[0].split()[0].lstrip(":") if opening[0].strip() else "produce"
    if name not in COMMANDS or COMMANDS[name].name in ("parse", "ask"):
        return False
    if text.count("(") > text.count(")") and not {*text} & {*'";|\\'}:
        return True
    try:
        dsl.read(text[opening.end() :])
    except FcgError as error:
        return "never closed" in error.message
    return False


def statements(lines: Iterable[str]) -> Iterator[str]:
    """Each line is one, unless it leaves a list open."""
    held = ""
    for line in lines:
        if not is_incomplete(held := f"{held}\n{line}" if held else line) or len(held) > MAX_HELD:
            yield held
            held = ""
    yield held


def _needs_no_colon(name: str, rest: str) -> bool:
    """Other commands are too much like words: "all dogs bark" must not be taken for one."""
    return COMMANDS[name].name in (_WITHOUT_COLON if rest else ("help", "quit"))


def _resolve(session: Session, text: str) -> tuple[Command, str]:
    if found := _COMMAND.fullmatch(text):
        colon, name, rest = found[1], found[2].lower(), found[3] or ""
        words = session.grammar.index(Direction.COMPREHENSION).vocabulary.atoms
        is_word = Text(colon + found[2]) in words or Text(colon + name) in words
        if name in COMMANDS and (colon or (not is_word and _needs_no_colon(name, rest))):
            return COMMANDS[name], rest
        if colon and not is_word:
            raise InputError(f"there is no command :{name}{suggestion(name, COMMANDS, ':')}")
    head = re.match(r"\(\s*([^\s()]+)", text)
    if head and (head[1].lower() in session.heads or head[1].lower().startswith("def-")):
        return COMMANDS["define"], text
    return COMMANDS["produce" if text.startswith("(") else "parse"], text


def execute(session: Session, text: str) -> None:
    """Runs one statement. An error in it is reported, and the session goes on."""
    try:
        if isinstance(text, BadLine):
            raise InputError(text.reason)
        if (text := text.strip()) and not text.startswith(";"):
            session.refresh()
            chosen, rest = _resolve(session, text)
            if bool(rest) != bool(chosen.argument) and not chosen.argument.startswith("["):
                raise InputError(f"expected :{chosen.name} {chosen.argument or 'on its own'}")
            chosen.action(session, rest)
    except (FcgError, ProgramError) as error:
        session.fail(f"error: {error}")
    except KeyboardInterrupt:
        session.recover()
        session.fail("stopped")
    except BrokenPipeError:
        raise
    except Exception as error:  # as in a user's primitive. Typed definitions must not be lost
        session.fail(f"error: {explain(error)}")


def paged(session: Session, lines: Iterable[str]) -> None:
    """Says the first lines, and keeps the rest for :more."""
    session.more = iter(lines)
    shown = 0
    for line in islice(session.more, PAGE):
        session.say(line)
        shown += 1
    if shown == PAGE:
        session.say("; :more goes on")


@command("more")
def _more(session: Session, _: str) -> None:
    """Go on with a long list"""
    paged(session, session.more)


@command("help")
def _help(session: Session, _: str) -> None:
    """List the commands"""
    session.say("An utterance is comprehended, a meaning formulated and a definition added.")
    for section in _SECTIONS:
        session.say("")
        for name, entry in COMMANDS.items():
            if name == entry.name and entry.action.__module__.endswith(section):
                session.say(f"{f':{name} {entry.argument}':<34}{entry.help}")


@command("quit exit")
def _quit(session: Session, _: str) -> None:
    """Leave, as Ctrl-D does"""
    session.finished = True
