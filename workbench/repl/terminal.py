"""The prompt: history, completion, highlighting, and input that runs over several lines."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.formatted_text import FormattedText, StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor
from prompt_toolkit.lexers import Lexer

from dsl.editing.segments import form_end
from fcg import Direction, FcgError
from fcg.form.spelling import cleaned
from fcg.logic import Text
from workbench.authoring.completion import complete
from workbench.repl.commands import COMMANDS, execute, is_incomplete, statements
from workbench.repl.session import Session

MAX_COMPLETIONS = 200
_STYLES = {
    r"^(?:error:|no solution|no answer|stopped|-     .*)": "ansired",
    r"^warning:": "ansiyellow",
    r"^\+ .*": "ansigreen",
    r'"(?:[^"\\]|\\.)*"': "ansigreen",
    r"^\s*;.*": "ansibrightblack",
    r"(?<![^\s(])\?[^\s(),:]+": "ansicyan",
    r"(?<![^\s(]):[a-z][a-z!-]*": "ansimagenta",
    r"(?<![^\s(])(?:<-|--|>>|HASH|NOT|def-[a-z-]+)(?![^\s)])": "bold",
}
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _STYLES), re.M)


def highlight(text: str) -> StyleAndTextTuples:
    fragments: StyleAndTextTuples = []
    styles, done = list(_STYLES.values()), 0
    for token in _TOKEN.finditer(text):
        style = styles[(token.lastindex or 1) - 1]
        fragments += ("", text[done : token.start()]), (style, token[0])
        done = token.end()
    return [*fragments, ("", text[done:])]


def echo(text: str) -> None:
    print_formatted_text(FormattedText(highlight(text)))


class _Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda number: highlight(document.lines[number])


class _Completer(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        word = re.split(r"[\s()\"]", text)[-1]
        before = text[: len(text) - len(word)]
        named = COMMANDS.get(before.split()[0].lstrip(":")) if before.strip() else None
        if named and re.search("FILE|GRAMMAR", named.argument):
            yield from PathCompleter(expanduser=True).get_completions(Document(word), event)
            return
        if "(" in before:
            with suppress(FcgError):  # the file of a cached grammar may no longer load
                yield from self._in_form(document.text, len(text))
            return
        argument = named.argument if named and len(before.split()) == 1 else ""
        # A word is completed however it is typed, and whatever punctuation it is joined to.
        lexicon = self._session.grammar.index(Direction.COMPREHENSION).vocabulary.lexicon
        names, keys = list(self._names(before, word, argument)), lexicon.spelling.keys
        for typed in dict.fromkeys(
            [word, *[piece.lstrip() for piece in lexicon.pieces(word)[-1:]]]
        ):
            starts = keys(cleaned(typed))
            if fitting := {
                name for name in names if any(key.startswith(starts) for key in keys(name))
            }:
                word = typed
                break
        for name in islice(sorted(fitting), MAX_COMPLETIONS):
            meta = (
                COMMANDS[name[1:]].help
                if not before and name[1:] in COMMANDS and name[0] == ":"
                else ""
            )
            yield Completion(name, -len(word), display_meta=meta)

    def _in_form(self, text: str, cursor: int) -> Iterator[Completion]:
        session, opening = self._session, text.index("(")
        form, cursor = text[opening:], cursor - opening
        if form_end(form, 0, cursor) is not None:  # a meaning without its outer parentheses
            form, cursor = f"({form}", cursor + 1
        start, proposals = complete(form, cursor, session.grammar, session.loader)
        typed = form[start:cursor].casefold()
        fitting = (p for p in proposals if p.text.casefold().startswith(typed))
        for proposal in islice(fitting, MAX_COMPLETIONS):
            yield Completion(proposal.text, start - cursor, display_meta=proposal.detail)

    def _names(self, before: str, word: str, argument: str) -> Iterable[str]:
        grammar = self._session.grammar
        if not before and word.startswith(":"):
            return [f":{name}" for name in COMMANDS]
        if "CONSTRUCTION" in argument:
            return [*{cxn.written_name: None for cxn in grammar}]
        if "NAME" in argument or "CATEGORY" in argument:
            others = grammar.categories if "CATEGORY" in argument else (c.name for c in grammar)
            return [*grammar.entities, *grammar.networks, *others]
        words = grammar.index(Direction.COMPREHENSION).vocabulary
        return [atom.value for atom in words.atoms if type(atom) is Text]


def _history() -> History:
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    file = folder / "holophrase" / "history"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(file)


def _enter(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if is_incomplete(buffer.text):
        before = buffer.document.text_before_cursor
        buffer.insert_text("\n" + "  " * max(before.count("(") - before.count(")"), 0))
    else:
        buffer.validate_and_handle()


class Terminal:
    def __init__(self, session: Session) -> None:
        self._session = session
        keys = KeyBindings()
        keys.add("enter", filter=~is_searching)(_enter)
        self._prompt: PromptSession[str] = PromptSession(
            [("bold", "fcg> ")],
            multiline=True,
            prompt_continuation="...  ",
            history=_history(),
            lexer=_Highlighter(),
            completer=_Completer(session),
            complete_while_typing=False,
            key_bindings=keys,
            input_processors=[HighlightMatchingBracketProcessor("()")],
        )

    def run(self) -> None:
        session, warned = self._session, -1
        session.say(f"{session.summary()}. Type an utterance, a meaning, a definition, or :help")
        while True:
            try:
                for text in statements(self._prompt.prompt().splitlines()):
                    execute(session, text)
            except KeyboardInterrupt:
                continue
            except EOFError:
                session.finished = True
            if session.finished and session.unsaved and warned != len(session.definitions):
                session.say("warning: what was defined here is not saved; :save it, or leave again")
                session.finished, warned = False, len(session.definitions)
            elif session.finished:
                return
