"""One photograph's traced vessels, and what measures ask of them, each worked out once."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.courses import Courses
from napari_vesselcrf.morphometry.equivalents import Candidates, Equivalent, equivalents
from napari_vesselcrf.morphometry.forks import Forks
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.regions import (
    POLE_OFFSET,
    WHOLE_FIELD,
    Placed,
    Region,
    circle,
    in_view,
)
from napari_vesselcrf.morphometry.stations import Stations
from napari_vesselcrf.morphometry.stems import find_stems
from napari_vesselcrf.morphometry.trees import Trees
from napari_vesselcrf.morphometry.trunks import (
    FORK_RULES,
    SiteEdit,
    Trunk,
    chosen_stations,
    find_trunks,
)
from napari_vesselcrf.morphometry.zone_c import across_zone_c

NO_DISC = "no optic disc is marked"
STANDARD_COUNT, TEMPORAL_COUNT = 6, 2
TEMPORAL_LEAN = -0.25  # least cosine from the fovea; the arcades leave the disc near upright
SEEN_AT = 1.0  # DD; a vessel that is in view this far out can be measured
LEAST_SEEN = 0.9
LEVEL = 0.5  # least horizontal part of the way to the fovea

Outcome = TypeVar("Outcome")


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
    marked_fovea: Point | None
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
    def fovea(self) -> Point:
        """Its centre."""
        if self.marked_fovea is None:
            raise NotMeasured("no fovea is marked")
        return self.marked_fovea

    @property
    def towards_fovea(self) -> Point:
        """The unit vector from the disc."""
        if self.temporal is None:
            raise NotMeasured("the temporal side is not plain" if self.marked_disc else NO_DISC)
        return self.temporal

    @property
    def scale_used(self) -> tuple[float, str]:
        """Microns per pixel, and where the figure comes from."""
        if self.scale is None:
            raise NotMeasured("no scale was given and no disc is marked")
        return self.scale

    @property
    def blur(self) -> float:
        """The standard deviation of the photograph's blur."""
        if self.stations.optics is None:
            raise NotMeasured("too few vessels were found")
        return self.stations.optics.blur

    @cached_property
    def standard(self) -> dict[VesselClass, Equivalent]:
        """The equivalents of the whole of zone B."""
        unseen = self._unseen
        return self._equivalents(self._trunks, STANDARD_COUNT, unseen)

    @cached_property
    def zone_c(self) -> dict[VesselClass, Equivalent]:
        """The equivalents of the same vessels, measured all across zone C."""
        unseen, choices = self._unseen, across_zone_c(self._trunks, self.courses)
        return self._equivalents(choices, STANDARD_COUNT, unseen)

    @cached_property
    def temporal_half(self) -> dict[VesselClass, Equivalent]:
        """The equivalents of the vessels that head for the temporal side."""
        facing = circle(self.disc, SEEN_AT) - self.disc.centre
        if not self._seen[facing @ self.towards_fovea > 0].all():
            raise NotMeasured("part of temporal zone B is out of view")
        choices = [
            [trunk for trunk in trunks if trunk.heading @ self.towards_fovea > least]
            for trunks, least in zip(
                self._trunks, TEMPORAL_LEAN + np.array([0, -0.07, 0.07]), strict=True
            )
        ]
        return self._equivalents(choices, TEMPORAL_COUNT, 0)

    @cached_property
    def courses(self) -> Courses:
        """All the whole vessels, point by point."""
        return Courses(self.graph, self.stations, self.trees, self.disc_diameter)

    @cached_property
    def forks(self) -> Forks:
        """Where vessels branch."""
        return Forks.of(self.courses)

    def placed(self, region: Region) -> Placed:
        """Where a region lies. Superior is towards the top of the photograph."""
        centre, unit = np.array(self.disc.centre), self.disc_diameter
        if region.about == "disc" and region.sweep == 360:
            return Placed(region, centre, unit * np.eye(2))
        temporal = np.array(self.towards_fovea)
        if region.about == "pole":
            centre = centre + POLE_OFFSET * unit * temporal
        if region.about == "fovea" or region.bearing % 180:
            self.check_upright()
        if region.about == "fovea":  # as on any other device, the grid is square to the picture
            centre, unit = np.array(self.fovea), 1000 / self.scale_used[0]
            temporal = np.array([0, np.sign(temporal[1])])
        superior = -turned(temporal) * math.copysign(1, temporal[1])
        return Placed(region, centre, unit * np.array([temporal, superior]))

    def share_in_view(self, region: Region) -> float:
        """Of the region's area."""
        if region is WHOLE_FIELD:
            return 1.0
        return self.once(("share", region), lambda: self.placed(region).share_in(self.fov))

    def once(self, key: Hashable, work: Callable[[], Outcome]) -> Outcome:
        """The outcome of ``work``, which is done only the first time that ``key`` is asked for."""
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]

    @cached_property
    def field_area(self) -> int:
        """In pixels."""
        return int(np.count_nonzero(self.fov))

    def check_upright(self) -> None:
        """Raise ``NotMeasured`` unless the fovea is plainly to the left or right of the disc."""
        if abs(self.towards_fovea[1]) < LEVEL:
            raise NotMeasured("the photograph seems to lie on its side")

    @property
    def trunks(self) -> list[Trunk]:
        """Every artery and vein that crosses zone B, the widest first."""
        return self._trunks[0]

    @cached_property
    def _trunks(self) -> list[list[Trunk]]:
        traced = (self.graph, self.trees, self.stations)
        sites = dict(filter(None, (chosen_stations(edit, *traced) for edit in self.site_edits)))
        disc = self.disc
        stems = find_stems(self.trees, disc)
        return [find_trunks(*traced, self.fov, disc, sites, stems, rule) for rule in FORK_RULES]

    @cached_property
    def _known(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def _seen(self) -> Array:
        return in_view(circle(self.disc, SEEN_AT), self.fov)

    @property
    def _unseen(self) -> float:
        if (unseen := 1 - self._seen.mean()) > 1 - LEAST_SEEN:
            raise NotMeasured(f"{unseen:.0%} of the way round zone B is out of view")
        return unseen

    def _equivalents(
        self, choices: Sequence[Sequence[Trunk]], count: int, unseen: float
    ) -> dict[VesselClass, Equivalent]:
        blur = self.stations.optics.blur if self.stations.optics else 0.0
        return equivalents(Candidates(choices, count, blur, self.disc_diameter, unseen))
