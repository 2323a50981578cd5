"""Another visit's photograph, laid over this one's so that only what changed will flicker."""

from collections.abc import Callable

import cv2
import numpy as np

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.core.arrays import Array, Rgb, resize, scaled_shape

KNOT_SPACING = 8  # pixels; the warp is as good as straight between knots
SAMPLED = 5  # every this many pixels tell the exposure


def superposed(own: Case, other: Case, to_other: Callable[[Array], Array]) -> Rgb:
    """``other`` in the grid and the exposure of ``own``; black where it shows nothing."""
    shape = own.fov.shape
    knots = scaled_shape(shape, 1 / KNOT_SPACING)
    places = (np.moveaxis(np.indices(knots), 0, -1) + 0.5) * np.divide(shape, knots) - 0.5
    sources = to_other(places)
    pixels = other.photograph.pixels * other.fov[..., None]
    step = np.linalg.norm(np.diff(sources, axis=0), axis=-1).mean() / KNOT_SPACING
    if step > 1.5:  # or a much larger photograph would alias
        pixels = resize(pixels, scaled_shape(other.fov.shape, 1 / step))
        sources = (sources + 0.5) * np.divide(pixels.shape[:2], other.fov.shape) - 0.5
    lookup = cv2.resize(sources[..., ::-1].astype(np.float32), shape[::-1])
    picture = cv2.remap(pixels, lookup, None, cv2.INTER_CUBIC)
    some = np.s_[::SAMPLED, ::SAMPLED]
    shared = own.fov[some] & picture[some].any(axis=-1)
    ours, theirs = (np.median(p[some][shared], axis=0) for p in (own.photograph.pixels, picture))
    levels = np.arange(256)[:, None, None] * (ours + 1) / (theirs + 1)
    return cv2.LUT(picture, levels.round().clip(0, 255).astype(np.uint8))
