"""Give every pixel of the mask the class of its vessel."""

from collections.abc import Iterator

import cv2
import numpy as np

from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array, continue_outward
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.retina import Retina
from napari_vesselcrf.morphometry.tracing import SKELETON_DISC

CLASS_LABELS: dict[VesselClass, int] = {"artery": 1, "vein": 2, "excluded": 4}
CROSSING = CLASS_LABELS["artery"] | CLASS_LABELS["vein"]


def pieces(retina: Retina) -> Iterator[tuple[VesselClass, Array, float]]:
    """Class, points and mask width of each segment, run on to the next and back to its stem."""
    vessels = retina.trees.vessels
    for vessel in vessels:
        start = 0
        for segment in (retina.graph.segments[index] for index in vessel.segments):
            points = vessel.points[start : start + len(segment.points) + 1]
            if start == 0 and vessel.parent is not None:
                stem = vessels[vessel.parent].points
                points = np.vstack([stem[np.abs(stem - points[0]).sum(axis=1).argmin()], points])
            yield vessel.kind, points, segment.mask_width
            start += len(segment.points)


def class_labels(retina: Retina) -> Array:
    """``CLASS_LABELS`` or ``CROSSING`` on the mask and 0 elsewhere, at the photograph's size."""
    frame = Frame.around(retina.fov, min(1, SKELETON_DISC / retina.disc_diameter))
    planes = {kind: np.zeros(frame.shape, np.uint8) for kind in CLASS_LABELS}
    for kind, points, width in pieces(retina):
        thickness = width / frame.step.mean() - 1
        curves.draw(planes[kind], frame.to_working(points), CLASS_LABELS[kind], thickness)
    drawn = planes["artery"] | planes["vein"]
    drawn[drawn == 0] = planes["excluded"][drawn == 0]
    spread = np.zeros_like(drawn)
    if (single := (drawn > 0) & (drawn != CROSSING)).any():
        spread = np.where(drawn > 0, drawn, continue_outward(drawn, single))
    labels = np.zeros(retina.mask.shape, np.uint8)
    size = labels[frame.window].shape[::-1]
    labels[frame.window] = cv2.resize(spread, size, interpolation=cv2.INTER_NEAREST_EXACT)
    labels *= retina.mask
    return labels
