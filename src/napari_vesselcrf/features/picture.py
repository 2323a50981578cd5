"""The prepared picture that every feature starts from."""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import (
    LOG_LEVELS,
    Array,
    Mask,
    Plane,
    Rgb,
    continue_outward,
    disk,
    erode,
)

RIM = 0.02  # disc diameters; the edge of the aperture is darker than the retina
BACKGROUND_WINDOW = 0.27  # disc diameters
WIDEST_REFLEX = 0.027  # disc diameters
STRONG_FLANK = 140  # level
GROUND = 70  # the level of the background
SATURATION = 1.6  # in units of typical contrast


@dataclass(frozen=True)
class Picture:
    """At a model's working size."""

    levels: Array  # uint8; vessels are bright on a flat ground
    fov: Mask

    @property
    def above_ground(self) -> Plane:
        """The levels, with the background at 0."""
        return np.subtract(self.levels, GROUND, dtype=np.float32)


def prepare(
    image: Rgb, fov: Mask, disc_diameter: float, widest_reflex: float = WIDEST_REFLEX
) -> Picture:
    """Green, grown past the field's edge, equalised, inverted and freed of its background.

    Contrast then saturates, so that one linear threshold suits thin and thick vessels alike,
    and bright lesions are cut off, so that their edges do not look like vessels. A gap
    of up to ``widest_reflex`` disc diameters between two strong flanks is filled as a reflex.
    """
    inside = erode(fov, max(1, round(RIM * disc_diameter)))
    green = continue_outward(cv2.extractChannel(image, 1), inside)
    green = cv2.createCLAHE(2.0, (8, 8)).apply(green)
    window = min(255, 2 * round(BACKGROUND_WINDOW * disc_diameter / 2) + 1)
    background = cv2.blur(
        cv2.LUT(cv2.medianBlur(green, window), LOG_LEVELS), (window // 4 | 1,) * 2
    )
    darkness = (background - cv2.LUT(green, LOG_LEVELS)) * inside
    typical = float(np.percentile(np.abs(darkness[fov][::7]), 80)) + 2e-3 if fov.any() else 1.0
    darkness = np.tanh(np.maximum(darkness / typical, -0.5) / SATURATION)
    levels = cv2.convertScaleAbs(darkness, alpha=110, beta=GROUND)
    closed = cv2.morphologyEx(
        levels, cv2.MORPH_CLOSE, disk(round(widest_reflex * disc_diameter / 2))
    )
    return Picture(np.where(closed > STRONG_FLANK, closed, levels), fov)


def line_offsets(reach: int, angles: int = 12) -> Array:
    """(angles, 2·reach + 1, 2) pixel offsets (row, column) along centred lines."""
    turns = np.arange(angles) * np.pi / angles
    directions = np.column_stack([np.sin(turns), np.cos(turns)]).round(9)
    return np.round(np.arange(-reach, reach + 1)[:, None] * directions[:, None]).astype(np.int64)
