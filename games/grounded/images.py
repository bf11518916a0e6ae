"""Channels measured in CLEVR's renders: each object's colour, size, shape, shine and place.

Region growing loses gray objects against the gray floor and leaks into reflections. So an object
is segmented by fitting outlines (round, barrel-like and box-like, at every size) to the edges
around its given position, nearest object first. How well each kind fits is a channel too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fcg import InputError

Array = Any  # OpenCV's and numpy's types for arrays do not agree

# CLEVR's camera: the width of its renders, its focal length in pixels, and its downward tilt.
WIDTH, FOCAL_LENGTH, TILT = 480, 525.0, np.radians(28.0)
RADII = np.geomspace(0.28, 0.85, 31)
OUTLINE_POINTS = 72


def _solids() -> Iterator[tuple[str, Array]]:
    """Points on convex solids of radius 1, as (across, deep, up)."""
    turn = np.linspace(0, 2 * np.pi, 36, endpoint=False)
    ring = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    up = np.array([0, 0, 1.0])
    rises = np.linspace(-1.5, 1.5, 17)
    yield "round", np.vstack([ring * np.cos(rise) + up * np.sin(rise) for rise in rises])
    yield "barrel", np.vstack([ring + up * 0.97, ring - up * 0.97])
    for angle in np.radians(np.arange(0, 90, 5)):
        corners = angle + np.arange(4) * np.pi / 2
        square = np.stack([np.cos(corners), np.sin(corners), 0 * corners], axis=1) * 1.36
        yield "box", np.vstack([square + up * 0.97, square - up * 0.97])


KINDS, SOLIDS = zip(*_solids(), strict=True)


def _outline(solid: Array, position: Array, middle: Array) -> Array:
    """The silhouette for a radius of 1, as evenly spaced offsets from the object's position."""
    sine, cosine, typical = np.sin(TILT), np.cos(TILT), 0.6
    to_camera = np.array([[1, 0, 0], [0, -sine, cosine], [0, -cosine, -sine]])
    centre = np.append((position[:2] - middle) / FOCAL_LENGTH, 1) * position[2]
    points = centre + solid @ to_camera * typical
    seen = points[:, :2] / points[:, 2:] * FOCAL_LENGTH + middle - position[:2]
    hull = cv2.convexHull((seen / typical).astype(np.float32))[:, 0]
    hull = np.vstack([hull, hull[:1]])
    along = np.append(np.zeros(1), np.hypot(*np.diff(hull, axis=0).T).cumsum())
    steps = np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False)
    return np.stack([np.interp(steps, along, hull[:, axis]) for axis in (0, 1)], axis=1)


def _edges(image: Array) -> Array:
    """At each pixel, the edge's direction as a doubled angle, and as long as the edge is sure."""
    smooth = cv2.GaussianBlur(np.log(image + 0.04), (0, 0), 0.8)
    dx, dy = (cv2.Sobel(smooth, -1, *order) / 8 for order in ((1, 0), (0, 1)))
    direction = np.stack([(dx * dx - dy * dy).sum(2), 2 * (dx * dy).sum(2)], axis=2)
    square = np.linalg.norm(direction, axis=2, keepdims=True) + 1e-12
    return direction / square * (np.sqrt(square) / (np.sqrt(square) + 0.025))


def _fits(outlines: Array, position: Array, edges: Array, hidden: Array) -> Array:
    """For each solid and radius, how far the visible part of its outline runs along edges."""
    tangent = np.roll(outlines, 1, axis=1) - np.roll(outlines, -1, axis=1)
    angle = 2 * np.arctan2(tangent[..., 0], -tangent[..., 1])[:, None]
    points = (position[:2] + outlines[:, None] * RADII[:, None, None]).astype(np.float32)
    places = points.reshape(-1, OUTLINE_POINTS, 2)
    found = cv2.remap(edges, places, None, cv2.INTER_LINEAR).reshape(points.shape)
    covered = cv2.remap(hidden, places, None, cv2.INTER_NEAREST, borderValue=1)
    visible = 1 - covered.reshape(points.shape[:-1])
    along = np.maximum(found[..., 0] * np.cos(angle) + found[..., 1] * np.sin(angle), 0)
    strength = np.hypot(found[..., 0], found[..., 1]) + 1e-9
    agreement = along * (along / strength) ** 3
    return (agreement * visible).sum(2) / (visible.sum(2) + 0.2 * OUTLINE_POINTS)


def _surface(image: Array, mask: Array) -> dict[str, float]:
    """Colour and shine. Shine shows as contrast, fine detail and deep, pure colour."""
    pixels = image[mask] + 0.01
    light = np.log(image.mean(2) + 0.03)
    detail = np.abs(cv2.Laplacian(cv2.GaussianBlur(light, (0, 0), 1.0), -1))[mask]
    blue, green, red = np.median(pixels / pixels.sum(1, keepdims=True), axis=0)
    darkest, dark, middle, brightest = np.percentile(light[mask], [2, 25, 50, 99.5])
    low, _, high = np.median(np.sort(pixels, axis=1), axis=0)
    return {
        "red": red,
        "green": green,
        "blue": blue,
        "hue-across": (red - green) / (high - low + 0.05) * pixels.sum(1).mean(),
        "hue-up": (red + green - 2 * blue) / (high - low + 0.05) * pixels.sum(1).mean(),
        "lightness": middle,
        "shade": dark,
        "contrast": np.log(brightest - darkest + 0.02),
        "highlight": np.log(brightest - middle + 0.02),
        "detail": np.log(np.median(detail) + 1e-4),
        "mottle": np.log(np.percentile(detail, 75) + 1e-4),
        "sparkle": np.log(np.percentile(detail, 95) + 1e-4),
    }


def measure(path: Path, positions: Sequence[Sequence[float]]) -> list[dict[str, float]]:
    """The channels of the objects at these (x, y, depth) positions, CLEVR's `pixel_coords`."""
    image = cv2.imread(str(path))
    if image is None:
        raise InputError(f"{path}: this is not an image that can be read")
    scale = WIDTH / image.shape[1]
    image = cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA).astype(np.float32) / 255
    places = np.array(positions, float).reshape(-1, 3) * (scale, scale, 1)
    middle, edges = np.array(image.shape[1::-1]) / 2, _edges(image)
    hidden: Array = np.zeros(image.shape[:2], np.uint8)
    measured = {}
    for index in np.argsort(places[:, 2]):
        outlines = np.stack([_outline(solid, places[index], middle) for solid in SOLIDS])
        fits = _fits(outlines, places[index], edges, hidden)
        solid, size = np.unravel_index(fits.argmax(), fits.shape)
        region = np.zeros_like(hidden)
        corners = places[index, :2] + outlines[solid] * RADII[size]
        cv2.fillConvexPoly(region, corners.round().astype(np.int32), 1)
        inner = cv2.erode(region, np.ones((7, 7), np.uint8)) > 0
        mask = inner & (hidden == 0)
        if mask.sum() < 12:
            mask = region > 0
        if not mask.any():
            raise InputError(f"{path}: object {index} lies outside the image")
        x, y, width, height = cv2.boundingRect(region)
        window = np.s_[y : y + height, x : x + width]
        channels = _surface(image[window], mask[window])
        channels["radius"] = float(RADII[size])
        best = {kind: fits[np.equal(KINDS, kind)].max() for kind in dict.fromkeys(KINDS)}
        for kind, fit in best.items():
            rival = max(value for other, value in best.items() if other != kind)
            channels[kind] = np.tanh(8 * (fit - rival) / (fit + rival + 1e-9))
        channels["depth"] = depth = places[index, 2]
        channels["across"] = (places[index, 0] - middle[0]) / FOCAL_LENGTH * depth
        measured[index] = {name: round(float(value), 5) for name, value in channels.items()}
        hidden |= cv2.dilate(region, np.ones((5, 5), np.uint8))
    return [measured[index] for index in range(len(places))]
