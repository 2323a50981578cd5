"""One photograph's traced vessels, and what measures ask of them, each worked out once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.equivalents import Equivalent, equivalents
from napari_vesselcrf.morphometry.graph import POINT_SPACING, SKELETON_DISC, SMOOTHING, Graph
from napari_vesselcrf.morphometry.regions import DISC_RADIUS, circle, in_view, radii
from napari_vesselcrf.morphometry.stations import Stations
from napari_vesselcrf.morphometry.tortuosity import Tortuosity, tortuosity
from napari_vesselcrf.morphometry.trees import Trees
from napari_vesselcrf.morphometry.trunks import (
    COUNTED_AT,
    SiteEdit,
    Trunk,
    chosen_stations,
    find_trunks,
)

NO_DISC = "no optic disc is marked"
STANDARD_COUNT, TEMPORAL_COUNT = 6, 2
FORK_DOUBT = 0.1  # DD by which a fork, or the disc's edge, may lie elsewhere in another shot
TEMPORAL_LEAN = -0.25  # least cosine from the fovea; the arcades leave the disc near upright
SEEN_AT = 1.0  # DD; a vessel that is in view this far out can be measured
LEAST_SEEN = 0.9
SHORTEST_TORTUOUS = 0.25  # DD


class NotMeasured(Exception):
    """The message is the reason, and reads well after a colon."""


@dataclass(frozen=True, eq=False)
class Retina:
    """Lengths are in pixels. Properties raise ``NotMeasured`` where they have no answer."""

    mask: Mask
    fov: Mask
    true_share: float  # of the mask's area; the rest only widens vessels to whole pixels
    graph: Graph
    stations: Stations
    trees: Trees
    site_edits: tuple[SiteEdit, ...]
    disc_diameter: float
    marked_disc: Disc | None
    temporal: Point | None  # unit vector from the disc towards the fovea
    eye: str | None
    scale: tuple[float, str] | None  # microns per pixel, and their source

    @property
    def disc(self) -> Disc:
        """The optic disc."""
        if self.marked_disc is None:
            raise NotMeasured(NO_DISC)
        return self.marked_disc

    @property
    def blur(self) -> float:
        """The standard deviation of the photograph's blur."""
        if self.stations.optics is None:
            raise NotMeasured("too few vessels were found")
        return self.stations.optics.blur

    @cached_property
    def standard(self) -> dict[VesselClass, Equivalent]:
        """The equivalents of the whole of zone B."""
        unseen = 1 - self._seen.mean()
        if unseen > 1 - LEAST_SEEN:
            raise NotMeasured(f"{unseen:.0%} of the way round zone B is out of view")
        return equivalents(self._trunks, STANDARD_COUNT, self._blur_if_known, unseen)

    @cached_property
    def temporal_half(self) -> dict[VesselClass, Equivalent]:
        """The equivalents of the vessels that head for the temporal side."""
        facing = circle(self.disc, SEEN_AT) - self.disc.centre
        if self.temporal is None:
            raise NotMeasured("the temporal side is not plain")
        if not self._seen[facing @ self.temporal > 0].all():
            raise NotMeasured("part of temporal zone B is out of view")
        choices = [
            [trunk for trunk in trunks if trunk.heading @ self.temporal > least]
            for trunks, least in zip(
                self._trunks, TEMPORAL_LEAN + np.array([0, -0.07, 0.07]), strict=True
            )
        ]
        return equivalents(choices, TEMPORAL_COUNT, self._blur_if_known, 0)

    @cached_property
    def windings(self) -> list[tuple[float, Tortuosity]]:
        """The length and the tortuosity of each vessel, outside the disc, that is long enough."""
        step, found = self.disc_diameter * POINT_SPACING / SKELETON_DISC, []
        for vessel in self.trees.vessels:
            points = vessel.points
            if self.marked_disc:
                points = points[np.maximum.accumulate(radii(points, self.disc)) > DISC_RADIUS]
            length = float(curves.arc_lengths(points)[-1])
            if vessel.kind != "excluded" and length >= SHORTEST_TORTUOUS * self.disc_diameter:
                if len(vessel.segments) > 1:  # the joins are corners
                    points = curves.smoothed(
                        curves.evenly_spaced(points, step), SMOOTHING / POINT_SPACING
                    )
                if bends := tortuosity(curves.evenly_spaced(points, step), self.disc_diameter):
                    found.append((length, bends))
        return found

    @property
    def trunks(self) -> list[Trunk]:
        """Every artery and vein that crosses zone B, the widest first."""
        return self._trunks[0]

    @cached_property
    def _trunks(self) -> list[list[Trunk]]:
        traced = (self.graph, self.trees, self.stations)
        sites = dict(filter(None, (chosen_stations(edit, *traced) for edit in self.site_edits)))
        return [
            find_trunks(*traced, self.fov, self.disc, sites, COUNTED_AT + shift)
            for shift in (0, -FORK_DOUBT, FORK_DOUBT)
        ]

    @cached_property
    def _seen(self) -> Array:
        return in_view(circle(self.disc, SEEN_AT), self.fov)

    @property
    def _blur_if_known(self) -> float:
        return self.stations.optics.blur if self.stations.optics else 0.0
