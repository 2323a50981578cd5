"""TIFF, through tifffile alone: Pillow would turn the picture by its orientation tag."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.depth import as_bytes, bright_level, white_of
from napari_vesselcrf.io.pixels import Decoded, channels_last, check_size

_PILLOW_MODES = {
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.YCBCR: "YCbCr",
    PHOTOMETRIC.CIELAB: "LAB",
}
_DECODED_TO_RGB = (COMPRESSION.JPEG, COMPRESSION.OJPEG)


def decode_tiff(file: Path) -> Decoded:
    """The file's largest picture, wherever it lies among previews and thumbnails."""
    with TiffFile(file) as tiff:
        pages = _largest_pages(tiff)
        for page in pages:
            ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
            if max(ends) > file.stat().st_size:
                raise VesselError("it is cut short")
        levels = np.dstack([channels_last(page.asarray()) for page in pages])
        return _as_light(levels, pages[0])


def _largest_pages(tiff: Any) -> list[Any]:
    """One page, or one for each channel, as ImageJ saves deep colour."""
    pages = [page for top in tiff.pages for page in (top, *(top.pages or ())) if not page.is_mask]
    if not pages:
        raise VesselError("it is cut short or holds no image")
    ranks = [(page.imagelength * page.imagewidth, not page.is_reduced) for page in pages]
    best = max(ranks)
    pages = [page for page, rank in zip(pages, ranks, strict=True) if rank == best]
    check_size(pages[0].imagelength, pages[0].imagewidth)
    if len(pages) > 1 and [page.samplesperpixel for page in pages] not in ([1] * 3, [1] * 4):
        raise VesselError(f"it holds {len(pages)} pictures, not a single 2-D photograph")
    return pages


def _as_light(levels: Array, page: Any) -> Decoded:
    """Apply palettes, inks and inverted greys."""
    kind, white = page.photometric, _declared_white(levels, page)
    if kind in (PHOTOMETRIC.RGB, PHOTOMETRIC.MINISBLACK) or (
        kind == PHOTOMETRIC.YCBCR and page.compression in _DECODED_TO_RGB
    ):
        return Decoded(levels, white)
    if kind == PHOTOMETRIC.PALETTE:
        colours = page.colormap.T  # 16-bit by the standard, but some programs write 8
        colours = colours >> 8 if colours.max() > 255 else colours
        return Decoded(colours.astype(np.uint8).take(levels[..., 0], axis=0))
    if kind == PHOTOMETRIC.MINISWHITE:
        return Decoded(255 - as_bytes(levels[..., 0], white))
    if mode := _PILLOW_MODES.get(kind):
        bands = as_bytes(levels[..., : Image.getmodebands(mode)], 2**page.bitspersample - 1)
        image = Image.frombytes(mode, (page.imagewidth, page.imagelength), bands.tobytes())
        return Decoded(np.asarray(image.convert("RGB")))
    raise VesselError("it holds a camera's raw data or unusual colours; save it as RGB")


def _declared_white(levels: Array, page: Any) -> int | None:
    if levels.dtype.kind not in "bu" or not isinstance(page.bitspersample, int):
        return None  # tifffile has already scaled channels of unequal depths
    if white := white_of(page.bitspersample):
        return white
    # Some programs put the brightest pixel in this tag, or 255 whatever the depth.
    stated = int(np.max(page.tags.valueof("MaxSampleValue", 0)))
    is_a_depth = stated >= 255 and stated == white_of(stated.bit_length())
    return stated if is_a_depth and bright_level(levels) <= stated else None
