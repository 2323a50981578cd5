"""Photographs, masks and tables as people really save them."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space

import napari_vesselcrf as vc
from napari_vesselcrf.io.images import open_photograph
from napari_vesselcrf.io.pixels import as_rgb
from napari_vesselcrf.io.tables import number, read_table, write_table


def pillow(mode="RGB", **options):
    return lambda path, image: Image.fromarray(image).convert(mode).save(path, **options)


def tiff(change=lambda image: image, **options):
    return lambda path, image: tifffile.imwrite(path, change(image), photometric="rgb", **options)


def deep(encode, factor):
    return lambda path, image: path.write_bytes(encode(image.astype(np.uint16) * factor))


def dicom(photometric="RGB", change=lambda image: image, syntax=None, encode=None, **tags):
    def save(path, image):
        dataset = pydicom.Dataset()
        dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
        dataset.PatientName, dataset.PatientID = "Secret^Patient", "SECRET123"
        dataset.set_pixel_data(np.ascontiguousarray(change(image)), photometric, 8)
        dataset.update(tags)
        if encode:
            dataset.PixelData = encapsulate([bytes(encode(image))])
            dataset.file_meta.TransferSyntaxUID = syntax
        elif syntax:
            dataset.compress(syntax)
        dataset.save_as(path, enforce_file_format=True)

    return save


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
    "cmyk.jpg": pillow("CMYK", quality=95),
    "rotated.jpg": pillow(quality=95, exif=rotated_by_exif()),
    "palette.png": lambda path, image: Image.fromarray(image).quantize().save(path),
    "cmyk.tif": pillow("CMYK"),
    "jpeg.tif": tiff(compression="jpeg"),
    "ybr.dcm": dicom("YBR_FULL", lambda image: convert_color_space(image, "RGB", "YBR_FULL")),
    "jpeg.dcm": dicom(
        syntax=uid.JPEGBaseline8Bit,
        encode=lambda image: imagecodecs.jpeg8_encode(image, 95),
        PhotometricInterpretation="YBR_FULL_422",
    ),
}


@pytest.fixture(scope="module")
def small(fundus):
    return np.ascontiguousarray(fundus[250:370, 50:200])


@pytest.mark.parametrize("name", LOSSLESS | LOSSY)
def test_every_format_gives_the_same_pixels(small, tmp_path, name):
    (LOSSLESS | LOSSY)[name](tmp_path / name, small)
    error = np.abs(vc.read_photograph(tmp_path / name) - small.astype(int)).mean()
    assert error == 0 if name in LOSSLESS else error < 2


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
def test_monochrome_dicom(small, tmp_path, photometric):
    stored = 255 - small[..., 1] if photometric == "MONOCHROME1" else small[..., 1]
    dicom(photometric)(tmp_path / "grey.dcm", stored)
    np.testing.assert_array_equal(vc.read_photograph(tmp_path / "grey.dcm")[..., 1], small[..., 1])


def test_dicom_gives_the_eye_and_the_scale_and_no_identifier(fundus, tmp_path, command):
    dicom(ImageLaterality="R", PixelSpacing=[0.018, 0.018])(tmp_path / "IM1", fundus)
    command("segment", tmp_path / "IM1", "--out", tmp_path / "out", "--report")
    (row,) = read_table(tmp_path / "out" / "results.csv", "file")
    assert (row["eye"], row["um_per_px"], row["scale_source"]) == (
        "right",
        "18.0",
        "DICOM pixel spacing",
    )
    written = [path.read_bytes() for path in (tmp_path / "out").rglob("*.*")]
    assert len(written) > 5
    assert not any(b"secret" in content.lower() for content in written)
    assert open_photograph(tmp_path / "IM1").eye == "right"


@pytest.mark.parametrize("change", [lambda a: a / 255, np.float32, np.int64, lambda a: a[None]])
def test_arrays_of_any_type(small, change):
    np.testing.assert_array_equal(as_rgb(change(small)), small)


@pytest.mark.parametrize(
    ("name", "mode", "white"),
    [
        ("a.png", "L", 1),
        ("b.png", "1", 255),
        ("c.tif", "RGB", 255),
        ("d.gif", "P", 255),
        ("e.gif", "L", 1),
    ],
)
def test_masks_in_every_form(result, tmp_path, name, mode, white):
    Image.fromarray(result.vessels * np.uint8(white)).convert(mode).save(tmp_path / name)
    np.testing.assert_array_equal(vc.read_mask(tmp_path / name), result.vessels)


@pytest.mark.parametrize("name", ["mask.png", "mask.TIF"])
def test_saved_masks_hold_0_and_255(result, tmp_path, name):
    vc.write_mask(tmp_path / name, result.vessels)
    np.testing.assert_array_equal(Image.open(tmp_path / name), result.vessels * 255)


@pytest.mark.parametrize(
    "name", ["progressive.JPG", "rgba.png", "lzw.tif", "rgb.dcm", "jpeg.dcm", "wavelets.jp2"]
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


@pytest.mark.parametrize(
    "text",
    [
        "file,calibre_px\nan eye.jpg,21.5\n",
        "\ufeffFile;Calibre px\r\n;\r\nan eye.jpg;21,5\r\n;\r\n",
        'Cohort 3\n\nFILE, CALIBRE_PX,\n"an eye.jpg", "21,5",\n',
        "sep=;\nfile;calibre_px\nan eye.jpg ; 21.5",
        "file\tcalibre_px\nan eye.jpg\t21,5\n",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    (row,) = read_table(tmp_path / "table.csv", "file")
    assert (row["file"], number(row, "calibre_px")) == ("an eye.jpg", 21.5)


@pytest.mark.parametrize(
    ("cell", "cause"), [("1,234", "decimal comma or"), ("wide", "not a number")]
)
def test_doubtful_numbers_are_not_guessed(cell, cause):
    with pytest.raises(vc.VesselError, match=cause):
        number({"disc": cell}, "disc")


def test_text_never_becomes_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", ["note", "x"], [{"note": "=1+1", "x": -2.5}])
    assert io.StringIO((tmp_path / "t.csv").read_text()).readlines()[1].strip() == "'=1+1,-2.5"
    assert read_table(tmp_path / "t.csv", "note") == [{"note": "=1+1", "x": "-2.5"}]
