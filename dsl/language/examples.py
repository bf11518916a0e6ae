"""`def-tests`: the sentences that a grammar declares, to be run by `fcg test`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeGuard

from dsl.language.cells import rows_of
from dsl.language.forms import Form, FormError, brief
from dsl.reader import read
from fcg import Example, FcgError, GrammarError, Position
from fcg.errors import suggestion
from fcg.example import Kind
from fcg.logic import Network, Predicate, Term, Text, show

_ONE, _MANY, _MEANING = '"UTTERANCE"', '"UTTERANCE"...', "(PREDICATE...)"
# What each kind takes: its utterances, and then its meanings.
_ARGUMENTS: dict[Kind, tuple[str, str]] = {
    "accepts": (_MANY, ""),
    "rejects": (_MANY, ""),
    "round-trip": (_MANY, ""),
    "readings": (_MANY, ""),
    "paraphrases": (_MANY, ""),
    "means": (_ONE, _MEANING),
    "means-first": (_ONE, _MEANING),
    "means-only": (_ONE, _MEANING + "..."),
    "never-means": (_ONE, _MEANING + "..."),
    "says": (_ONE, _MEANING),
    "says-first": (_ONE, _MEANING),
    "says-only": (_MANY, _MEANING),
    "never-says": (_MANY, _MEANING),
}
KINDS = tuple(_ARGUMENTS)
COLUMNS = ("utterance", "test", "meaning", "readings")  # of a table; only the first is needed


def read_examples(clause: Term, position: Position | None) -> list[Example]:
    head, *rest = clause if type(clause) is tuple and clause else (None,)
    if (kind := next((known for known in KINDS if known == head), None)) is None:
        close = suggestion(head, KINDS)
        raise FormError(f"a test is one of {', '.join(KINDS)}, not {brief(clause)}{close}", clause)
    count = rest.pop(0) if kind == "readings" and rest else None
    texts = [item.value for item in rest if type(item) is Text]
    meanings = [Network(item) for item in rest[len(texts) :] if is_network(item)]
    takes = _ARGUMENTS[kind]
    if not (
        len(texts) + len(meanings) == len(rest)
        and all(map(_fits, (len(texts), len(meanings)), takes))
        and (kind != "readings" or (type(count) is int and count >= 0))
    ):
        usage = filter(None, [kind, "NUMBER" * (kind == "readings"), *takes])
        raise FormError(f"expected ({' '.join(usage)})", clause)
    if kind in ("says-only", "paraphrases", "means-only"):
        meaning = meanings[0] if meanings else None
        return [Example(kind, texts[0], meaning, position, (*texts[1:],), (*meanings[1:],))]
    readings = count if type(count) is int else None
    return [
        Example(kind, text, meaning, position, readings=readings)
        for text in texts
        for meaning in meanings or (None,)
    ]


def _fits(count: int, usage: str) -> bool:
    return count > 0 if usage.endswith("...") else count == bool(usage)


def read_test_table(path: Path, text: str, encoding: str) -> Iterator[Example]:
    """The tests in a CSV or TSV file, whose `text` has been read."""
    for position, cells in rows_of(path, text, encoding, COLUMNS[:1], COLUMNS[1:]):
        try:
            for clause in _clauses({name: str(cell) for name, cell in cells.items()}):
                yield from read_examples(clause, position)
        except FcgError as error:
            raise GrammarError(error.message, position) from None


def _clauses(row: Mapping[Term, str]) -> Iterator[Form]:
    """The tests of a row. If it names none, a leading `*` rejects, as in a linguist's examples."""
    utterance, kind, meaning, readings = [row.get(column, "") for column in COLUMNS]
    kind = "-".join(kind.lower().split())
    if not utterance:
        raise GrammarError("this row has no utterance")
    if not kind and utterance.startswith("*"):
        utterance, kind = utterance[1:].strip(), "never-means" if meaning else "rejects"
    texts = [Text(part.strip()) for part in utterance.split(" | ")]
    terms = tuple(read(meaning)) if meaning else ()
    meanings = terms if all(map(is_network, terms)) else (terms,)  # it may lack its outer list
    if kind != "readings" and (kind or meanings or not readings):
        yield kind or ("means" if meanings else "accepts"), *texts, *meanings
    if readings or kind == "readings":
        yield "readings", *read(readings), *texts


def is_network(term: Term | None) -> TypeGuard[tuple[Predicate, ...]]:
    return type(term) is tuple and all(type(p) is tuple and p for p in term)


def show_example(example: Example) -> str:
    count = () if example.readings is None else (example.readings,)
    texts = map(Text, (example.utterance, *example.other_utterances))
    meanings = () if example.meaning is None else (example.meaning, *example.other_meanings)
    return show((example.kind, *count, *texts, *meanings))
