"""The vessels that cross zone B, each counted once, with their widths there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.regions import ZONE_B, in_view, radii
from napari_vesselcrf.morphometry.stations import CLOSELY_MEASURED, Stations, typical_width
from napari_vesselcrf.morphometry.stems import Stem
from napari_vesselcrf.morphometry.trees import Trees, Vessel, segment_at

# Radii and lengths are in disc diameters.
SHORTEST = 0.15  # radially
LATEST_START = 1.4  # a vessel that comes no nearer is a branch, though its fork was not found
ENOUGH_STATIONS = 4
BESIDE = 0.3  # how far outside the zone a vessel is measured too
OVERLAP = 1.5  # stations that share their pixels
MOST_SIDEWAYS = 0.85  # sine of the angle from straight outward
# From a loose start, within which it is taken for a branch, and the fork's place is known too.
STEM_REACH, FORK_REACH = 0.22, 0.14
HEADING_RADIUS = 2.2
SITE_SLACK = 0.12


class ForkRule(NamedTuple):
    """How forks are judged."""

    counted_at: float  # a vessel that forks sooner is counted as its branches
    major: float  # a branch of this share of a vessel's width ends the stretch that is measured


# The usual rule, and two that allow for a fork, or the disc, looking otherwise in another shot.
FORK_RULES = (ForkRule(1.15, 0.6), ForkRule(1.05, 0.5), ForkRule(1.25, 0.7))


class SiteEdit(Frozen):
    """The stretch, between two points of one vessel, where a person wants it measured."""

    start: Point
    end: Point


@dataclass(frozen=True, eq=False)
class Trunk:
    """One vessel in zone B. Lengths are in pixels."""

    vessel: int
    tree: int
    kind: VesselClass
    probability: float  # that its class is right
    width: float  # only the mask's, if it has no ``stations``
    mask_width: float
    error: float  # of the width, as a share of it
    stations: Array  # indices
    points: Array  # the stretch that was measured
    heading: Array  # unit vector from the disc to where it is going


def find_trunks(
    graph: Graph,
    trees: Trees,
    stations: Stations,
    fov: Mask,
    disc: Disc,
    sites: Mapping[int, Array],
    stems: Mapping[int, Stem],
    rule: ForkRule,
) -> list[Trunk]:
    """Every artery and vein that crosses the circle of ``rule``, the widest first.

    ``sites`` has the stations that a person chose for some of the vessels.
    """
    (counted_at, major), reach, trunks = rule, trees.reach, []
    for index in np.flatnonzero(trees.nearest <= LATEST_START).tolist():
        vessel = trees.vessels[index]
        if vessel.kind == "excluded" or not _is_counted(
            vessel, reach[index], fov, disc, counted_at
        ):
            continue
        # A hidden fork may lie anywhere, so its branch counts when forks are judged early.
        starts_late = reach[index].min() > counted_at >= FORK_RULES[0].counted_at
        if starts_late and index in stems and stems[index].gap < STEM_REACH:
            continue
        mask_width = _mask_width(graph, vessel, reach[index])
        hidden = (i for i, stem in stems.items() if stem.vessel == index and stem.gap < FORK_REACH)
        branches = (*trees.children[index], *hidden)
        low, high = _stretch_between_forks(graph, trees, branches, major * mask_width, counted_at)
        own = (
            sites[index]
            if index in sites
            else _in_or_beside_zone(stations, vessel, disc, low, high)
        )
        widths = stations.widths[own]
        span = (
            radii(stations.centres[own], disc)
            if len(own)
            else [CLOSELY_MEASURED.inner, ZONE_B.outer]
        )
        measured = (reach[index] > min(span) - 0.03) & (reach[index] < max(span) + 0.03)
        heading = vessel.points[np.abs(reach[index] - HEADING_RADIUS).argmin()] - disc.centre
        trunks.append(
            Trunk(
                vessel=index,
                tree=trees.root_of(index),
                kind=vessel.kind,
                probability=trees.probability_along(index, measured),
                width=typical_width(widths) or mask_width,
                mask_width=mask_width,
                error=_error(widths, stations.errors[own]),
                stations=own,
                points=vessel.points[measured],
                heading=heading / np.linalg.norm(heading),
            )
        )
    return sorted(trunks, key=lambda trunk: -trunk.width)


def chosen_stations(
    edit: SiteEdit, graph: Graph, trees: Trees, stations: Stations
) -> tuple[int, Array] | None:
    """The vessel nearest a stretch, and its stations there; None if it has none."""
    ends = np.array([edit.start, edit.end])
    near = (segment_at(graph, end, SITE_SLACK) for end in (edit.start, edit.end))
    away = {
        index: np.linalg.norm(ends[:, None] - trees.vessels[index].points, axis=2).min(1).max()
        for index in (trees.vessel_of[segment] for segment in near if segment is not None)
    }
    if not away:
        return None
    index = min(away, key=away.__getitem__)
    vessel = trees.vessels[index]
    own = stations.on(vessel.segments)
    places = np.concatenate([ends, stations.centres[own]])
    along = np.linalg.norm(places[:, None] - vessel.points, axis=2).argmin(axis=1)
    chosen = own[(along[2:] >= along[:2].min()) & (along[2:] <= along[:2].max())]
    return (index, np.sort(chosen)) if len(chosen) else None


def _is_counted(vessel: Vessel, reach: Array, fov: Mask, disc: Disc, counted_at: float) -> bool:
    if vessel.parent is not None and reach[0] > counted_at:
        return False
    if reach.max() > counted_at:
        return bool(np.ptp(reach.clip(CLOSELY_MEASURED.inner, CLOSELY_MEASURED.outer)) > SHORTEST)
    # One that runs out of view, or fades, just short of the circle would have crossed it.
    beyond = disc.centre + (vessel.points[-1:] - disc.centre) * (1 + 0.1 / max(reach[-1], 0.1))
    least = ZONE_B.inner if in_view(beyond, fov)[0] else CLOSELY_MEASURED.inner + 0.1
    return bool(reach[-1] > least and np.ptp(reach) > SHORTEST)


def _stretch_between_forks(
    graph: Graph, trees: Trees, branches: Iterable[int], least_width: float, counted_at: float
) -> tuple[float, float]:
    """The radii of the major forks on either side of the circle ``counted_at``."""
    forks = [
        float(trees.reach[branch][0])
        for branch in branches
        if np.ptp(trees.reach[branch]) > SHORTEST
        and graph.segments[trees.vessels[branch].segments[0]].mask_width > least_width
    ]
    return (
        max((fork for fork in forks if fork <= counted_at), default=0),
        min((fork for fork in forks if fork > counted_at), default=np.inf),
    )


def _mask_width(graph: Graph, vessel: Vessel, reach: Array) -> float:
    segments = [graph.segments[index] for index in vessel.segments]
    widths = np.repeat([s.mask_width for s in segments], [len(s.points) for s in segments])
    distance = np.abs(reach - (ZONE_B.inner + ZONE_B.outer) / 2)
    return median(widths[distance < distance.min() + 0.25].tolist())


def _in_or_beside_zone(
    stations: Stations, vessel: Vessel, disc: Disc, low: float, high: float
) -> Array:
    """Those in zone B between two forks, and the nearest others if those are too few."""
    own = stations.on(vessel.segments)
    radius = radii(stations.centres[own], disc)
    own, radius = (column[CLOSELY_MEASURED.holds(radius)] for column in (own, radius))
    # A stretch that runs round the disc would crowd one radius with stations.
    across = np.abs(((stations.centres[own] - disc.centre) * stations.normals[own]).sum(axis=1))
    if (outward := across < MOST_SIDEWAYS * radius * disc.diameter).sum() >= ENOUGH_STATIONS:
        own, radius = own[outward], radius[outward]
    if (between := (radius > low) & (radius < high)).sum() >= 2:
        own, radius = own[between], radius[between]
    outside = np.maximum(ZONE_B.inner - radius, radius - ZONE_B.outer) - BESIDE
    return np.sort(own[np.argsort(outside)[: max(ENOUGH_STATIONS, (outside <= 0).sum())]])


def _error(widths: Array, errors: Array) -> float:
    """The standard error of the typical width; a guess, for a vessel with only its mask."""
    if not len(widths):
        return 0.25
    scatter = np.abs(np.log(widths / median(widths.tolist()))).mean() * 1.25
    return float(np.hypot(scatter, median(errors.tolist())) / np.sqrt(1 + len(widths) / OVERLAP))
