"""Each fast feature against its plain definition."""

import numpy as np
import pytest
from scipy import ndimage, signal
from skimage.morphology import reconstruction

from napari_vesselcrf import Parameters, features
from napari_vesselcrf.features.picture import prepare

PARAMETERS = Parameters(
    opening_length=13, line_window=15, gabor_fine=2, gabor_middle=3, gabor_coarse=5
)
ANGLES = np.arange(12) * np.pi / 12


@pytest.fixture(scope="module")
def picture(fundus):
    return prepare(np.ascontiguousarray(fundus[150:310, 120:300]), np.ones((160, 180), bool), 100)


def computed(name, picture):
    return features.available()[name].compute(picture, PARAMETERS)


def line(reach, angle):
    kernel = np.zeros((2 * reach + 1,) * 2)
    for step in range(-reach, reach + 1):
        row, column = (round(step * round(part, 9)) for part in (np.sin(angle), np.cos(angle)))
        kernel[reach + row, reach + column] += 1
    return kernel / kernel.sum()


def test_line_detectors(picture):
    levels = picture.levels.astype(float)
    window = ndimage.uniform_filter(levels, 15, mode="mirror")
    *detectors, green = computed("lines", picture)
    for reach, found in enumerate(detectors):
        means = [ndimage.correlate(levels, line(reach, a), mode="mirror") for a in ANGLES]
        np.testing.assert_allclose(found, np.max(means, axis=0) - window, atol=1e-3)
    np.testing.assert_array_equal(green, levels)


def test_gabor_wavelets(picture):
    flat = picture.above_ground
    for scale, found in zip(PARAMETERS.gabor_scales, computed("gabor", picture), strict=True):
        y, x = np.mgrid[-40:41, -40:41] / scale
        moduli = []
        for angle in np.arange(18) * np.pi / 18:
            along, over = (
                x * np.cos(angle) - y * np.sin(angle),
                x * np.sin(angle) + y * np.cos(angle),
            )
            wavelet = np.exp(3j * over - 0.5 * (along**2 / 4 + over**2)) / (4 * np.pi * scale**2)
            moduli.append(np.abs(signal.fftconvolve(flat, wavelet, "same")))
        plain = np.max(moduli, axis=0)
        assert np.abs(found - plain).mean() < 0.04 * plain.mean()


def test_morphology(picture):
    def each(operation, plane):
        return np.array([operation(plane, footprint=line(6, angle) > 0) for angle in ANGLES])

    openings = each(ndimage.grey_opening, picture.levels.astype(float))
    plain = -ndimage.laplace(ndimage.gaussian_filter((openings.max(0) - openings).sum(0), 7 / 4))
    plain = each(ndimage.grey_opening, plain).max(0)
    plain = each(ndimage.grey_closing, plain).min(0)
    plain = each(ndimage.grey_opening, plain).max(0)
    inner = np.s_[45:-45, 45:-45]
    np.testing.assert_allclose(computed("morphology", picture)[0][inner], plain[inner], atol=0.05)


def test_local_contrast(picture):
    levels, found = picture.levels.astype(float), computed("local_contrast", picture)[0]
    for row, column in [(40, 50), (80, 90), (120, 130)]:
        window = levels[row - 22 : row + 23, column - 22 : column + 23]
        plain = 1 / (1 + np.exp((window.mean() - levels[row, column]) / window.std()))
        assert found[row, column] == pytest.approx(plain, abs=1e-3)


def test_vessel_enhancement(picture):
    bright = ndimage.gaussian_filter(picture.above_ground, 1, mode="mirror").clip(0)
    plain = reconstruction(bright - 4, bright)
    np.testing.assert_allclose(computed("enhancement", picture)[0], plain, atol=1e-2)


def test_features_are_standardised_within_the_field(fundus, result):
    for plane in features.compute(
        features.available(), prepare(fundus, result.fov, 100), PARAMETERS
    ):
        assert (plane[result.fov].mean(), plane[result.fov].std()) == pytest.approx(
            (0, 1), abs=1e-2
        )
