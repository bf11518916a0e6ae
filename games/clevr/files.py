"""Scenes and questions in CLEVR's JSON layout, as released or as its generator writes them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fcg import InputError
from games.clevr.entries import entries
from games.clevr.scene import ATTRIBUTES, RELATIONS, Scene, relationships_from

MAX_SCENES = 500_000  # they are all held in memory; CLEVR's largest file has 70,000
MAX_OBJECTS = 1_000


class Question(NamedTuple):
    """`program` is CLEVR's list of steps; `games.clevr.network` makes a meaning of it."""

    text: str
    scene: int | None
    answer: str | None = None
    program: list[dict[str, Any]] | None = None
    family: int | None = None


def _index(entry: dict[str, Any], key: str) -> int | None:
    """A spreadsheet may write 3 as 3.0 or "3"."""
    if (value := entry.get(key)) is None:
        return None
    if not (digits := str(value).strip().removesuffix(".0")).isdecimal() or len(digits) > 18:
        raise ValueError(f'"{key}" must be a whole number, not {json.dumps(value)[:40]}')
    return int(digits)


def read_scenes(path: str | Path) -> dict[int, Scene]:
    """Scenes by their `image_index`, or by their place in the file if they have none.

    A file may also be a single scene, as CLEVR's renderer writes them.
    """
    scenes: dict[int, Scene] = {}
    for place, entry in enumerate(entries(Path(path), "scenes", single="objects")):
        try:
            if place == MAX_SCENES:
                raise ValueError(f"a file may hold at most {MAX_SCENES:,} scenes")
            scene, index = _scene(entry), _index(entry, "image_index")
            if scenes.setdefault(place if index is None else index, scene) is not scene:
                raise ValueError(f"an earlier scene also has the image_index {index}")
        except ValueError as error:
            raise InputError(f"{path}: scene {place}: {error}") from None
    if not scenes:
        raise InputError(f"{path}: there are no scenes in it")
    return scenes


def _scene(entry: Any) -> Scene:
    objects = entry.get("objects") if isinstance(entry, dict) else None
    if not isinstance(objects, list) or not all(isinstance(thing, dict) for thing in objects):
        raise ValueError('expected an object with a list of "objects"')
    if len(objects) > MAX_OBJECTS:
        raise ValueError(f"a scene may have at most {MAX_OBJECTS:,} objects")
    objects = [_object(thing, i) for i, thing in enumerate(objects)]
    source = {key: value for key, value in entry.items() if key not in ("objects", "relationships")}
    return Scene(objects, _relationships(entry, objects), source)


def _object(given: dict[str, Any], index: int) -> dict[str, Any]:
    thing = {key.strip().lower(): value for key, value in given.items()}
    for attribute, values in ATTRIBUTES.items():
        if attribute in thing:
            thing[attribute] = value = str(thing[attribute]).strip().lower()
            if value not in values:
                known = ", ".join(values)
                raise ValueError(
                    f"object {index} has the {attribute} {value[:40]!r}; CLEVR's are {known}"
                )
        elif "features" not in thing:
            raise ValueError(f'object {index} has no "{attribute}"')
    return thing


def _relationships(entry: dict[str, Any], objects: list[dict[str, Any]]) -> dict[str, Any]:
    if not (given := entry.get("relationships")):
        return _from_coordinates(entry, objects)
    places = {float(i): i for i in range(len(objects))}  # a spreadsheet writes 1 as 1.0 or "1"
    try:
        found = {
            relation: [[places[float(other)] for other in row] for row in given[relation]]
            for relation in RELATIONS
            if relation in given
        }
        if found and all(len(rows) == len(places) for rows in found.values()):
            return found
    except (TypeError, KeyError, ValueError, OverflowError):
        pass
    raise ValueError(
        f'"relationships" must list, under {", ".join(RELATIONS)} and for each object,'
        " indexes of objects"
    )


def _from_coordinates(entry: dict[str, Any], objects: list[dict[str, Any]]) -> dict[str, Any]:
    if "directions" not in entry or not all("3d_coords" in thing for thing in objects):
        return {}
    for i, thing in enumerate(objects):
        _check_vector(thing["3d_coords"], f'object {i}: "3d_coords"')
    directions = entry["directions"] if isinstance(entry["directions"], dict) else {}
    for relation in RELATIONS:
        _check_vector(directions.get(relation), f'the direction "{relation}"')
        if not any(directions[relation]):
            raise ValueError(f'the direction "{relation}" points nowhere: its numbers are all 0')
    return relationships_from(objects, directions)


def _check_vector(vector: Any, name: str) -> None:
    """Products of larger numbers would overflow."""
    numbers = vector if isinstance(vector, list) else []
    if len(numbers) != 3 or not all(type(x) in (int, float) and abs(x) < 1e100 for x in numbers):
        raise ValueError(f"{name} must be three finite numbers, not {json.dumps(vector)[:60]}")


def read_questions(path: str | Path, labels: bool = True) -> Iterator[Question]:
    """Without `labels`, nothing is read but each question's text and scene."""
    for place, entry in enumerate(entries(Path(path), "questions")):
        try:
            if not isinstance(entry, dict) or not isinstance(entry.get("question"), str):
                raise ValueError('expected an object with a "question"')
            question = Question(entry["question"], _index(entry, "image_index"))
            if labels:
                family = _index(entry, "question_family_index")
                answer = _spelled(entry.get("answer"))
                question = question._replace(
                    answer=answer, program=entry.get("program"), family=family
                )
        except ValueError as error:
            raise InputError(f"{path}: question {place}: {error}") from None
        yield question


def _spelled(answer: Any) -> str | None:
    """An answer as CLEVR spells it. Its generator writes `true`, and pandas 3.0 for 3."""
    if answer is None:
        return None
    if isinstance(answer, list | dict):
        raise ValueError(f'"answer" must be a word or a number, not {json.dumps(answer)[:40]}')
    text = str(int(answer) if type(answer) is float and answer.is_integer() else answer)
    text = text.strip().lower()
    return {"true": "yes", "false": "no"}.get(text, text)
