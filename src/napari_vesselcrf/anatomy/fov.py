"""Find the field of view: the part of the picture that shows the retina."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.anatomy.aperture import Aperture, check_one_round_field, find_aperture
from napari_vesselcrf.anatomy.page import photograph_window
from napari_vesselcrf.core.arrays import Array, Mask, Rgb, Shape, Window, disk, hull, window_around
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.io.pixels import MIN_SIDE, as_mask

SEARCH_SIDE = 600


class _Outline(NamedTuple):
    corners: Array  # (x, y)
    sharp_edge: Array  # points of every large region, where it ends and does not fade
    is_round: bool


def find_fov(image: Rgb) -> Mask:
    """The convex region that differs from the surround; everything if there is no surround.

    Raises
    ------
    VesselError
        If the picture is blank, stretched, or holds more than one field.
    """
    frame, small = _searched(image, np.s_[0 : image.shape[0], 0 : image.shape[1]])
    if np.ptp(small.reshape(-1, 3)[::7], axis=0).max() < 4:
        raise VesselError("The image is blank.")
    outline = _outline(small)
    fills_picture = (
        outline and outline.is_round and np.ptp(outline.corners, axis=0).max() > SEARCH_SIDE / 2
    )
    if (
        not fills_picture
        and (box := photograph_window(small))
        and small[box].size < 0.9 * small.size
    ):
        low, high = (
            frame.to_photograph(np.array([getattr(s, end) for s in box]) - 0.5)
            for end in ("start", "stop")
        )
        inner_frame, inner = _searched(image, window_around(low + 0.5, high - 1.5, image.shape))
        inner_outline = _outline(inner)
        if (inner_outline and inner_outline.is_round) or (
            outline is None and _is_flat_around(small, box)
        ):
            frame, outline = inner_frame, inner_outline
    fov = np.zeros(image.shape[:2], np.uint8)
    if outline is None:
        fov[frame.window] = 1
        return fov.view(bool)
    check_one_round_field(outline.sharp_edge)
    # An outline on the frame must still reach it after enlarging.
    corners = outline.corners[:, ::-1]
    corners = corners + (corners == np.subtract(frame.shape, 1)) * 0.5 - (corners == 0) * 0.5
    cv2.fillConvexPoly(
        fov, np.round(frame.to_photograph(corners)[:, ::-1] * 16).astype(np.int32), 1, shift=4
    )
    return fov.view(bool)


def _searched(image: Rgb, window: Window) -> tuple[Frame, Rgb]:
    frame = Frame.of(image.shape, window, SEARCH_SIDE / max(image[window].shape[:2]))
    return frame, cv2.medianBlur(frame.image(image), 3)


def _is_flat_around(small: Rgb, box: Window) -> bool:
    flat = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) == 0
    return bool((flat.sum() - flat[box].sum()) > 0.6 * (flat.size - flat[box].size))


def checked_fov(fov: ArrayLike, shape: Shape) -> Mask:
    """A given field of view as a mask; raises ``VesselError`` if it cannot be one."""
    mask = as_mask(fov, shape, "field of view")
    if mask.sum() < max(MIN_SIDE**2 / 2, 0.001 * mask.size):
        raise VesselError("The field of view is empty, or too small to segment.")
    return mask


def fov_width(fov: Mask) -> int:
    """The longer side of the field, which cameras do not cut off."""
    return max(cv2.boundingRect(fov.view(np.uint8))[2:])


def _outline(small: Rgb) -> _Outline | None:
    """None where the picture has no surround."""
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
    lit = difference > max(3 + 3 * noise, 0.04 * bright)
    rough = _largest_region(lit)
    if rough is None:
        return None
    # The edge lies at a share of the brightness just inside it, where glare cannot move it.
    nearby = cv2.dilate(cv2.blur(difference, (5, 5)), np.ones((21, 21), np.uint8))
    field = _largest_region(rough.view(bool) & (difference > 0.36 * nearby))
    if field is None:
        return None
    field = cv2.fillConvexPoly(field * 0, hull(_without_notch(field)), (1,))
    step = cv2.morphologyEx(difference, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) / bright
    edge = _sharp_edge(field, step)
    aperture = find_aperture(edge)
    aperture = aperture if aperture and len(aperture.support) > len(edge) / 4 else None
    whole = _with_dim_sides(field, step, aperture) if aperture else field
    every_field = cv2.morphologyEx(
        (lit & (difference > 0.36 * nearby)).view(np.uint8), cv2.MORPH_OPEN, disk(2)
    )
    corners = hull(whole)[:, 0].astype(float)
    is_round = aperture and aperture.reach(corners).max() < 1.1
    return _Outline(corners, _sharp_edge(every_field, step), bool(is_round))


def _sharp_edge(regions: Array, step: Array) -> Array:
    """Every fourth point of the large outlines, where they are steep and off the frame."""
    contours, _ = cv2.findContours(regions, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    largest = max(map(cv2.contourArea, contours))
    edge = np.concatenate([c for c in contours if cv2.contourArea(c) >= 0.3 * largest])[:, 0]
    edge = edge[((edge > 0) & (edge < np.subtract(regions.shape[::-1], 1))).all(axis=1)]
    heights = step[edge[:, 1], edge[:, 0]]
    return (edge[heights >= min(np.median(heights), 0.3)] if len(edge) else edge)[::4].astype(float)


def _with_dim_sides(field: Array, step: Array, found: Aperture) -> Array:
    """Complete the aperture's circle wherever the field fades away instead of ending."""
    aperture = cv2.ellipse(field * 0, (found.centre, 2 * found.radii, 0), 1, cv2.FILLED)
    aperture[~field.any(axis=1)] = 0  # cameras cut the circle off at the top and bottom
    count, gaps = cv2.connectedComponents(aperture & ~cv2.dilate(field, disk(1)))
    shore = cv2.dilate(field, disk(3)).view(bool) & (gaps > 0)
    fades = np.bincount(gaps[shore], (step[shore] < 0.25) - 0.5, count) > 0
    fades &= np.bincount(gaps.ravel()) > 0.005 * field.sum()  # less is only an imperfect circle
    return field | fades[gaps]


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
