"""Find the field of view: the part of the picture that shows the retina."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.core.arrays import Array, Mask, Rgb, Shape, disk, resize, scaled_shape
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import MIN_SIDE, as_mask

SEARCH_SIDE = 600


def find_fov(image: Rgb) -> Mask:
    """The convex region that differs from the surround; everything if there is no surround."""
    scale = SEARCH_SIDE / max(image.shape[:2])
    small = cv2.medianBlur(resize(image, scaled_shape(image.shape, scale)), 3)
    if np.ptp(small.reshape(-1, 3)[::7], axis=0).max() < 4:
        raise VesselError("The image is blank.")
    outline = _outline(small)
    if outline is None:
        return np.ones(image.shape[:2], bool)
    stretch = np.divide(image.shape[1::-1], small.shape[1::-1])
    # An outline on the frame must still reach it after enlarging.
    outline += (outline == np.subtract(small.shape[1::-1], 1)) * 0.5 - (outline == 0) * 0.5
    corners = np.round(((outline + 0.5) * stretch - 0.5) * 16).astype(np.int32)
    fov = np.zeros(image.shape[:2], np.uint8)
    cv2.fillConvexPoly(fov, corners, 1, shift=4)
    return fov.view(bool)


def checked_fov(fov: ArrayLike, shape: Shape) -> Mask:
    """A given field of view as a mask; raises ``VesselError`` if it cannot be one."""
    mask = as_mask(fov, shape, "field of view")
    if mask.sum() < max(MIN_SIDE**2 / 2, 0.001 * mask.size):
        raise VesselError("The field of view is empty, or too small to segment.")
    return mask


def fov_width(fov: Mask) -> int:
    """The longer side of the field, which cameras do not cut off."""
    return max(cv2.boundingRect(fov.view(np.uint8))[2:])


def _outline(small: Rgb) -> Array | None:
    """The field's corners as (x, y), or None where the picture has no surround."""
    side = max(4, min(small.shape[:2]) // 16)
    ends = (slice(2, side), slice(-side, -2))
    corners = np.stack([small[rows, columns].reshape(-1, 3) for rows in ends for columns in ends])
    surround = np.median(corners, axis=(0, 1))
    red, green, blue = cv2.split(cv2.absdiff(small, np.full_like(small, 0) + surround.astype("u1")))
    difference = np.maximum(np.maximum(red, green), blue).astype(np.float32)
    noise = float(np.median(np.abs(corners - surround).max(axis=2)))
    bright = float(np.percentile(difference[::4, ::4], 75))
    coloured = surround.max() > 80 and np.ptp(surround) > 30
    if coloured or noise > 0.15 * bright:
        return None
    rough = _largest_region(difference > max(3 + 3 * noise, 0.04 * bright))
    if rough is None:
        return None
    # The edge lies at a share of the brightness just inside it, where glare cannot move it.
    nearby = cv2.dilate(cv2.blur(difference, (5, 5)), np.ones((21, 21), np.uint8))
    field = _largest_region(rough.view(bool) & (difference > 0.36 * nearby))
    if field is None:
        return None
    field = cv2.fillConvexPoly(field * 0, _hull(_without_notch(field)), (1,))
    step = cv2.morphologyEx(difference, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) / bright
    return _hull(_with_dim_sides(field, step))[:, 0].astype(float)


def _hull(region: Array) -> Array:
    contours, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.convexHull(np.concatenate(contours))


def _with_dim_sides(field: Array, step: Array) -> Array:
    """Complete the aperture's circle wherever the field fades away instead of ending."""
    edge = cv2.findContours(field, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0]
    edge = edge[((edge > 0) & (edge < np.subtract(field.shape[::-1], 1))).all(axis=1)]
    heights = step[edge[:, 1], edge[:, 0]]
    edge = edge[heights >= min(np.median(heights), 0.3)] if len(edge) else edge
    circle = _best_circle(edge[::4].astype(float)) if len(edge) > 200 else None
    if circle is None:
        return field
    x, y, radius = np.round(circle * 16).astype(int).tolist()
    aperture = cv2.circle(field * 0, (x, y), radius, (1,), cv2.FILLED, shift=4)
    aperture[~field.any(axis=1)] = 0  # cameras cut the circle off at the top and bottom
    count, gaps = cv2.connectedComponents(aperture & ~cv2.dilate(field, disk(1)))
    shore = cv2.dilate(field, disk(3)).view(bool) & (gaps > 0)
    fades = np.bincount(gaps[shore], (step[shore] < 0.25) - 0.5, count) > 0
    fades &= np.bincount(gaps.ravel()) > 0.005 * field.sum()  # less is only an imperfect circle
    return field | fades[gaps]


def _best_circle(points: Array) -> Array | None:
    """The (x, y, radius) that most points lie on, from circles through spread triples."""
    count = len(points)
    starts, strides = np.arange(0, count, 4), np.array([count // 8, count // 5, count // 3])
    triples = (starts[:, None, None] + strides[:, None] * np.arange(3)).reshape(-1, 3) % count
    design = np.column_stack([2 * points, np.ones(count)])
    squares = (points**2).sum(axis=1)
    fits = (np.linalg.pinv(design[triples]) @ squares[triples, None])[..., 0]
    radii = np.sqrt(np.abs(fits[:, 2] + (fits[:, :2] ** 2).sum(axis=1)))
    on_circle = np.abs(np.linalg.norm(points - fits[:, None, :2], axis=2) - radii[:, None]) < 1.5
    best = on_circle.sum(axis=1).argmax()
    return np.append(fits[best, :2], radii[best]) if on_circle[best].mean() > 0.25 else None


def _without_notch(field: Array) -> Array:
    """Drop tabs and lettering that touch the field, which would stretch its hull."""
    coarse = cv2.resize(field, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_NEAREST)
    radius = max(1, round(0.5 * np.sqrt(coarse.sum() / np.pi)))
    core = cv2.morphologyEx(coarse, cv2.MORPH_OPEN, disk(radius))
    core = cv2.resize(cv2.dilate(core, disk(1)), field.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return field & core if core.any() else field


def _largest_region(mask: Mask) -> Array | None:
    """The largest solid region as uint8, holes filled."""
    opened = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disk(2))
    contours, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(contours, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < max(
        0.12 * mask.size, 0.6 * cv2.contourArea(cv2.convexHull(largest))
    ):
        return None
    return cv2.drawContours(np.zeros_like(opened), [largest], 0, (1,), cv2.FILLED)
