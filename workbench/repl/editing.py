"""Commands that change, check and save the grammar."""

from __future__ import annotations

import os
from pathlib import Path

import dsl
from dsl.checking.checker import check_loaded
from dsl.checking.findings import grouped
from dsl.loading.paths import SHIPPED
from fcg import FcgError, InputError
from workbench.authoring.export import export
from workbench.authoring.testing import TestRun
from workbench.repl.commands import command, paged
from workbench.repl.session import Session
from workbench.wording import quantity

_KEPT = "The file and the definitions are as they were; :save FILE.cxn writes a new file."


@command("define", "FORM")
def _define(session: Session, text: str) -> None:
    """Add a construction, template, link or test, as in a .cxn file"""
    before = {cxn.name: cxn for cxn in session.grammar}
    session.define(text)
    session.unsaved = True
    changed = [c.name for c in session.grammar if (old := before.get(c.name)) is not c and old != c]
    lines = [f"{'redefined' if name in before else 'defined'} {name}" for name in changed]
    paged(session, lines or ["defined"])


@command("undo")
def _undo(session: Session, _: str) -> None:
    """Take back the last typed definition"""
    if not session.definitions:
        raise InputError("there is no typed definition to take back")
    session.load(session.source, session.definitions[:-1])
    session.unsaved = bool(session.definitions)
    session.say(session.summary())


def _save(session: Session, text: str, force: str | None) -> None:
    path = Path(os.path.expanduser(text or session.source or ""))
    own = bool(session.source) and os.path.realpath(path) == os.path.realpath(session.source or "")
    if text and not own:
        for loss in export(session.grammar, path, force):
            session.say(f"note: {loss}")
        session.unsaved = False
        session.say(f"saved {path}")
        return
    if (
        not path.is_file()
        or path.suffix.lower() in (".json", ".asd", ".gz")
        or SHIPPED in path.resolve().parents
    ):
        raise InputError("this grammar has no file of its own to add to: use :save FILE.cxn")
    if not session.definitions:
        session.say("nothing has been typed that is not in the file")
        return
    count = len(session.definitions)
    _append(session, path)
    session.unsaved = False
    session.say(f"added {quantity(count, 'definition')} to {path}")


def _append(session: Session, path: Path) -> None:
    """The file gets the typed definitions only if it then loads, as the grammar that is in use."""
    source, definitions, before = session.source, session.definitions, path.read_bytes()
    try:
        session.load(source, definitions)
    except FcgError as error:
        raise InputError(f"{error}\n{_KEPT}") from None
    names, text = [cxn.name for cxn in session.grammar], before.decode(session.encoding)
    added = "\n" * (not text.endswith("\n")) + "\n" + "\n\n".join(definitions) + "\n"
    try:
        whole = text + added.replace("\n", "\r\n" if "\r\n" in text else "\n")
        dsl.save(path, whole.encode(session.encoding))
    except UnicodeError:
        raise InputError(f"{session.encoding} cannot hold what was typed.\n{_KEPT}") from None
    try:
        session.load(source, [])
        if [cxn.name for cxn in session.grammar] != names:
            raise InputError("at the end of the file, the definitions would give another grammar")
    except FcgError as error:
        dsl.save(path, before)
        session.load(source, definitions)
        raise InputError(f"{error}\n{_KEPT}") from None


@command("save", "[FILE]")
def _save_new(session: Session, text: str) -> None:
    """Add what was typed to the grammar's file, or write it all to a new FILE"""
    _save(session, text, ":save!")


@command("save!", "FILE")
def _save_over(session: Session, text: str) -> None:
    """Write it all to FILE, even if that exists"""
    _save(session, text, None)


def _leave(session: Session, source: str | None) -> None:
    if session.unsaved:
        raise InputError("there are typed definitions that are not saved: :save or :undo them")
    session.load(source, [])
    session.say(session.summary())


@command("load", "GRAMMAR")
def _load(session: Session, text: str) -> None:
    """Go on with another grammar"""
    _leave(session, os.path.expanduser(text))


@command("new")
def _new(session: Session, _: str) -> None:
    """Go on with an empty grammar"""
    _leave(session, None)


@command("reload")
def _reload(session: Session, _: str) -> None:
    """Read the files again, as happens whenever one changes"""
    session.load(session.source, session.definitions)
    session.say(f"reloaded: {session.summary()}")


@command("check")
def _check(session: Session, _: str) -> None:
    """Look for mistakes"""
    findings = list(grouped(check_loaded(session.loader)))
    session.failed |= bool(findings)
    paged(session, findings or ["nothing found"])


@command("test")
def _test(session: Session, _: str) -> None:
    """Run the declared sentences"""
    run = TestRun(session.grammar)
    for line in run.report():
        session.say(line)
    session.failed |= bool(run.failed)
