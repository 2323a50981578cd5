"""Which segments continue one another, and which branch off which.

A link may run through a junction, under another vessel or across a short gap, so ends are paired
by their geometry and not by the junction that they touch. Lengths are in disc diameters, and
points are complex numbers.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Array, Mask, sample
from napari_vesselcrf.morphometry.bundle import Bundle
from napari_vesselcrf.morphometry.tracing import Tracing

HEADING_POINTS, EVIDENCE_POINTS = 8, 20  # from each end
LONGEST_LINK = 0.55
PERFECT_LINK = 6.0  # its score; each flaw below takes its square off, and 0 is no link
TURN = 0.6  # radians
WIDTH_RATIO = 0.45  # of the logarithm
BARE_GAP, COVERED_GAP = 0.09, 0.3
CLASS_AGREEMENT = 2.0
BRANCH_GAP = 0.05  # between a branch's end and its stem's edge
TANGLED = 0.45  # from the disc's centre; in the cup, nothing can be followed


class Link(NamedTuple):
    """Two ends of one vessel. End 2i is the first point of segment i, and 2i + 1 the last."""

    first: int
    second: int
    score: float  # from 0 to about ``PERFECT_LINK``


class Fork(NamedTuple):
    """An end that is left over, and the side of the segment that it points at."""

    end: int
    stem: int
    point: int  # of the stem


@dataclass(frozen=True)
class _Ends:
    place: Array
    heading: Array  # out of the segment
    width: Array
    lean: Array  # from -1 for a sure vein to 1 for a sure artery


def find_ties(tracing: Tracing, vessels: Mask, disc: Disc | None) -> tuple[list[Link], list[Fork]]:
    """Pair the ends that continue one another best; those left over may be branches."""
    diameter = tracing.segments[0].disc_diameter
    ends = _ends(tracing, diameter)
    free = np.ones(len(ends.place), bool)
    if disc:
        free = np.abs(ends.place - complex(*disc.centre) / diameter) > TANGLED
    pairs = KDTree(_xy(ends.place)).query_pairs(LONGEST_LINK, output_type="ndarray")
    pairs = pairs[(pairs[:, 0] // 2 != pairs[:, 1] // 2) & free[pairs].all(axis=1)]
    scores = _link_scores(ends, pairs, vessels, diameter)
    far_end = {end: end ^ 1 for end in range(len(free))}  # of the vessel so far
    links = []
    for index in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]:
        first, second = pairs[index].tolist()
        if free[first] and free[second] and far_end[first] != second:  # never a ring
            links.append(Link(first, second, float(scores[index])))
            free[[first, second]] = False
            one, other = far_end[first], far_end[second]
            far_end[one], far_end[other] = other, one
    return links, _forks(tracing.lines, diameter, ends, np.flatnonzero(free))


def _ends(tracing: Tracing, diameter: float) -> _Ends:
    lines = tracing.lines
    tips = np.column_stack([lines.firsts, lines.lasts]).ravel()
    inward, counts = np.tile([1, -1], len(lines)), np.repeat(lines.counts, 2)
    place = lines.plane[tips] / diameter
    inner = lines.plane[tips + inward * np.minimum(HEADING_POINTS, counts - 1)] / diameter
    width = np.repeat(tracing.mask_widths, 2) / diameter
    totals = np.append(0.0, tracing.point_scores).cumsum()
    edges, spans = tips + (inward < 0), inward * np.minimum(EVIDENCE_POINTS, counts)
    scores = (totals[edges + spans] - totals[edges]) / spans
    return _Ends(place, np.exp(1j * np.angle(place - inner)), width, np.tanh(scores / 2))


def _link_scores(ends: _Ends, pairs: Array, vessels: Mask, diameter: float) -> Array:
    first, second = pairs.T
    turn = np.angle(-ends.heading[second] / ends.heading[first])
    gap = (ends.place[second] - ends.place[first]) / (ends.heading[first] * np.exp(0.5j * turn))
    width, length = ends.width[pairs].mean(axis=1), np.abs(gap)
    flaws = np.stack([
        turn / TURN,
        gap.imag / (0.012 + 0.45 * width + 0.12 * length),
        np.minimum(gap.real, 0) / (0.01 + 0.5 * width),
        np.log((ends.width[first] + 0.005) / (ends.width[second] + 0.005)) / WIDTH_RATIO,
        length / COVERED_GAP,
    ])  # fmt: skip
    scores = PERFECT_LINK - (flaws**2).sum(axis=0) - 2 * length / COVERED_GAP
    scores += CLASS_AGREEMENT * (ends.lean[first] * ends.lean[second] - 0.5)
    if len(hopeful := np.flatnonzero(scores > 0)):
        start, stop = (_xy(ends.place[end[hopeful]]) * diameter for end in (first, second))
        covered = sample(vessels.view(np.uint8), np.linspace(start, stop, 12, axis=1)).mean(axis=1)
        scores[hopeful] -= (length[hopeful] * (1 - covered) / BARE_GAP) ** 2
    return scores


def _forks(lines: Bundle, diameter: float, ends: _Ends, loose: Array) -> list[Fork]:
    owners, starts, points = lines.owners, lines.firsts, lines.points / diameter
    ahead = ends.place[loose] + ends.heading[loose] * (ends.width[loose] + BRANCH_GAP / 2)
    distances, nearest = KDTree(points).query(_xy(ahead), k=range(1, min(24, len(points)) + 1))
    stems = owners[nearest]
    clearance = distances - ends.width[2 * stems] / 2
    too_thin = ends.width[2 * stems] < 0.7 * ends.width[loose, None]
    clearance[(stems == loose[:, None] // 2) | too_thin] = np.inf
    chosen = nearest[np.arange(len(loose)), clearance.argmin(axis=1)]
    return [
        Fork(int(end), int(owners[point]), int(point - starts[owners[point]]))
        for end, point, gap in zip(loose, chosen, clearance.min(axis=1), strict=True)
        if gap < BRANCH_GAP
    ]


def _xy(places: Array) -> Array:
    return np.column_stack([places.real, places.imag])
