"""Tell the left eye from the right by where the macula lies."""

import cv2
import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Mask, Rgb, erode
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.io.images import Eye

WORKING_DISC = 16


def which_eye(image: Rgb, fov: Mask, vessels: Mask, disc: Disc) -> Eye | None:
    """The macula is a dark spot with few vessels, two to three disc diameters to the temple."""
    frame = Frame.around(fov, WORKING_DISC / disc.diameter)
    field = erode(frame.mask(fov), 2).astype(np.float32)
    density = frame.image(vessels * np.uint8(255)) / np.float32(255)
    retina = field * (density < 0.15)
    green = np.log(frame.image(image)[..., 1] + np.float32(12))

    def mean_around(plane: np.ndarray, weight: np.ndarray, sigma: float) -> np.ndarray:
        total = cv2.GaussianBlur(plane * weight, (0, 0), sigma * WORKING_DISC)
        return total / (cv2.GaussianBlur(weight, (0, 0), sigma * WORKING_DISC) + 1e-4)

    darkness = mean_around(green, retina, 0.6) - mean_around(green, retina, 0.15)
    bare = mean_around(density, field, 0.3) < 0.6 * mean_around(density, field, 1.2)
    row, column = frame.to_working(np.array(disc.centre))
    down, across = np.ogrid[: field.shape[0], : field.shape[1]]
    down, across = (down - row) / WORKING_DISC, (across - column) / WORKING_DISC
    possible = (np.abs(down) < 1.2) & (np.abs(np.abs(across) - 2.7) < 0.9) & bare
    possible &= erode(field > 0, WORKING_DISC // 2)
    left, right = (
        np.max(darkness, where=possible & s, initial=0) for s in (across > 0, across < 0)
    )
    if max(left, right) < max(0.03, 2 * min(left, right)):
        return None
    return "left" if left > right else "right"
