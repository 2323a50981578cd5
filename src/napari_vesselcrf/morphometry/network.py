"""How dense, wide and winding the vessels of a region are: all of them, or those of one class."""

from dataclasses import fields

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.regions import WHOLE_FIELD, Region
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina
from napari_vesselcrf.morphometry.tortuosity import Tortuosity

LEAST_VISIBLE = 0.6
SHORTEST_STRETCH = 0.25  # DD
BOX_SIZES = (4, 8, 16, 32, 64, 128)  # pixels of the skeleton: 1/44 to 0.73 DD
_WINDINGS = [field.name for field in fields(Tortuosity)]


def visible_area(retina: Retina, region: Region, least: float = LEAST_VISIBLE) -> float:
    """In pixels, if enough of the region is in view to stand for it."""
    if region is WHOLE_FIELD:
        return retina.field_area
    if (share := retina.share_in_view(region)) < least:
        raise NotMeasured(f"only {int(100 * share)}% of {region.name} is in view")
    return share * retina.placed(region).area


def inside(retina: Retina, region: Region, points: Array) -> Mask:
    """Whether each point is in a region, of which enough must be in view."""
    if region is WHOLE_FIELD:
        return np.ones(len(points), bool)
    visible_area(retina, region)
    return retina.placed(region).contains(points)


def _centrelines_in(retina: Retina, region: Region) -> Mask:
    points = retina.trees.lines.points
    return retina.once(("centrelines", region), lambda: inside(retina, region, points))


def density(retina: Retina, region: Region, kind: VesselClass | None = None) -> float:
    """Vessel area over the area of the visible part of ``region``."""
    patches = retina.graph.patches
    counted = retina.once(("patches", region), lambda: inside(retina, region, patches.points))
    if kind:
        counted = counted & (retina.courses.segment_kinds == kind)[patches.segments]
    return float(retina.true_share * patches.areas[counted].sum() / visible_area(retina, region))


def length_density(retina: Retina, region: Region, kind: VesselClass | None = None) -> float:
    """Centreline length over the area of the visible part of ``region``, in 1/DD."""
    courses = retina.courses
    counted = _centrelines_in(retina, region)
    if kind:
        counted = counted & (courses.kinds == kind)[courses.trees.lines.owners]
    length = courses.shares[counted].sum()
    return float(length * retina.disc_diameter / visible_area(retina, region))


def mean_calibre(retina: Retina, region: Region, kind: VesselClass | None = None) -> float:
    """In pixels, weighted by area: the thinnest vessels come and go with the focus."""
    courses = retina.courses
    calibres = courses.widths
    counted = _centrelines_in(retina, region) & ~np.isnan(calibres)
    counted &= courses.of_class(kind)[courses.trees.lines.owners]
    if courses.shares[counted].sum() < SHORTEST_STRETCH * retina.disc_diameter:
        raise NotMeasured("too little vessel could be measured")
    return float(np.average(calibres[counted], weights=(courses.shares * calibres)[counted]))


def winding(name: str, retina: Retina, region: Region, kind: VesselClass | None = None) -> float:
    """One field of ``Tortuosity``, as a mean over the vessels weighted by their lengths."""
    courses = retina.courses
    vessels, lengths, table = retina.once(
        ("windings", region),
        lambda: courses.windings(inside(retina, region, courses.smooth[0].points)),
    )
    values = table[:, _WINDINGS.index(name)]
    counted = courses.of_class(kind)[vessels] & ~np.isnan(values)
    counted &= lengths >= SHORTEST_STRETCH * retina.disc_diameter
    if not counted.any():
        raise NotMeasured(f"no {kind or 'vessel'} is long enough")
    return float(np.average(values[counted], weights=lengths[counted]))


def fractal_dimension(retina: Retina, region: Region, kind: VesselClass | None = None) -> float:
    """Of the skeleton."""
    skeleton = retina.graph.skeleton
    counted = inside(retina, region, retina.graph.frame.to_photograph(skeleton.points))
    if kind:
        counted &= (retina.courses.segment_kinds == kind)[skeleton.owners]
    return box_dimension(skeleton.points[counted].astype(int))


def box_dimension(pixels: Array) -> float:
    """By counting the boxes that hold any of the (n, 2) ``pixels``."""
    if len(pixels) < 2 * BOX_SIZES[-1]:
        raise NotMeasured("too few vessels were found")
    rows, columns = (axis - axis.min() for axis in pixels.T)
    counts = []
    for size in BOX_SIZES:
        occupied = np.zeros((rows.max() // size + 1, columns.max() // size + 1), bool)
        occupied[rows // size, columns // size] = True
        counts.append(np.count_nonzero(occupied))
    return float(-np.polyfit(np.log(BOX_SIZES), np.log(counts), 1)[0])
