import math

import numpy as np
import pytest

import napari_vesselcrf as vc

FOVEA = (349, 353)  # of the sample, at the centre of its dark macula


@pytest.mark.parametrize("window", [np.s_[0:, 0:], np.s_[150:, 20:480], np.s_[40:480, 10:]])
def test_the_fovea_is_found_wherever_it_lies_in_the_picture(fundus, window):
    fovea = vc.segment(fundus[window]).measurements.fovea
    assert math.dist(np.add(fovea, [part.start for part in window]), FOVEA) < 15


def test_the_eye_follows_the_fovea_even_when_it_is_out_of_view(fundus):
    for image in (fundus, fundus[150:500, :270]):
        assert [vc.analyse(view).eye for view in (image, image[:, ::-1])] == ["left", "right"]
    assert vc.segment(fundus[150:500, :270]).measurements.fovea is None


def test_a_tight_crop_does_not_make_the_cup_the_disc(fundus, result):
    found = vc.segment(fundus[245:395, 40:190]).measurements
    assert found.disc_diameter == pytest.approx(result.measurements.disc_diameter, rel=0.1)


def test_a_flare_does_not_enlarge_the_disc(fundus, result):
    flare = 110 * np.exp(-((np.hypot(*np.ogrid[-340:366, -165:541]) / 60) ** 2))
    found = vc.segment((fundus + flare[..., None]).clip(0, 255).astype(np.uint8)).measurements
    assert found.disc_diameter == pytest.approx(result.measurements.disc_diameter, rel=0.1)


@pytest.mark.parametrize("name", ["142_l1.jpg", "249_l1.jpg"])
def test_a_shadow_on_the_nasal_side_is_not_the_macula(data, name):
    assert vc.analyse(data / "DeepDRiD" / name).eye == "left"
