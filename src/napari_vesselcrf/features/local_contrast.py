"""Adaptive local contrast enhancement, after Sinthanayothin et al. 1999."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Plane, sigmoid
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.features.picture import Picture

LABELS = ("Local contrast",)


def compute(picture: Picture, parameters: Parameters) -> list[Plane]:
    """A sigmoid of each level's distance from its window's mean, in the window's deviations."""
    window = (2 * round(1.5 * parameters.line_window) + 1,) * 2
    levels = picture.levels.astype(np.float32)
    mean = cv2.blur(levels, window)
    variance = np.maximum(cv2.blur(levels**2, window) - mean**2, 1)
    return [sigmoid((levels - mean) / np.sqrt(variance))]
