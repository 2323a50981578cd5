"""Ordered points along a curve, as (n, 2) arrays of (row, column)."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Shape


def arc_lengths(points: Array) -> Array:
    """The distance along the curve to each point."""
    steps = points[1:] - points[:-1]
    return np.concatenate([[0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])


def evenly_spaced(points: Array, step: float) -> Array:
    """The same curve, ends included, with points about ``step`` apart."""
    arc = arc_lengths(points)
    places = np.linspace(0, arc[-1], max(2, round(arc[-1] / step) + 1))
    return np.column_stack([np.interp(places, arc, points[:, axis]) for axis in range(2)])


def turned(vectors: Array) -> Array:
    """A quarter turn of (..., 2) vectors: a curve's tangent from its normal, or the reverse."""
    return vectors[..., ::-1] * [1, -1]


def normals(points: Array) -> Array:
    """A unit vector across the curve at each point."""
    tangents = np.gradient(points, axis=0)
    tangents /= np.maximum(np.hypot(tangents[:, :1], tangents[:, 1:]), 1e-9)
    return turned(tangents)


def draw(
    canvas: Array,
    points: Array,
    colour: int | tuple[int, ...],
    thickness: float,
    smooth: bool = False,
) -> None:
    """Draw the curve into ``canvas``, at sub-pixel positions; ``smooth`` anti-aliases it."""
    vertices = np.round(points[:, ::-1] * 16).astype(np.int32)
    edges = cv2.LINE_AA if smooth else cv2.LINE_8
    cv2.polylines(canvas, [vertices], False, colour, max(1, round(thickness)), edges, shift=4)


def distance_to(points: Array, shape: Shape) -> Array:
    """Each pixel's distance from the curve."""
    canvas = np.ones(shape, np.uint8)
    draw(canvas, points, 0, 1)
    return cv2.distanceTransform(canvas, cv2.DIST_L2, 5)
