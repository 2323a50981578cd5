"""The PNG members of a case file."""

import io

import cv2
import numpy as np
from PIL import Image

from napari_vesselcrf.core.arrays import Array, Mask, Shape
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import MIN_SIDE, check_size


def encode(pixels: Array) -> bytes:
    """A mask takes one bit for each pixel."""
    bilevel = [cv2.IMWRITE_PNG_BILEVEL, int(pixels.dtype == bool)]
    return cv2.imencode(".png", pixels.view(np.uint8), bilevel)[1].tobytes()


def decode(content: bytes) -> Array:
    """The pixels, as uint8."""
    with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
        check_size(max(image.height, MIN_SIDE), max(image.width, MIN_SIDE))
        return np.array(image.convert("L") if image.mode == "1" else image)


def decode_mask(content: bytes, shape: Shape) -> Mask:
    """A mask that must have this shape."""
    if (pixels := decode(content)).shape != tuple(shape):
        raise VesselError("a mask in it is not the size of the photograph")
    return pixels > 0
