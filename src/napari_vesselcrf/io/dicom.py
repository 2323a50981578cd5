"""Ophthalmic DICOM. No identifier ever leaves this module."""

import re
import warnings
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels import apply_color_lut, get_decoder, pixel_array

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.depth import as_bytes, white_of
from napari_vesselcrf.io.jpeg import decode_jpeg
from napari_vesselcrf.io.pixels import Decoded, Eye, check_size

EYES: dict[str, Eye] = {"L": "left", "R": "right"}
_SHAPE_TAGS = (
    "PixelSpacing",
    "PixelAspectRatio",
    "ImagerPixelSpacing",
    "NominalScannedPixelSpacing",
    "NominalScannedPixelAspectRatio",
)
_SQUARE_WITHIN = 0.01
# By (implicit value representation, little-endian), for files with no header to name their syntax.
_PLAIN_SYNTAXES: dict[Any, uid.UID] = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
}


def decode_dicom(file: Path) -> Decoded:
    """The picture, its eye and scale, and whether text is burnt into it.

    Raises
    ------
    VesselError
        If there is not exactly one frame, or the pixels are not square.
    """
    dataset = pydicom.dcmread(file, defer_size="64 KB", force=True)
    if "PixelData" not in dataset:
        raise VesselError("this DICOM file is cut short or holds no picture")
    check_size(dataset.Rows, dataset.Columns)
    if (frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise VesselError(f"it holds {frames} frames, not a single 2-D photograph")
    _check_square(dataset)
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = _PLAIN_SYNTAXES[dataset.original_encoding]
    plugin = _PLUGIN if is_available(dataset.file_meta.TransferSyntaxUID) else ""
    levels = pixel_array(dataset, index=0, decoding_plugin=plugin)  # YBR arrives as RGB
    white = None if dataset.PixelRepresentation else white_of(dataset.BitsStored)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        levels, white = apply_color_lut(levels, dataset), None
    elif dataset.PhotometricInterpretation == "MONOCHROME1":
        levels, white = 255 - as_bytes(levels, white), None
    spacing = _down_and_across(dataset, "PixelSpacing")
    return Decoded(
        levels,
        white,
        eye=EYES.get(str(dataset.get("ImageLaterality") or dataset.get("Laterality"))),
        microns_per_pixel=spacing[1] * 1000 if spacing else None,
        burnt_in_text=str(dataset.get("BurnedInAnnotation")).strip().upper() == "YES",
    )


def is_document(file: Path) -> bool:
    """Whether a DICOM file is of a class with no picture. An image that is cut short is not."""
    with warnings.catch_warnings(action="ignore"):
        tags = ["SOPClassUID", "Rows"]
        dataset = pydicom.dcmread(file, stop_before_pixels=True, force=True, specific_tags=tags)
        kind = dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID")
        return kind is not None and "Image" not in kind.name and "Rows" not in dataset


def _check_square(dataset: pydicom.Dataset) -> None:
    """Masks lie on the stored grid, so resampling to square pixels is not open to us."""
    places = [dataset]
    for groups in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        for group in dataset.get(groups) or ():
            places += group.get("PixelMeasuresSequence") or ()
    for place in places:
        for tag in _SHAPE_TAGS:
            sides = _down_and_across(place, tag)
            if sides and abs(sides[0] / sides[1] - 1) >= _SQUARE_WITHIN:
                raise VesselError(
                    f"its pixels are not square ({tag} is {sides[0]:g} by {sides[1]:g}), so widths "
                    "would depend on direction; export it with square pixels"
                )


def _down_and_across(dataset: pydicom.Dataset, tag: str) -> tuple[float, float] | None:
    try:
        down, across = map(float, dataset.get(tag, ()))
    except (TypeError, ValueError):  # absent or malformed; the picture is still good
        return None
    return (down, across) if down > 0 and across > 0 else None


# pydicom's decoder plugin interface. Its own plugin, Pillow, reads no deep colour, no lossless
# JPEG and no HTJ2K, and converts the colours of a JPEG with an Adobe marker twice.
_PLUGIN = "vesselcrf"
_LOSSY_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
_CODECS = {
    **dict.fromkeys((uid.JPEGLossless, uid.JPEGLosslessSV1), "jpeg_decode"),
    **dict.fromkeys((uid.JPEGLSLossless, uid.JPEGLSNearLossless), "jpegls_decode"),
    **dict.fromkeys((uid.JPEG2000Lossless, uid.JPEG2000), "jpeg2k_decode"),
    **dict.fromkeys((uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K), "jpeg2k_decode"),
}
_ADOBE_YCBCR = re.compile(rb"\xff\xee\0\x0eAdobe.{6}\x01", re.DOTALL)
DECODER_DEPENDENCIES = dict.fromkeys((*_LOSSY_JPEG, *_CODECS), ("imagecodecs",))


def is_available(syntax: str) -> bool:
    """Tell pydicom whether `decode_frame` reads a transfer syntax."""
    return syntax in DECODER_DEPENDENCIES


def decode_frame(source: bytes, runner: Any) -> bytes:
    """Decode one compressed frame for pydicom."""
    runner.set_option("planar_configuration", 0)
    if runner.transfer_syntax not in _LOSSY_JPEG:
        levels = getattr(imagecodecs, _CODECS[runner.transfer_syntax])(source)
    elif runner.samples_per_pixel == 1:
        levels = decode_jpeg(source)
    else:
        is_rgb = runner.photometric_interpretation == "RGB" and not _ADOBE_YCBCR.search(source)
        levels = decode_jpeg(source, "RGB" if is_rgb else "YCbCr")
        runner.set_option("photometric_interpretation", "RGB")
    if levels.shape[:2] != (runner.rows, runner.columns):
        raise VesselError("its picture is not of the size that its header gives")
    return np.asarray(levels, runner.pixel_dtype).tobytes()


for _syntax in DECODER_DEPENDENCIES:
    get_decoder(_syntax).add_plugin(_PLUGIN, (__name__, "decode_frame"))
