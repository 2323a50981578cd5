from dataclasses import replace

import cv2
import numpy as np
import pytest

import napari_vesselcrf as vc


@pytest.fixture(scope="module")
def first(fundus):
    return vc.analyse(fundus)


def another_view(points, degrees):
    """Where the points of a second picture lie in the first: turned, squeezed, shifted and bent."""
    z = (points - 300) @ [1.25, 1.18j] * np.exp(1j * np.radians(degrees))
    z = z + 353 + 250j + 8e-5j * abs(z) ** 2
    return np.stack([z.real, z.imag], axis=-1)


@pytest.mark.parametrize("degrees", [7, 160])
def test_another_view_is_mapped_there_and_back(first, fundus, degrees):
    places = another_view(np.moveaxis(np.indices((600, 600)), 0, -1), degrees).astype("f4")
    view = cv2.remap(fundus, places[..., 1], places[..., 0], cv2.INTER_CUBIC)
    second = vc.analyse(cv2.GaussianBlur(view, (0, 0), 1) * np.float32(0.7 / 255))
    points = np.argwhere(second.vessels)[::20]
    alignment = vc.align(first, second)
    errors = np.hypot(*(alignment.to_first(points) - another_view(points, degrees)).T)
    assert np.median(errors) < 0.4 and np.percentile(errors, 95) < 1.2
    far = np.array([[-900, 40], [300, 300], [2000, 2000]])
    assert alignment.to_second(alignment.to_first(far)) == pytest.approx(far, abs=0.01)
    assert alignment.to_first((300, 300)).shape == (2,)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_mirror_image_is_another_eye(first, fundus, axis):
    with pytest.raises(vc.VesselError, match="different eyes"):
        vc.align(first, vc.analyse(np.flip(fundus, axis)))


def test_bad_input_is_refused(first, fundus):
    with pytest.raises(vc.VesselError, match="second photograph shows too few vessels"):
        vc.align(first, replace(first, segmented=np.zeros_like(first.fov)))
    with pytest.raises(vc.VesselError, match="segmented cases"):
        vc.align(first, fundus)
    with pytest.raises(vc.VesselError, match="pairs of numbers"):
        vc.align(first, first).to_first([1, 2, 3])
