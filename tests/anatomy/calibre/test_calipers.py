import cv2
import numpy as np
import pytest
from phantoms import across, band, photograph, straight_vessel, streak
from skimage.data import retina

import napari_vesselcrf as vc


@pytest.mark.parametrize("reflex", [0, 0.6])
def test_width_of_blurred_noisy_vessels_at_any_angle(reflex):
    rng, errors = np.random.default_rng(1), []
    for seed in range(40):
        width = rng.uniform(7, 30)
        image, start, end = straight_vessel(width, rng.uniform(0, 180), reflex, seed=seed)
        errors.append(abs(vc.measure_calibre(image, start, end).width / width - 1))
    assert np.median(errors) <= 0.015
    assert max(errors) <= 0.05


@pytest.mark.parametrize("roundness", [0, 0.25, 0.5])
@pytest.mark.parametrize("gap", [None, 1])
def test_flat_and_rounded_vessels_alone_or_touching(roundness, gap):
    for seed, width in enumerate((9, 14, 22, 30)):
        phantom = straight_vessel(width, 40 * seed, roundness=roundness, gap=gap, seed=seed)
        assert vc.measure_calibre(*phantom).width == pytest.approx(width, rel=0.05)


def test_blurring_a_photograph_does_not_widen_its_vessels():
    image = retina()
    rough = [
        [[491.2, 253.6], [476.3, 234.7]],
        [[447.4, 287.8], [433.0, 269.2]],
        [[532.3, 227.4], [522.1, 206.9]],
    ]  # across its widest vessels
    sharp, soft = (
        [vc.measure_calibre(picture, *line) for line in rough]
        for picture in (image, cv2.GaussianBlur(image, (0, 0), 2.5))
    )
    assert np.mean([b.width / a.width for a, b in zip(sharp, soft, strict=True)]) == pytest.approx(
        1, abs=0.05
    )
    assert all(b.blur > a.blur + 0.7 for a, b in zip(sharp, soft, strict=True))


@pytest.mark.parametrize("width", [12, 20, 30])
def test_a_line_from_edge_to_edge_takes_both_flanks_of_a_strong_reflex(width):
    distance, normal = across(160, 25)
    image = photograph(band(distance, width) - 0.95 * streak(distance, width))
    found = vc.measure_calibre(image, 80.3 - normal * width / 2, 80.3 + normal * width / 2)
    assert found.width == pytest.approx(width, rel=0.05)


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


@pytest.mark.parametrize("degrees", range(0, 180, 30))
def test_a_line_across_the_disc_is_no_vessel(fundus, result, degrees):
    disc = result.measurements.disc
    half = across(2, degrees)[1] * disc.diameter / 2
    with pytest.raises(vc.VesselError, match="too long to be across one vessel"):
        vc.measure_calibre(
            fundus, disc.centre - half, disc.centre + half, disc_diameter=disc.diameter
        )


def test_a_line_along_a_vessel_or_far_beyond_it_is_refused():
    distance, normal = across(160, 30)
    image, along = photograph(band(distance, 8)), normal[::-1] * [1, -1]
    with pytest.raises(vc.VesselError, match="does not cross"):
        vc.measure_calibre(image, 80 - 12 * along - 3 * normal, 80 + 12 * along + 3 * normal)
    with pytest.raises(vc.VesselError, match="too long"):
        vc.measure_calibre(image, 80 - 50 * normal, 80 + 50 * normal)


def test_a_broad_faint_shadow_is_no_vessel():
    distance, normal = across(160, 30)
    ends = 80 - 20 * normal, 80 + 20 * normal
    vein, shadow = (photograph(depth * band(distance, 24, 3), noise=0.5) for depth in (1, 0.12))
    assert vc.measure_calibre(vein, *ends, disc_diameter=200).width == pytest.approx(24, rel=0.05)
    with pytest.raises(vc.VesselError, match="does not cross"):
        vc.measure_calibre(shadow, *ends, disc_diameter=200)
