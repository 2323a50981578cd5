"""A mask's centrelines, cut into ordered paths between junctions."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from napari_vesselcrf.core.arrays import Array, Mask, Plane, dilate

PINHOLE = 24  # pixels; a smaller hole is a flaw in one vessel, not a gap between two


@dataclass(frozen=True, eq=False)
class Path:
    pixels: Array  # (n, 2) in order
    junctions: tuple[int, int]  # at the first and the last pixel; 0 at a free end


def trace(mask: Mask) -> tuple[list[Path], Plane]:
    """The paths, and each pixel's distance to the background."""
    solid = _without_pinholes(mask)
    radius = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, 5)
    skeleton = skeletonize(solid)
    for path in _paths(skeleton, radius):
        # A bump on a vessel's edge grows a spur, which would cut the vessel in two.
        if (
            path.junctions.count(0) == 1
            and len(path.pixels) < radius[tuple(path.pixels.T)].max() + 4
        ):
            skeleton[tuple(path.pixels.T)] = False
    return _paths(skeletonize(skeleton), radius), radius


def _without_pinholes(mask: Mask) -> Mask:
    solid = mask.astype(np.uint8)
    contours, hierarchy = cv2.findContours(solid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [c for i, c in enumerate(contours) if hierarchy[0, i, 3] >= 0]
    small = [hole for hole in holes if cv2.contourArea(hole) < PINHOLE]
    return cv2.drawContours(solid, small, -1, (1,), cv2.FILLED).view(bool)


def _neighbours(mask: Mask) -> Array:
    return cv2.boxFilter(
        mask.view(np.uint8), -1, (3, 3), None, (-1, -1), False, cv2.BORDER_CONSTANT
    )


def _paths(skeleton: Mask, radius: Plane) -> list[Path]:
    forks = skeleton & (_neighbours(skeleton) > 3)
    branches = skeleton & ~forks
    tips = _neighbours(branches) == 2
    # Following the border of a thin line walks to its far end and back.
    contours, hierarchy = cv2.findContours(
        branches.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE
    )
    lines = []
    for index, contour in enumerate(contours):
        if hierarchy[0, index, 3] < 0:
            pixels = contour[:, 0, ::-1]
            ends = np.flatnonzero(tips[pixels[:, 0], pixels[:, 1]])
            lines.append(pixels[ends[0] : ends[1] + 1] if len(ends) == 2 else pixels)
    # A crossing thins to two forks and a short bridge, which together are one junction.
    hubs, kept = dilate(forks, 1), []
    for line in lines:
        first, last = tuple(line[0]), tuple(line[-1])
        bridge = len(line) < 1.5 * (radius[first] + radius[last])
        if bridge and _touches(forks, first) and _touches(forks, last):
            hubs[line[:, 0], line[:, 1]] = True
        else:
            kept.append(line)
    hub_of = cv2.connectedComponents(hubs.view(np.uint8))[1]

    def junction(row: int, column: int) -> int:
        return int(hub_of[_around(row, column)].max()) if _touches(forks, (row, column)) else 0

    return [Path(line, (junction(*line[0]), junction(*line[-1]))) for line in kept]


def _around(row: int, column: int) -> tuple[slice, slice]:
    return slice(max(row - 1, 0), row + 2), slice(max(column - 1, 0), column + 2)


def _touches(mask: Mask, pixel: tuple[int, ...]) -> bool:
    return bool(mask[_around(*pixel)].any())
