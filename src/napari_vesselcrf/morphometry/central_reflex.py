"""The central reflex, which clinicians grade as copper wiring: of each vessel, and of a class."""

from typing import NamedTuple

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.morphometry.bundle import middle_means
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.network import inside
from napari_vesselcrf.morphometry.regions import DISC_RADIUS, Region
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina

BLURS_TO_A_DISC = 60  # a softer photograph shows no streak to measure
FEWEST_OF_A_VESSEL, FEWEST_OF_A_CLASS = 3, 10  # profiles
FAINTEST = 0.1  # strength, below which there is no streak to have a width


class Reflex(NamedTuple):
    """None where it is not measured."""

    strength: float | None  # the streak's height over the vessel's depth
    width: float | None  # over the calibre


def vessel_reflexes(retina: Retina) -> list[Reflex]:
    """One for each of ``retina.trees.vessels``."""
    count = len(retina.trees.vessels)
    try:
        counted = _showing(retina)
    except NotMeasured:
        return [Reflex(None, None)] * count
    vessels = np.array(retina.trees.vessel_of)[retina.stations.segments[counted]]
    return _pooled(retina.stations.streaks[counted], vessels, count, FEWEST_OF_A_VESSEL)


def strength(retina: Retina, region: Region, kind: VesselClass) -> float:
    """Of one class."""
    if (value := _of_class(retina, region, kind).strength) is None:
        raise NotMeasured(f"too little {kind} is wide and sharp enough to show a reflex")
    return value


def width(retina: Retina, region: Region, kind: VesselClass) -> float:
    """Of one class."""
    strength(retina, region, kind)
    if (value := _of_class(retina, region, kind).width) is None:
        raise NotMeasured(f"the {kind} reflex is too faint to have a width")
    return value


def _of_class(retina: Retina, region: Region, kind: VesselClass) -> Reflex:
    stations = retina.stations
    counted = inside(retina, region, stations.centres) & _showing(retina)
    streaks = stations.streaks[counted & (retina.courses.segment_kinds == kind)[stations.segments]]
    return _pooled(streaks, np.zeros(len(streaks), int), 1, FEWEST_OF_A_CLASS)[0]


def _showing(retina: Retina) -> Mask:
    """The stations that tell of the reflex. Over the disc, its glow would pass for one."""
    if retina.blur > retina.disc_diameter / BLURS_TO_A_DISC:
        raise NotMeasured("the photograph is too soft to show a reflex")
    stations, courses = retina.stations, retina.courses
    outside = courses.trees.radii[courses.from_graph[stations.points]] > DISC_RADIUS
    return outside & ~np.isnan(stations.streaks[:, 0])


def _pooled(streaks: Array, groups: Array, count: int, fewest: int) -> list[Reflex]:
    strengths, widths = (middle_means(column, groups, count).tolist() for column in streaks.T)
    sizes = np.bincount(groups, minlength=count)
    return [
        Reflex(height, spread if height >= FAINTEST else None)
        if size >= fewest
        else Reflex(None, None)
        for height, spread, size in zip(strengths, widths, sizes, strict=True)
    ]
