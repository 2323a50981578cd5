import numpy as np
import pytest
from phantoms import across, band, photograph, straight_vessel

import napari_vesselcrf as vc


@pytest.mark.parametrize("reflex", [0, 0.6])
def test_width_of_blurred_noisy_vessels_at_any_angle(reflex):
    rng, errors = np.random.default_rng(1), []
    for seed in range(40):
        width = rng.uniform(6, 30)
        image, start, end = straight_vessel(width, rng.uniform(0, 180), reflex, seed=seed)
        errors.append(abs(vc.measure_calibre(image, start, end).width / width - 1))
    assert np.median(errors) <= 0.015
    assert max(errors) <= 0.05


def test_the_line_snaps_to_the_normal_and_the_edges():
    image, start, end = straight_vessel(16, 30)
    found = vc.measure_calibre(image, start, end)
    edges, normal = np.array(found.edges), across(160, 30)[1]
    assert sorted((edges - 80.3) @ normal) == pytest.approx([-8, 8], abs=0.3)
    assert abs((edges[1] - edges[0]) @ normal) / found.width > 0.999
    assert found.drawn_length == pytest.approx(np.linalg.norm(end - start))


@pytest.mark.parametrize("gap", [5, 9, 16])
def test_a_darker_neighbour_is_left_out(gap):
    distance, normal = across(160, 50)
    image = photograph(0.7 * band(distance, 12) + band(distance - 15 - gap, 18))
    found = vc.measure_calibre(image, 80 - normal * 12, 80 + normal * (8 + gap))
    assert found.width == pytest.approx(12, rel=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_a_line_that_crosses_no_vessel_says_so(seed):
    image = photograph(band(across(160, 0)[0] - 60, 10), noise=seed, seed=seed)
    with pytest.raises(vc.VesselError, match="does not cross a vessel"):
        vc.measure_calibre(image, (70, 40), (85, 70))


def test_a_line_off_the_photograph_is_refused():
    with pytest.raises(vc.VesselError, match="off the photograph"):
        vc.measure_calibre(straight_vessel(10, 0)[0], (80, 60), (80, 200))
