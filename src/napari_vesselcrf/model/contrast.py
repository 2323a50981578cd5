"""What the networks see: contrast against the local background, whatever the camera."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import (
    LOG_LEVELS,
    Array,
    Mask,
    Plane,
    continue_outward,
    erode,
    resize,
    resize_mask,
    scaled_shape,
)
from napari_vesselcrf.model.view import View

LIMIT = 6.0


def local_contrast(view: View, channels: int = 2) -> Array:
    """Each colour over its median background, in units of typical green contrast.

    Parameters
    ----------
    view : View
    channels : 2 for red and green, 3 to add blue, which is mostly noise in thin vessels

    Returns
    -------
    (channels, height, width) float32, zero outside the field
    """
    image, fov = view.image, view.fov
    size = image.shape[1::-1]
    coarse_shape = scaled_shape(image.shape, 1 / 8)
    coarse_fov = erode(resize_mask(fov, coarse_shape), 1)
    contrast = np.empty((channels, *image.shape[:2]), np.float32)
    for index in range(channels):
        channel = cv2.extractChannel(image, index)
        coarse = continue_outward(resize(channel, coarse_shape), coarse_fov)
        background = cv2.blur(LOG_LEVELS[cv2.medianBlur(coarse, 11)], (3, 3))
        cv2.subtract(cv2.LUT(channel, LOG_LEVELS), cv2.resize(background, size), contrast[index])
    gain = cv2.resize(_gain(contrast[1], coarse_fov), size)
    gain *= erode(fov, 2)
    contrast *= gain
    return np.clip(contrast, -LIMIT, LIMIT, out=contrast)


def _gain(green: Plane, coarse_fov: Mask) -> Plane:
    """Halfway between local and global, so that neither a lesion nor the macula rules it."""
    spread = np.abs(cv2.resize(green, coarse_fov.shape[::-1], interpolation=cv2.INTER_NEAREST))
    common, strong = np.percentile(spread[coarse_fov] if coarse_fov.any() else 1, [80, 99]).tolist()
    if strong > 8 * common:  # a few vessels on a featureless ground must not saturate
        common = strong / 6
        spread = np.maximum(spread, 0.6 * common)
    typical = common + 2e-3
    weight = coarse_fov.astype(np.float32)
    total = cv2.GaussianBlur(np.minimum(spread, 3 * typical) * weight, (0, 0), 12)
    local = (total + 0.01 * typical) / (cv2.GaussianBlur(weight, (0, 0), 12) + 0.01)
    return 0.4 / np.sqrt(typical * (local + 0.05 * typical))


def brightness_and_contrast(view: View) -> Array:
    """Red and green against the whole field, which keeps the disc bright, and local contrast."""
    fov = view.fov
    levels = LOG_LEVELS[np.moveaxis(view.image[..., :2], -1, 0)]
    inside = levels[:, ::4, ::4][:, fov[::4, ::4]] if fov[::4, ::4].any() else levels[:, 0]
    low, middle, high = np.percentile(inside, [20, 50, 95], axis=1)[..., None, None]
    brightness = np.clip((levels - middle) / (0.5 * (high - low) + 0.05), -3, LIMIT) * fov
    return np.concatenate([brightness, local_contrast(view)[1:]], dtype=np.float32)
