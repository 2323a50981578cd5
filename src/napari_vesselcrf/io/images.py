"""The one loader of photographs and masks. Pixels stay in the file's stored grid."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.core.arrays import Array, Mask, Rgb, Shape
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.decoding import decode
from napari_vesselcrf.io.files import PathLike, checksum, reading, write_bytes
from napari_vesselcrf.io.masks import MaskKind, marked_pixels
from napari_vesselcrf.io.names import legible
from napari_vesselcrf.io.pixels import Eye, as_rgb
from napari_vesselcrf.io.recognition import IMAGE_SUFFIXES, TIFF_SUFFIXES

__all__ = [
    "IMAGE_SUFFIXES",
    "Eye",
    "Photograph",
    "encoded_mask",
    "open_photograph",
    "read_mask",
    "read_photograph",
    "write_mask",
]


@dataclass(frozen=True, eq=False)
class Photograph:
    """Pixels, and the only facts that are ever taken from a file's header.

    ``burnt_in_text`` is true when the header says that the pixels show text which may identify
    the patient.
    """

    pixels: Rgb
    path: Path | None = None
    checksum: str = ""
    eye: Eye | None = None
    microns_per_pixel: float | None = None
    burnt_in_text: bool = False

    @classmethod
    def of_array(cls, image: ArrayLike) -> "Photograph":
        """A photograph that came from no file."""
        pixels = as_rgb(image)
        return cls(pixels, checksum=hashlib.sha256(pixels.data).hexdigest())

    @property
    def name(self) -> str:
        """The file's name, fit to show."""
        return legible(self.path.name) if self.path else "photograph"

    @cached_property
    def png(self) -> bytes:
        """The pixels as a PNG file."""
        return bytes(imagecodecs.png_encode(self.pixels, level=1))


def open_photograph(path: PathLike) -> Photograph:
    """Read a photograph with its checksum and its header's facts; see `read_photograph`."""
    with reading(path, "an image") as file:
        decoded = decode(file)
        return Photograph(
            as_rgb(decoded.levels, decoded.white),
            file.absolute(),
            checksum(file),
            decoded.eye,
            decoded.microns_per_pixel,
            decoded.burnt_in_text,
        )


def read_photograph(path: PathLike) -> Rgb:
    """Read a photograph in its stored grid: no EXIF or TIFF orientation is applied.

    Parameters
    ----------
    path : path-like
        A JPEG, PNG, TIFF, BMP, PPM, JPEG 2000, GIF, WebP or DICOM file, whatever its suffix.

    Returns
    -------
    ndarray of shape (height, width, 3) and type uint8

    Raises
    ------
    VesselError
        If the file is damaged, too large or too small, or is not one picture of square pixels.
    """
    return open_photograph(path).pixels


def read_mask(path: PathLike, shape: Shape | None = None, *, kind: MaskKind = "any") -> Mask:
    """Read a mask. Every class of a label image counts, and the upper half of a soft one.

    Parameters
    ----------
    path : path-like
    shape : tuple of int, optional
        The photograph's shape, which the mask must have.
    kind : {"any", "vessels", "field"}
        What the mask shows. Light marks on black are read for every kind. "any" and "vessels"
        also read dark lines on white as the marks, and "vessels" refuses broad areas.

    Returns
    -------
    ndarray of shape (height, width) and type bool

    Raises
    ------
    VesselError
        If the file cannot be read, has another size, or cannot be of this kind.
    """
    with reading(path, "a vessel mask" if kind == "vessels" else "an image") as file:
        mask = marked_pixels(decode(file).levels, kind)
    if shape is not None and mask.shape != tuple(shape[:2]):
        raise VesselError(
            f"{legible(file.name)} is {mask.shape[1]}×{mask.shape[0]} pixels, "
            f"but the photograph is {shape[1]}×{shape[0]}."
        )
    return mask


def write_mask(path: PathLike, mask: ArrayLike) -> None:
    """Write a mask as 0 and 255, in PNG or TIFF by the suffix of ``path``."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", *TIFF_SUFFIXES):
        raise VesselError(f"Cannot save {Path(path).name}: a mask is saved as .png or .tif.")
    values = np.asarray(mask)
    values = values[..., 0] if values.shape[2:] == (1,) else values
    if values.ndim != 2 or not values.size or values.dtype.kind not in "buif":
        raise VesselError(f"A mask has one number for each pixel, not the shape {values.shape}.")
    if values.dtype.kind == "f" and (values != values.round()).any():
        raise VesselError("A mask holds whole numbers; for probabilities, write those over 0.5.")
    write_bytes(path, encoded_mask(values, suffix))


def encoded_mask(mask: ArrayLike, suffix: str = ".png") -> bytes:
    """The file that `write_mask` writes."""
    levels = np.asarray(mask, bool) * np.uint8(255)
    return flat_png(levels) if suffix == ".png" else cv2.imencode(suffix, levels)[1].tobytes()


def flat_png(pixels: Array) -> bytes:
    """A PNG file of a picture in a few flat colours, for which these settings are the quickest."""
    png = imagecodecs.PNG
    options = {"level": 1, "strategy": png.STRATEGY.RLE, "filter": png.FILTER.UP}
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), **options))
