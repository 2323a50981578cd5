"""Scale deep pixels to 8 bits, by their depth and never by their brightest pixel."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array

_SAMPLES_ACROSS = 256
_STROKE = np.ones((7, 7), np.uint8)  # of samples: wider than lettering, narrower than a disc
_LARGEST_LABEL = 0.1  # the share of a picture that burnt-in white may cover


def as_bytes(pixels: Array, white: int | None = None) -> Array:
    """Scale pixels of any numeric type to uint8.

    Parameters
    ----------
    pixels : array of shape (height, width) or (height, width, channels)
    white : int, optional
        The level that the file declares as white. Without it, uint8 is left alone, floats up to 2
        are taken as 0 to 1, and other data has the even number of bits that holds its
        `bright_level`.
    """
    if pixels.dtype == np.uint8 and white in (None, 255):
        return np.ascontiguousarray(pixels)
    levels = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    if white is None:
        bright = bright_level(levels)
        if pixels.dtype.kind in "bf" and bright <= 2:  # resampling overshoots 1, and 255
            levels *= 255
        white = 255 if bright < 300 else 4 ** ((int(bright).bit_length() + 1) // 2) - 1
    levels.round(out=levels)
    levels *= 255.999 / white  # for whole bits, the same as dropping the low ones
    return np.ascontiguousarray(levels.clip(0, 255, out=levels), np.uint8)


def bright_level(pixels: Array) -> float:
    """The level of the brightest broad area, which hot pixels and burnt-in text do not raise."""
    step = max(1, min(pixels.shape[:2]) // _SAMPLES_ACROSS)
    sample = pixels[::step, ::step].astype(np.float32, order="C")
    whitest = sample == sample.max()
    if whitest.mean() < _LARGEST_LABEL:
        sample[whitest] = 0
    return float(cv2.erode(sample, _STROKE, borderValue=0).max())


def white_of(bits: int) -> int | None:
    """White at a declared depth, or None for 16 bits and over: cameras rarely fill those."""
    return 2**bits - 1 if bits < 16 else None
