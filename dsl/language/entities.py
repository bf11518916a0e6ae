"""`def-perception`, `def-concept`, `def-relation` and `def-category`: grounded concepts as text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from dsl.language.forms import Form, FormError, brief, number, read_options, symbols
from fcg.logic import Term, Text, show
from irl.concepts import Category, Channel, Concept, Perception, Relation

VERSION = 1


def _parts(form: Form, *known: str) -> tuple[str, dict[str, Term]]:
    """The name and the options of a form. The first of the `known` options is required."""
    if len(form) < 2 or type(form[1]) is not str:
        raise FormError(f"expected ({form[0]} NAME :{known[0]} ...)")
    options = read_options(form[2:], known)
    if known[0] not in options:
        raise FormError(f"{show(form[1])} has no :{known[0]}")
    return form[1], options


def _list(term: Term, what: str) -> tuple[Term, ...]:
    if type(term) is not tuple:
        raise FormError(f"expected a list of {what}, found {brief(term)}")
    return term


def _number(term: Term, what: str, least: float = -1e100) -> float:
    if isinstance(term, int | float) and not least <= term <= 1e100:
        raise FormError(f"{what} must be from {least:g} to 1e+100, not {brief(term)}")
    return number(term, what)


def _channels(term: Term, *known: str) -> tuple[Channel, ...]:
    channels: dict[str, Channel] = {}
    for item in _list(term, "channels"):
        try:
            if type(item) is not tuple or not item or type(item[0]) is not Text:
                raise FormError(f'expected ("CHANNEL" :mean M :deviation D), found {brief(item)}')
            name, options = item[0].value, read_options(item[1:], known)
            if name in channels:
                raise FormError(f"the channel {item[0]} is listed twice")
            channels[name] = Channel(
                name,
                _number(options.get("mean", ()), "a mean"),
                _number(options.get("deviation", ()), "a deviation", 1e-100),
                _number(options.get("weight", 1), "a weight", 0),
            )
        except FormError as error:
            raise FormError(error.message, item) from None
    return tuple(channels.values())


def _examples(options: dict[str, Term]) -> int:
    return int(_number(options.get("examples", 1), "the number of examples", 1))


def _group(term: Term) -> tuple[str, ...]:
    concepts = symbols(term, "concepts")
    if len(concepts) < 2 or len(set(concepts)) < len(concepts):
        raise FormError(f"expected two or more different concepts, found {brief(term)}", term)
    return concepts


def read_perception(form: Form) -> tuple[str, Perception]:
    name, options = _parts(form, "channels", "version", "examples", "threshold", "rivals")
    if options.get("version", VERSION) != VERSION:
        found = brief(options["version"])
        raise FormError(f"these concepts are of version {found}; Holophrase reads {VERSION}")
    if not (channels := _channels(options["channels"], "mean", "deviation")):
        raise FormError(f"{show(name)} has no channels")
    threshold = _number(options["threshold"], "a threshold", 0) if "threshold" in options else None
    rivals = tuple(map(_group, _list(options.get("rivals", ()), "groups")))
    return name, Perception(channels, _examples(options), threshold, rivals)


def read_concept(form: Form) -> tuple[str, Concept]:
    name, options = _parts(form, "channels", "examples", "bias")
    channels = _channels(options["channels"], "mean", "deviation", "weight")
    return name, Concept(channels, _examples(options), _number(options.get("bias", 0), "a bias"))


def read_relation(form: Form) -> tuple[str, Relation]:
    name, options = _parts(form, "channels", "examples", "bias")
    slopes: dict[str, float] = {}
    for item in _list(options["channels"], "channels"):
        match item:
            case (Text() as channel, "slope", slope) if channel.value not in slopes:
                slopes[channel.value] = _number(slope, "a slope")
            case _:
                raise FormError(f'expected ("CHANNEL" :slope S) once, found {brief(item)}', item)
    return name, Relation(slopes, _examples(options), _number(options.get("bias", 0), "a bias"))


def read_category(form: Form) -> tuple[str, Category]:
    name, options = _parts(form, "concepts")
    return name, Category(_group(options["concepts"]))


def _rows(key: str, rows: Iterable[str]) -> str:
    return f"\n  :{key} (" + ("\n" + " " * (len(key) + 5)).join(rows) + ")"


def _channel(channel: Channel, weighted: bool) -> str:
    name, mean, deviation, weight = channel
    end = f" :weight {weight!r})" if weighted else ")"
    return f"({show(Text(name))} :mean {mean!r} :deviation {deviation!r}{end}"


def show_perception(name: str, perception: Perception) -> str:
    text = f"(def-perception {show(name)} :version {VERSION} :examples {perception.examples}"
    if perception.threshold is not None:
        text += f" :threshold {perception.threshold!r}"
    if perception.rivals:
        text += _rows("rivals", map(show, perception.rivals))
    return text + _rows("channels", (_channel(c, False) for c in perception.channels)) + ")"


def show_concept(name: str, concept: Concept) -> str:
    text = f"(def-concept {show(name)} :examples {concept.examples} :bias {concept.bias!r}"
    return text + _rows("channels", (_channel(c, True) for c in concept.channels)) + ")"


def show_relation(name: str, relation: Relation) -> str:
    text = f"(def-relation {show(name)} :examples {relation.examples} :bias {relation.bias!r}"
    rows = (f"({show(Text(channel))} :slope {x!r})" for channel, x in relation.slopes.items())
    return text + _rows("channels", rows) + ")"


def show_category(name: str, category: Category) -> str:
    return f"(def-category {show(name)} :concepts {show(category.concepts)})"


# By the head of a form, what reads it as a name and an entity.
READERS: dict[str, Callable[[Form], tuple[str, Any]]] = {
    "def-perception": read_perception,
    "def-concept": read_concept,
    "def-relation": read_relation,
    "def-category": read_category,
}
WRITERS: dict[type, Callable[[str, Any], str]] = {
    Perception: show_perception,
    Concept: show_concept,
    Relation: show_relation,
    Category: show_category,
}


def show_entity(name: str, entity: Any) -> str:
    if type(entity) not in WRITERS:
        raise TypeError(f"{name} is a {type(entity).__name__}, which a .cxn file cannot hold")
    return WRITERS[type(entity)](name, entity)
