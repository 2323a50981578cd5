"""A photograph's equivalents, with their errors; and which eye it shows."""

from contextlib import suppress
from typing import NamedTuple

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.classes import KINDS, PLURALS, VesselClass
from napari_vesselcrf.morphometry.equivalents import Candidates, Equivalent, spread
from napari_vesselcrf.morphometry.network import visible_area
from napari_vesselcrf.morphometry.regions import TEMPORAL_ZONE_B, ZONE_B, ZONE_C, Region
from napari_vesselcrf.morphometry.retina import (
    NO_DISC,
    STANDARD_COUNT,
    TEMPORAL_COUNT,
    NotMeasured,
    Retina,
)
from napari_vesselcrf.morphometry.trunks import Trunk

FEWEST_VESSELS = 4
LARGEST_ERROR = 0.07


class Estimate(NamedTuple):
    """A figure and its standard deviation."""

    value: float
    sd: float


def equivalent(retina: Retina, kind: VesselClass, region: Region) -> Equivalent:
    """CRAE or CRVE with the vessels behind it, however doubtful."""
    temporal = region is TEMPORAL_ZONE_B
    if region is ZONE_C:
        visible_area(retina, region)
        found = retina.zone_c.get(kind)
    else:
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
                names.append(f"{kind} at {retina.disc.bearing(trunk.points.mean(axis=0))}")
    return ", ".join(names) or "none"


def calibre(retina: Retina, kind: VesselClass, region: Region) -> Estimate:
    """CRAE or CRVE, in pixels."""
    found = equivalent(retina, kind, region)
    name = f"the calibre of the {PLURALS[kind]} in {region.name}"
    return _trusted(retina, found.candidates, found.value, found.draws, name)


def ratio(retina: Retina, region: Region) -> Estimate:
    """AVR. A vessel that changes class moves both of its parts, so they are drawn together."""
    for kind in KINDS:
        calibre(retina, kind, region)
    arteries, veins = (equivalent(retina, kind, region) for kind in KINDS)
    value, draws = arteries.value / veins.value, arteries.draws / veins.draws
    return _trusted(retina, arteries.candidates, value, draws, f"the AVR of {region.name}")


def _trusted(
    retina: Retina, candidates: Candidates, value: float, draws: Array, name: str
) -> Estimate:
    if (sd := spread(value, draws)) > LARGEST_ERROR * value:
        cause = retina.once(candidates, lambda: candidates.main_doubt)
        raise NotMeasured(f"{name} is uncertain by {sd / value:.1%}; {cause}")
    return Estimate(value, sd)


def eye(retina: Retina) -> str:
    """Left or right."""
    if retina.eye is None:
        unclear = "the side on which the macula lies is not plain"
        raise NotMeasured(unclear if retina.marked_disc else NO_DISC)
    return retina.eye
