"""Straight lines drawn on a photograph, as two (row, column) points."""

import math

import numpy as np

from napari_vesselcrf.core.arrays import Shape
from napari_vesselcrf.core.errors import VesselError

Point = tuple[float, float]
Line = tuple[Point, Point]


def as_line(points: object) -> Line:
    """Two points in any form; raises ``VesselError`` for anything else."""
    try:
        (top, left), (bottom, right) = np.asarray(points, float).tolist()
    except (TypeError, ValueError):
        raise VesselError("A line needs two points, each a (row, column) pair.") from None
    return (top, left), (bottom, right)


def length(line: Line) -> float:
    """In pixels."""
    return math.dist(*line)


def midpoint(line: Line) -> Point:
    """Halfway between its ends."""
    return (line[0][0] + line[1][0]) / 2, (line[0][1] + line[1][1]) / 2


def is_inside(point: Point, shape: Shape) -> bool:
    """Whether the point lies on a picture of this shape."""
    return all(-0.5 <= value <= side - 0.5 for value, side in zip(point, shape, strict=False))


def check_inside(line: Line, shape: Shape) -> None:
    """Raise ``VesselError`` if an end lies off the picture."""
    if not all(is_inside(point, shape) for point in line):
        raise VesselError("That line runs off the photograph; draw it again inside the picture.")
