"""Snap a rough line across a vessel to the vessel's normal and edges."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from napari_vesselcrf.anatomy.lines import Line, as_line, check_inside
from napari_vesselcrf.anatomy.profiles import POSITIONS, cross_profiles, fit_widths
from napari_vesselcrf.core.arrays import Array, Plane, sample, window_around
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import green_plane, plane_size

NO_VESSEL = "That line does not cross a vessel; draw it from one side of a vessel to the other."


@dataclass(frozen=True)
class Calibre:
    """Lengths are in pixels, and points are (row, column)."""

    width: float  # full width at half depth, without the central reflex
    edges: Line
    drawn_length: float
    positions: Array  # along the normal, from the vessel's centre
    profile: Array  # green level at each position
    fitted: Array  # the fitted profile; NaN where a neighbouring vessel was left out


def measure_calibre(image: ArrayLike, start: ArrayLike, end: ArrayLike) -> Calibre:
    """Measure the vessel that the line from ``start`` to ``end`` crosses, from the photograph."""
    pixels = np.asarray(image)
    shape = plane_size(pixels.shape)
    line = as_line((start, end))
    check_inside(line, shape)
    ends = np.array(line)
    length = float(np.linalg.norm(ends[1] - ends[0]))
    if length < 2:
        raise VesselError(NO_VESSEL)
    window = window_around(ends.min(0) - 2 * length - 20, ends.max(0) + 2 * length + 20, shape)
    origin = np.array([part.start for part in window])
    green = green_plane(pixels, window)
    centre, normal, width = _find_vessel(green, ends - origin, length)
    for _ in range(3):
        normal = _normal_along(green, centre + np.outer([-0.5, 0.5], normal * width), width)
        rough_width = max(width, 2.5)
        fit = fit_widths(green, centre[None], normal[None], np.array([rough_width]))
        centre, width = centre + fit.offset[0] * normal, float(fit.width[0])
    if fit.misfit[0] > 0.25 or not _continues(green, centre, normal, width, fit.depth[0]):
        raise VesselError(NO_VESSEL)
    edges = as_line(origin + centre + np.outer([-0.5, 0.5], normal * width))
    positions = POSITIONS * rough_width - fit.offset[0]
    return Calibre(width, edges, length, positions, fit.profile[0], fit.fitted[0])


def _find_vessel(green: Plane, ends: Array, length: float) -> tuple[Array, Array, float]:
    """Centre, normal and rough width of the dark valley that the line most plainly crosses."""
    direction = (ends[1] - ends[0]) / length
    normal = _normal_along(green, ends, max(5, min(length / 4, 14)))
    if abs(normal @ direction) < 0.4:
        normal = direction
    tangent = normal[::-1] * [1, -1]
    distances = np.arange(-0.85 * length - 4, 0.85 * length + 4, 0.5)
    points = (
        ends.mean(0) + distances[:, None] * direction + np.arange(-4, 5)[:, None, None] * tangent
    )
    strips = sample(green, points)
    profile = ndimage.gaussian_filter1d(strips.mean(axis=0), 1.5)
    depth = ndimage.grey_closing(profile, size=int(2.6 * length) + 9, mode="nearest") - profile
    noise = float(np.median(strips.std(axis=0)))
    crossed = np.abs(distances) <= length / 2
    seed = int(np.argmax(depth * crossed * np.exp(-2 * (distances / length) ** 2)))
    if depth[seed] < max(1.3 * noise, 0.012 * profile[seed]):
        raise VesselError(NO_VESSEL)
    # A central reflex lifts the middle of a valley, but only a gap lifts it nearly to the top.
    # If the valley then spills past the line's ends, it has taken in a neighbour.
    for rim in (0.5, 0.35, 0.2):
        valleys, _ = ndimage.label(depth > rim * depth[seed])
        wider = distances[(valleys == valleys[seed]) & (depth > 0.5 * depth[seed])]
        if rim >= 0.5 or np.abs(wider).max() <= 0.6 * length + 1:
            deep = wider
    middle = (deep[0] + deep[-1]) / 2
    if abs(middle) > length / 2:
        raise VesselError(NO_VESSEL)
    width = (deep[-1] - deep[0] + 0.5) * abs(normal @ direction)
    return ends.mean(0) + middle * direction, normal, float(width)


def _normal_along(green: Plane, ends: Array, radius: float) -> Array:
    """The main direction of the gradient within about ``radius`` of a line."""
    reach = 2 * radius + 6
    window = window_around(ends.min(0) - reach, ends.max(0) + reach, green.shape)
    smooth = cv2.GaussianBlur(green[window], (0, 0), max(1, radius / 8))
    if min(smooth.shape) < 2:
        raise VesselError(NO_VESSEL)
    offsets = np.moveaxis(np.mgrid[window], 0, -1) - ends[0]
    span = ends[1] - ends[0]
    nearest = np.clip(offsets @ span / (span @ span), 0, 1)[..., None] * span
    weight = np.exp(-((offsets - nearest) ** 2).sum(axis=-1) / max(radius, 5) ** 2)
    gradients = np.stack(np.gradient(smooth)).reshape(2, -1) * weight.ravel()
    return np.linalg.eigh(gradients @ gradients.T)[1][:, 1]


def _continues(green: Plane, centre: Array, normal: Array, width: float, depth: float) -> bool:
    """Whether the valley goes on to both sides, as a vessel does and a spot or noise does not."""
    step = normal[::-1] * [1, -1] * max(0.9 * width, 5)
    across = np.tile(np.array([-1.1, -0.75, -0.3, 0, 0.3, 0.75, 1.1]) * max(width, 2.5), (2, 1))
    places, lengths = np.stack([centre - step, centre + step]), np.full(2, max(0.5 * width, 4))
    levels = cross_profiles(green, places, np.tile(normal, (2, 1)), across, lengths)
    sides = np.minimum(levels[:, :2].max(axis=1), levels[:, -2:].max(axis=1))
    return bool((sides - levels[:, 2:5].min(axis=1) > 0.25 * depth).all())
