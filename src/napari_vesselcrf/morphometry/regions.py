"""The parts of the retina in which measures are taken."""

import math
from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Array, Mask, sample


@dataclass(frozen=True)
class Region:
    """A ring about the disc's centre, with radii in disc diameters."""

    name: str
    inner: float = 0.0
    outer: float = math.inf

    def holds(self, radius: Array) -> Array:
        """Whether each distance from the disc's centre is in the region."""
        return (radius >= self.inner) & (radius <= self.outer)

    def share_in(self, mask: Mask, disc: Disc) -> float:
        """The share of the ring that ``mask`` covers; what is off the picture is uncovered."""
        step = max(1, int(disc.diameter / 120))
        reach = int(self.outer * disc.diameter) + 1
        rows, columns = (round(mid) + np.arange(-reach, reach + 1, step) for mid in disc.centre)
        ring = self.holds(
            np.hypot(*np.ix_(rows - disc.centre[0], columns - disc.centre[1])) / disc.diameter
        )
        down, across = (
            (at >= 0) & (at < side) for at, side in zip((rows, columns), mask.shape, strict=True)
        )
        covered = mask[rows[down]][:, columns[across]] & ring[down][:, across]
        return np.count_nonzero(covered) / np.count_nonzero(ring)


WHOLE_FIELD = Region("whole field")
ZONE_B = Region("zone B", 1.0, 1.5)
TEMPORAL_ZONE_B = Region("temporal zone B", ZONE_B.inner, ZONE_B.outer)
ZONE_C = Region("zone C", 1.0, 2.5)
DISC_RADIUS = 0.5
DRAWN_RADII = (DISC_RADIUS, ZONE_B.inner, ZONE_B.outer, ZONE_C.outer)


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
