import numpy as np
import pytest
from PIL import Image

import napari_vesselcrf as vc
from napari_vesselcrf.anatomy.lines import length

DISC = (320, 62), (320, 164)


def labels(user):
    return [text for text in user.layer("Measurements: labels").text.values if text]


def draw_calibres(user):
    lines = user.record.measurements.calibre_lines
    user.press("Draw vessel calibre")
    for line in lines:
        user.panel.canvas.zoom_to(line[0], 150)
        user.drag(*line)
    return lines


@pytest.mark.parametrize("model", ["network", "paper"])
def test_drawn_lines_give_the_librarys_result(opened, fundus, model, answer, tmp_path):
    assert opened.record.measurements.disc_source == "proposed"
    opened.press("Draw disc diameter")
    opened.drag(*DISC)
    lines = draw_calibres(opened)
    measured = opened.record.measurements
    assert (measured.disc_source, measured.calibre_source) == ("drawn", "drawn")
    assert measured.disc_diameter == pytest.approx(102, abs=1)
    assert measured.calibre == pytest.approx(np.mean([length(line) for line in lines]), abs=0.3)
    assert len(labels(opened)) == 4

    opened.choose_model(model)
    opened.press("Segment")
    expected = vc.segment(
        fundus, model=model, disc_diameter=measured.disc_diameter, calibre=measured.calibre
    )
    np.testing.assert_array_equal(opened.layer("Vessels").data, expected.vessels)
    path = answer(tmp_path / "mask.tif")
    opened.press("Save mask…")
    np.testing.assert_array_equal(vc.read_mask(path), expected.vessels)


@pytest.mark.parametrize(
    ("tool", "points", "sentence"),
    [
        ("Draw disc diameter", [(320, 100)], "a click, not a line"),
        ("Draw disc diameter", [(320, 60), (320, -30)], "off the photograph"),
        ("Draw disc diameter", [(320, 100), (320, 115)], "implausible in a field"),
        ("Draw vessel calibre", [(300, 100), (300, 150)], "implausible beside"),
    ],
)
def test_bad_lines_are_caught_and_change_nothing(opened, tool, points, sentence):
    before = opened.record.measurements
    opened.press(tool)
    opened.panel.canvas.zoom_to((320, 100), 300)
    opened.drag(*points)
    assert sentence in opened.message
    assert opened.record.measurements == before
    assert len(labels(opened)) == 4


def test_lines_can_be_moved_snapped_cleared_and_undone(opened):
    start, end = opened.record.measurements.disc_line
    opened.press("Move lines")
    opened.drag(end)
    opened.drag(end, np.add(end, (0, 15)))
    moved = opened.record.measurements
    assert (moved.disc_source, moved.calibre_source) == ("drawn", "proposed")
    assert moved.disc_diameter == pytest.approx(length((start, end)) + 15, abs=1.5)
    body = np.add(start, (0, 30))
    opened.drag(body, np.add(body, (12, 0)))
    assert opened.record.measurements.disc_centre == pytest.approx(
        np.add(moved.disc_centre, (12, 0)), abs=1
    )
    opened.press("Snap to edges")
    assert opened.record.measurements.unsnapped_lines == moved.calibre_lines
    opened.press("As drawn")
    assert opened.record.measurements.calibre_lines == moved.calibre_lines
    opened.press("Clear disc")
    opened.press("Clear calibre")
    assert len(opened.layer("Measurements").data) == 0
    opened.press("Undo")
    assert len(labels(opened)) == 3


def test_lines_follow_a_rescaled_layer(user, viewer, fundus):
    layer = viewer.add_image(fundus)
    user.settle()
    layer.scale, layer.translate = (0.02, 0.02), (5, -3)
    user.press("Draw disc diameter")
    user.drag(*DISC)
    assert user.record.measurements.disc_diameter == pytest.approx(102, abs=1)
    user.press("Segment")
    assert user.layer("Vessels").data_to_world((9, 9)) == layer.data_to_world((9, 9))


def test_measurements_can_be_kept_for_the_next_photograph(opened, fundus, tmp_path):
    opened.press("Draw disc diameter")
    opened.drag((320, 50), (320, 175))
    opened.press("Keep for the next photograph (same camera)")
    kept = opened.record.measurements
    Image.fromarray(fundus[::-1]).save(tmp_path / "next.png")
    opened.open(tmp_path / "next.png")
    assert opened.record.measurements.disc_diameter == kept.disc_diameter
    assert opened.record.measurements.disc_centre[0] == pytest.approx(386, abs=15)


def test_an_expert_can_override_parameters_and_see_the_maps(opened):
    opened.press("Expert: parameters")
    opened.press("Set the parameters by hand")
    opened.panel.steps[1]._boxes.line_window.value = 31
    opened.press("Segment")
    assert opened.record.parameters.line_window == 31
    opened.press("Expert: model, engine and maps")
    opened.press("Add as layer")
    np.testing.assert_array_equal(
        opened.layer("Probability").data > 0.5, opened.layer("Vessels").data
    )


def test_the_field_of_view_can_be_corrected(opened):
    opened.press("1  Open")
    opened.press("Remove")
    opened.drag((300, 500), (400, 500))
    opened.press("Segment")
    assert not opened.session.case.fov[350, 500]
    assert not opened.layer("Vessels").data[310:390, 490:510].any()


def test_the_fovea_can_be_placed_and_tells_the_eye(opened):
    assert opened.session.case.eye == "left"
    opened.press("Place fovea")
    opened.drag((330, 120))
    assert "too near the disc" in opened.message
    opened.drag((380, 330))
    assert opened.record.measurements.fovea == pytest.approx((380, 330), abs=2)
    assert opened.layer("Fovea").data[0] == pytest.approx((380, 330), abs=2)
    opened.press("Undo")
    assert not opened.record.edited
