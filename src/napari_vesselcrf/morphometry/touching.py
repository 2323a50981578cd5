"""Part an artery from a vein where a mask has merged them side by side."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask, Plane, dilate, disk

# Lengths are in the graph's working pixels.
SURE = 1.0  # log-odds that each side must reach
REACH = 4  # how far from the seam each side is looked at
SHORTEST_SEAM = 1.4  # in widths of the mask; a shorter one runs across a vessel, not along it


def parted(mask: Mask, artery_score: Plane) -> Mask:
    """The mask less a thin line along every long seam between artery and vein."""
    arteries = mask & (artery_score > 0)
    seam = dilate(arteries, 1) & mask & ~arteries
    seam |= dilate(seam, 1) & arteries
    core = cv2.erode(mask.view(np.uint8), disk(1)).view(bool)
    for side in (artery_score > SURE, artery_score < -SURE):
        seam &= dilate(side & core, REACH)
    count, labels = cv2.connectedComponents(seam.view(np.uint8))
    if count < 2:
        return mask
    # Seams are few and thin, so they are measured on their own pixels and not on the whole plane.
    pixels = np.divmod(np.flatnonzero(seam), seam.shape[1])
    owners, radius = labels[pixels] - 1, cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)

    def greatest(values: Array) -> Array:
        most = np.full(count - 1, -np.inf)
        np.maximum.at(most, owners, values)
        return most

    length = np.hypot(*(greatest(axis) + greatest(-axis) + 1 for axis in pixels))
    seam[pixels] = (length > SHORTEST_SEAM * 2 * greatest(radius[pixels]) + REACH)[owners]
    return mask & ~seam
