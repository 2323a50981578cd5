"""The report's pictures: part of the photograph, with lines and labels that print sharply."""

import base64
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.core.arrays import Array, bounding_window, window_around
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.export.art import Art, Tag, placed
from napari_vesselcrf.export.overlay import jpeg, shareable

HEIGHT = 360  # units of a plate, each of which is to its labels what a screen pixel is
DETAIL = 2.5  # pixels of its photograph for each unit
BRIGHT, MOST_GAIN = 230, 3


class Box(NamedTuple):
    """In a plate's units, as SVG has it."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Plate:
    """All that the template needs."""

    frame: Box
    photograph: str  # a JPEG, in base 64
    place: Box  # of the photograph
    paths: dict[tuple[str, bool], str]  # by colour, and whether they are faint
    tags: list[tuple[Tag, Box]]


def field_plate(case: Case, art: Art) -> Plate:
    """The whole field of view."""
    corners = [(part.start, part.stop - 1) for part in bounding_window(case.fov)]
    return plate(case, art, *np.transpose(corners))


def plate(case: Case, art: Art, low: Array, high: Array, *, brighten: bool = False) -> Plate:
    """The photograph between two (row, column) corners, which may lie off it."""
    pixel = (high - low)[0] / HEIGHT
    size, window = (high - low) / pixel, window_around(low, high, case.fov.shape)
    picture = shareable(case, Frame.of(case.fov.shape, window, min(1, DETAIL / pixel)))
    if brighten:  # a dark photograph would print as black
        gain = np.clip(BRIGHT / max(1, np.percentile(picture[::4, ::4], 99)), 1, MOST_GAIN)
        picture = cv2.convertScaleAbs(picture, alpha=gain)
    first, last = (np.transpose([(part.start, part.stop) for part in window]) - 0.5 - low) / pixel
    paths: dict[tuple[str, bool], str] = {}
    for stroke in art.strokes:
        points = " ".join(f"{x:.1f} {y:.1f}" for y, x in ((stroke.points - low) / pixel).tolist())
        style = (stroke.colour, stroke.faint)
        paths[style] = f"{paths.get(style, '')}M{points}"
    tags = [
        (tag, _box(np.clip((centre - low) / pixel - tag.size / 2, 0, size - tag.size), tag.size))
        for tag, centre in placed(art.tags, pixel)
    ]
    encoded = base64.b64encode(jpeg(picture)).decode()
    return Plate(_box(0 * size, size), encoded, _box(first, last - first), paths, tags)


def _box(corner: Array, size: Array) -> Box:
    return Box(*np.round([*corner[::-1], *size[::-1]], 1).tolist())
