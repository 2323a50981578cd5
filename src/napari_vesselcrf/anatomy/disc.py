"""Outline the optic disc in a network's belief."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask, Plane, erode
from napari_vesselcrf.core.values import Frozen

WHOLE = 0.85  # share of the outline in view above which its ovality can be trusted


class Disc(Frozen):
    """An oval disc is given the diameter of the circle with its area."""

    centre: tuple[float, float]  # (row, column)
    diameter: float


def outline_disc(probability: Plane, field: Mask, level: float) -> tuple[Disc | None, float]:
    """Fit the weightiest region above ``level``.

    Returns
    -------
    disc : Disc or None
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
    fit = cv2.fitEllipseDirect if len(points) > WHOLE * len(outline) else _fit_circle
    (x, y), axes, angle = fit(points)
    axes = np.add(axes, 1)  # the outline runs through the centres of the outermost pixels
    if not np.isfinite(axes).all() or axes.max() > 2 * max(field.shape):
        return None, 0.0
    inside = cv2.ellipse(region * 0, ((x, y), axes, angle), 1, cv2.FILLED).view(bool) & field
    agreement = 2 * probability[inside].sum() / (probability.sum() + inside.sum())
    return Disc(centre=(y, x), diameter=np.sqrt(axes.prod())), float(agreement)


def _fit_circle(points: Array) -> tuple[Array, tuple[float, float], float]:
    design = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(design, (points**2).sum(axis=1))[0][:2]
    diameter = 2 * float(np.linalg.norm(points - centre, axis=1).mean())
    return centre, (diameter, diameter), 0.0
