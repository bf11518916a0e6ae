"""What an agent senses of a CLEVR scene: its objects' `features`, an image, or a simulation."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from fcg import FcgError, InputError
from games.clevr import Scene
from irl.repertoire import Percept

NOISE = 0.01
MAX_CHANNELS = 5_000
MAX_VALUE = 1e50  # far beyond this, squares overflow

# CLEVR's own colours, and its shapes as width over height, sides and corners.
PALETTE = {
    "gray": (87, 87, 87),
    "red": (173, 35, 35),
    "blue": (42, 75, 215),
    "green": (29, 105, 20),
    "brown": (129, 74, 25),
    "purple": (129, 38, 192),
    "cyan": (41, 208, 208),
    "yellow": (255, 238, 51),
}
SHAPES = {"cube": (1, 6, 8), "cylinder": (0.5, 3, 2), "sphere": (1, 1, 0)}

Features = Mapping[str, float]


def simulate(thing: Mapping[str, Any], noise: float, random: Random) -> dict[str, float]:
    """Channels from about 0 to 1 that follow from an object's annotations, with Gaussian noise."""
    red, green, blue = PALETTE[thing["color"]]
    ratio, sides, corners = SHAPES[thing["shape"]]
    large = thing["size"] == "large"
    try:
        x, y, z = map(float, thing.get("3d_coords", (0, 0, 0.7 if large else 0.35)))
        rotation = float(thing.get("rotation", 0))
    except (TypeError, ValueError):
        raise ValueError('"3d_coords" must be three numbers, and "rotation" one') from None
    exact = {
        "r": red / 255,
        "g": green / 255,
        "b": blue / 255,
        "area": 0.7 if large else 0.3,
        "shine": 0.8 if thing["material"] == "metal" else 0.2,
        "ratio": ratio,
        "sides": sides / 6,
        "corners": corners / 8,
        "x": (x + 3) / 6,
        "y": (y + 3) / 6,
        "z": z,
        "rotation": rotation / 360,
    }
    return {name: value + random.gauss(0, noise) for name, value in exact.items()}


def features(scene: Scene, noise: float, random: Random) -> list[Features]:
    """Each object's own `features` or, in a scene that has none, simulated ones."""
    if not any("features" in thing for thing in scene.objects):
        return [simulate(thing, noise, random) for thing in scene.objects]
    for i, thing in enumerate(scene.objects):
        if not isinstance(thing.get("features"), dict) or not thing["features"]:
            raise ValueError(f'object {i} needs "features" such as {{"width": 0.4}}')
    return [thing["features"] for thing in scene.objects]


def percept(objects: Sequence[Features], channels: Sequence[str]) -> Percept:
    for i, thing in enumerate(objects):
        for channel in channels:
            if channel not in thing:
                has = ", ".join(thing)[:200]
                raise ValueError(f'object {i} lacks the channel "{channel}"; it has {has}')
            if not isinstance(thing[channel], int | float) or not abs(thing[channel]) < MAX_VALUE:
                found = json.dumps(thing[channel])[:40]
                raise ValueError(
                    f'object {i}: "{channel}" must be a number below {MAX_VALUE:g}, not {found}'
                )
    values = [[thing[channel] for channel in channels] for thing in objects]
    return Percept(np.array(values, float).reshape(len(objects), len(channels)))


def sense(
    scenes: Mapping[int, Scene],
    noise: float = NOISE,
    seed: int = 0,
    channels: Sequence[str] = (),
    source: object = "the scenes",
) -> tuple[tuple[str, ...], dict[int, Percept]]:
    """The channels, which are the first object's unless given, and a percept of each scene."""
    percepts = {}
    for index, scene in scenes.items():
        try:
            objects = features(scene, noise, Random(f"{seed} {index}"))
            channels = channels or tuple(objects[0] if objects else ())
            if len(channels) > MAX_CHANNELS:
                raise ValueError(f"an object may have at most {MAX_CHANNELS:,} channels")
            percepts[index] = percept(objects, channels)
        except ValueError as error:
            raise InputError(f"{source}: scene {index}: {error}") from None
    return tuple(channels), percepts


def photographed(scenes: Mapping[int, Scene], folder: Path) -> dict[int, Scene]:
    """The scenes that have an image in the folder, with `features` measured in it."""
    try:
        from games.grounded.images import measure
    except ImportError:
        raise FcgError(
            'images need OpenCV: run pip install ".[images]" in Holophrase\'s folder'
        ) from None
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of images")
    files = sorted(p for p in folder.iterdir() if p.suffix.lower() in (".png", ".jpg", ".jpeg"))
    images = {path.stem: path for path in files}
    found = {}
    for index, scene in scenes.items():
        if path := images.get(Path(str(scene.source.get("image_filename", ""))).stem):
            measured = measure(path, [_position(thing, index) for thing in scene.objects])
            objects = [{**o, "features": f} for o, f in zip(scene.objects, measured, strict=True)]
            found[index] = Scene(objects, {}, scene.source)
            found[index].related = scene.related
    if not found:
        raise InputError(f'{folder}: no image here is named as a scene\'s "image_filename"')
    return found


def _position(thing: Mapping[str, Any], index: int) -> list[float]:
    match thing.get("pixel_coords"):
        case [int() | float() as x, int() | float() as y, int() | float() as depth] if (
            1 < depth < 1e6 and abs(x) + abs(y) < 1e6
        ):
            return [x, y, depth]
    raise InputError(f'scene {index}: each object needs "pixel_coords": x, y and depth')


def features_only(percepts: Mapping[int, Percept], channels: Sequence[str]) -> str:
    """A scenes file that holds these percepts and nothing else."""
    scenes = [
        {
            "image_index": index,
            "objects": [
                {"features": dict(zip(channels, row, strict=True))} for row in seen.values.tolist()
            ],
        }
        for index, seen in percepts.items()
    ]
    return json.dumps({"info": {"version": "1.0"}, "scenes": scenes})
