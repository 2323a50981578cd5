"""Photographs as people really save them."""

import os
import struct
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from pydicom import uid
from pydicom.pixels import convert_color_space
from savers import deep, dicom, pillow, tiff, twelve_bit

import napari_vesselcrf as vc
from napari_vesselcrf.io.images import open_photograph


def rotated_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


LOSSLESS = {
    "rgba.png": pillow("RGBA"),
    "16-bit.png": deep(imagecodecs.png_encode, 257),
    "12-bit.png": deep(imagecodecs.png_encode, 16),
    "lzw.tif": tiff(compression="lzw"),
    "planar.tif": tiff(lambda image: np.moveaxis(image, -1, 0), planarconfig="separate"),
    "16-bit.tif": tiff(lambda image: image.astype(np.uint16) << 8),
    "12-bit.tif": tiff(lambda image: (image * (4095 / 255)).round().astype(np.uint16)),
    "float.tif": tiff(lambda image: image / np.float32(255)),
    "Œil gauche, é.BMP": pillow(),
    "plain.ppm": pillow(),
    "wavelets.jp2": pillow(),
    "16-bit.jp2": deep(imagecodecs.jpeg2k_encode, 257),
    "high-throughput.jph": deep(
        lambda image: imagecodecs.htj2k_encode(image, reversible=True), 257
    ),
    "rgb.dcm": dicom(),
    "IM000001": dicom(),
    "rle.dcm": dicom(syntax=uid.RLELossless),
    "jpeg-ls.dcm": dicom(syntax=uid.JPEGLSLossless, encode=imagecodecs.jpegls_encode),
    "lossless.dcm": dicom(
        syntax=uid.JPEGLosslessSV1,
        encode=lambda image: imagecodecs.jpeg8_encode(image, lossless=True),
    ),
}
LOSSY = {
    "progressive.JPG": pillow(quality=95, progressive=True),
    "12-bit.jpg": lambda path, image: path.write_bytes(
        imagecodecs.jpeg8_encode(twelve_bit(image), 95, bitspersample=12)
    ),
    "cmyk.jpg": pillow("CMYK", quality=95),
    "rotated.jpg": pillow(quality=95, exif=rotated_by_exif()),
    "palette.png": lambda path, image: (
        Image.fromarray(image).quantize(method=Image.Quantize.MEDIANCUT).save(path)
    ),
    "cmyk.tif": pillow("CMYK"),
    "jpeg.tif": tiff(compression="jpeg"),
    "ybr.dcm": dicom("YBR_FULL", lambda image: convert_color_space(image, "RGB", "YBR_FULL")),
    "jpeg.dcm": dicom(
        syntax=uid.JPEGBaseline8Bit,
        encode=lambda image: imagecodecs.jpeg8_encode(image, 95),
        PhotometricInterpretation="YBR_FULL_422",
    ),
}


@pytest.mark.parametrize("name", LOSSLESS | LOSSY)
def test_every_format_gives_the_same_pixels(small, tmp_path, name):
    (LOSSLESS | LOSSY)[name](tmp_path / name, small)
    error = np.abs(vc.read_photograph(tmp_path / name) - small.astype(int)).mean()
    assert error == 0 if name in LOSSLESS else error < 2


@pytest.mark.parametrize("name", ["mask.png", "mask.TIF"])
def test_saved_masks_hold_0_and_255(result, tmp_path, name):
    vc.write_mask(tmp_path / name, result.vessels)
    np.testing.assert_array_equal(Image.open(tmp_path / name), result.vessels * 255)


@pytest.mark.parametrize(
    "name",
    ["progressive.JPG", "rgba.png", "lzw.tif", "rgb.dcm", "jpeg.dcm", "wavelets.jp2", "12-bit.jpg"],
)
@pytest.mark.parametrize("kept", [0, 0.6])
def test_an_empty_or_truncated_file_is_an_error(small, tmp_path, name, kept):
    path = tmp_path / name
    (LOSSLESS | LOSSY)[name](path, small)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(vc.VesselError, match=f"^Cannot read {name} as an image: .+$"):
        vc.read_photograph(path)


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_huge_image_is_refused_from_its_header(small, tmp_path, side):
    content = bytearray(imagecodecs.png_encode(small))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    with pytest.raises(vc.VesselError, match="100 megapixels"):
        vc.read_photograph(tmp_path / "huge.png")


@pytest.mark.parametrize(
    "name", ["progressive.JPG", "16-bit.png", "lzw.tif", "plain.ppm", "rle.dcm", "wavelets.jp2"]
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(damage=st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), min_size=1, max_size=6))
def test_damaged_bytes_give_a_photograph_or_our_error(small, tmp_path, name, damage):
    path = tmp_path / name
    (LOSSLESS | LOSSY)[name](path, small)
    content = bytearray(path.read_bytes())
    for place, value in damage:
        content[place] = value
    path.write_bytes(content)
    try:
        assert vc.read_photograph(path).shape[2] == 3
    except vc.VesselError as error:
        assert "\n" not in str(error)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
@pytest.mark.parametrize("name", ["rgba.png", "lzw.tif", "rgb.dcm"])
def test_a_latin_1_name_is_read_and_shown(small, tmp_path, name):
    path = tmp_path / os.fsdecode(f"é {name}".encode("latin-1"))
    LOSSLESS[name](path, small)
    assert open_photograph(path).name == f"é {name}"
