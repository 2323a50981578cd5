"""Measure the calibre at stations along every segment, on the photograph."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from napari_vesselcrf.anatomy.calibre.optics import (
    USUAL_BLUR,
    WORST_MISFIT,
    Optics,
    estimate_optics,
)
from napari_vesselcrf.anatomy.calibre.profiles import MARGIN, Profiles
from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Array, Mask, Plane, sigmoid
from napari_vesselcrf.morphometry.bundle import middle_mean, middle_means
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.regions import Region, in_view, radii
from napari_vesselcrf.morphometry.streaks import fit_streaks
from napari_vesselcrf.morphometry.tracing import POINT_SPACING, SKELETON_DISC, Tracing

# Lengths are in disc diameters.
POINT = POINT_SPACING / SKELETON_DISC
AVERAGED = 0.1
SPACING, CLOSE_SPACING = 0.3, 0.045
CLOSELY_MEASURED = Region("around zone B", 0.7, 1.9)
THINNEST_CLOSELY_MEASURED = 0.014
BLUR_STATIONS, FEWEST_BLUR_STATIONS = 160, 3
# A reflex is measured in a vessel this wide, and this many times as wide as the blur.
THINNEST_STREAKED, SOFTEST_STREAKED = 0.035, 3.5


@dataclass(frozen=True, eq=False)
class Stations:
    """The places with a clean profile, in the order of their segments. Lengths are in pixels."""

    optics: Optics | None  # None when there were too few vessels to tell
    segments: Array
    points: Array  # the index of each in the graph's ``lines``
    centres: Array
    normals: Array
    widths: Array
    errors: Array  # of each width, as a share of it
    streaks: Array  # (stations, 2), from ``fit_streaks``; NaN where a reflex would not show

    def on(self, segments: Sequence[int]) -> Array:
        """The indices of those on these segments."""
        starts, stops = (
            np.searchsorted(self.segments, segments, side) for side in ("left", "right")
        )
        return np.concatenate([np.arange(*span) for span in zip(starts, stops, strict=True)])


def measure_stations(
    tracing: Tracing, green: Plane, vessels: Mask, fov: Mask, disc: Disc | None
) -> Stations:
    """Estimate the blur from the wide vessels near the disc, then fit every profile without it."""
    if not tracing.segments:
        points, numbers, indices = np.empty((0, 2)), np.empty(0), np.empty(0, int)
        return Stations(None, indices, indices, points, points, numbers, numbers, points)
    diameter = tracing.segments[0].disc_diameter
    places, points, normals, near_disc = _stretches(tracing, disc)
    owners = tracing.lines.owners[places]
    rough = tracing.mask_widths[owners]
    profiles = Profiles.along(green, points, normals, rough, MARGIN * diameter, vessels)
    profiles = replace(profiles, artery=sigmoid(tracing.artery_scores[owners]))
    reach = profiles.normals * profiles.positions[:, -1:]
    whole = in_view(profiles.centres + reach, fov) & in_view(profiles.centres - reach, fov)
    places, profiles, near_disc = places[whole], profiles[whole], near_disc[whole]
    optics, known = Optics.usual(USUAL_BLUR * diameter), len(profiles) >= FEWEST_BLUR_STATIONS
    if known:
        telling = np.argsort(-profiles.rough_widths * (1 + near_disc), kind="stable")
        optics = estimate_optics(profiles[telling[: 2 * BLUR_STATIONS : 2]], optics)
    fits = optics.fit(profiles)
    clean = (fits.misfit < WORST_MISFIT) & (np.abs(fits.offset) < 0.5 * profiles.rough_widths)
    owners = tracing.lines.owners[places]
    calibres = middle_means(fits.width[clean], owners[clean], len(tracing.segments))[owners]
    wide = clean & (calibres > max(THINNEST_STREAKED * diameter, SOFTEST_STREAKED * optics.blur))
    streaks = np.full((len(profiles), 2), np.nan)
    streaks[wide] = fit_streaks(profiles[wide], fits.optics[wide])
    centres = profiles.centres + fits.offset[:, None] * profiles.normals
    columns = (owners, places, centres, profiles.normals, fits.width, fits.width_error, streaks)
    return Stations(optics if known else None, *(column[clean] for column in columns))


def _stretches(tracing: Tracing, disc: Disc | None) -> tuple[Array, Array, Array, Array]:
    """Each station's point, the points and normals averaged, and whether it is near the disc."""
    lines, widths = tracing.lines, tracing.mask_widths / tracing.segments[0].disc_diameter
    points, normals, owners = lines.points, lines.normals(), lines.owners
    # Beside a junction a profile takes in the other vessel.
    clear = np.minimum((0.5 * widths / POINT).round().astype(int), (lines.counts - 1) // 2)
    first, last = (lines.firsts + clear)[owners], (lines.lasts - clear)[owners]
    index = np.arange(len(points))
    near_disc = CLOSELY_MEASURED.holds(radii(points, disc)) if disc else index < 0
    close = near_disc & (widths[owners] > THINNEST_CLOSELY_MEASURED)
    spacing = np.where(close, round(CLOSE_SPACING / POINT), round(SPACING / POINT))
    chosen = (index >= first) & (index <= last) & ((index - (first + last) // 2) % spacing == 0)
    half = round(AVERAGED / POINT / 2)
    spans = np.add.outer(index[chosen], np.arange(-half, half + 1))
    spans = spans.clip(first[chosen, None], last[chosen, None])
    return index[chosen], points[spans], normals[spans], near_disc[chosen]


def with_calibres(graph: Graph, stations: Stations) -> Graph:
    """The graph, with the typical width of each segment's stations as its calibre."""
    calibres = middle_means(stations.widths, stations.segments, len(graph.segments)).tolist()
    segments = [
        segment if math.isnan(calibre) else replace(segment, calibre=calibre)
        for segment, calibre in zip(graph.segments, calibres, strict=True)
    ]
    return replace(graph, segments=segments)


def typical_width(widths: Array) -> float | None:
    """The mean of the middle half, which a fork or a crossing cannot pull."""
    return middle_mean(widths) if len(widths) else None
