"""Each figure of a photograph, as a function of its ``Retina``."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.equivalents import KINDS, Equivalent, spread
from napari_vesselcrf.morphometry.regions import TEMPORAL_ZONE_B, WHOLE_FIELD, ZONE_B, Region
from napari_vesselcrf.morphometry.retina import (
    NO_DISC,
    STANDARD_COUNT,
    TEMPORAL_COUNT,
    NotMeasured,
    Retina,
)
from napari_vesselcrf.morphometry.trunks import Trunk

PLURALS = {"artery": "arteries", "vein": "veins"}
FEWEST_VESSELS = 4
LARGEST_ERROR = 0.07
LEAST_VISIBLE = 0.6
BOX_SIZES = (4, 8, 16, 32, 64, 128)  # pixels of the skeleton: 1/44 to 0.73 DD


class Estimate(NamedTuple):
    """A figure and its standard deviation."""

    value: float
    sd: float


def equivalent(retina: Retina, kind: VesselClass, region: Region) -> Equivalent:
    """CRAE or CRVE with the vessels behind it, however doubtful."""
    temporal = region is TEMPORAL_ZONE_B
    found = (retina.temporal_half if temporal else retina.standard).get(kind)
    count, fewest = (
        len(found.trunks) if found else 0,
        TEMPORAL_COUNT if temporal else FEWEST_VESSELS,
    )
    if found is None or count < fewest:
        raise NotMeasured(
            f"{region.name} needs {fewest} measurable {PLURALS[kind]} and has {count}"
        )
    return found


def used_trunks(retina: Retina) -> list[Trunk]:
    """The vessels behind the standard equivalents, or else behind the temporal ones."""
    trunks = []
    for kind in KINDS:
        for region in (ZONE_B, TEMPORAL_ZONE_B):
            with suppress(NotMeasured):
                trunks += equivalent(retina, kind, region).trunks
                break
    return trunks


def unmeasured(retina: Retina) -> str:
    """The vessels that are wide enough to count, but gave no clean profile."""
    names = []
    for kind in KINDS:
        for trunk in [trunk for trunk in retina.trunks if trunk.kind == kind][:STANDARD_COUNT]:
            if not len(trunk.stations):
                down, across = trunk.points.mean(axis=0) - retina.disc.centre
                hour = round(6 * np.arctan2(across, -down) / np.pi) % 12 or 12
                names.append(f"{kind} at {hour} o'clock")
    return ", ".join(names) or "none"


def calibre(retina: Retina, kind: VesselClass, region: Region) -> Estimate:
    """CRAE or CRVE, in pixels."""
    found = equivalent(retina, kind, region)
    return _trusted(
        found.value, found.draws, f"the calibre of the {PLURALS[kind]} in {region.name}"
    )


def ratio(retina: Retina, region: Region) -> Estimate:
    """AVR. A vessel that changes class moves both of its parts, so they are drawn together."""
    for kind in KINDS:
        calibre(retina, kind, region)
    arteries, veins = (equivalent(retina, kind, region) for kind in KINDS)
    draws = arteries.draws / veins.draws
    return _trusted(arteries.value / veins.value, draws, f"the AVR of {region.name}")


def _trusted(value: float, draws: Array, name: str) -> Estimate:
    if (sd := spread(value, draws)) > LARGEST_ERROR * value:
        raise NotMeasured(f"{name} is uncertain by {sd / value:.1%}; check the vessels' classes")
    return Estimate(value, sd)


def scale(retina: Retina) -> tuple[float, str]:
    """Microns per pixel, and where the figure comes from."""
    if retina.scale is None:
        raise NotMeasured("no scale was given and no disc is marked")
    return retina.scale


def eye(retina: Retina) -> str:
    """Left or right."""
    if retina.eye is None:
        unclear = "the side on which the macula lies is not plain"
        raise NotMeasured(unclear if retina.marked_disc else NO_DISC)
    return retina.eye


def winding(retina: Retina, kind: str) -> float:
    """One kind of tortuosity, as a mean over the vessels weighted by their lengths."""
    if not retina.windings:
        raise NotMeasured("no vessel is long enough")
    lengths, values = zip(*((n, getattr(bends, kind)) for n, bends in retina.windings), strict=True)
    return float(np.average(values, weights=lengths))


def density(retina: Retina, region: Region) -> float:
    """Vessel area over the area of the visible part of ``region``."""
    if region is WHOLE_FIELD:
        return retina.true_share * np.count_nonzero(retina.mask) / np.count_nonzero(retina.fov)
    if (visible := region.share_in(retina.fov, retina.disc)) < LEAST_VISIBLE:
        raise NotMeasured(f"only {int(100 * visible)}% of {region.name} is in view")
    return retina.true_share * region.share_in(retina.mask, retina.disc) / visible


def length_density(retina: Retina) -> float:
    """Centreline length over the field's area, in 1/DD."""
    length = sum(
        max(
            curves.arc_lengths(v.points)[-1],
            sum(retina.graph.segments[s].length for s in v.segments),
        )
        for v in retina.trees.vessels
    )
    return float(length * retina.disc_diameter / np.count_nonzero(retina.fov))


def fractal_dimension(pixels: Array) -> float:
    """By counting the boxes that hold any of the (n, 2) skeleton ``pixels``."""
    if len(pixels) < 2 * BOX_SIZES[-1]:
        raise NotMeasured("too few vessels were found")
    pixels = pixels - pixels.min(axis=0)
    counts = []
    for size in BOX_SIZES:
        occupied = np.zeros(pixels.max(axis=0) // size + 1, bool)
        occupied[tuple((pixels // size).T)] = True
        counts.append(occupied.sum())
    return float(-np.polyfit(np.log(BOX_SIZES), np.log(counts), 1)[0])
