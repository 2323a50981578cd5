"""Everything that a person should look at, in the order of how far it could move the result."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.landmarks import PLAIN_DISC, SURE
from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.classes import ClassEdit, VesselClass
from napari_vesselcrf.morphometry.equivalents import Candidates
from napari_vesselcrf.morphometry.regions import DISC_RADIUS, circle, radii
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina
from napari_vesselcrf.morphometry.trunks import SiteEdit, Trunk
from napari_vesselcrf.review.decisions import Decision, Topic
from napari_vesselcrf.review.gaps import Gap, find_gaps
from napari_vesselcrf.review.reflex import ReflexFailure

Remedy = ClassEdit | SiteEdit | Gap | ReflexFailure | Disc
OTHER: dict[VesselClass, VesselClass] = {"artery": "vein", "vein": "artery"}
SAME_PLACE = 0.03  # DD
LEAST_STAKE = 0.0008  # of a class or a width, below which asking costs more than it gains
DISC_SHIFT = 0.15  # of the microns, when a disc is outlined wrongly
NEAREST_STATIONS = 4


@dataclass(frozen=True, eq=False)
class Doubt:
    """One thing that may be wrong, with what would put it right."""

    topic: Topic
    point: Point
    outline: Array  # a curve along it
    width: float  # of the vessel there
    chance: float  # that the remedy is needed
    shift: float  # the share by which the remedy would move the result
    remedy: Remedy

    @property
    def stake(self) -> float:
        """The shift to expect."""
        return self.chance * self.shift

    def is_at(self, other: "Doubt | Decision", disc_diameter: float) -> bool:
        """Whether the two are about the same thing."""
        if self.topic != other.topic:
            return False
        places = np.vstack([self.point] if self.topic == "reflex" else [self.point, self.outline])
        nearest = np.linalg.norm(places - other.point, axis=1).min()
        return self.topic == "disc" or bool(nearest < SAME_PLACE * disc_diameter)


def find_doubts(
    retina: Retina,
    measured: Measurements,
    decisions: Sequence[Decision] = (),
    failures: Sequence[ReflexFailure] = (),
) -> list[Doubt]:
    """Those that nobody has decided, the highest stake first."""
    doubts = [*_disc_doubts(measured), *_mask_doubts(retina, failures)]
    if candidates := headline(retina):
        doubts += [
            doubt for doubt in _trunk_doubts(retina, candidates) if doubt.stake > LEAST_STAKE
        ]
    # A class that has been decided is no longer doubtful, wherever its stretch has moved.
    closed = [decision for decision in decisions if decision.topic != "class"]
    return sorted(
        (d for d in doubts if not any(d.is_at(done, retina.disc_diameter) for done in closed)),
        key=lambda doubt: -doubt.stake,
    )


def doubt_of(retina: Retina, measured: Measurements, decisions: Sequence[Decision] = ()) -> float:
    """The highest stake of an open doubt, or 0. Reflex failures, which take long, are left out."""
    return max((doubt.stake for doubt in find_doubts(retina, measured, decisions)), default=0.0)


def headline(retina: Retina) -> Candidates | None:
    """The vessels behind the standard AVR, or else behind the temporal one."""
    for region in ("standard", "temporal_half"):
        with suppress(NotMeasured):
            for equivalent in getattr(retina, region).values():
                return equivalent.candidates
    return None


def _trunk_doubts(retina: Retina, candidates: Candidates) -> Iterator[Doubt]:
    def shift(change: Callable[[Trunk], Trunk]) -> float:
        moved = abs(candidates.supposing(change).ratio / candidates.ratio - 1)
        return 1.0 if math.isnan(moved) else moved

    trunks = {trunk.vessel: trunk for choice in candidates.choices[::-1] for trunk in choice}
    for trunk in trunks.values():
        outline = trunk.points if len(trunk.points) else retina.trees.vessels[trunk.vessel].points
        row, column = outline[len(outline) // 2].tolist()
        doubt = partial(Doubt, point=(row, column), outline=outline, width=trunk.mask_width)
        if (chance := 1 - trunk.probability) > LEAST_STAKE:
            family = set(retina.trees.with_branches(trunk.vessel))
            yield doubt(
                "class",
                chance=chance,
                shift=shift(partial(_flipped, family)),
                remedy=ClassEdit(point=(row, column), kind=OTHER[trunk.kind]),
            )
        if not len(trunk.stations):
            excluded = ClassEdit(point=(row, column), kind="excluded")
            yield doubt(
                "unmeasured",
                chance=0.5,
                shift=shift(partial(_counted, trunk.vessel)),
                remedy=_nearest_site(retina, trunk) or excluded,
            )


def _flipped(family: set[int], trunk: Trunk) -> Trunk:
    return replace(trunk, kind=OTHER[trunk.kind]) if trunk.vessel in family else trunk


def _counted(vessel: int, trunk: Trunk) -> Trunk:
    """As if it had been measured at the width of its mask."""
    return replace(trunk, stations=np.zeros(1, int)) if trunk.vessel == vessel else trunk


def _nearest_site(retina: Retina, trunk: Trunk) -> SiteEdit | None:
    """Where else along the vessel there are clean profiles."""
    centres = retina.stations.centres[
        retina.stations.on(retina.trees.vessels[trunk.vessel].segments)
    ]
    reach = radii(centres, retina.disc)
    beyond = centres[reach > DISC_RADIUS][np.argsort(reach[reach > DISC_RADIUS])][:NEAREST_STATIONS]
    return SiteEdit(start=beyond[0].tolist(), end=beyond[-1].tolist()) if len(beyond) else None


def _mask_doubts(retina: Retina, failures: Sequence[ReflexFailure]) -> Iterator[Doubt]:
    """What they move is the density."""
    gaps = list(find_gaps(retina))
    area = 1 + int(np.count_nonzero(retina.mask)) if gaps or failures else 1
    for gap in gaps:
        row, column = gap.path[1:3].mean(axis=0).tolist()
        shift = gap.length * gap.width / area
        yield Doubt("gap", (row, column), gap.path, gap.width, 1, shift, gap)
    for failure in failures:
        shift = len(failure.repair.vessel) / area
        yield Doubt("reflex", failure.centre, failure.course, failure.width, 1, shift, failure)


def _disc_doubts(measured: Measurements) -> Iterator[Doubt]:
    """A disc that was seen but not trusted, or trusted but only just."""
    disc, confidence = measured.seen_disc or measured.doubtful_disc, measured.disc_confidence
    if disc is None or confidence is None or confidence >= PLAIN_DISC:
        return
    doubt = partial(Doubt, "disc", disc.centre, circle(disc, DISC_RADIUS), 0.0)
    if measured.disc is None:
        yield doubt(confidence, 1.0, disc)
    elif measured.disc_source == "proposed":
        yield doubt(float(np.interp(confidence, (SURE, PLAIN_DISC), (0.5, 0.1))), DISC_SHIFT, disc)
