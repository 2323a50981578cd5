import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

import napari_vesselcrf as vc


@pytest.fixture
def read(tmp_path):
    def saved_and_read(levels, name="mask.png", kind="any", **options):
        Image.fromarray(np.asarray(levels, np.uint8)).save(tmp_path / name, **options)
        return vc.read_mask(tmp_path / name, kind=kind)

    return saved_and_read


@pytest.fixture(scope="module")
def classes(result):
    """The vessels as 1 on the left and 2 on the right."""
    return result.vessels * np.where(np.arange(706) < 300, 1, 2).astype(np.uint8)


BLACK, WHITE, RED, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 0, 255)


@pytest.mark.parametrize("kind", ["any", "vessels"])
@pytest.mark.parametrize(
    "colours",
    [
        (0, 1, 2),
        (0, 100, 255),
        (0, 1, 255),
        (255, 0, 0),
        (1, 0, 0),
        (255, 160, 0),
        (BLACK, RED, BLUE),
        (BLACK, (0, 100, 0), RED),
        (WHITE, RED, BLUE),
        ((68, 1, 84), (33, 145, 140), (253, 231, 37)),
        ((0, 0, 0, 0), (0, 0, 0, 255), (0, 0, 0, 255)),
    ],
    ids=str,
)
def test_every_class_counts_in_any_colours(read, classes, colours, kind):
    assert (read(np.array(colours)[classes], kind=kind, compress_level=1) == (classes > 0)).all()


def test_classes_in_palettes_and_deep_files(classes, tmp_path):
    image = Image.fromarray(classes)
    image.putpalette([0, 0, 0, 90, 0, 0, 0, 255, 0])
    image.save(tmp_path / "palette.png")
    tifffile.imwrite(tmp_path / "float.tif", classes.astype(np.float32))
    tifffile.imwrite(tmp_path / "objects.tif", cv2.connectedComponents(classes)[1] * 300)
    for path in tmp_path.glob("*.*"):
        assert (vc.read_mask(path) == (classes > 0)).all(), path.name


def test_dark_vessels_in_a_white_field(read, result):
    found = read((result.fov & ~result.vessels) * 255)
    assert (found != result.vessels).sum() < 0.01 * result.vessels.sum()


@pytest.mark.parametrize("quality", [75, 80, 100])
@pytest.mark.parametrize(("ground", "mark"), [(0, 255), (255, 0), (30, 220)])
def test_jpeg_ringing_is_not_a_class(read, result, quality, ground, mark):
    found = read(np.where(result.vessels, mark, ground), "mask.jpg", quality=quality)
    assert (found != result.vessels).sum() < 0.01 * result.vessels.sum()


def test_soft_masks_are_cut_at_half(read, result):
    halved = cv2.resize(result.vessels * np.uint8(255), (353, 353), interpolation=cv2.INTER_AREA)
    for soft in (halved, (result.probability * 255).round()):
        assert (read(soft) == (soft > 127)).all()


@pytest.mark.parametrize("kind", ["any", "field"])
def test_a_field_of_view_is_never_inverted(read, result, kind):
    specked, holed = result.fov.copy(), result.fov.copy()
    specked[300:400:20, 300:400:20] = holed[200:290, 200:290] = False
    for field in (result.fov, result.fov[90:-90, 90:-90], specked, holed, np.ones((80, 80), bool)):
        for colour in ((1, 1, 1), WHITE, RED):
            assert (read(field[..., None] * colour, kind=kind, compress_level=1) == field).all()
    assert (read(result.fov * 255, "field.jpg", kind) != result.fov).mean() < 0.001


def test_a_field_may_leave_out_the_vessels(read, result):
    field = result.fov & ~result.vessels
    assert (read(field * 255, kind="field") == field).all()


def test_broad_areas_are_refused_as_vessels(read, result):
    for levels in (result.fov * 255, np.where(result.fov, result.vessels, 255)):
        with pytest.raises(vc.VesselError, match=r"mask\.png as a vessel mask: it has broad"):
            read(levels, kind="vessels")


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
