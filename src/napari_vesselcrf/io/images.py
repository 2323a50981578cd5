"""Photographs and masks on disk, always in the file's stored pixel grid."""

import warnings
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, UnidentifiedImageError

from napari_vesselcrf.arrays import Mask, Rgb, Shape
from napari_vesselcrf.errors import VesselError
from napari_vesselcrf.io.files import PathLike, reading, writing
from napari_vesselcrf.io.pixels import as_rgb, check_size, plane_size

TIFF_SUFFIXES = (".tif", ".tiff")
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", *TIFF_SUFFIXES, ".bmp", ".ppm", ".pgm", ".jp2", ".gif")


def read_photograph(path: PathLike) -> Rgb:
    """Read a photograph as (height, width, 3) uint8. EXIF rotation is not applied."""
    with reading(path, "an image") as file:
        return _decode_tiff(file) if file.suffix.lower() in TIFF_SUFFIXES else _decode(file)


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


def write_mask(path: PathLike, mask: Mask) -> None:
    """Write 0 and 255 as PNG or TIFF, by the suffix."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", *TIFF_SUFFIXES):
        raise VesselError(f"Cannot save {Path(path).name}: a mask is saved as .png or .tif.")
    image = Image.fromarray(mask.astype(np.uint8) * 255)
    with writing(path) as stream:
        if suffix == ".png":
            image.save(stream, "PNG", compress_level=1)
        else:
            image.save(stream, "TIFF", compression="tiff_lzw")


def images_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")
    )


def _decode(file: Path) -> Rgb:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(file) as image,
        ):
            check_size(image.height, image.width)
            direct = image.mode in ("RGB", "L", "F") or image.mode.startswith("I")
            return as_rgb(np.array(image if direct else image.convert("RGB")))
    except UnidentifiedImageError:
        raise VesselError("it is damaged, or not in an image format") from None


def _decode_tiff(file: Path) -> Rgb:
    with tifffile.TiffFile(file) as tiff:
        if not tiff.series:
            raise VesselError("it is cut short or holds no image")
        series = tiff.series[0]
        check_size(*plane_size(series.shape))
        if series.keyframe.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.MINISBLACK):
            return as_rgb(series.asarray())
    return _decode(file)  # Pillow applies palettes, inks and inverted greys
