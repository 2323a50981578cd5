"""Ways to show a photograph. They change what is seen, and nothing that is measured."""

from collections.abc import Callable

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Mask, Rgb, resize, resize_mask, scaled_shape

SURVEY_SIDE = 400  # pixels of the copy from which levels are judged
CLIPPED = 0.3  # percent of the field, at the dark end of the red-free view
GROUND_BLUR = 1 / 35  # of the field's width: wider than any vessel
GROUND = np.array([190, 115, 75], np.float32)  # the colour that the enhanced retina takes
SPREAD, MOST_GAIN = 0.1, 6.0  # of green about its ground; beyond that gain only noise grows
DARK = 8  # grey levels added to the ground, so that black is not divided by


def red_free(pixels: Rgb, fov: Mask) -> Rgb:
    """The green channel, in which vessels are darkest, over the whole range of greys."""
    green, shape = cv2.extractChannel(pixels, 1), _survey_shape(fov)
    levels = resize(green, shape)[resize_mask(fov, shape)]
    low, middle, high = np.percentile(levels, [CLIPPED, 50, 100])
    # The middle goes to mid grey and nothing burns out, so that the cup can be judged too.
    table = np.interp(np.arange(256), [0.7 * low - 1, middle, high + 1], [0, 128, 255])
    return cv2.cvtColor(cv2.LUT(green, table.astype(np.uint8)), cv2.COLOR_GRAY2RGB)


def enhanced(pixels: Rgb, fov: Mask) -> Rgb:
    """Evenly lit, with a set contrast. One gain serves all channels, so arteries stay paler."""
    shape = _survey_shape(fov)
    small, inside = resize(pixels, shape).astype(np.float32), resize_mask(fov, shape)
    weight, sigma = inside.astype(np.float32)[..., None], GROUND_BLUR * np.sqrt(inside.sum())
    ground = cv2.GaussianBlur(small * weight, (0, 0), sigma)
    ground /= cv2.GaussianBlur(weight, (0, 0), sigma)[..., None] + 1e-6
    contrast = ((small - ground) / (ground + DARK))[inside][:, 1]
    gain = np.clip(SPREAD / (np.percentile(np.abs(contrast), 80) + 1e-6), 1, MOST_GAIN)
    # Blue is often nearly black, and would be all noise if it were scaled by its own ground.
    slope = gain * GROUND / (np.maximum(ground, ground[..., 1:2]) + DARK)
    slope, offset = (
        cv2.resize(plane.astype(np.float32), fov.shape[::-1])
        for plane in (slope, GROUND - slope * ground)
    )
    slope *= pixels
    picture = cv2.add(slope, offset, dtype=cv2.CV_8U)
    return cv2.copyTo(picture, fov.view(np.uint8), pixels.copy())


def _survey_shape(fov: Mask) -> tuple[int, int]:
    return scaled_shape(fov.shape, min(1, SURVEY_SIDE / min(fov.shape)))


RENDERINGS: dict[str, Callable[[Rgb, Mask], Rgb] | None] = {
    "Colour": None,
    "Red-free": red_free,
    "Enhanced": enhanced,
}
