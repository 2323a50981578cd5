import numpy as np
import pytest
import tifffile
from PIL import Image

import napari_vesselcrf as vc


@pytest.mark.parametrize("layout", ["flagged", "unflagged", "nested", "last"])
def test_the_full_picture_is_read_and_not_its_preview(fundus, tmp_path, layout):
    preview = {"data": fundus[::4, ::4], "subfiletype": int(layout != "unflagged")}
    pages = [preview | {"subifds": 1} if layout == "nested" else preview, {"data": fundus}]
    with tifffile.TiffWriter(tmp_path / "eye.tif") as writer:
        for page in reversed(pages) if layout == "last" else pages:
            writer.write(**page, metadata=None)
    np.testing.assert_array_equal(vc.read_photograph(tmp_path / "eye.tif"), fundus)


def test_two_photographs_are_refused_but_three_planes_are_one(small, tmp_path):
    for image in (small, small[::-1]):
        tifffile.imwrite(tmp_path / "two.tif", image, append=True)
    with pytest.raises(vc.VesselError, match="2 pictures"):
        vc.read_photograph(tmp_path / "two.tif")
    planes = np.moveaxis(small, -1, 0) * np.uint16(257)
    tifffile.imwrite(tmp_path / "planes.tif", planes, imagej=True)
    np.testing.assert_array_equal(vc.read_photograph(tmp_path / "planes.tif"), small)


@pytest.mark.parametrize("orientation", [3, 6])
@pytest.mark.parametrize("form", ["RGB", "jpeg", "P", "CMYK", "YCbCr", "inverted", "1"])
def test_orientation_is_never_applied(small, tmp_path, form, orientation):
    path, tag = tmp_path / "eye.tif", [(274, "H", 1, orientation)]
    if form == "jpeg":
        tifffile.imwrite(path, expected := small, compression="jpeg", extratags=tag)
    elif form == "inverted":
        expected = small[..., 1:2]
        tifffile.imwrite(path, 255 - small[..., 1], photometric="miniswhite", extratags=tag)
    else:
        image = Image.fromarray(small).convert(form)
        image.save(path, tiffinfo={274: orientation})
        expected = np.asarray(image.convert("RGB"))
    assert np.abs(vc.read_photograph(path) - expected.astype(int)).mean() < 2
