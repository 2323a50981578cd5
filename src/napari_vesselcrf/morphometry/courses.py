"""Every whole vessel, point by point, in arrays that measures can sum over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.morphometry.bundle import Bundle
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.regions import DISC_RADIUS
from napari_vesselcrf.morphometry.stations import Stations
from napari_vesselcrf.morphometry.tortuosity import tortuosities
from napari_vesselcrf.morphometry.tracing import POINT_SPACING, SKELETON_DISC
from napari_vesselcrf.morphometry.trees import Trees

ROUNDING = 0.035  # DD; with less, the pixel grid adds a curvature that depends on direction


@dataclass(frozen=True, eq=False)
class Courses:
    """Lengths are in pixels."""

    graph: Graph
    stations: Stations
    trees: Trees
    disc_diameter: float

    @cached_property
    def kinds(self) -> Array:
        """Each vessel's class."""
        return np.array([vessel.kind for vessel in self.trees.vessels], str)

    def of_class(self, kind: VesselClass | None) -> Mask:
        """Whether each vessel has this class; with none given, whether it is not excluded."""
        return self.kinds == kind if kind else self.kinds != "excluded"

    @cached_property
    def segment_kinds(self) -> Array:
        """Each segment's class, and at −1 that of no segment."""
        return np.array([*self.trees.classes, "excluded"])

    @cached_property
    def from_graph(self) -> Array:
        """Where in the trees' ``lines`` each of the graph's points is."""
        graph, entries = self.graph.lines, np.empty(len(self._order), int)
        entries[self._order] = graph.counts[self._order].cumsum() - graph.counts[self._order]
        forward = (self.trees.lines.points[entries] == graph.points[graph.firsts]).all(axis=1)
        index, owners = np.arange(len(graph.points)), graph.owners
        return entries[owners] + np.where(
            forward[owners], index - graph.firsts[owners], graph.lasts[owners] - index
        )

    @cached_property
    def widths(self) -> Array:
        """The calibre at each point, from the nearest station on its segment; else NaN."""
        lines, stations = self.graph.lines, self.stations
        widths = np.full(len(lines.points), np.nan)
        if len(stations.points):
            # Segments are set far apart, so that the nearest station is on a point's own.
            places = np.arange(len(widths)) + lines.owners * 2 * len(widths)
            measured = places[stations.points]
            nearest = np.searchsorted((measured[1:] + measured[:-1]) / 2, places)
            own = stations.segments[nearest] == lines.owners
            widths[self.from_graph[own]] = stations.widths[nearest[own]]
        return widths

    @cached_property
    def mask_widths(self) -> Array:
        """That of each point's segment."""
        return np.repeat(self.graph.mask_widths[self._order], self.graph.lines.counts[self._order])

    @cached_property
    def shares(self) -> Array:
        """The length that each point stands for, with the junctions and ends beside it."""
        lines = self.trees.lines
        steps = np.diff(lines.arc, prepend=0)
        steps[lines.firsts] = 0
        summed = np.bincount(self.trees.vessel_of, self.graph.lengths) if len(lines) else 0
        shares = (steps + np.roll(steps, -1)) / 2
        shares[np.array([lines.firsts, lines.lasts])] += np.maximum(0, summed - lines.lengths) / 2
        return shares

    @cached_property
    def smooth(self) -> tuple[Bundle, Array]:
        """The vessels from where they leave the disc, without corners; and which each one is."""
        lines, step = self.trees.lines, self.disc_diameter * POINT_SPACING / SKELETON_DISC
        left = np.cumsum(outside := self.trees.radii > DISC_RADIUS)
        beyond, vessels = lines.stretches(left > (left - outside)[lines.firsts][lines.owners])
        rounded = beyond.evenly_spaced(step).smoothed(ROUNDING * SKELETON_DISC / POINT_SPACING)
        return rounded.evenly_spaced(step), vessels

    def windings(self, keep: Mask) -> tuple[Array, Array, Array]:
        """The vessel, length and ``tortuosities`` of each kept stretch of ``smooth``."""
        lines, origins = self.smooth[0].stretches(keep)
        return self.smooth[1][origins], lines.lengths, tortuosities(lines, self.disc_diameter)

    @cached_property
    def _order(self) -> Array:
        return np.array([s for vessel in self.trees.vessels for s in vessel.segments], int)
