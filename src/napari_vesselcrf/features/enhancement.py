"""Vessel enhancement by background removal and h-maxima, after Saleh and Eswaran 2012."""

import cv2
import numpy as np
from skimage.morphology import reconstruction

from napari_vesselcrf.core.arrays import Plane
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.features.picture import Picture

LABELS = ("Vessel enhancement",)
HEIGHT = 4  # grey levels; lower peaks are noise


def compute(picture: Picture, parameters: Parameters) -> list[Plane]:
    """The bright ridges with their peaks cut off, by reconstruction."""
    bright = np.maximum(cv2.GaussianBlur(picture.above_ground, (0, 0), 1), 0)
    return [reconstruction(bright - HEIGHT, bright).astype(np.float32)]
