"""VerbNet 3's XML files, as the frames of each verb.

A frame is a row of parts, and a part is every label that is true of it. "She gave it to him" has
the frame

    {np, agent, animate}  {verb}  {np, theme}  {prep, to}  {np, recipient, animate}

which the patterns (np verb np to recipient) and (animate verb np etc) both match.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from dsl.files import files_in, lines
from fcg import InputError

Syntax: TypeAlias = tuple[frozenset[str], ...]
VerbNet: TypeAlias = dict[str, set[Syntax]]

REST = "etc"  # as the end of a pattern, any further parts
_ANIMATE = {"animate", "human", "animal"}
# These leave a noun phrase a noun phrase. Any other restriction makes it a clause.
_NOMINAL = {"plural", "definite", "genitive", "refl"}


def read_verbnet(folder: Path) -> VerbNet:
    verbs: VerbNet = defaultdict(set)
    for path in files_in(folder, ".xml"):
        try:
            root = ElementTree.fromstringlist(list(lines(path)))
        except ElementTree.ParseError as error:
            raise InputError(f"{path}: expected VerbNet's XML: {error}") from None
        if root.tag == "VNCLASS":
            for verb, frames in _members(root, [], {}):
                verbs[verb].update(frames)
    if not verbs:
        raise InputError(f"{folder}: there is no VerbNet class with members here")
    return dict(verbs)


def matches(pattern: Sequence[str], frame: Syntax) -> bool:
    if pattern[-1] == REST:
        pattern = pattern[:-1]
        frame = frame[: len(pattern)]
    return len(pattern) == len(frame) and all(map(frozenset.__contains__, frame, pattern))


def _members(
    node: Element, inherited: list[Element], animacy: dict[str, str]
) -> Iterator[tuple[str, list[Syntax]]]:
    """A subclass has the frames and the roles of the class above it, and may restate a role."""
    rows = [*inherited, *node.findall("FRAMES/FRAME/SYNTAX")]
    for role in node.findall("THEMROLES/THEMROLE"):
        animacy = {**animacy, role.get("type", "").lower(): _animacy(role)}
    frames = [tuple(_labels(part, animacy) for part in row) for row in rows]
    for member in node.findall("MEMBERS/MEMBER"):
        yield member.get("name", "").lower(), frames
    for subclass in node.findall("SUBCLASSES/VNSUBCLASS"):
        yield from _members(subclass, rows, animacy)


def _required(node: Element, tag: str) -> set[str]:
    return {found.get("type", "") for found in node.iter(tag) if found.get("Value") == "+"}


def _animacy(role: Element) -> str:
    """`int_control` is said of people, but also of storms and machines, so it settles nothing."""
    kinds = _required(role, "SELRESTR")
    return "animate" if kinds & _ANIMATE else "controller" if "int_control" in kinds else "anything"


def _labels(part: Element, animacy: dict[str, str]) -> frozenset[str]:
    value = part.get("value", "").lower()
    if part.tag != "NP":
        words = value.replace("|", " ").replace("?", " ").split()
        return frozenset({part.tag.lower(), *words, *_required(part, "SELRESTR")})
    if _required(part, "SYNRESTR") - _NOMINAL:
        return frozenset({"clause"})
    role = value.lstrip("?")
    return frozenset({"np", role, animacy.get(role, "anything")})
