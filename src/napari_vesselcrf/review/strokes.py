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
from napari_vesselcrf.model.view import View
from napari_vesselcrf.morphometry.graph import SKELETON_DISC
from napari_vesselcrf.review.corrections import Corrections

# Lengths are in pixels at ``SKELETON_DISC``.
SLACK = 9  # how far a stroke may be from what it means
CONTEXT = 56
CRF = Crf(weight=1.5, theta_p=3, theta_f=0.25, iterations=5)


def stroke_corrections(
    image: Rgb, fov: Mask, vessels: Mask, disc_diameter: float, stroke: Array, *, is_vessel: bool
) -> Corrections:
    """What a stroke of (row, column) points decides, along a vessel or along a false one."""
    scale = SKELETON_DISC / disc_diameter
    window = window_around(
        stroke.min(0) - CONTEXT / scale, stroke.max(0) + CONTEXT / scale, fov.shape
    )
    if not fov[window].any():
        raise VesselError("That stroke is outside the field of view.")
    frame = Frame.of(fov.shape, window, scale)
    path = curves.smoothed(curves.evenly_spaced(frame.to_working(stroke), 1.5), 3)
    darkness = cv2.GaussianBlur(-local_contrast(View.of(image, fov, frame))[1], (0, 0), 0.8)
    covered = frame.image(vessels * np.uint8(255)) / np.float32(255)

    if is_vessel:
        path = _snap(path, cv2.GaussianBlur(darkness, (0, 0), 1.2))
        radius = _half_widths(path, darkness)
    else:
        path = _snap(path, cv2.GaussianBlur(covered, (0, 0), 1))
        depth = cv2.distanceTransform((covered > 0.3).view(np.uint8), cv2.DIST_L2, 5)
        radius = sample(cv2.dilate(depth, np.ones((5, 5), np.uint8)), path[None])[0] + 2
    inside = _depth_inside(path, radius, frame.shape)
    if is_vessel:
        evidence = np.clip(3 * inside, -6, 6)
    else:
        evidence = np.clip(2 * inside, -6, 6) + 8 * (curves.distance_to(path, frame.shape) < 1.5)
    log_odds = CRF.solve(evidence.astype(np.float32), darkness)
    size = fov[window].shape[::-1]
    chosen = (cv2.resize(log_odds, size, interpolation=cv2.INTER_LINEAR) > 0) & fov[window]
    nothing = np.zeros_like(chosen)
    if is_vessel:
        return Corrections.within(window, fov.shape, chosen, nothing)
    # The margin holds the correction when another model draws the same thing a little wider.
    chosen |= dilate(chosen, max(1, round(1.5 / scale))) & ~vessels[window]
    return Corrections.within(window, fov.shape, nothing, chosen)


def _snap(path: Array, attraction: Plane) -> Array:
    """The smooth path near ``path`` that gathers most attraction, by dynamic programming."""
    offsets, normals = np.arange(-SLACK, SLACK + 1), curves.normals(path)
    gain = sample(attraction, path[:, None] + offsets[:, None] * normals[:, None])
    typical = max(float(np.percentile(gain.max(axis=1) - gain.min(axis=1), 60)), 1e-3)
    # Capped, so that a strong neighbour does not draw the path off a faint vessel.
    gain = np.minimum(gain / typical, 1.5) - 0.4 * (offsets / SLACK) ** 2
    bend = 0.2 * (offsets[:, None] - offsets) ** 2
    total, came_from = gain[0], []
    for row in gain[1:]:
        options = total - bend
        came_from.append(options.argmax(axis=1))
        total = options.max(axis=1) + row
    chosen = [int(total.argmax())]
    for choices in reversed(came_from):
        chosen.append(choices[chosen[-1]])
    return curves.smoothed(path + offsets[chosen[::-1], None] * normals, 2)


def _half_widths(path: Array, darkness: Plane) -> Array:
    """Half the width at half depth, steadied along the path."""
    offsets = np.arange(-12, 12.1, 0.25)
    profiles = sample(darkness, path[:, None] + offsets[:, None] * curves.normals(path)[:, None])
    profiles = ndimage.uniform_filter1d(profiles, 13, axis=0)
    peak = profiles[:, np.abs(offsets) <= 2].max(axis=1, keepdims=True)
    dark = profiles > (peak + np.percentile(profiles, 15, axis=1, keepdims=True)) / 2
    middle = len(offsets) // 2
    width = dark[:, middle:].cumprod(axis=1).sum(1) + dark[:, middle - 1 :: -1].cumprod(axis=1).sum(
        1
    )
    return np.clip(ndimage.median_filter(width, 21, mode="reflect") * 0.25 / 2, 1, 9)


def _depth_inside(path: Array, radius: Array, shape: tuple[int, ...]) -> Plane:
    """How far each pixel lies inside the tube of ``radius`` around the path; negative outside."""
    near = curves.distance_to(path, shape) < radius.max() + 4
    dense = curves.evenly_spaced(path, 0.5)
    distance, nearest = KDTree(dense).query(np.argwhere(near))
    inside = np.full(shape, -9, np.float32)
    inside[near] = radius[nearest * len(radius) // len(dense)] - distance
    return inside
