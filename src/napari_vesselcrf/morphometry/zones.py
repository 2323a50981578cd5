"""The rings around the optic disc in which measures are taken."""

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Array, Mask

Zone = tuple[float, float]  # inner and outer radius from the disc's centre, in disc diameters
ZONE_B: Zone = (1.0, 1.5)
ZONE_C: Zone = (1.0, 2.5)
LEAST_VISIBLE = 0.6


def radii(points: Array, disc: Disc) -> Array:
    offsets = points - disc.centre
    return np.hypot(offsets[..., 0], offsets[..., 1]) / disc.diameter


def in_zone(points: Array, disc: Disc, zone: Zone) -> Array:
    radius = radii(points, disc)
    return (radius >= zone[0]) & (radius <= zone[1])


def share_of_zone(mask: Mask, disc: Disc, zone: Zone) -> float:
    """The share of the whole ring that ``mask`` covers; what is off the picture is uncovered."""
    step = max(1, int(disc.diameter / 120))
    reach = int(zone[1] * disc.diameter) + 1
    rows, columns = (round(middle) + np.arange(-reach, reach + 1, step) for middle in disc.centre)
    squared = ((rows - disc.centre[0]) ** 2)[:, None] + (columns - disc.centre[1]) ** 2
    ring = (squared >= (zone[0] * disc.diameter) ** 2) & (squared <= (zone[1] * disc.diameter) ** 2)
    down, across = (rows >= 0) & (rows < mask.shape[0]), (columns >= 0) & (columns < mask.shape[1])
    covered = mask[rows[down]][:, columns[across]] & ring[down][:, across]
    return np.count_nonzero(covered) / np.count_nonzero(ring)


def circle(disc: Disc, radius: float) -> Array:
    turns = np.linspace(0, 2 * np.pi, 97)
    return disc.centre + radius * disc.diameter * np.column_stack([np.sin(turns), np.cos(turns)])
