import cv2
import pytest
import skimage.data
from PIL import Image
from sheets import read_table

import napari_vesselcrf as vc


@pytest.mark.parametrize(
    ("spoil", "flag"),
    [
        (lambda image: cv2.GaussianBlur(image, (0, 0), 3), "blurred"),
        (lambda image: image // 7, "too dark"),
        (lambda image: cv2.convertScaleAbs(image, alpha=3), "overexposed"),
    ],
)
def test_a_poor_photograph_is_segmented_and_flagged(fundus, spoil, flag):
    found = vc.segment(spoil(fundus))
    assert flag in found.quality
    assert found.vessels.any()


def out_of_focus(image, radius):
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    return cv2.filter2D(image, -1, disk / disk.sum())


@pytest.mark.parametrize(
    ("radius", "quality", "measured"),
    [(4, "", True), (8, "blurred", True), (9, "blurred", False), (12, "blurred", False)],
)
def test_defocus_is_named_and_then_withholds_the_figures_that_it_inflates(
    radius, quality, measured
):
    case = vc.analyse(out_of_focus(skimage.data.retina(), radius))
    values = vc.measure(case).summary.values.values()
    assert case.record.quality == quality
    assert any(value is not None for value in values) == measured


def test_a_small_sharp_photograph_is_not_taken_for_a_blurred_one(fundus):
    assert vc.segment(cv2.resize(fundus, (280, 280), interpolation=cv2.INTER_AREA)).measurable


def test_size_and_framing_hardly_matter(fundus, result):
    others = (
        skimage.data.retina(),
        cv2.resize(fundus, (500, 500), interpolation=cv2.INTER_AREA),
        fundus[90:-90, :600],
    )
    for image in others:
        assert vc.segment(image).gradability == pytest.approx(result.gradability, abs=0.06)


def test_a_fundus_of_nothing_but_haze_is_ungradable_and_fails_no_run(
    fundus, result, tmp_path, command
):
    Image.fromarray(cv2.GaussianBlur(fundus, (0, 0), 25) * result.fov[..., None]).save(
        tmp_path / "hazy.png"
    )
    finished = command("segment", tmp_path / "hazy.png", "--out", tmp_path / "out")
    assert (finished.exit_code, "1 ungradable" in finished.stdout) == (0, True)
    (row,) = read_table(tmp_path / "out" / "results.csv", "file")
    assert (row["status"], row["density_field"], row["avr"]) == ("ungradable", "", "")
    assert float(row["gradability"]) < 0.1
    assert "few vessels visible" in row["message"]
    assert (tmp_path / "out" / "thumbnails" / "hazy.jpg").exists()
    assert "hazy.jpg" in (tmp_path / "out" / "overview.html").read_text("utf-8")
