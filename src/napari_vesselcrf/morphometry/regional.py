"""The rows of regions.csv: one for each region and class of vessel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry import network, regions
from napari_vesselcrf.morphometry.classes import KINDS, VesselClass
from napari_vesselcrf.morphometry.regions import Region
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina
from napari_vesselcrf.morphometry.summary import explained

Function = Callable[[Retina, Region, VesselClass | None], float | str]
SCHEMES = {
    "zone": (regions.WHOLE_FIELD, regions.ZONE_B, regions.ZONE_C, regions.POSTERIOR_POLE),
    "hemifield": regions.HEMIFIELDS,
    "quadrant": regions.QUADRANTS,
    "ETDRS": regions.ETDRS_GRID,
}
_SCHEME_OF = {region: scheme for scheme, members in SCHEMES.items() for region in members}


@dataclass(frozen=True)
class RegionalMeasure:
    """As a ``Measure``, but of any region, and of one class or of all vessels."""

    column: str
    name: str
    unit: str
    definition: str
    function: Function | None

    @property
    def title(self) -> str:
        """For people: the name, with its unit."""
        return self.name + (f" ({self.unit})" if self.unit else "")


_STRETCHES = "over the stretches in the region that are at least 0.25 DD long, weighted by length"
REGIONAL_MEASURES = (
    RegionalMeasure(
        *("scheme", "Scheme", ""),
        "`zone`, `hemifield`, `quadrant` or `ETDRS`",
        lambda r, region, kind: _SCHEME_OF[region],
    ),
    RegionalMeasure(
        *("region", "Region", ""),
        "Zones B and C lie 0.5 to 1 and 0.5 to 2 DD from the disc's margin. The posterior pole is "
        f"within {regions.POSTERIOR_POLE.outer} DD of the point {regions.POLE_OFFSET} DD from the "
        "disc's centre towards the fovea, and that line cuts it into the hemifields. The quadrants "
        "are of zone C, cut at 45° to that line. The ETDRS grid has circles 1, 3 and 6 mm across "
        "about the fovea, by `um_per_px`, with its rings cut by the photograph's diagonals",
        lambda r, region, kind: region.name,
    ),
    RegionalMeasure(
        *("vessels", "Vessels", ""),
        "`all`, `artery` or `vein`. Excluded vessels count only in the two densities of `all`",
        lambda r, region, kind: kind or "all",
    ),
    RegionalMeasure(
        *("share_in_view", "Share in view", ""),
        "The share of the region's area that is inside the field of view. Under "
        f"{network.LEAST_VISIBLE:.0%}, the region is not measured",
        lambda r, region, kind: r.share_in_view(region),
    ),
    RegionalMeasure(
        *("density", "Vessel density", ""),
        "Vessel area over the area of the region's visible part",
        network.density,
    ),
    RegionalMeasure(
        *("length_density_per_dd", "Length density", "1/DD"),
        "Centreline length over the area of the region's visible part",
        network.length_density,
    ),
    RegionalMeasure(
        *("mean_calibre_px", "Mean calibre", "px"),
        "The mean over the vessels in the region, weighted by their area",
        network.mean_calibre,
    ),
    RegionalMeasure(
        *("mean_calibre_um", "Mean calibre", "µm"),
        "`mean_calibre_px` times `um_per_px`",
        lambda r, region, kind: network.mean_calibre(r, region, kind) * r.scale_used[0],
    ),
    RegionalMeasure(
        *("arc_over_chord", "Arc over chord", ""),
        f"Length over the distance between the ends, {_STRETCHES}",
        partial(network.winding, "arc_over_chord"),
    ),
    RegionalMeasure(
        *("squared_curvature_per_dd2", "Mean squared curvature", "1/DD²"),
        f"After Hart (1999), {_STRETCHES}",
        partial(network.winding, "squared_curvature"),
    ),
    RegionalMeasure(
        *("not_measured", "Not measured", ""), "The empty columns of this row, and why", None
    ),
)
REGION_COLUMNS = tuple(measure.column for measure in REGIONAL_MEASURES)


def regional_rows(retina: Retina) -> list[dict[str, float | str | None]]:
    """The same rows for every photograph, keyed by ``REGION_COLUMNS``."""
    return [_row(retina, region, kind) for region in _SCHEME_OF for kind in (None, *KINDS)]


def grid_lines(retina: Retina) -> list[Array]:
    """The ETDRS grid's three circles and four diagonals, or ``NotMeasured``."""
    grid, around = retina.placed(regions.ETDRS_GRID[0]), np.linspace(0, 360, 91)
    radii = sorted({subfield.outer for subfield in regions.ETDRS_GRID})
    diagonals = [grid.at([radii[0], radii[-1]], b + 45) for b in regions.BEARINGS.values()]
    return [grid.at(radius, around) for radius in radii] + diagonals


def _row(retina: Retina, region: Region, kind: VesselClass | None) -> dict[str, float | str | None]:
    row: dict[str, float | str | None] = dict.fromkeys(REGION_COLUMNS)
    reasons = {}
    for measure in REGIONAL_MEASURES:
        try:
            row[measure.column] = measure.function and measure.function(retina, region, kind)
        except NotMeasured as reason:
            reasons[measure.column] = str(reason)
    return row | {"not_measured": explained(reasons)}
