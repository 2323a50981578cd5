import numpy as np
import pytest

from napari_vesselcrf.gui.renderings import enhanced, red_free


@pytest.mark.parametrize("render", [red_free, enhanced])
def test_a_dark_photograph_can_be_judged(fundus, result, render):
    dark = fundus // 6
    green = render(dark, result.fov)[..., 1].astype(float)
    ground = np.median(green[result.fov & ~result.vessels])
    assert ground > 70
    assert ground - np.median(green[result.vessels]) > 10
    np.testing.assert_array_equal(dark, fundus // 6)


def test_the_enhanced_view_is_evenly_lit(fundus, result):
    shaded = (fundus * np.linspace(0.25, 1, 706)[:, None, None]).astype(np.uint8)
    green = enhanced(shaded, result.fov)[..., 1]
    assert np.median(green[60:160, 300:400]) == pytest.approx(
        np.median(green[550:650, 300:400]), abs=6
    )
