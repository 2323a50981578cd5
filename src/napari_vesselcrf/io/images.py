"""The one loader of photographs and masks. Pixels stay in the file's stored grid."""

import hashlib
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import cv2
import imagecodecs
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from napari_vesselcrf.core.arrays import Mask, Rgb, Shape
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import PathLike, checksum, reading, write_bytes
from napari_vesselcrf.io.pixels import as_rgb, check_size, plane_size

TIFF_SUFFIXES = (".tif", ".tiff")
IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", *TIFF_SUFFIXES, ".bmp", ".ppm", ".pgm", ".pnm"),
    *(".jp2", ".j2k", ".gif", ".webp", ".dcm", ".dicom"),
)
_PILLOW_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "JPEG2000", "GIF", "WEBP")
# Pillow keeps only the top 8 bits of colour in these.
_DEEP_DECODERS = {"PNG": "png_decode", "JPEG2000": "jpeg2k_decode"}

Eye = Literal["left", "right"]


@dataclass(frozen=True, eq=False)
class Photograph:
    """Pixels, and the only facts that are ever taken from a file's header."""

    pixels: Rgb
    path: Path | None = None
    checksum: str = ""
    eye: Eye | None = None
    microns_per_pixel: float | None = None

    @classmethod
    def of_array(cls, image: ArrayLike) -> "Photograph":
        pixels = as_rgb(image)
        return cls(pixels, checksum=hashlib.sha256(pixels.data).hexdigest())

    @property
    def name(self) -> str:
        return self.path.name if self.path else "photograph"

    @cached_property
    def png(self) -> bytes:
        return bytes(imagecodecs.png_encode(self.pixels, level=1))


def open_photograph(path: PathLike) -> Photograph:
    with reading(path, "an image") as file, warnings.catch_warnings(action="ignore"):
        eye = spacing = None
        with file.open("rb") as stream:
            head = stream.read(132)
        if head[128:] == b"DICM":
            from napari_vesselcrf.io.dicom import read_dicom

            pixels, eye, spacing = read_dicom(file)
        else:
            pixels = _decode_tiff(file) if head[:2] in (b"II", b"MM") else _decode(file)
        return Photograph(pixels, file.absolute(), checksum(file), eye, spacing)


def read_photograph(path: PathLike) -> Rgb:
    """Read a photograph as (height, width, 3) uint8. EXIF rotation is not applied."""
    return open_photograph(path).pixels


def read_mask(path: PathLike, shape: Shape | None = None) -> Mask:
    """Read a mask that is light on dark; with ``shape``, insist on that size."""
    pixels = read_photograph(path)
    level = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    if shape is not None and level.shape != tuple(shape[:2]):
        raise VesselError(
            f"{Path(path).name} is {level.shape[1]}×{level.shape[0]} pixels, "
            f"but the photograph is {shape[1]}×{shape[0]}."
        )
    return level > level.max() // 2


def write_mask(path: PathLike, mask: ArrayLike) -> None:
    """Write 0 and 255 as PNG or TIFF, by the suffix."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", *TIFF_SUFFIXES):
        raise VesselError(f"Cannot save {Path(path).name}: a mask is saved as .png or .tif.")
    write_bytes(path, cv2.imencode(suffix, np.asarray(mask, bool) * np.uint8(255))[1].tobytes())


def images_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if is_image_file(path))


def is_image_file(path: Path) -> bool:
    """DICOM files often have no suffix, or a dotted number for a name."""
    if path.name.startswith(".") or path.name.upper() == "DICOMDIR" or path.is_dir():
        return False
    suffix = path.suffix.lower()
    if suffix and not suffix[1:].isdigit():
        return suffix in IMAGE_SUFFIXES
    with suppress(OSError), path.open("rb") as stream:
        head = stream.read(132)
        return not head or b"\0" in head  # text, such as a README, has no zero bytes
    return True


def _decode(file: Path) -> Rgb:
    try:
        with Image.open(file, formats=_PILLOW_FORMATS) as image:
            check_size(image.height, image.width)
            if image.format in _DEEP_DECODERS and image.mode in ("RGB", "RGBA", "LA"):
                decode = getattr(imagecodecs, _DEEP_DECODERS[image.format])
                return as_rgb(decode(file.read_bytes()))
            direct = image.mode in ("RGB", "L", "F") or image.mode.startswith("I")
            return as_rgb(np.asarray(image if direct else image.convert("RGB")))
    except UnidentifiedImageError:
        raise VesselError("it is damaged, or not in an image format") from None
    except Image.DecompressionBombError:
        raise VesselError("it is past the limit of 100 megapixels") from None


def _decode_tiff(file: Path) -> Rgb:
    from tifffile import PHOTOMETRIC, TiffFile

    with TiffFile(file) as tiff:
        if not tiff.series:
            raise VesselError("it is cut short or holds no image")
        series, page = tiff.series[0], tiff.series[0].keyframe
        check_size(*plane_size(series.shape))
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
        if max(ends) > file.stat().st_size:
            raise VesselError("it is cut short")
        if page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.MINISBLACK):
            return as_rgb(series.asarray())
    return _decode(file)  # Pillow applies palettes, inks and inverted greys
