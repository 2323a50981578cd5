"""The vessels behind CRAE and CRVE, and the stretches at which they are measured."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from napari_vesselcrf.anatomy.calibre.calipers import Calibre
from napari_vesselcrf.anatomy.calibre.optics import USUAL_BLUR, Optics
from napari_vesselcrf.anatomy.calibre.profiles import MARGIN, Profiles
from napari_vesselcrf.anatomy.lines import as_line
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import green_plane
from napari_vesselcrf.morphometry.classes import KINDS
from napari_vesselcrf.morphometry.equivalents import WIDTH_ERROR
from napari_vesselcrf.morphometry.figures import used_trunks
from napari_vesselcrf.morphometry.regions import radii
from napari_vesselcrf.morphometry.retina import Retina
from napari_vesselcrf.morphometry.stations import CLOSE_SPACING, CLOSELY_MEASURED
from napari_vesselcrf.morphometry.summary import readable
from napari_vesselcrf.morphometry.trunks import SiteEdit, Trunk, chosen_stations

SITE_TITLES = ("No.", "Class", "Width px", "Width µm", "Site")


@dataclass(frozen=True, eq=False)
class Site:
    """Where one vessel is measured. Lengths are in pixels."""

    number: str  # A1, V1 and so on
    trunk: Trunk
    retina: Retina

    @property
    def error(self) -> float:
        """One standard deviation of the width, apart from what all the vessels share."""
        return float(self.trunk.width * np.hypot(self.trunk.error, WIDTH_ERROR))

    @property
    def moved(self) -> bool:
        """Whether a person chose it."""
        return any(self._is_mine(edit) for edit in self.retina.site_edits)

    @property
    def cells(self) -> tuple[str, ...]:
        """For people, under ``SITE_TITLES``."""
        width, scale = self.trunk.width, self.retina.scale
        microns = readable(width * scale[0], self.error * scale[0]) if scale else ""
        site = "moved" if self.moved else "automatic"
        return self.number, self.trunk.kind, f"{width:.1f} ± {self.error:.1f}", microns, site

    @cached_property
    def ends(self) -> Array:
        """The first and the last place with a profile, on the centreline."""
        return self.stretch(self.retina.stations.centres[self.trunk.stations])[[0, -1]]

    @property
    def edges(self) -> Array:
        """(n, 2, 2) short lines: both edges of the vessel, at each place with a profile."""
        stations, own = self.retina.stations, self.trunk.stations
        centres, normals = stations.centres[own], stations.normals[own]
        across = normals * stations.widths[own, None] / 2
        along = turned(normals) * CLOSE_SPACING * self.retina.disc_diameter / 2
        dashes = np.stack([centres - along, centres + along], axis=1)
        return np.concatenate([dashes - across[:, None], dashes + across[:, None]])

    def stretch(self, places: Array) -> Array:
        """The part of the vessel's centreline that lies between these places."""
        points = self.retina.trees.vessels[self.trunk.vessel].points
        along = np.linalg.norm(places[:, None] - points, axis=2).argmin(axis=1)
        return points[along.min() : along.max() + 1]

    def moved_in(self, case: Case, ends: Array) -> Case:
        """The case with this vessel measured between the points of it that are nearest ``ends``.

        Raises
        ------
        VesselError
            If the vessel cannot be measured there.
        """
        stretch = self.stretch(ends)
        stretch = stretch[CLOSELY_MEASURED.holds(radii(stretch, self.retina.disc))]
        if not len(stretch):
            raise VesselError(f"That is too far from zone B to measure {self.number}.")
        start, end = as_line(stretch[[0, -1]])
        if not self._is_mine(edit := SiteEdit(start=start, end=end)):
            raise VesselError(f"{self.number} has no clean profile there; try a longer stretch.")
        return case.edited(site_edits=(*self.reset_in(case).record.site_edits, edit))

    def reset_in(self, case: Case) -> Case:
        """The case with this vessel's site found automatically."""
        return case.edited(site_edits=[e for e in case.record.site_edits if not self._is_mine(e)])

    def profile(self, pixels: Array) -> Calibre:
        """The mean cross-profile over the site, and the fit to it."""
        stations, own, width = self.retina.stations, self.trunk.stations, self.trunk.width
        centres, normals = stations.centres[own], stations.normals[own]
        flips = np.where((normals[1:] * normals[:-1]).sum(axis=1) < 0, -1, 1)
        normals = normals * np.cumprod([1, *flips])[:, None]  # segments run either way
        diameter = self.retina.disc_diameter
        each = Profiles.straight(
            green_plane(pixels), centres, normals, np.full(len(own), width), MARGIN * diameter
        )
        mean = replace(
            each[np.array([len(own) // 2])], levels=each.levels.mean(axis=0, keepdims=True)
        )
        optics = stations.optics or Optics.usual(USUAL_BLUR * diameter)
        edges = as_line(mean.centres + np.outer([-0.5, 0.5], mean.normals[0] * width))
        fitted = optics.fit(mean).fitted[0]
        return Calibre(width, edges, width, optics.blur, mean.positions[0], mean.levels[0], fitted)

    def _is_mine(self, edit: SiteEdit) -> bool:
        chosen = chosen_stations(edit, self.retina.graph, self.retina.trees, self.retina.stations)
        return chosen is not None and chosen[0] == self.trunk.vessel


def sites_of(measures: Measures) -> list[Site]:
    """Arteries and then veins, each numbered clockwise from the top, whatever their widths."""
    if measures.case.ungradable:
        return []
    trunks = sorted(used_trunks(measures.retina), key=_clockwise)
    return [
        Site(f"{kind[0].upper()}{number}", trunk, measures.retina)
        for kind in KINDS
        for number, trunk in enumerate((t for t in trunks if t.kind == kind), 1)
    ]


def _clockwise(trunk: Trunk) -> float:
    down, across = trunk.heading
    return float(np.arctan2(across, -down) % (2 * np.pi))
