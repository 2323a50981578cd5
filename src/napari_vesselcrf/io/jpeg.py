"""The JPEGs that Pillow cannot read, or not rightly: deep ones, and those inside DICOM."""

import struct

import imagecodecs

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import check_size

_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_START_OF_SCAN, _END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"


def frame_header(content: bytes) -> tuple[int, int, int]:
    """Bits per sample, height and width; zeros if the segments do not lead to them."""
    place = 2
    while place + 9 <= len(content) and content[place] == 0xFF:
        marker, length, bits, height, width = struct.unpack_from(">xBHBHH", content, place)
        if marker in _FRAME_MARKERS:
            return bits, height, width
        place += 1 if marker == 0xFF else 2 + length
    return 0, 0, 0


def decode_jpeg(content: bytes, stored_as: str | None = None) -> Array:
    """Grey or RGB levels. ``stored_as``, "RGB" or "YCbCr", overrules the stream's own markers."""
    bits, height, width = frame_header(content)
    if bits:
        check_size(height, width)
    if content.rfind(_END_OF_IMAGE) <= content.rfind(_START_OF_SCAN):
        raise VesselError("it is cut short")  # the decoder would fill the rest with grey
    return imagecodecs.jpeg_decode(content, colorspace=stored_as, outcolorspace=stored_as and "RGB")
