"""The parts of the retina in which measures are taken."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Array, Mask, sample

POLE_OFFSET = 1.25  # DD from the disc's centre towards the fovea, which is about half way
LATTICE = (24, 180)  # rings and bearings at which a region is looked at


@dataclass(frozen=True)
class Region:
    """A ring, or a sector of one. Radii are in disc diameters, but about the fovea in mm."""

    name: str
    inner: float = 0.0
    outer: float = math.inf
    about: Literal["disc", "pole", "fovea"] = "disc"
    bearing: float = 0.0  # of its middle, in degrees from temporal through superior
    sweep: float = 360.0

    def holds(self, radius: Array) -> Array:
        """Whether each distance from the centre is in the ring."""
        return (radius >= self.inner) & (radius <= self.outer)


@dataclass(frozen=True, eq=False)
class Placed:
    """A region on one photograph."""

    region: Region
    centre: Array
    axes: Array  # rows: one unit of radius towards temporal, and one towards superior

    @property
    def area(self) -> float:
        """In pixels."""
        region = self.region
        ring = np.pi * (region.outer**2 - region.inner**2) * region.sweep / 360
        return float(ring * (self.axes[0] ** 2).sum())

    def contains(self, points: Array) -> Mask:
        """Whether each of (n, 2) points is in it."""
        region = self.region
        ahead = self._direction(np.array(region.bearing)) / (self.axes[0] ** 2).sum()
        down, across = points[:, 0] - self.centre[0], points[:, 1] - self.centre[1]
        radius = np.sqrt((down**2 + across**2) / (self.axes[0] ** 2).sum())
        if region.sweep == 360:
            return region.holds(radius)
        facing = down * ahead[0] + across * ahead[1]
        return region.holds(radius) & (facing >= radius * np.cos(np.radians(region.sweep / 2)))

    def share_in(self, fov: Mask) -> float:
        """The share of its area that is in the field of view."""
        region = self.region
        outward, around = ((np.arange(count) + 0.5) / count for count in LATTICE)
        radius = np.sqrt(region.inner**2 + outward * (region.outer**2 - region.inner**2))
        points = self.at(radius[:, None], region.bearing + (around - 0.5) * region.sweep)
        return float(in_view(points.reshape(-1, 2), fov).mean())

    def at(self, radius: ArrayLike, bearing: ArrayLike) -> Array:
        """The photograph's points at these radii and bearings."""
        return self.centre + np.asarray(radius)[..., None] * self._direction(np.asarray(bearing))

    def _direction(self, bearing: Array) -> Array:
        turn = np.radians(bearing)
        return np.stack([np.cos(turn), np.sin(turn)], axis=-1) @ self.axes


WHOLE_FIELD = Region("whole field")
ZONE_B = Region("zone B", 1.0, 1.5)
TEMPORAL_ZONE_B = Region("temporal zone B", ZONE_B.inner, ZONE_B.outer, sweep=180)
ZONE_C = Region("zone C", 1.0, 2.5)
DISC_RADIUS = 0.5
DRAWN_RADII = (DISC_RADIUS, ZONE_B.inner, ZONE_B.outer, ZONE_C.outer)

BEARINGS = {"superior": 90, "nasal": 180, "inferior": 270, "temporal": 0}
# Nearly all of it is in a 45° photograph, whether that is centred on the disc or on the macula.
POSTERIOR_POLE = Region("posterior pole", 0, 2.5, "pole")
HEMIFIELDS = tuple(
    Region(f"{side} hemifield", 0, POSTERIOR_POLE.outer, "pole", BEARINGS[side], 180)
    for side in ("superior", "inferior")
)
QUADRANTS = tuple(
    Region(f"{side} quadrant", ZONE_C.inner, ZONE_C.outer, "disc", bearing, 90)
    for side, bearing in BEARINGS.items()
)
ETDRS_GRID = (
    Region("ETDRS centre", 0, 0.5, "fovea"),
    *(
        Region(f"ETDRS {ring} {side}", inner, outer, "fovea", bearing, 90)
        for ring, inner, outer in (("inner", 0.5, 1.5), ("outer", 1.5, 3.0))
        for side, bearing in BEARINGS.items()
    ),
)


def radii(points: Array, disc: Disc) -> Array:
    """Distances from the disc's centre, in disc diameters."""
    offsets = points - disc.centre
    return np.hypot(offsets[..., 0], offsets[..., 1]) / disc.diameter


def circle(disc: Disc, radius: float) -> Array:
    """A closed ring of points, ``radius`` disc diameters from the disc's centre."""
    turns = np.linspace(0, 2 * np.pi, 181)
    return disc.centre + radius * disc.diameter * np.column_stack([np.sin(turns), np.cos(turns)])


def in_view(points: Array, fov: Mask) -> Array:
    """Whether each of (n, 2) points is in the field of view."""
    on_picture = ((points >= 0) & (points <= np.subtract(fov.shape, 1))).all(axis=1)
    return on_picture & (sample(fov.view(np.uint8), points[:, None])[:, 0] > 0)
