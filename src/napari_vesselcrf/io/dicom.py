"""Ophthalmic DICOM. Only pixels, laterality and pixel spacing ever leave this module."""

from pathlib import Path
from typing import Any, Literal

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels import apply_color_lut, get_decoder

from napari_vesselcrf.core.arrays import Rgb
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import as_rgb, check_size

EYES: dict[str, Literal["left", "right"]] = {"L": "left", "R": "right"}


def read_dicom(file: Path) -> tuple[Rgb, Literal["left", "right"] | None, float | None]:
    """Pixels, the eye, and microns per pixel."""
    dataset = pydicom.dcmread(file, defer_size="64 KB")
    if "PixelData" not in dataset:
        raise VesselError("this DICOM file is cut short or holds no picture")
    check_size(dataset.Rows, dataset.Columns)
    if (frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise VesselError(f"it holds {frames} frames, not a single 2-D photograph")
    pixels = dataset.pixel_array  # YBR arrives as RGB
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)
    pixels = as_rgb(pixels)
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        pixels = 255 - pixels
    eye = EYES.get(str(dataset.get("ImageLaterality") or dataset.get("Laterality")))
    return pixels, eye, _spacing(dataset)


def _spacing(dataset: pydicom.Dataset) -> float | None:
    try:
        down, across = np.array(dataset.get("PixelSpacing"), float) * 1000
    except (TypeError, ValueError):  # absent or malformed; the picture is still good
        return None
    return float(across) if across > 0 and abs(down / across - 1) < 0.01 else None


# pydicom's decoder plugin interface, for the lossless JPEGs that Pillow cannot read.
_CODECS = {
    uid.JPEGLossless: "jpeg_decode",
    uid.JPEGLosslessSV1: "jpeg_decode",
    uid.JPEGLSLossless: "jpegls_decode",
    uid.JPEGLSNearLossless: "jpegls_decode",
}
DECODER_DEPENDENCIES = dict.fromkeys(_CODECS, ("imagecodecs",))


def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(source: bytes, runner: Any) -> bytes:
    runner.set_option("planar_configuration", 0)
    pixels = getattr(imagecodecs, _CODECS[runner.transfer_syntax])(source)
    return pixels.astype(runner.pixel_dtype).tobytes()


for _syntax in _CODECS:
    get_decoder(_syntax).add_plugin("vesselcrf", (__name__, "decode_frame"))
