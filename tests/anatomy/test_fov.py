import layouts
import pytest

import napari_vesselcrf as vc
from napari_vesselcrf.core.metrics import f1_score


@pytest.mark.parametrize("layout", [layouts.white_page, layouts.screenshot, layouts.padded])
def test_a_photograph_inside_another_picture_gives_the_clean_result(fundus, result, layout):
    picture, window = layout(fundus)
    found = vc.segment(picture)
    assert found.fov.sum() == found.fov[window].sum()
    assert f1_score(found.fov[window], result.fov) > 0.995
    assert f1_score(found.vessels[window], result.vessels) > 0.93
    assert found.measurements.disc_diameter == pytest.approx(
        result.measurements.disc_diameter, rel=0.02
    )


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        (layouts.two_eyes, "two photographs"),
        (layouts.montage, "montage"),
        (layouts.stretched, "stretched.*1.3"),
        (lambda image: layouts.stretched(image, 0.8), "stretched"),
    ],
)
def test_what_is_not_one_round_field_is_named(fundus, layout, cause):
    with pytest.raises(vc.VesselError, match=cause):
        vc.segment(layout(fundus))


def test_a_slightly_oval_field_is_accepted(fundus):
    assert vc.segment(layouts.stretched(fundus, 1.05)).vessels.any()
