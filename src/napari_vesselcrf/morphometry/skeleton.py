"""A mask's centrelines, cut into ordered paths between junctions."""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from napari_vesselcrf.core.arrays import Array, Mask, Plane

PINHOLE = 24  # pixels; a smaller hole is a flaw in one vessel, not a gap between two


def trace(mask: Mask) -> tuple[list[Array], Plane]:
    """The paths, each (n, 2) pixels in order, and each pixel's distance to the background."""
    solid = _without_pinholes(mask)
    radius = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, 5)
    skeleton = skeletonize(solid)
    for path, forked_ends in _paths(skeleton):
        # A bump on a vessel's edge grows a spur, which would cut the vessel in two.
        if forked_ends == 1 and len(path) < radius[path[:, 0], path[:, 1]].max() + 4:
            skeleton[path[:, 0], path[:, 1]] = False
    # A crossing thins to two forks and a short bridge, which together are one junction.
    paths = [
        path
        for path, forked_ends in _paths(skeletonize(skeleton))
        if forked_ends < 2 or len(path) >= 1.5 * (radius[*path[0]] + radius[*path[-1]])
    ]
    return paths, radius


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


def _paths(skeleton: Mask) -> list[tuple[Array, int]]:
    """Each path, and how many of its ends touch a fork."""
    forks = skeleton & (_neighbours(skeleton) > 3)
    branches = skeleton & ~forks
    tips, beside_fork = _neighbours(branches) == 2, _neighbours(forks) > 0
    # Following the border of a thin line walks to its far end and back.
    contours, hierarchy = cv2.findContours(
        branches.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE
    )
    paths = []
    for index, contour in enumerate(contours):
        if hierarchy[0, index, 3] < 0:
            pixels = contour[:, 0, ::-1]
            ends = np.flatnonzero(tips[pixels[:, 0], pixels[:, 1]])
            path = pixels[ends[0] : ends[1] + 1] if len(ends) == 2 else pixels
            paths.append((path, int(beside_fork[*path[0]]) + int(beside_fork[*path[-1]])))
    return paths
