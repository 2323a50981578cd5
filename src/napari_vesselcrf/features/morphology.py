"""Vessel enhancement by linear morphology and curvature (Zana and Klein 2001)."""

from functools import reduce

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Plane
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.threads import in_threads
from napari_vesselcrf.features.picture import Picture, line_offsets

LABELS = ("Morphology",)
SIGMA = 7 / 4


def compute(picture: Picture, parameters: Parameters) -> list[Plane]:
    """Zana and Klein's response, with lines of length l."""
    footprints = line_footprints(max(1, round((parameters.opening_length - 1) / 2)))

    def along_lines(plane: Array, operation: int) -> list[Array]:
        return in_threads(lambda line: cv2.morphologyEx(plane, operation, line), footprints)

    openings = along_lines(picture.levels, cv2.MORPH_OPEN)
    supremum = reduce(np.maximum, openings)
    top_hats = np.zeros(supremum.shape, np.float32)
    for opening in openings:
        top_hats += supremum - opening
    curvature = -cv2.Laplacian(cv2.GaussianBlur(top_hats, (0, 0), SIGMA), cv2.CV_32F)
    ridges = (curvature * 32).astype(np.int16)  # morphology is twice as fast on 16 bits
    ridges = reduce(np.maximum, along_lines(ridges, cv2.MORPH_OPEN))
    ridges = reduce(np.minimum, along_lines(ridges, cv2.MORPH_CLOSE))
    ridges = reduce(np.maximum, along_lines(ridges, cv2.MORPH_OPEN))
    return [ridges / np.float32(32)]


def line_footprints(reach: int) -> Array:
    """Structuring elements: a line of 2·reach + 1 pixels at each angle."""
    offsets = line_offsets(reach) + reach
    footprints = np.zeros((len(offsets), 2 * reach + 1, 2 * reach + 1), np.uint8)
    footprints[np.arange(len(offsets))[:, None], offsets[..., 0], offsets[..., 1]] = 1
    return footprints
