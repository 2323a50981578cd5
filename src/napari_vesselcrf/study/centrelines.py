"""A photograph's centrelines as a cloud of directed points, which is all that aligning needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from napari_vesselcrf.core.arrays import Array, Mask, Plane, sample
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.regions import in_view

WORKING_DISC = 72  # pixels
STEP = 1.1 / WORKING_DISC  # DD between neighbouring points, on average over directions
LEAST_COHERENCE = 0.5  # below it a point is on a junction, and has no one direction
_ACROSS = np.linspace(-1, 1, 11)


@dataclass(frozen=True, eq=False)
class Centrelines:
    """Points are (row, column) in the photograph."""

    points: Array
    normals: Array
    fov: Mask
    disc_diameter: float
    frame: Frame
    coverage: Plane  # the share of each working pixel that is vessel

    @classmethod
    def of(cls, vessels: Mask, fov: Mask, disc_diameter: float) -> Self:
        """From a vessel mask. The disc's diameter only sets the scale, and may be 30% out."""
        frame = Frame.around(fov, WORKING_DISC / disc_diameter)
        coverage = frame.image(vessels * np.uint8(255)) / np.float32(255)
        smooth = cv2.GaussianBlur(coverage, (0, 0), 0.8)
        mask = smooth > 0.22
        where = np.nonzero(skeletonize(mask))
        across, down = (cv2.Sobel(smooth, -1, *order) for order in ((1, 0), (0, 1)))
        rows, columns, both = (
            cv2.GaussianBlur(product, (0, 0), 2.2)[where].astype(float)
            for product in (down * down, across * across, down * across)
        )
        twice = (rows - columns + 2j * both) / (rows + columns + 1e-9)
        normals = np.column_stack([np.cos(np.angle(twice) / 2), np.sin(np.angle(twice) / 2)])
        points = np.column_stack(where).astype(float)
        if len(points):  # thinning is only good to a pixel; the mask's centroid is better
            radii = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)[where]
            offsets = (radii[:, None] + 1) * _ACROSS
            weights = sample(smooth, points[:, None] + offsets[..., None] * normals[:, None])
            points += normals * ((weights * offsets).sum(1) / weights.sum(1))[:, None]
        plain = np.abs(twice) > LEAST_COHERENCE
        points = frame.to_photograph(points[plain])
        return cls(points, normals[plain], fov, disc_diameter, frame, coverage)

    @cached_property
    def tree(self) -> KDTree:
        """For finding the nearest point."""
        return KDTree(self.points)

    def shows(self, points: Array) -> Array:
        """Whether each of (n, 2) points is in the field of view."""
        return in_view(points, self.fov)
