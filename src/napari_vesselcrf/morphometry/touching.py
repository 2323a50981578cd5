"""Part an artery from a vein where a mask has merged them side by side."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Mask, Plane, dilate, disk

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
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(seam.view(np.uint8))
    if count < 2:
        return mask
    radius = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
    widest = np.zeros(count)
    np.maximum.at(widest, labels[seam], 2 * radius[seam])
    long = np.hypot(boxes[:, 2], boxes[:, 3]) > SHORTEST_SEAM * widest + REACH
    seam[seam] = long[labels[seam]]
    return mask & ~seam
