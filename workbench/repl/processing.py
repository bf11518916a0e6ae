"""Commands that comprehend and formulate, and look into the latest search."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import dsl
from dsl.treebanks import spacy
from dsl.treebanks.units import TreeUnits, initial_structure, reads_trees
from fcg import Direction, Node, Result, Solutions
from fcg.logic import show
from workbench.authoring.testing import same_meaning
from workbench.explaining import failures
from workbench.frames.corpora import parsed, pick, trees_in
from workbench.meanings import read_meaning
from workbench.repl.commands import command, paged
from workbench.repl.session import Session
from workbench.views.solutions import Display, remarks
from workbench.views.structures import Describer


def _input(session: Session, text: str) -> tuple[Direction, Any]:
    if not text:
        return session.latest()
    if text.startswith("(") or text.lower() in session.grammar.networks:
        return Direction.FORMULATION, read_meaning(session.grammar, text)
    return Direction.COMPREHENSION, _utterance(session, text)


def _utterance(session: Session, text: str) -> Any:
    if reads_trees(session.grammar):
        return initial_structure(parsed(text, session.parser), session.grammar)
    return text


def _search(session: Session, direction: Direction, given: Any) -> Solutions:
    grammar, forward = session.grammar, direction is Direction.COMPREHENSION
    if isinstance(given, TreeUnits):  # the grammar may have changed, and know other words
        given = initial_structure(given.tree, grammar)
    return (grammar.comprehend_all if forward else grammar.formulate_all)(given)


def process(session: Session, direction: Direction, given: Any) -> Result:
    """The best result, which becomes the one to look into."""
    search = _search(session, direction, given)
    result = next(search, None) or search.summary
    session.last, session.ends, session.step = (direction, given), result.analyses, -1
    session.describer = Describer(session.grammar)
    return result


def _report(session: Session, result: Result) -> Result:
    if result:
        session.say(Display(session.grammar, session.width()).solution(result) + remarks(result))
    else:
        session.fail(failures.reason(result, session.grammar))
    return result


def _ends(session: Session) -> Sequence[Node]:
    """After a change to the grammar, the latest input is processed again."""
    return session.ends or process(session, *session.latest()).analyses


def _end(session: Session) -> Node:
    return _ends(session)[0]


@command("parse comprehend", "UTTERANCE")
def _parse(session: Session, text: str) -> None:
    """Find its meaning"""
    _report(session, process(session, Direction.COMPREHENSION, _utterance(session, text)))


@command("conllu", "FILE [SENTENCE]")
def _conllu(session: Session, text: str) -> None:
    """Find the frames of a tree, by its sent_id or number"""
    whole = os.path.exists(os.path.expanduser(text)) or " " not in text
    file, _, wanted = (text, "", "1") if whole else text.rpartition(" ")
    tree = pick(trees_in(Path(os.path.expanduser(file.strip()))), wanted).tree
    session.say(str(units := initial_structure(tree, session.grammar)))
    _report(session, process(session, Direction.COMPREHENSION, units))


@command("spacy", "PIPELINE")
def _spacy(session: Session, text: str) -> None:
    """Parse sentences with this one, for a grammar over trees"""
    spacy.parser(text)
    session.parser = text


@command("produce formulate", "MEANING")
def _produce(session: Session, text: str) -> None:
    """Find the words for an s-expression, PENMAN or a named network"""
    _report(session, process(session, Direction.FORMULATION, read_meaning(session.grammar, text)))


@command("round-trip roundtrip", "[INPUT]")
def _round_trip(session: Session, text: str) -> None:
    """Go there and back"""
    direction, given = _input(session, text)
    if not (there := _report(session, process(session, direction, given))):
        return
    if there.meaning is None:
        back = _report(session, process(session, Direction.COMPREHENSION, there.text))
        if back.meaning is not None and not same_meaning(back.meaning, given):
            session.say("; this is not the meaning that was given")
    else:
        _report(session, process(session, Direction.FORMULATION, there.meaning))


@command("all", "[INPUT]")
def _all(session: Session, text: str) -> None:
    """List every solution"""
    direction, given = _input(session, text)
    process(session, direction, given)
    search = _search(session, direction, given)

    def lines() -> Iterator[str]:
        display = Display(session.grammar, session.width())
        for i, result in enumerate(search, 1):
            yield display.solution(result, f"{i}. ") + remarks(result, weighed=True)
        if not search.summary:
            session.fail(failures.reason(search.summary, session.grammar))

    paged(session, lines())


@command("tree", "[INPUT]")
def _tree(session: Session, text: str) -> None:
    """Show the constituents, also of a partial analysis"""
    result = process(session, *_input(session, text))
    session.say(Display(session.grammar, None).tree(result))
    _report(session, result)


@command("count", "[INPUT]")
def _count(session: Session, text: str) -> None:
    """Count the analyses, without listing them"""
    search = _search(session, *_input(session, text))
    if (count := search.count()) is None:
        session.fail(failures.reason(search.summary, session.grammar))
    else:
        session.say(f"{count:,}")


@command("penman", "[INPUT]")
def _penman(session: Session, text: str) -> None:
    """Write a meaning in PENMAN, or PENMAN as predicates"""
    direction, given = _input(session, text)
    if dsl.is_penman(text):
        session.say(show(given))
    elif direction is Direction.FORMULATION:
        session.say(dsl.to_penman(given))
    elif (result := process(session, direction, given)).meaning is None:
        _report(session, result)
    else:
        session.say(dsl.to_penman(result.meaning))


@command("why-not whynot", "[CONSTRUCTION [INPUT]]")
def _why_not(session: Session, text: str) -> None:
    """Give its closest miss, or those of the nearest constructions"""
    name, _, given = text.partition(" ")
    cxn = failures.construction(session.grammar, name) if name else None
    if given.strip():
        process(session, *_input(session, given.strip()))
    ends, grammar = _ends(session), session.grammar
    lines = failures.why_not(grammar, cxn, ends) if cxn else failures.nearest(grammar, ends)
    session.say("\n".join(lines) or "No other construction comes close to applying.")


@command("steps derivation", "[INPUT]")
def _steps(session: Session, text: str) -> None:
    """List the constructions that were applied"""
    if text:
        process(session, *_input(session, text))
    grammar, lines = session.grammar, []
    for node in _end(session).path:
        if node.construction:
            units = [failures.describe(grammar, node, name, False) for name in node.touched]
            held = [node.structure.units[name] for name in node.touched]
            if reads_trees(grammar):
                units = [", ".join(str(unit["text"]) for unit in held if "text" in unit)]
            lines.append(
                f"{node.depth:3} {node.construction.label}  {max(units, key=len, default='')}"
            )
    paged(session, lines or ["No construction was applied."])


@command("step next", "[N | INPUT]")
def _step(session: Session, text: str) -> None:
    """Show what the next step changes, or step N; 0 is the start"""
    if text and not text.isdecimal():
        process(session, *_input(session, text))
    path = _end(session).path
    _show_step(session, path, int(text) if text.isdecimal() else session.step + 1)


@command("back")
def _back(session: Session, _: str) -> None:
    """Show the step before"""
    _show_step(session, _end(session).path, max(session.step - 1, 0))


@command("structure")
def _structure(session: Session, _: str) -> None:
    """Show the whole transient structure at this step, or at the end"""
    path = _end(session).path
    _show_step(session, path, session.step % len(path), everything=True)


def _show_step(session: Session, path: list[Node], step: int, everything: bool = False) -> None:
    if step >= len(path):
        session.say(f"The derivation ends at step {len(path) - 1}.")
        return
    session.describer.describe(path[-1])  # so that variables are named as in the result
    session.step, cxn = step, path[step].construction
    title = f"Step {step} of {len(path) - 1}: {cxn.label if cxn else 'the initial structure'}"
    session.say("\n".join([title, *session.describer.lines(path[step], everything)]))


@command("trace", "FILE.html")
def _trace(session: Session, text: str) -> None:
    """Write the page for all solutions of the latest input"""
    from workbench.pages.trace import check_name, trace_page

    direction, given = session.latest()
    path = check_name(Path(os.path.expanduser(text)))
    dsl.save(path, trace_page(session.grammar, given, direction, every=True))
    session.say(f"wrote {path}")
