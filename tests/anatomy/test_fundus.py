import layouts
import numpy as np
import pytest
import skimage.data

import napari_vesselcrf as vc


@pytest.mark.parametrize(
    "name", ["astronaut", "camera", "chelsea", "coffee", "page", "rocket", "coins"]
)
def test_other_pictures_are_refused(name):
    with pytest.raises(vc.VesselError, match="not look like a fundus"):
        vc.segment(getattr(skimage.data, name)())


def test_a_mask_given_as_a_photograph_is_refused(result):
    with pytest.raises(vc.VesselError, match="not look like a fundus"):
        vc.segment(result.vessels)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda image, fov: image[..., ::-1], "Red and blue seem to be swapped"),
        (lambda image, fov: np.hstack([image[150:560, 40:480]] * 2), "two optic discs"),
        (layouts.angiogram, "angiogram"),
        (lambda *_: layouts.oct_scan(), "OCT scan"),
    ],
)
def test_what_only_resembles_a_photograph_is_named(fundus, result, make, cause):
    with pytest.raises(vc.VesselError, match=cause):
        vc.segment(make(fundus, result.fov))
