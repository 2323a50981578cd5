"""Snap a rough line across a vessel to the vessel's normal and edges."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from skimage.feature import peak_local_max

from napari_vesselcrf.anatomy.calibre.optics import (
    USUAL_ROUNDNESS,
    USUAL_STREAKS,
    Optics,
    estimate_optics,
)
from napari_vesselcrf.anatomy.calibre.profiles import Profiles, fit_profiles
from napari_vesselcrf.anatomy.lines import Line, as_line, check_inside
from napari_vesselcrf.core.arrays import Array, Plane, sample, scaled_shape, window_around
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.io.pixels import green_plane, plane_size

NO_VESSEL = "That line does not cross a vessel; draw it from one side of a vessel to the other."
TOO_LONG = "That line is too long to be across one vessel; zoom in, and draw a shorter one."
LONGEST_LINE, WIDEST_VESSEL = 0.5, 1 / 6  # disc diameters
MOST_WIDTHS = 10  # that the line may be long
LEAST_SQUARE = 0.45  # cosine of its angle from the vessel's normal
# The least depth below its lower rim, as a share of the light; and that for each DD of width.
FAINTEST, FAINTEST_PER_WIDTH = 0.02, 0.6
SURROUNDINGS = 9  # lengths of the line, within which other vessels tell the blur
RIDGES, RIDGE_WIDTH = 80, 6  # how many are tried, and the pixels across one in the search
BLUR_PER_WIDTH = 0.12
ANY_OPTICS = np.array([0.5, 0.2, 0.1])  # spreads of the log blur, the roundness and the streak
OTHER_FLANK = 2.0  # widths of one flank


@dataclass(frozen=True)
class Calibre:
    """Lengths are in pixels, and points are (row, column)."""

    width: float  # full width at half depth, without the blur or the central reflex
    edges: Line
    drawn_length: float
    blur: float  # the standard deviation that was taken out
    positions: Array  # along the normal, from the vessel's centre
    profile: Array  # green level at each position
    fitted: Array  # the fitted profile, with any neighbouring vessel


def measure_calibre(
    image: ArrayLike,
    start: ArrayLike,
    end: ArrayLike,
    *,
    optics: Optics | None = None,
    disc_diameter: float | None = None,
) -> Calibre:
    """Measure the vessel that a rough line crosses, as it would be without the photograph's blur.

    Parameters
    ----------
    image : (height, width) or (height, width, 3 or 4) array
    start, end : the line's ends, each (row, column)
    optics : the photograph's blur, if it is known; else it is estimated from the vessels nearby
    disc_diameter : in pixels, if it is known; it tells what is too wide to be a vessel

    Raises
    ------
    VesselError
        If the line leaves the photograph, or is not across one vessel.
    """
    pixels = np.asarray(image)
    shape = plane_size(pixels.shape)
    line = as_line((start, end))
    check_inside(line, shape)
    ends = np.array(line)
    length = float(np.linalg.norm(ends[1] - ends[0]))
    if length < 2:
        raise VesselError(NO_VESSEL)
    if disc_diameter and length > LONGEST_LINE * disc_diameter:
        raise VesselError(TOO_LONG)
    reach = SURROUNDINGS * length + 20
    window = window_around(ends.min(0) - reach, ends.max(0) + reach, shape)
    origin = np.array([part.start for part in window])
    green = green_plane(pixels, window)
    centre, normal, width = _settle(green, ends - origin, length)
    start_from = Optics.usual(BLUR_PER_WIDTH * width)
    optics = optics or estimate_optics(_ridges(green, centre, normal, width), start_from)
    profiles = _profile(green, centre, normal, width, ends - origin)
    fit = optics.fit(profiles)
    centre = centre + fit.offset[0] * normal
    if fit.misfit[0] > 0.25 or not _continues(green, centre, normal, width, fit.depth[0]):
        raise VesselError(NO_VESSEL)
    if abs((centre + origin - ends.mean(0)) @ normal) > length / 2:
        raise VesselError(NO_VESSEL)
    width = float(fit.width[0])
    _check_fits_the_line(ends[1] - ends[0], normal, width, disc_diameter)
    faintest = max(FAINTEST, FAINTEST_PER_WIDTH * width / (disc_diameter or np.inf))
    if _contrast(green, centre, normal, np.hypot(width, 2 * optics.blur)) < faintest:
        raise VesselError(NO_VESSEL)
    return Calibre(
        width=width,
        edges=as_line(origin + centre + np.outer([-0.5, 0.5], normal * width)),
        drawn_length=length,
        blur=optics.blur,
        positions=profiles.positions[0] - fit.offset[0],
        profile=profiles.levels[0],
        fitted=fit.fitted[0],
    )


def _check_fits_the_line(
    span: Array, normal: Array, width: float, disc_diameter: float | None
) -> None:
    """Some valley lies under almost any line, but seldom one of its own size and direction."""
    length = np.linalg.norm(span)
    too_wide = disc_diameter and width > WIDEST_VESSEL * disc_diameter
    if too_wide or abs(span @ normal) < LEAST_SQUARE * length:
        raise VesselError(NO_VESSEL)
    if length > MOST_WIDTHS * width:
        raise VesselError(TOO_LONG)


def _profile(green: Plane, centre: Array, normal: Array, width: float, ends: Array) -> Profiles:
    """A dip close by that the line also crosses is this vessel's other flank, and no neighbour."""
    one = Profiles.straight(green, centre[None], normal[None], np.array([width]), _margin(width))
    low, high = np.sort((ends - centre) @ normal)
    crossed = (one.positions > low - 0.2 * width) & (one.positions < high + 0.2 * width)
    return replace(one, occupied=~crossed | (np.abs(one.positions) > OTHER_FLANK * width))


def _margin(width: float) -> float:
    return 0.5 * width + 3


def _settle(green: Plane, ends: Array, length: float) -> tuple[Array, Array, float]:
    """Centre, normal and width as photographed. A valley may be two vessels, so try a half too."""
    valley = centre, normal, width = _find_vessel(green, ends, length)
    middle = centre + normal * ((ends.mean(0) - centre) @ normal)
    guesses = [valley]
    if not 0.55 * length < width < 0.75 * length:
        guesses += [(middle, normal, share * length) for share in (0.5, 0.75, 1)]
    settled = []
    for centre, normal, width in guesses:
        for _ in range(3):
            normal = _normal_along(green, centre + np.outer([-0.5, 0.5], normal * width), width)
            usual = np.array(
                [np.log(BLUR_PER_WIDTH * width), USUAL_ROUNDNESS, np.mean(USUAL_STREAKS)]
            )
            fit = fit_profiles(_profile(green, centre, normal, width, ends), usual, ANY_OPTICS)
            centre = centre + fit.offset[0] * normal
            width = max(2.5, float(np.hypot(fit.width[0], np.exp(fit.optics[0, 0]))))
        ill_sized = max(0, width / length - 1, 1 - 3 * width / length)
        astray = abs((centre - middle) @ normal) / length + ill_sized
        stops = not _continues(green, centre, normal, width, fit.depth[0])
        settled.append(((stops, np.log(fit.misfit[0] + 0.01) + 2 * astray), centre, normal, width))
    return min(settled, key=lambda guess: guess[0])[1:]


def _ridges(green: Plane, centre: Array, normal: Array, width: float) -> Profiles:
    """Profiles of this vessel, and of the plainest dark ridges of about its width nearby."""
    frame = Frame.whole(green.shape, scaled_shape(green.shape, min(1, RIDGE_WIDTH / width)))
    size = width / frame.step.mean()
    smooth = cv2.GaussianBlur(frame.image(green), (0, 0), 0.4 * size)
    down, across = np.gradient(smooth)
    (down_down, down_across), across_across = np.gradient(down), np.gradient(across, axis=1)
    bend = (down_down - across_across) + 2j * down_across
    strength = np.minimum(np.abs(bend), down_down + across_across)  # both are high only on a ridge
    strength -= np.hypot(down, across) / size  # and an edge has a slope
    places = peak_local_max(
        strength,
        round(size),
        threshold_rel=0.25,
        exclude_border=round(2.5 * size),
        num_peaks=RIDGES,
    )
    turns = np.angle(bend[places[:, 0], places[:, 1]]) / 2
    centres = np.vstack([centre, frame.to_photograph(places)])
    normals = np.vstack([normal, np.column_stack([np.cos(turns), np.sin(turns)])])
    return Profiles.straight(green, centres, normals, np.full(len(centres), width), _margin(width))


def _find_vessel(green: Plane, ends: Array, length: float) -> tuple[Array, Array, float]:
    """Centre, normal and rough width of the dark valley that the line most plainly crosses."""
    direction = (ends[1] - ends[0]) / length
    normal = _normal_along(green, ends, max(5, min(length / 4, 14)))
    if abs(normal @ direction) < 0.4:
        normal = direction
    tangent = turned(normal)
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
    if abs(middle) > length / 2:  # the line crosses only the smaller of two touching vessels
        return ends.mean(0), normal, float(length * abs(normal @ direction))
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
    low, high, _ = _rims(
        green, centre, normal, width, np.outer([-1, 1], np.linspace(0.65, 1.15, 9))
    )
    # A touching neighbour may hide one rim, or be darker still.
    return bool((high > 0.5 * depth).all() and (low > -0.4 * depth).all())


def _contrast(green: Plane, centre: Array, normal: Array, width: float) -> float:
    """The valley's usual depth below its lower rim, over the light. A slope or an edge has none."""
    stretches = np.add.outer(np.arange(-2, 3), np.linspace(-0.5, 0.5, 9))
    low, _, light = _rims(green, centre, normal, width, stretches, margin=width)
    return float(np.median(low / np.maximum(light, 1e-9)))


def _rims(
    green: Plane, centre: Array, normal: Array, width: float, along: Array, margin: float = 0
) -> tuple[Array, Array, Array]:
    """The lower and the higher rim over the floor, and the light, on stretches given in widths."""
    points = centre + along[..., None] * max(width, 6) * turned(normal)
    profiles = Profiles.along(
        green, points, np.broadcast_to(normal, points.shape), np.full(len(along), width), margin
    )
    across, levels = profiles.positions[0] / width, profiles.levels
    valley = levels[:, np.abs(across) < 0.35].min(axis=1)
    left, right = (levels[:, side * across > 0.35].max(axis=1) - valley for side in (-1, 1))
    return np.minimum(left, right), np.maximum(left, right), levels.max(axis=1)
