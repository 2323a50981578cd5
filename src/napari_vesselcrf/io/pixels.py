"""Turn any decoded photograph into the 8-bit RGB that every stage works on."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, Shape, Window
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.depth import as_bytes

MAX_MEGAPIXELS = 100
MIN_SIDE = 64

Eye = Literal["left", "right"]


@dataclass(frozen=True, eq=False)
class Decoded:
    """A file's grey or colour levels at their stored depth, and what its header says of them."""

    levels: Array
    white: int | None = None
    eye: Eye | None = None
    microns_per_pixel: float | None = None
    burnt_in_text: bool = False


def check_size(height: int, width: int) -> None:
    """Raise `VesselError` for a picture that is too large or too small to work on."""
    if height * width > MAX_MEGAPIXELS * 1e6:
        raise VesselError(
            f"The image is {width}×{height} pixels; the limit is {MAX_MEGAPIXELS} megapixels."
        )
    if min(height, width) < MIN_SIDE:
        raise VesselError(
            f"The image is {width}×{height} pixels; each side needs at least {MIN_SIDE}."
        )


def plane_size(shape: Shape) -> tuple[int, int]:
    """Height and width of a grey, interleaved or planar 2-D image of this shape."""
    sides = [side for side in shape if side != 1]
    if len(sides) == 2 or (len(sides) == 3 and sides[2] <= 4):
        return sides[0], sides[1]
    if len(sides) == 3 and sides[0] in (3, 4):
        return sides[1], sides[2]
    raise VesselError(f"The image is not a single 2-D photograph: its shape is {tuple(shape)}.")


def as_rgb(image: ArrayLike, white: int | None = None) -> Rgb:
    """Grey, RGB or RGBA pixels of any numeric type, as (height, width, 3) uint8.

    Parameters
    ----------
    image : array_like
        Interleaved or planar. Alpha is dropped.
    white : int, optional
        The level of white, where a file declares it; otherwise the depth is estimated.
    """
    pixels = channels_last(image)
    check_size(*pixels.shape[:2])
    if pixels.shape[2] < 3:
        return cv2.cvtColor(as_bytes(pixels[..., 0], white), cv2.COLOR_GRAY2RGB)
    return as_bytes(pixels[..., :3], white)


def green_plane(image: ArrayLike, window: Window = (slice(None), slice(None))) -> Plane:
    """The green or grey levels in ``window``, at their full precision."""
    pixels = channels_last(image)[window]
    green = pixels[..., 1 if pixels.shape[2] >= 3 else 0]
    return (np.nan_to_num(green) if green.dtype.kind == "f" else green).astype(np.float32)


def as_mask(mask: ArrayLike, shape: Shape, name: str) -> Mask:
    """The positive pixels of ``mask``, which must have ``shape``; errors call it ``name``."""
    values = np.asarray(mask)
    if values.shape != tuple(shape[:2]):
        raise VesselError(f"The {name} has shape {values.shape}, but the photograph {shape[:2]}.")
    return np.ascontiguousarray(values if values.dtype == bool else values > 0)


def channels_last(image: ArrayLike) -> Array:
    """A view of a grey, interleaved or planar image as (height, width, channels)."""
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "buif":
        raise VesselError("The image must be an array of numbers; open files with read_photograph.")
    size = plane_size(pixels.shape)
    pixels = np.atleast_3d(pixels.squeeze())
    return pixels if pixels.shape[:2] == size else np.moveaxis(pixels, 0, -1)
