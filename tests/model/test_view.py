import numpy as np

from napari_vesselcrf.model.view import View


def test_a_dark_photograph_keeps_its_levels_when_it_is_shrunk(fundus, result):
    view = View.of_field(fundus // 12, result.fov, 0.5)
    assert len(np.unique(view.image[..., 1])) > 4 * len(np.unique(fundus[..., 1] // 12))
