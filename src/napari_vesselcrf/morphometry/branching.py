"""How the vessels of one class fork and narrow."""

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.morphometry.bundle import middle_mean
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.network import inside, visible_area
from napari_vesselcrf.morphometry.regions import Region
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina
from napari_vesselcrf.morphometry.stations import CLOSELY_MEASURED

# Lengths are in disc diameters.
VISIBLE_TO_COUNT = 0.85
FEWEST_FORKS = 3
SHORTEST_COUNTED = 0.6  # shorter twigs come and go with the focus
LEAST_TRUNK = 0.85  # of its wider branch; a thinner one was traced or measured wrongly
SHORTEST_TAPERED = 1.5


def count(retina: Retina, region: Region, kind: VesselClass) -> int:
    """The forks in a region that is nearly all in view."""
    visible_area(retina, region, VISIBLE_TO_COUNT)
    return int((_chosen(retina, region, kind) & (retina.forks.reaches >= SHORTEST_COUNTED)).sum())


def angle(retina: Retina, region: Region, kind: VesselClass) -> float:
    """Between the two branches, in degrees."""
    angles = _enough(retina.forks.angles[_chosen(retina, region, kind)], kind)
    return middle_mean(angles)


def coefficient(retina: Retina, region: Region, kind: VesselClass) -> float:
    """All the branches' cross-sections over all the trunks', so that thin forks count little."""
    widths = retina.forks.widths[_chosen(retina, region, kind)]
    sound = widths[:, 0] >= LEAST_TRUNK * widths[:, 1:].max(axis=1)
    sections = _enough(widths[sound], kind) ** 2
    return float(sections[:, 1:].sum() / sections[:, 0].sum())


def taper(retina: Retina, region: Region, kind: VesselClass) -> float:
    """Percent of calibre lost in each DD: one slope, fitted within all the long vessels at once."""
    courses = retina.courses
    lines = courses.trees.lines
    counted = inside(retina, region, lines.points) & (courses.trees.radii > CLOSELY_MEASURED.inner)
    counted &= courses.of_class(kind)[lines.owners] & ~np.isnan(courses.widths)
    long = lines.sums(courses.shares * counted) >= SHORTEST_TAPERED * retina.disc_diameter
    if not long.any():
        raise NotMeasured(f"no {kind} is long enough")
    counted &= long[lines.owners]
    vessels, along = lines.owners[counted], lines.arc[counted] / retina.disc_diameter
    along -= np.bincount(vessels, along)[vessels] / np.bincount(vessels)[vessels]
    return float(-100 * (along * np.log(courses.widths[counted])).sum() / (along**2).sum())


def _chosen(retina: Retina, region: Region, kind: VesselClass) -> Mask:
    return (retina.forks.kinds == kind) & inside(retina, region, retina.forks.points)


def _enough(forks: Array, kind: VesselClass) -> Array:
    if len(forks) < FEWEST_FORKS:
        raise NotMeasured(f"fewer than {FEWEST_FORKS} {kind} forks could be measured")
    return forks
