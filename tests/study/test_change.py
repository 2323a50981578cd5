from dataclasses import replace

import cv2
import numpy as np
import pytest
from visits import drawn_eye

import napari_vesselcrf as vc
from napari_vesselcrf.io.images import Photograph
from napari_vesselcrf.morphometry.classes import ClassEdit


@pytest.fixture(scope="module")
def first():
    return vc.measure(drawn_eye())


@pytest.fixture(scope="module")
def repeat():
    return drawn_eye(seed=1)


@pytest.mark.parametrize(("blur", "size"), [(2.2, 600), (1.2, 750)])
def test_a_narrowing_measures_as_it_is_whatever_the_blur_and_size(first, blur, size):
    change = vc.compare_visits(first, drawn_eye(0.95, blur, size, seed=1))
    assert change.classes["artery"].change == pytest.approx(-0.05, abs=0.008)
    assert change.classes["vein"].change == pytest.approx(0, abs=0.008)
    assert change.classes["vein"].verdict == "within error"
    assert change.magnification == pytest.approx(size / 600, rel=0.002)


def test_haze_is_no_change_but_widens_the_error_bar(first, repeat):
    hazy = cv2.convertScaleAbs(repeat.photograph.pixels, alpha=0.5, beta=70)
    clear, veiled = (
        vc.compare_visits(first, later).classes["artery"]
        for later in (repeat, replace(repeat, photograph=Photograph.of_array(hazy)))
    )
    assert abs(veiled.change) < 0.008 and veiled.sd > 1.2 * clear.sd


def test_only_what_both_show_and_no_grader_excluded_is_compared(first, repeat):
    whole = vc.compare_visits(first, repeat).vessels
    gone = next(vessel for vessel in whole if vessel.middle[1] < 300)
    edit = ClassEdit(point=gone.middle.tolist(), kind="excluded")
    left = replace(repeat.edited(class_edits=[edit]), fov=np.indices((600, 600))[1] < 400)
    places = np.concatenate([v.stretches for v in vc.compare_visits(first, left).vessels])
    assert 350 < places[..., 1].max() < 410
    assert np.linalg.norm(places - gone.middle, axis=-1).min() > 5


def test_another_eye_and_a_stale_mask_are_refused(first, repeat):
    with pytest.raises(vc.VesselError, match="different eyes"):
        vc.compare_visits(first, drawn_eye(layout=1))
    stale = repeat.noting(made_from={"models": {}, "disc_diameter": 90})
    with pytest.raises(vc.VesselError, match="segment it again"):
        vc.compare_visits(first, stale)
