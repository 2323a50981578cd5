"""Turn a rough stroke into evidence, and let the CRF settle the pixels around it."""

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, dilate, sample, window_around
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.model.contrast import local_contrast
from napari_vesselcrf.model.roles import Unary
from napari_vesselcrf.model.view import View
from napari_vesselcrf.morphometry.bundle import Bundle
from napari_vesselcrf.morphometry.regions import in_view
from napari_vesselcrf.morphometry.tracing import SKELETON_DISC
from napari_vesselcrf.review.corrections import Corrections

# Lengths are in pixels at ``SKELETON_DISC``.
SLACK = 9  # how far a stroke may be from what it means
CONTEXT = 56
FARTHEST = 176  # that a vessel is followed past each end of a stroke
STRIDE, STRIDE_SLACK = 12, 4
FAINT, RIDGE = 0.45, 0.1  # in the unary, from its background at 0 to its threshold at 1
UNARY_WEIGHT = 4.0  # log-odds for each such unit
STRONGEST, ON_THE_PATH = 6, 8  # log-odds; the path itself outweighs all else
RADIUS_PER_DEPTH = 3.0  # four in five labelled vessels are no wider
CRF = Crf(weight=1.5, theta_p=3, theta_f=0.25, iterations=5)


def stroke_corrections(
    image: Rgb,
    fov: Mask,
    vessels: Mask,
    disc_diameter: float,
    stroke: Array,
    *,
    is_vessel: bool,
    belief: tuple[View, Unary] | None = None,
) -> Corrections:
    """What a stroke of (row, column) points decides, along a vessel or along a false one.

    With the ``belief`` that the mask came from, a vessel is followed past the stroke's ends for as
    long as the model sees a trace of it.
    """
    if not in_view(stroke, fov).any():
        raise VesselError("That stroke is outside the field of view.")
    scale = SKELETON_DISC / disc_diameter
    reach = (CONTEXT + (FARTHEST if belief and is_vessel else 0)) / scale
    window = window_around(stroke.min(0) - reach, stroke.max(0) + reach, fov.shape)
    frame = Frame.of(fov.shape, window, scale)
    path = _smoothed(curves.evenly_spaced(frame.to_working(stroke), 1.5), 3)
    view = View.of(image, fov, frame)
    darkness = cv2.GaussianBlur(-local_contrast(view)[1], (0, 0), 0.8)
    covered = frame.image(vessels * np.uint8(255)) / np.float32(255)
    if is_vessel:
        trace = _trace(*belief, frame) * view.fov if belief else np.zeros_like(darkness)
        evidence = _for_a_vessel(path, darkness, trace, covered)
    else:
        evidence = _against_a_vessel(path, covered)
    log_odds = CRF.solve(evidence.astype(np.float32), darkness)

    size = fov[window].shape[::-1]
    chosen = (cv2.resize(log_odds, size, interpolation=cv2.INTER_LINEAR) > 0) & fov[window]
    nothing = np.zeros_like(chosen)
    if is_vessel:
        return Corrections.within(window, fov.shape, chosen, nothing)
    # The margin holds the correction when another model draws the same thing a little wider.
    chosen |= dilate(chosen, max(1, round(1.5 / scale))) & ~vessels[window]
    return Corrections.within(window, fov.shape, nothing, chosen)


def _for_a_vessel(path: Array, darkness: Plane, trace: Plane, covered: Plane) -> Array:
    """Log-odds that each pixel is part of the vessel that a path follows."""
    path = _snap(path, cv2.GaussianBlur(darkness, (0, 0), 1.2) + trace, SLACK)
    path = _followed(_followed(path, trace, covered)[::-1], trace, covered)
    inside = _depth_inside(path, _half_widths(path, darkness), darkness.shape)
    edge = np.abs(inside) < 0.75  # the stroke sets the width, and the unary the outline
    outline = UNARY_WEIGHT * (trace - np.median(trace[edge])) if edge.any() else 0
    evidence = np.clip(3 * inside + np.clip(outline, -1, 1), -STRONGEST, STRONGEST)
    return evidence + ON_THE_PATH * (curves.distance_to(path, darkness.shape) < 0.5)


def _against_a_vessel(path: Array, covered: Plane) -> Array:
    """Log-odds that each pixel is part of the stretch of mask that a path follows."""
    path = _snap(path, cv2.GaussianBlur(covered, (0, 0), 1), SLACK)
    depth = cv2.distanceTransform((covered > 0.3).view(np.uint8), cv2.DIST_L2, 5)
    radius = sample(cv2.dilate(depth, np.ones((5, 5), np.uint8)), path[None])[0] + 2
    evidence = np.clip(2 * _depth_inside(path, radius, covered.shape), -STRONGEST, STRONGEST)
    return evidence + ON_THE_PATH * (curves.distance_to(path, covered.shape) < 1.5)


def _smoothed(path: Array, sigma: float) -> Array:
    return Bundle.of([path]).smoothed(sigma).points


def _trace(view: View, unary: Unary, frame: Frame) -> Plane:
    """The unary on one scale for any model: 0 at its usual background, and 1 at its threshold."""
    background = min(float(np.median(unary.score[::8, ::8][view.fov[::8, ::8]])), -0.1)
    return np.minimum(1 - frame.carried(unary.score, view.frame) / background, 1.5)


def _followed(path: Array, trace: Plane, covered: Plane) -> Array:
    """The path run on along a ridge of ``trace``, until that fades or joins the mask."""
    for _ in range(FARTHEST // STRIDE):
        heading = path[-1] - path[-STRIDE:][0]
        if not heading.any() or sample(covered, path[None, -1:]) > 0.5:
            break
        steps = np.arange(1.5, 2 * STRIDE, 1.5)[:, None] * heading / np.linalg.norm(heading)
        # It looks twice as far as it goes, so that one faint spot does not stop it.
        ahead = _snap(path[-1] + steps, trace, STRIDE_SLACK)
        across = curves.normals(ahead)[:, None] * [[-STRIDE_SLACK], [0], [STRIDE_SLACK]]
        left, middle, right = np.median(sample(trace, ahead[:, None] + across), axis=0)
        if middle < FAINT or middle - (left + right) / 2 < RIDGE:
            break
        path = np.concatenate([path, ahead[: len(ahead) // 2]])
    return _smoothed(curves.evenly_spaced(path, 1.5), 2)


def _snap(path: Array, attraction: Plane, slack: int) -> Array:
    """The smooth path near ``path`` that gathers most attraction, by dynamic programming."""
    offsets, normals = np.arange(-slack, slack + 1), curves.normals(path)
    gain = sample(attraction, path[:, None] + offsets[:, None] * normals[:, None])
    typical = max(float(np.percentile(gain.max(axis=1) - gain.min(axis=1), 60)), 1e-3)
    # Capped, so that a strong neighbour does not draw the path off a faint vessel.
    gain = np.minimum(gain / typical, 1.5) - 0.4 * (offsets / slack) ** 2
    bend = 0.2 * (offsets[:, None] - offsets) ** 2
    total, came_from = gain[0], []
    for row in gain[1:]:
        options = total - bend
        came_from.append(options.argmax(axis=1))
        total = options.max(axis=1) + row
    chosen = [int(total.argmax())]
    for choices in reversed(came_from):
        chosen.append(choices[chosen[-1]])
    return _smoothed(path + offsets[chosen[::-1], None] * normals, 2)


def _half_widths(path: Array, darkness: Plane) -> Array:
    """Half the width at half depth, steadied along the path."""
    offsets = np.arange(-12, 12.1, 0.25)
    profiles = sample(darkness, path[:, None] + offsets[:, None] * curves.normals(path)[:, None])
    profiles = ndimage.uniform_filter1d(profiles, 13, axis=0)
    peak = profiles[:, np.abs(offsets) <= 2].max(axis=1)
    ground = np.percentile(profiles, 15, axis=1)
    dark, middle = profiles > (peak + ground)[:, None] / 2, len(offsets) // 2
    sides = (dark[:, middle:], dark[:, middle - 1 :: -1])
    radius = sum(side.cumprod(axis=1).sum(axis=1) for side in sides) * 0.25 / 2
    # A faint vessel is a thin one, though the retina's texture makes its profile look wide.
    radius = np.minimum(radius, RADIUS_PER_DEPTH * np.minimum(peak, peak - ground))
    return np.clip(ndimage.median_filter(radius, 21, mode="reflect"), 1, 9)


def _depth_inside(path: Array, radius: Array, shape: tuple[int, ...]) -> Plane:
    """How far each pixel lies inside the tube of ``radius`` around the path; negative outside."""
    near = curves.distance_to(path, shape) < radius.max() + 4
    dense = curves.evenly_spaced(path, 0.5)
    distance, nearest = KDTree(dense).query(np.argwhere(near))
    inside = np.full(shape, -9, np.float32)
    inside[near] = radius[nearest * len(radius) // len(dense)] - distance
    return inside
