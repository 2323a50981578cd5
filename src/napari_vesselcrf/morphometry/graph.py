"""The vessel graph: smoothed segments between junctions, measured on the photograph."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.profiles import fit_widths
from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.threads import bands, in_threads
from napari_vesselcrf.io.pixels import green_plane
from napari_vesselcrf.morphometry.skeleton import Path, trace
from napari_vesselcrf.morphometry.tortuosity import Tortuosity, tortuosity
from napari_vesselcrf.morphometry.zones import ZONE_B, in_zone

# Lengths are in working pixels.
WORKING_DISC = 176
SMOOTHING = 0.025 * WORKING_DISC
SHORTEST = 6
SPACING = 48  # between cross-profiles
SPACING_IN_ZONE_B = 7


@dataclass(frozen=True, eq=False)
class Segment:
    """Coordinates and lengths are in pixels of the photograph."""

    points: Array
    length: float
    mask_width: float
    tortuosity: Tortuosity | None
    stations: Array  # where the calibre is measured
    normals: Array
    widths: Array  # at the stations; NaN where no clean profile was found
    calibre: float | None = None


@dataclass(frozen=True, eq=False)
class Graph:
    segments: list[Segment]
    junctions: list[tuple[int, int]]  # for each segment's two ends; 0 at a free end
    links: list[tuple[int, int, float]]  # segments that run on through a junction, and how straight
    forks: list[tuple[int, int]]  # a branch, and the segment that it leaves
    skeleton: Array  # (n, 2) pixels, at the working size
    memory: dict[tuple, Segment]  # by skeleton path, so that an edit re-measures only what it moved


def build_graph(
    image: Rgb,
    fov: Mask,
    vessels: Mask,
    disc_diameter: float,
    disc: Disc | None,
    previous: Graph | None = None,
) -> Graph:
    """``previous`` must come from the same photograph."""
    frame = Frame.around(fov, WORKING_DISC / disc_diameter)
    paths, radius = trace(frame.image(vessels * np.uint8(255)) > 100)
    paths = [path for path in paths if len(path.pixels) >= SHORTEST]
    place = (frame.window[0].start, frame.window[1].start, frame.shape, disc_diameter, disc)
    keys = [(place, p.pixels.tobytes(), radius[tuple(p.pixels.T)].tobytes()) for p in paths]
    known = dict(previous.memory) if previous else {}
    new = {
        key: _segment(path, radius, frame, disc_diameter, disc)
        for key, path in zip(keys, paths, strict=True)
        if key not in known
    }
    if new:
        known.update(zip(new, _with_calibres(list(new.values()), green_plane(image)), strict=True))
    segments, junctions = [known[key] for key in keys], [path.junctions for path in paths]
    skeleton = np.concatenate([np.empty((0, 2), int), *(path.pixels for path in paths)])
    memory = dict(zip(keys, segments, strict=True))
    return Graph(segments, junctions, *connect(segments, junctions), skeleton, memory)


def _segment(
    path: Path, radius: Plane, frame: Frame, diameter: float, disc: Disc | None
) -> Segment:
    width = 2 * float(np.median(radius[tuple(path.pixels.T)])) - 0.5
    # Thinning bends the last pixels towards a junction or into a corner of the mask.
    trim = min(round(width / 2), (len(path.pixels) - 4) // 2)
    pixels = path.pixels[trim : len(path.pixels) - trim].astype(float)
    line = curves.evenly_spaced(curves.smoothed(curves.evenly_spaced(pixels, 1), SMOOTHING), 2)
    points, step = frame.to_photograph(line), float(frame.step.mean())
    clear = np.arange(len(line))
    margin = min(round(0.5 * width), (len(line) - 1) // 2)
    clear = clear[margin : len(clear) - margin]
    count = max(1 + (len(clear) > 6), round(2 * len(clear) / SPACING))
    chosen = clear[((np.arange(count) + 0.5) * len(clear) / count).astype(int)]
    if disc is not None and width > 2:
        dense = clear[:: round(SPACING_IN_ZONE_B / 2)]
        chosen = np.union1d(chosen, dense[in_zone(points[dense], disc, ZONE_B)])
    return Segment(
        points=points,
        length=float(curves.arc_lengths(points)[-1] + 2 * trim * step),
        mask_width=width * step,
        tortuosity=tortuosity(points, diameter),
        stations=points[chosen],
        normals=curves.normals(points)[chosen],
        widths=np.empty(0),
    )


def _with_calibres(segments: list[Segment], green: Plane) -> list[Segment]:
    counts = [len(segment.stations) for segment in segments]
    stations = np.concatenate([segment.stations for segment in segments])
    normals = np.concatenate([segment.normals for segment in segments])
    rough = np.repeat([segment.mask_width + 1 for segment in segments], counts)

    def measure(band: tuple[int, int]) -> Array:
        part = slice(*band)
        fits = fit_widths(green, stations[part], normals[part], rough[part])
        clean = (fits.misfit < 0.15) & (np.abs(fits.offset) < 0.45 * rough[part])
        clean &= (fits.width > 0.45 * rough[part]) & (fits.width < 1.7 * rough[part])
        return np.where(clean, fits.width, np.nan)

    widths = np.concatenate(in_threads(measure, [b for b in bands(len(rough)) if b[0] < b[1]]))
    return [
        replace(segment, widths=own, calibre=typical_width(own))
        for segment, own in zip(segments, np.split(widths, np.cumsum(counts)[:-1]), strict=True)
    ]


def typical_width(widths: Array) -> float | None:
    """The mean of the middle half, which a fork or a crossing cannot pull."""
    ordered = np.sort(widths[~np.isnan(widths)])
    trim = (len(ordered) + 1) // 4
    return float(ordered[trim : len(ordered) - trim].mean()) if len(ordered) else None


def connect(
    segments: list[Segment], junctions: list[tuple[int, int]]
) -> tuple[list[tuple[int, int, float]], list[tuple[int, int]]]:
    """At each junction, pair the segments that continue one another best; the rest branch off."""
    meeting = defaultdict(list)
    for index, (segment, ends) in enumerate(zip(segments, junctions, strict=True)):
        for junction, points in zip(ends, (segment.points, segment.points[::-1]), strict=True):
            if junction:
                heading = complex(*(points[min(8, len(points) - 1)] - points[0]))
                meeting[junction].append((index, heading / (abs(heading) or 1), segment.mask_width))
    links, forks = [], []
    for arms in meeting.values():
        pairs = [
            (-(a[1] * b[1].conjugate()).real - 0.5 * abs(a[2] - b[2]) / max(a[2], b[2]), a[0], b[0])
            for a, b in combinations(arms, 2)
        ]
        taken: set[int] = set()
        for fit, first, second in sorted(pairs, reverse=True):
            if fit > 0.4 and first != second and not taken & {first, second}:
                links.append((first, second, fit))
                taken |= {first, second}
        if len(arms) == 3:  # four arms are a crossing
            widest = max(
                (arm for arm in arms if arm[0] in taken or not taken), key=lambda arm: arm[2]
            )
            forks += [(arm[0], widest[0]) for arm in arms if arm[0] not in taken | {widest[0]}]
    return links, forks
