"""The vessel graph: smoothed segments between junctions, and the ties between them."""

from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array, Mask, Plane
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.morphometry.segment import Segment
from napari_vesselcrf.morphometry.skeleton import trace
from napari_vesselcrf.morphometry.ties import Fork, Link, find_ties
from napari_vesselcrf.morphometry.touching import parted

# The scale at which masks are thinned, whichever model made them. Lengths are in its pixels.
SKELETON_DISC = 176
SMOOTHING = 0.025 * SKELETON_DISC
SHORTEST = 6
POINT_SPACING = 2


@dataclass(frozen=True, eq=False)
class Graph:
    """What the mask and the class model say, before any class is decided."""

    segments: list[Segment]
    links: list[Link]
    forks: list[Fork]
    skeleton: Array  # (n, 2) pixels, at ``SKELETON_DISC``


def build_graph(
    vessels: Mask, fov: Mask, arteries: ArteryMap, disc_diameter: float, disc: Disc | None
) -> Graph:
    """Thin the mask into segments, and tie together those that belong to one tree."""
    frame = Frame.around(fov, SKELETON_DISC / disc_diameter)
    mask = frame.image(vessels * np.uint8(255)) > 100
    paths, radius = trace(parted(mask, arteries.within(frame)))
    paths = [path for path in paths if len(path) >= SHORTEST]
    if not paths:
        return Graph([], [], [], np.empty((0, 2), int))
    segments = [_segment(path, radius, frame, arteries, disc_diameter) for path in paths]
    return Graph(segments, *find_ties(segments, vessels, disc), np.concatenate(paths))


def _segment(
    path: Array, radius: Plane, frame: Frame, arteries: ArteryMap, disc_diameter: float
) -> Segment:
    radii = np.sort(radius[path[:, 0], path[:, 1]])
    width = 2 * float(radii[len(radii) // 4 : -(len(radii) // 4)].mean()) - 0.5
    # Thinning bends the last pixels towards a junction or into a corner of the mask.
    trim = min(round(width / 2), (len(path) - 4) // 2)
    pixels = path[trim : len(path) - trim].astype(float)
    line = curves.smoothed(curves.evenly_spaced(pixels, 1), SMOOTHING)
    points, step = frame.to_photograph(curves.evenly_spaced(line, POINT_SPACING)), frame.step.mean()
    return Segment(
        points=points,
        length=float(curves.arc_lengths(points)[-1] + 2 * trim * step),
        mask_width=float(width * step),
        artery_scores=arteries.at(points),
        disc_diameter=disc_diameter,
    )
