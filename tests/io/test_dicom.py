import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import uid
from savers import dicom, twelve_bit
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.io.images import open_photograph


def jpeg(stored_as, marker=b""):
    """A JPEG whose only word on its colours is ``marker``."""

    def encode(image):
        content = bytes(imagecodecs.jpeg8_encode(image, 98, outcolorspace=stored_as))
        content = content[4 + int.from_bytes(content[4:6]) :]  # drops JFIF or Adobe
        for named, numbered in (
            (b"R\x11\0G\x11\0B", b"\1\x11\0\2\x11\0\3"),
            (b"\3R\0G\0B", b"\3\1\0\2\0\3"),
        ):
            content = content.replace(named, numbered, 1)
        return b"\xff\xd8" + marker + content

    return {"syntax": uid.JPEGBaseline8Bit, "encode": encode}


ADOBE = b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0\1"
COMPRESSED = {
    "Adobe": dicom(**jpeg("YCbCr", ADOBE), PhotometricInterpretation="YBR_FULL_422"),
    "Adobe, called RGB": dicom(**jpeg("YCbCr", ADOBE)),
    "unmarked YBR": dicom(**jpeg("YCbCr"), PhotometricInterpretation="YBR_FULL_422"),
    "unmarked RGB": dicom(**jpeg("RGB")),
    "12-bit JPEG": dicom(
        change=twelve_bit,
        bits=12,
        syntax=uid.JPEGExtended12Bit,
        encode=lambda image: imagecodecs.jpeg8_encode(image, 98, bitspersample=12),
        PhotometricInterpretation="YBR_FULL_422",
    ),
    "16-bit JPEG 2000": dicom(
        change=lambda image: image * np.uint16(257),
        bits=16,
        syntax=uid.JPEG2000Lossless,
        encode=lambda image: imagecodecs.jpeg2k_encode(image, codecformat="j2k"),
        PhotometricInterpretation="YBR_RCT",
    ),
    "HTJ2K": dicom(
        syntax=uid.HTJ2KLossless,
        encode=lambda image: imagecodecs.htj2k_encode(image, reversible=True),
        PhotometricInterpretation="YBR_RCT",
    ),
}


@pytest.mark.parametrize("name", COMPRESSED)
def test_compressed_colours_come_out_right(small, tmp_path, name):
    COMPRESSED[name](tmp_path / "eye.dcm", small)
    assert np.abs(vc.read_photograph(tmp_path / "eye.dcm") - small.astype(int)).mean() < 2


@pytest.mark.parametrize("header", ["kept", "implicit", "explicit"])
def test_no_preamble(small, tmp_path, header):
    path = tmp_path / "IM1"
    dicom()(path, small)
    if header == "kept":
        path.write_bytes(path.read_bytes()[132:])
    else:
        bare = pydicom.Dataset({element.tag: element for element in pydicom.dcmread(path)})
        pydicom.dcmwrite(path, bare, implicit_vr=header == "implicit", little_endian=True)
    np.testing.assert_array_equal(vc.read_photograph(path), small)


def nested(**tags):
    dataset = pydicom.Dataset()
    dataset.update(tags)
    return [dataset]


@pytest.mark.parametrize(
    "tags",
    [
        {"PixelSpacing": [0.01, 0.02]},
        {"PixelAspectRatio": [4, 3]},
        {"ImagerPixelSpacing": [0.011, 0.01]},
        {
            "SharedFunctionalGroupsSequence": nested(
                PixelMeasuresSequence=nested(PixelSpacing=[1, 2])
            )
        },
    ],
)
def test_oblong_pixels_are_refused(small, tmp_path, tags):
    dicom(**tags)(tmp_path / "eye.dcm", small)
    with pytest.raises(vc.VesselError, match=r"not square \(\w+ is"):
        vc.read_photograph(tmp_path / "eye.dcm")


@pytest.mark.parametrize(
    ("spacing", "scale"), [([0.01, 0.01002], 10.02), ([0, 0], None), (1, None)]
)
def test_rounded_or_malformed_spacing_is_no_obstacle(small, tmp_path, spacing, scale):
    dicom(PixelSpacing=spacing, PixelAspectRatio=None)(tmp_path / "eye.dcm", small)
    assert open_photograph(tmp_path / "eye.dcm").microns_per_pixel == pytest.approx(scale)


@pytest.mark.parametrize("answer", ["YES", "NO", None])
def test_burnt_in_text_is_noted(small, tmp_path, answer):
    dicom(BurnedInAnnotation=answer)(tmp_path / "eye.dcm", small)
    assert open_photograph(tmp_path / "eye.dcm").burnt_in_text is (answer == "YES")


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
