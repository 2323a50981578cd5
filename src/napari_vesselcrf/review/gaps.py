"""Breaks in the mask of a wide vessel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.core.arrays import Array, sample
from napari_vesselcrf.morphometry.regions import DISC_RADIUS, in_view, radii
from napari_vesselcrf.morphometry.retina import Retina
from napari_vesselcrf.morphometry.ties import HEADING_POINTS

# Lengths are in disc diameters.
THINNEST = 0.035
SHORTEST, LONGEST = 0.06, 0.7
SHORTEST_SIDE = 0.12  # of the segment on each side; a shorter one points anywhere
MOST_ASKEW = 0.5  # radians between the gap and the way that each side points
MOST_UNEQUAL = 1.6  # the ratio of the two sides' widths
SAMPLES = 32


@dataclass(frozen=True, eq=False)
class Gap:
    """Lengths are in pixels."""

    path: Array  # from within one side to within the other
    length: float  # of its bare part
    width: float
    segments: tuple[int, int]


def find_gaps(retina: Retina) -> Iterator[Gap]:
    """Wide ends that are linked over a bare stretch, or are loose and point at one another."""
    graph, diameter = retina.graph, retina.disc_diameter
    partner = {end: other for a, b, _ in graph.links for end, other in ((a, b), (b, a))}
    branching = {fork.end for fork in graph.forks}
    ends = [
        end
        for index, segment in enumerate(graph.segments)
        if segment.mask_width > THINNEST * diameter and segment.length > SHORTEST_SIDE * diameter
        for end in (2 * index, 2 * index + 1)
        if end not in branching
    ]
    tails = [graph.segments[end // 2].points[:: -1 if end % 2 else 1] for end in ends]
    tips = np.array([complex(*tail[0]) for tail in tails])
    inner = np.array([complex(*tail[: HEADING_POINTS + 1][-1]) for tail in tails])
    ways = tips[None] - tips[:, None]
    facing = np.abs(np.angle(ways * np.conj(tips - inner)[:, None])) < MOST_ASKEW
    facing &= facing.T & (np.abs(ways) > SHORTEST * diameter) & (np.abs(ways) < LONGEST * diameter)
    taken: set[int] = set()
    for i, j in sorted(np.argwhere(np.triu(facing)).tolist(), key=lambda pair: abs(ways[*pair])):
        first, second = ends[i], ends[j]
        if partner.get(first, second) != second or partner.get(second, first) != first:
            continue
        points = np.array([inner[i], tips[i], tips[j], inner[j]]).view(float).reshape(4, 2)
        if not taken & {i, j} and (gap := _gap(retina, points, (first // 2, second // 2))):
            taken |= {i, j}
            yield gap


def _gap(retina: Retina, path: Array, segments: tuple[int, int]) -> Gap | None:
    narrow, wide = sorted(retina.graph.segments[index].mask_width for index in segments)
    kinds = {retina.trees.classes[index] for index in segments}
    across = np.linspace(path[1], path[2], SAMPLES)
    on_disc = retina.marked_disc and radii(across, retina.disc).min() < DISC_RADIUS
    if wide > MOST_UNEQUAL * narrow or len(kinds) > 1 or "excluded" in kinds or on_disc:
        return None
    bare = 1 - sample(retina.mask.view(np.uint8), across[None]).mean()
    length = float(bare * np.linalg.norm(path[2] - path[1]))
    if length < SHORTEST * retina.disc_diameter or not in_view(across, retina.fov).all():
        return None
    return Gap(path, length, (narrow + wide) / 2, segments)
