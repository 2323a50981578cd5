import cv2
import numpy as np
import pytest
import skimage.data

import napari_vesselcrf as vc
from napari_vesselcrf.core.metrics import f1_score


def test_results_have_the_photographs_size_and_stay_in_the_field(fundus, result):
    assert result.vessels.shape == result.probability.shape == result.fov.shape == fundus.shape[:2]
    assert result.vessels.dtype == result.fov.dtype == bool
    assert 0 <= result.probability.min() < result.probability.max() <= 1
    assert not result.vessels[~result.fov].any()
    assert 0.05 < result.vessels[result.fov].mean() < 0.15
    assert result.quality == ""


def test_the_disc_and_three_calibres_are_proposed(result):
    measured = result.measurements
    assert measured.disc_centre == pytest.approx((320, 112), abs=15)
    assert 80 < measured.disc_diameter < 115
    assert len(measured.calibre_lines) == 3
    assert 9 < measured.disc_diameter / measured.calibre < 22


def test_the_two_models_agree(fundus, result):
    paper = vc.segment(fundus, model="paper")
    assert f1_score(paper.vessels, result.vessels) > 0.72
    assert (paper.measurements, paper.parameters) == (result.measurements, result.parameters)


def test_given_measurements_and_field_win(fundus, result):
    fov = result.fov.copy()
    fov[:, 400:] = False
    given = vc.segment(fundus, model="paper", disc_diameter=120, calibre=9, fov=fov)
    assert (given.measurements.disc_diameter, given.measurements.calibre) == (120, 9)
    assert given.parameters.line_window > result.parameters.line_window
    assert not given.vessels[:, 400:].any()


def test_no_disc_is_invented(fundus, result):
    temporal = vc.segment(fundus[130:580, 260:620])
    assert temporal.measurements.disc_centre is None
    assert "disc" in temporal.measurements.note
    assert f1_score(temporal.vessels, result.vessels[130:580, 260:620]) > 0.8


@pytest.mark.parametrize("width", [500, 3000])
def test_the_size_of_the_photograph_hardly_matters(result, width):
    found = vc.segment(
        cv2.resize(skimage.data.retina(), (width, width), interpolation=cv2.INTER_AREA)
    )
    shrunk = cv2.resize(found.probability, (706, 706), interpolation=cv2.INTER_AREA) > 0.5
    assert f1_score(shrunk, result.vessels) > 0.85


def with_surround(image, fov, colour):
    return np.where(fov[..., None], image, colour).astype(np.uint8)


def with_name(image, _):
    return cv2.putText(image.copy(), "DOE J 2019-03-01", (4, 22), 0, 0.6, (255, 255, 255), 2)


def with_notch(image, _):
    return cv2.rectangle(image.copy(), (590, 85), (625, 125), (200, 90, 60), -1)


APPEARANCES = {
    "red-free": lambda image, _: image[..., 1],
    "very red": lambda image, _: (image * [1.3, 0.45, 0.2]).clip(0, 255).astype(np.uint8),
    "dark": lambda image, _: (image * 0.3).round().astype(np.uint8),
    "overexposed": lambda image, _: (image * 1.8).clip(0, 255).astype(np.uint8),
    "white surround": lambda image, fov: with_surround(image, fov, 255),
    "grey surround": lambda image, fov: with_surround(image, fov, 128),
    "burnt-in name": with_name,
    "notch": with_notch,
}


@pytest.mark.parametrize("appearance", APPEARANCES)
def test_other_cameras_give_the_same_vessels(fundus, result, appearance):
    found = vc.segment(APPEARANCES[appearance](fundus, result.fov))
    assert f1_score(found.fov, result.fov) > 0.99
    assert f1_score(found.vessels, result.vessels) >= 0.9


@pytest.mark.parametrize("window", [np.s_[90:-90], np.s_[140:560, 80:540]], ids=["cut off", "crop"])
def test_a_field_that_the_frame_cuts(fundus, result, window):
    found = vc.segment(fundus[window])
    assert f1_score(found.fov, result.fov[window]) > 0.995
    assert f1_score(found.vessels, result.vessels[window]) >= 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"disc_diameter": -3}, "positive number"),
        ({"calibre": float("nan")}, "positive number"),
        ({"disc_diameter": 8}, "implausible in a field"),
        ({"disc_diameter": 100, "calibre": 60}, "implausible beside"),
        ({"fov": np.ones((5, 5))}, "field of view has shape"),
        ({"fov": np.zeros((706, 706))}, "empty"),
        ({"model": "papr"}, "no model 'papr'"),
        ({"engine": "other"}, "no CRF engine"),
    ],
)
def test_bad_options_name_their_cause(fundus, options, cause):
    with pytest.raises(vc.VesselError, match=cause):
        vc.segment(fundus, **options)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((9, 80, 80, 3)), "not a single 2-D"),
        (np.zeros((20, 20)), "at least 64"),
        (np.full((200, 200, 3), 90, np.uint8), "blank"),
        ("eye.png", "array of numbers"),
    ],
)
def test_bad_images_name_their_cause(image, cause):
    with pytest.raises(vc.VesselError, match=cause):
        vc.segment(image)


def test_the_rim_of_the_field_is_no_vessel(data):
    found = vc.segment(vc.read_photograph(data / "MEX" / "0203_OI_f_1.jpg"))
    leftmost = found.fov.any(axis=0).argmax()
    assert not found.vessels[:, leftmost : leftmost + 4].any()
