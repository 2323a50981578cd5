"""The prepared picture that every feature starts from."""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_vesselcrf.arrays import Array, Mask, Plane, Rgb, continue_outward, erode

RIM = 3  # working pixels; the edge of the aperture is darker than the retina
CLIP_LIMIT = 2.0
TILES = 8


@dataclass(frozen=True)
class Picture:
    levels: Array  # uint8 green, equalised and inverted so that vessels are bright
    fov: Mask


def prepare(image: Rgb, fov: Mask) -> Picture:
    """Grow the green channel past the field's edge, so that the rim is not a vessel."""
    inside = erode(fov, RIM)
    green = cv2.extractChannel(image, 1)
    grown = cv2.blur(continue_outward(green, inside), (7, 7))
    cv2.copyTo(green, inside.view(np.uint8), grown)
    return Picture(255 - cv2.createCLAHE(CLIP_LIMIT, (TILES, TILES)).apply(grown), fov)


def without_background(levels: Array, window: float) -> Plane:
    background = cv2.medianBlur(levels, min(255, 2 * max(1, round(window / 2)) + 1))
    return np.subtract(levels, background, dtype=np.float32)


def line_offsets(reach: int, angles: int = 12) -> Array:
    """(angles, 2·reach + 1, 2) pixel offsets (row, column) along centred lines."""
    turns = np.arange(angles) * np.pi / angles
    directions = np.column_stack([np.sin(turns), np.cos(turns)]).round(9)
    return np.round(np.arange(-reach, reach + 1)[:, None] * directions[:, None]).astype(np.int64)
