"""Decode a picture file of any format at its full depth. Pixels stay in the stored grid."""

import re
import struct
import warnings
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
from PIL import Image, UnidentifiedImageError

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.depth import bright_level, white_of
from napari_vesselcrf.io.jpeg import decode_jpeg, frame_header
from napari_vesselcrf.io.pixels import MAX_MEGAPIXELS, Decoded, check_size
from napari_vesselcrf.io.recognition import head_of, is_dicom

_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "JPEG2000", "GIF", "WEBP")
_J2K_START = b"\xff\x4f\xff\x51"


def decode(file: Path) -> Decoded:
    """Decode a file by its contents. Call it inside `reading`, which words the decoders' errors."""
    head = head_of(file)
    with warnings.catch_warnings(action="ignore"):
        if is_dicom(head):
            from napari_vesselcrf.io.dicom import decode_dicom

            return decode_dicom(file)
        if head[:2] in (b"II", b"MM"):
            from napari_vesselcrf.io.tiff import decode_tiff

            return decode_tiff(file)
        if head[:2] == b"\xff\xd8" and (bits := frame_header(content := file.read_bytes())[0]) > 8:
            return Decoded(decode_jpeg(content), white_of(bits))
        if head.startswith(_J2K_START) or head[4:8] == b"jP  ":
            return _decode_jpeg_2000(file.read_bytes())
        return _decode_common(file)


def _decode_common(file: Path) -> Decoded:
    """Pillow keeps only the top 8 bits of colour, so deep files go to other decoders."""
    try:
        with Image.open(file, formats=_PILLOW_FORMATS) as image:
            check_size(image.height, image.width)
            if image.format == "PNG" and image.mode in ("RGB", "RGBA", "LA", "I", "I;16"):
                return _decode_png(file.read_bytes())
            if image.format == "PPM" and image.mode in ("RGB", "I"):
                return _decode_ppm(file.read_bytes(), image)
            if image.mode in ("RGB", "L", "F"):
                return Decoded(np.asarray(image))
            return Decoded(np.asarray(image.convert("RGBA")))
    except UnidentifiedImageError:
        raise VesselError("it is damaged, or not in an image format that is read") from None
    except Image.DecompressionBombError:
        raise VesselError(f"it is past the limit of {MAX_MEGAPIXELS} megapixels") from None


def _decode_ppm(content: bytes, image: Image.Image) -> Decoded:
    white = int(re.sub(rb"#.*", b"", content[:4096]).split()[3])
    if white <= 255:
        return Decoded(np.asarray(image))
    levels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if levels is None:
        raise VesselError("it is cut short")
    return Decoded(np.atleast_3d(levels)[..., ::-1], white if white < 65535 else None)


def _decode_png(content: bytes) -> Decoded:
    levels = imagecodecs.png_decode(content)
    significant = re.search(rb"sBIT(.)", content[: content.index(b"IDAT")], re.DOTALL)
    if levels.dtype == np.uint8 or not significant or not (white := white_of(significant[1][0])):
        return Decoded(levels)
    # The standard stretches the significant bits over all 16, but not every camera does.
    colour = levels if levels.ndim == 2 else levels[..., : 1 if levels.shape[2] == 2 else 3]
    return Decoded(levels, white if bright_level(colour) <= white else 65535)


def _decode_jpeg_2000(content: bytes) -> Decoded:
    if (start := content.find(_J2K_START)) < 0:
        raise VesselError("it is cut short")
    right, bottom, left, top, depth = struct.unpack_from(">8x4I18xB", content, start)
    check_size(bottom - top, right - left)
    has_palette = b"pclr" in content[:start]  # the depth is then that of the indices
    return Decoded(imagecodecs.jpeg2k_decode(content), None if has_palette else white_of(depth + 1))
