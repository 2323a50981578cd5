"""Outline the optic disc in a network's belief."""

from typing import NamedTuple

import cv2
import numpy as np
import skimage
from numpy.typing import ArrayLike

from napari_vesselcrf.core.arrays import Array, Mask, Plane, erode
from napari_vesselcrf.core.values import Frozen

WHOLE = 0.85  # share of the outline in view above which its ovality can be trusted


class Disc(Frozen):
    """Its diameter is its width towards the fovea, which is level in an upright photograph."""

    centre: tuple[float, float]  # (row, column)
    diameter: float

    def bearing(self, point: ArrayLike) -> str:
        """Where a point lies around it, as on a clock."""
        down, across = np.subtract(point, self.centre)
        return f"{round(6 * np.arctan2(across, -down) / np.pi) % 12 or 12} o'clock"


class Oval(NamedTuple):
    """The disc's outline."""

    centre: Array  # (row, column)
    axes: Array  # whole lengths
    turn: float  # of the first axis, in radians from the columns towards the rows

    @property
    def round(self) -> Disc:
        """The circle with its area."""
        return Disc(centre=tuple(self.centre), diameter=np.sqrt(self.axes.prod()))

    def along(self, direction: Array) -> Disc:
        """With its width in this (row, column) direction."""
        turn = np.arctan2(*direction) - self.turn
        return Disc(
            centre=tuple(self.centre), diameter=np.hypot(*self.axes * [np.cos(turn), np.sin(turn)])
        )


def outline_disc(probability: Plane, field: Mask, level: float) -> tuple[Oval | None, float]:
    """Fit the weightiest region above ``level``.

    Returns
    -------
    oval : Oval or None
        In pixels of ``probability``. A disc that the field's edge cuts is completed.
    agreement : float
        The soft Dice overlap between the belief and the fitted shape.
    """
    probability = probability * field
    count, regions = cv2.connectedComponents((probability > level).view(np.uint8))
    if count < 2:
        return None, 0.0
    mass = np.bincount(regions.ravel(), probability.ravel() ** 2)
    region = (regions == 1 + mass[1:].argmax()).view(np.uint8)
    outline = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0]
    points = outline[erode(field, 3)[outline[:, 1], outline[:, 0]]].astype(np.float32)
    if len(points) < 12:
        return None, 0.0
    cv2.setRNGSeed(0)  # OpenCV 4 shakes the points of an outline that fits too well
    fit = cv2.fitEllipseDirect if len(points) > WHOLE * len(outline) else _fit_circle
    (x, y), axes, angle = fit(points)
    axes = np.add(axes, 1)  # the outline runs through the centres of the outermost pixels
    if not np.isfinite(axes).all() or axes.max() > 2 * max(field.shape):
        return None, 0.0
    inside = cv2.ellipse(region * 0, ((x, y), axes, angle), 1, cv2.FILLED).view(bool) & field
    agreement = 2 * probability[inside].sum() / (probability.sum() + inside.sum())
    return Oval(np.array([y, x]), axes, np.radians(angle)), float(agreement)


def _fit_circle(points: Array) -> tuple[Array, tuple[float, float], float]:
    if not (circle := skimage.measure.CircleModel.from_estimate(points)):  # they lie on a line
        return points[0], (np.inf, np.inf), 0.0
    return circle.center, (2 * circle.radius, 2 * circle.radius), 0.0
