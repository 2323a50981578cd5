import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import pytest
from savers import dicom, tiff, twelve_bit

import napari_vesselcrf as vc
from napari_vesselcrf.io.pixels import as_rgb


def encoded(encode):
    return lambda path, levels: path.write_bytes(encode(levels))


def png_of_12_bits(levels):
    content, chunk = bytes(imagecodecs.png_encode(levels)), b"sBIT\x0c\x0c\x0c"
    return content[:33] + struct.pack(">I7sI", 3, chunk, zlib.crc32(chunk)) + content[33:]


def ppm(white):
    header = f"P6\n# a camera\n150 120\n{white}\n".encode()
    return encoded(lambda levels: header + levels.astype(">u2").tobytes())


DECLARING_12_BITS = {
    "stored.dcm": dicom(bits=12),
    "largest.tif": tiff(extratags=[(281, "H", 3, (4095,) * 3)]),
    "significant.png": encoded(png_of_12_bits),
    "stretched.png": encoded(lambda levels: png_of_12_bits(levels << 4)),
    "precision.jp2": encoded(lambda levels: imagecodecs.jpeg2k_encode(levels, bitspersample=12)),
    "maxval.ppm": ppm(4095),
}
DECLARING_A_CONTAINER = {
    "a.dcm": dicom(bits=16),
    "a.tif": tiff(),
    "brightest.tif": tiff(extratags=[(281, "H", 3, (4000,) * 3)]),
    "mistaken.tif": tiff(extratags=[(281, "H", 3, (255,) * 3)]),
    "a.png": encoded(imagecodecs.png_encode),
    "a.ppm": ppm(65535),
}


def spoiled(levels, white):
    """With hot pixels, soft-edged lettering and a solid label; and which pixels have none."""
    ink = np.zeros(levels.shape[:2], np.uint8)
    cv2.putText(ink, "DOE, J", (4, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 255, 1, cv2.LINE_AA)
    ink[100:112, 10:40], ink[60, 70], ink[70:72, 80:82] = 255, 255, 200
    return np.maximum(levels, (ink[..., None] / 255 * white).astype(levels.dtype)), ink == 0


@pytest.mark.parametrize("name", DECLARING_12_BITS)
def test_a_dark_photograph_keeps_its_declared_depth(small, tmp_path, name):
    DECLARING_12_BITS[name](tmp_path / name, twelve_bit(small // 5))
    np.testing.assert_array_equal(vc.read_photograph(tmp_path / name), small // 5)


@pytest.mark.parametrize("name", DECLARING_A_CONTAINER)
def test_white_marks_do_not_crush_a_file(small, tmp_path, name):
    levels, clean = spoiled(twelve_bit(small), 65535)
    DECLARING_A_CONTAINER[name](tmp_path / name, levels)
    pixels = vc.read_photograph(tmp_path / name)
    np.testing.assert_array_equal(pixels[clean], small[clean])
    assert (pixels[60, 70] == 255).all()


@pytest.mark.parametrize(
    ("change", "white"),
    [(twelve_bit, 65535), (np.int32, 4095), (np.float32, 1e6), (lambda a: a / 255, 255)],
)
def test_white_marks_do_not_crush_an_array(small, change, white):
    levels, clean = spoiled(change(small), white)
    np.testing.assert_array_equal(as_rgb(levels)[clean], small[clean])


def test_a_flat_bright_ground_is_not_taken_for_a_label():
    levels = np.full((100, 100), 200, np.uint8)
    levels[40:43] = 100
    np.testing.assert_array_equal(as_rgb(twelve_bit(levels))[..., 1], levels)


@pytest.mark.parametrize("change", [lambda a: a / 255, np.float32, np.int64, lambda a: a[None]])
def test_arrays_of_any_type(small, change):
    np.testing.assert_array_equal(as_rgb(change(small)), small)
