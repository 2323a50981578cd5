"""Find what is marked in a mask, however a labelling tool drew it."""

from typing import Literal

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import channels_last

MaskKind = Literal["any", "vessels", "field"]

_MOST_CLASSES = 16
_MOST_SLOPING = 0.2  # the share of a class that may touch a higher one
_WIDEST_VESSEL = 1 / 16  # of the shorter side, with room for coarse strokes
_FEW_ENOUGH = 0.15  # marks that cover less of the picture need no look at their shape


def marked_pixels(image: Array, kind: MaskKind) -> Mask:
    """The pixels that a decoded mask marks; `read_mask` gives the rules.

    Raises
    ------
    VesselError
        If ``kind`` is "vessels" and neither the light nor the dark part could be vessels.
    """
    channels = _channels(image)
    if kind == "field":
        level = np.maximum.reduce(channels)
        return _above(level, level.min())
    light = _light(channels)
    if np.count_nonzero(light) < _FEW_ENOUGH * light.size:
        return light
    # Specks in a field of view must not pass for vessels.
    if (dark := _dark_lines(light, least=0 if kind == "vessels" else 0.01)) is not None:
        return dark
    if kind == "vessels" and np.count_nonzero(_broad(light)) > 0.1 * light.size:
        raise VesselError(
            "it has broad white or coloured areas, as a field of view has; save the vessels "
            "alone, white on black"
        )
    return light


def _channels(image: Array) -> list[Array]:
    """The colour planes; or alpha, if the drawing is one colour on a clear layer."""
    pixels = channels_last(image)
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(np.float32))
    planes = [np.ascontiguousarray(plane) for plane in np.moveaxis(pixels, -1, 0)]
    if len(planes) not in (2, 4):
        return planes
    *colours, alpha = planes
    return [alpha] if np.ptp(alpha) and not any(map(np.ptp, colours)) else colours


def _light(channels: list[Array]) -> Mask:
    """Any colour is light on a black ground, and dark on a white one."""
    darkest, lightest = np.minimum.reduce(channels), np.maximum.reduce(channels)
    low, high = darkest.min(), lightest.max()
    if _ground(darkest) > low + 0.6 * (high - low):
        ink = high - darkest
        return ~_above(ink, _ground(ink)) if low < high else darkest > 0
    if _ground(lightest) == high:  # a field of view in one colour
        return _above(lightest, lightest.min())
    return _above(lightest, _ground(lightest))


def _ground(level: Array) -> float:
    return float(np.percentile(level[::4, ::4], 50, method="nearest"))


def _above(level: Array, ground: float) -> Mask:
    """Every class of a label image, or the upper half of a soft one."""
    low, high = float(level.min()), float(level.max())
    if low == high:
        return level > 0
    upper, marked = level > (low + high) / 2, level > ground
    faint = marked & ~upper
    return marked if faint.any() and _are_classes(level, faint, high) else upper


def _are_classes(level: Array, faint: Mask, high: float) -> bool:
    """Classes are flat, while soft edges, probabilities and JPEG's ringing slope upwards."""
    if high <= _MOST_CLASSES and not (level[faint] % 1).any():
        return True
    slopes = cv2.dilate(level, np.ones((3, 3), np.uint8)) > level
    if slopes[faint].mean() > _MOST_SLOPING:
        return False
    if (clear := faint & (level > high / 10)).any():
        return bool(slopes[clear].mean() <= _MOST_SLOPING)
    # So near to black noise is flat too, but noise would also have touched the white.
    return bool(level[level > high / 2].min() == high)


def _dark_lines(light: Mask, least: float) -> Mask | None:
    """Dark vessels on a white page or field, if they cover over ``least`` of it."""
    outlines, _ = cv2.findContours(light.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(np.concatenate(outlines))
    page = cv2.fillConvexPoly(np.zeros(light.shape, np.uint8), hull, 1)
    dark = ~light & cv2.erode(page, np.ones((3, 3), np.uint8)).view(bool)
    inner = cv2.erode(page, _square(light), borderValue=0).view(bool)  # a field's rim is ragged
    area, inked = np.count_nonzero(inner), np.count_nonzero(dark & inner)
    if least * area < inked < 0.4 * area and np.count_nonzero(_broad(dark)) < inked / 2:
        return dark
    return None


def _broad(mask: Mask) -> Array:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _square(mask))


def _square(mask: Mask) -> Array:
    side = max(13, round(min(mask.shape) * _WIDEST_VESSEL)) | 1
    return np.ones((side, side), np.uint8)
