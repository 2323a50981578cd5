"""Rulers, angles and outlines that a person draws, and what they measure."""

from typing import Literal, Self

import cv2
import numpy as np
import scipy  # its interpolation is slow to import, and loads on first use
from pydantic import model_validator

from napari_vesselcrf.anatomy.lines import Point, is_inside
from napari_vesselcrf.core.arrays import Array, Shape
from napari_vesselcrf.core.curves import arc_lengths, evenly_spaced
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.values import Frozen

Kind = Literal["ruler", "angle", "area", "disc", "cup"]
ROUNDED = ("disc", "cup")  # a photograph has at most one of each
ROUND_HANDLES, ROUND_STEPS = 12, 20  # and the steps of the outline from one to the next
STRAIGHT = 0.8  # chord over arc, above which a drag is a diameter and no outline
SHORTEST = 1.0  # pixels
THINNEST = 0.004  # area over squared perimeter; a circle has 0.08
CUP_SLACK = 0.03  # of the disc's height, by which a cup that reaches the rim may cross it


class Drawing(Frozen):
    """``points`` are its handles. An angle's corner is the middle one of three."""

    name: str
    kind: Kind
    points: tuple[Point, ...]

    @model_validator(mode="after")
    def _has_its_points(self) -> Self:
        count = len(self.points)
        if count != {"ruler": 2, "angle": 3}.get(self.kind, max(3, count)):
            raise ValueError(f"{count} points do not make this {self.kind}")
        return self

    @property
    def outline(self) -> Array:
        """The curve that is drawn and measured."""
        return outline_of(self.kind, np.array(self.points))

    @property
    def length(self) -> float:
        """In pixels, along the ruler or round the outline."""
        return float(arc_lengths(self.outline)[-1])

    @property
    def angle(self) -> float:
        """Between the arms, from 0 to 180 degrees."""
        first, corner, second = (complex(*point) for point in self.points)
        return abs(float(np.angle((first - corner) / (second - corner), deg=True)))

    @property
    def area(self) -> float:
        """In square pixels."""
        rows, columns = self.outline.T
        return abs(float(rows[:-1] @ columns[1:] - rows[1:] @ columns[:-1])) / 2

    @property
    def height(self) -> float:
        """From its top to its bottom, in pixels."""
        return float(np.ptp(self.outline[:, 0]))


def outline_of(kind: Kind, handles: Array) -> Array:
    """An area is a polygon; a disc or a cup is a smooth loop through its handles."""
    if kind in ("ruler", "angle"):
        return handles
    loop = np.vstack([handles, handles[0]])
    if kind not in ROUNDED:
        return loop
    spline = scipy.interpolate.CubicSpline(np.arange(len(loop)), loop, bc_type="periodic")
    return spline(np.linspace(0, len(handles), ROUND_STEPS * len(handles) + 1))


def handles_of(kind: Kind, path: Array, tolerance: float) -> Array:
    """From a freehand loop, or for a disc or a cup from a straight drag across it too.

    An area keeps within ``tolerance`` pixels of the path.
    """
    is_straight = np.linalg.norm(path[-1] - path[0]) > STRAIGHT * arc_lengths(path)[-1]
    if kind in ROUNDED and is_straight:
        turns = np.linspace(0, 2 * np.pi, ROUND_HANDLES, endpoint=False)
        radius = np.linalg.norm(path[-1] - path[0]) / 2
        return (path[0] + path[-1]) / 2 + radius * np.column_stack([np.sin(turns), np.cos(turns)])
    loop = _without_overshoot(evenly_spaced(path, tolerance / 2))
    if kind in ROUNDED:
        loop = np.vstack([loop, loop[0]])
        return evenly_spaced(loop, arc_lengths(loop)[-1] / ROUND_HANDLES)[:-1]
    return cv2.approxPolyDP(loop.astype(np.float32), tolerance, closed=True)[:, 0].astype(float)


def drawn(name: str, kind: Kind, handles: Array, shape: Shape) -> Drawing:
    """A drawing on a photograph of this shape; raises ``VesselError`` if it measures nothing."""
    if not all(is_inside(point, shape) for point in handles):
        raise VesselError("That runs off the photograph; keep it inside the picture.")
    if kind in ("ruler", "angle"):
        if np.diff(arc_lengths(handles)).min() < SHORTEST:
            raise VesselError("That is too short to measure; zoom out, and draw it longer.")
        return Drawing(name=name, kind=kind, points=handles.tolist())
    if _crosses_itself(outline_of(kind, handles)):
        raise VesselError("That outline crosses itself; go once round the edge.")
    drawing = Drawing(name=name, kind=kind, points=handles.tolist()) if len(handles) > 2 else None
    if drawing is None or drawing.area <= THINNEST * drawing.length**2:
        raise VesselError("That encloses nothing; hold the button and go once round the edge.")
    return drawing


def cup_to_disc(cup: Drawing, disc: Drawing | None) -> tuple[float, float]:
    """The vertical ratio and that of the areas; raises ``VesselError`` if there are none."""
    if disc is None:
        raise VesselError("the disc is not outlined")
    rim = disc.outline.astype(np.float32)
    depth = min(cv2.pointPolygonTest(rim, point, True) for point in cup.outline.tolist())
    if depth < -CUP_SLACK * disc.height:
        raise VesselError("the cup is not inside the disc")
    return min(1.0, cup.height / disc.height), min(1.0, cup.area / disc.area)


def _without_overshoot(path: Array) -> Array:
    """A hand runs on past its start, so the loop closes where the two ends come nearest."""
    part = max(1, len(path) // 4)
    apart = np.linalg.norm(path[:part, None] - path[-part:], axis=2)
    first, last = np.unravel_index(apart.argmin(), apart.shape)
    return path[first : len(path) - part + last] if len(path) > 3 else path


def _crosses_itself(loop: Array) -> bool:
    places = loop @ [1, 1j]
    sides = (np.diff(places).conj()[:, None] * (places - places[:-1, None])).imag.round(6)
    straddles = sides[:, :-1] * sides[:, 1:] < 0  # [i, j]: edge j's ends lie either side of edge i
    return bool((straddles & straddles.T).any())
