import napari
import numpy as np
import pytest
from driver import Driver
from PIL import Image
from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QOffscreenSurface, QOpenGLContext
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.gui.drafts import drafts
from napari_vesselcrf.gui.panel import VesselPanel


def paint(user):
    user.press("4  Review")
    user.press("Brush")
    user.layer("Vessels").brush_size = 6
    user.drag((350, 340), (350, 370))
    assert user.session.case.corrections
    return user.layer("Vessels").data.copy()


def test_unsaved_work_survives_another_photograph_and_a_new_window(segmented, fundus_file):
    painted = paint(segmented)
    segmented.press("1  Open")
    segmented.press("Sample")
    assert segmented.layer("Vessels") is None
    later = Driver(napari.Viewer())  # the first window was never closed, as after a crash
    assert list(drafts().values()) == ["eye.png"]
    later.open(fundus_file)
    np.testing.assert_array_equal(later.layer("Vessels").data, painted)
    assert "unsaved work" in later.message
    later.viewer.close()


def test_a_saved_case_reopens_when_dropped_and_finds_its_photograph(
    segmented, fundus_file, answer, tmp_path
):
    painted = paint(segmented)
    path = answer(tmp_path / "eye.vesselcrf")
    segmented.press("Save case")
    assert drafts() == {}
    segmented.session.open_sample()
    segmented.settle()
    answer(fundus_file.rename(fundus_file.with_name("moved.png")))
    segmented.viewer.open(path, plugin="napari-vesselcrf")
    segmented.settle()
    np.testing.assert_array_equal(segmented.layer("Vessels").data, painted)


def test_a_worklist_saves_marks_and_corrections_into_the_table(user, fundus, fundus_file):
    Image.fromarray(fundus[:, ::-1]).save(fundus_file.with_name("other.png"))
    fundus_file.with_name("spoilt.jpg").write_text("no image")
    user.open(fundus_file.parent)
    painted = paint(user)
    user.press("Done")
    assert user.session.case.photograph.name == "other.png"
    user.press("Flag")
    assert "Cannot read spoilt.jpg" in user.message
    results = fundus_file.parent / "vesselcrf-results"
    table = read_table(results / "results.csv", "file")
    assert [(row["mark"], row["edited"]) for row in table] == [
        ("done", "yes"),
        ("flagged", "no"),
        ("", ""),
    ]
    np.testing.assert_array_equal(vc.read_mask(results / "eye_vessels.png"), painted)
    assert "Cannot read" in table[2]["message"]
    assert user.panel.worklist_bar.names.currentText() == "2/3 other.png (flagged)"
    user.press("◀")
    np.testing.assert_array_equal(user.layer("Vessels").data, painted)


def test_layers_may_be_deleted_renamed_and_reordered(segmented, viewer):
    painted = paint(segmented)
    segmented.layer("Vessels").name = "Measurements"
    viewer.layers.reverse()
    segmented.press("Segment")
    np.testing.assert_array_equal(segmented.layer("Vessels").data, painted)
    viewer.layers.clear()
    for heading in ("5  Results", "2  Measure", "4  Review"):
        segmented.press(heading)
    np.testing.assert_array_equal(segmented.layer("Vessels").data, painted)
    assert viewer.layers[0] == segmented.panel.canvas.image


def test_removing_a_layer_under_another_graphics_context_does_not_crash(segmented, viewer):
    """Qt leaves its own context current after it has composed the window."""
    surface, other = QOffscreenSurface(), QOpenGLContext()
    surface.create()
    assert other.create()
    segmented.press("5  Results")
    for layer in list(viewer.layers)[:0:-1]:
        other.makeCurrent(surface)
        viewer.layers.remove(layer)
        assert QOpenGLContext.currentContext() is not other
        segmented.settle()
    segmented.press("3  Segment")
    picture = viewer.screenshot(flash=False).astype(int)
    assert (picture[..., 2] - picture[..., 0] > 80).mean() > 0.01  # cyan vessels


def test_cancelling_repeating_and_switching_in_mid_run(opened, result):
    opened.press("Segment", wait=False)
    opened.panel._cancel()
    opened.settle()
    assert opened.layer("Vessels") is None
    opened.press("Segment", wait=False)
    opened.press("Segment")
    np.testing.assert_array_equal(opened.layer("Vessels").data, result.vessels)
    opened.press("Segment", wait=False)
    opened.session.open_sample()
    opened.settle()
    assert opened.session.case.segmented is opened.layer("Vessels") is None


def test_two_panels_and_closing_one_in_mid_run(opened, viewer, fundus_file, result):
    second = VesselPanel(viewer)
    dock = viewer.window.add_dock_widget(second, name="Second")
    second.session.open(fundus_file)
    while second.session.busy:
        QApplication.processEvents()
    session = second.session
    session.segment()
    viewer.window.remove_dock_widget(dock)
    second.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    while session.busy:
        QApplication.processEvents()
    opened.press("Segment")
    np.testing.assert_array_equal(opened.layer("Vessels").data, result.vessels)


def test_bad_input_gets_a_sentence_and_leaves_the_panel_free(user, viewer, answer, tmp_path):
    for button in ("Segment", "Accept lines", "Next doubt (N)", "Export report…", "Whole view"):
        user.press(button)
        assert user.message == "Open a photograph first."
    answer(tmp_path / "text.png").write_text("no image")
    user.press("Open photograph…")
    assert user.message.startswith("Cannot read text.png")
    viewer.add_image(np.zeros((9, 80, 80)))
    user.settle()
    assert "not a single 2-D photograph" in user.message
    user.press("3  Segment")
    user.press("Expert: model, engine and maps")
    user.press("Load model file…")
    assert "as a model" in user.message


@pytest.mark.parametrize("name", ["plain.png", "cmyk.jpg"])
def test_a_dropped_photograph_is_taken_up_in_its_true_colours(user, viewer, fundus, tmp_path, name):
    Image.fromarray(fundus).convert("CMYK" if "cmyk" in name else "RGB").save(tmp_path / name)
    viewer.open(tmp_path / name, plugin="napari")
    user.settle()
    assert user.session.case.photograph.name == name
    assert np.abs(user.panel.canvas.image.data - fundus.astype(int)).mean() < 2


def test_napari_offers_the_sample(user, viewer):
    viewer.open_sample("napari-vesselcrf", "fundus")
    user.settle()
    assert user.record.measurements.disc_source == "proposed"


def test_work_follows_a_photograph_between_its_own_case_and_its_folder(
    segmented, fundus_file, answer
):
    painted = paint(segmented)
    answer(fundus_file.with_suffix(".vesselcrf"))
    segmented.press("Save case")
    segmented.open(fundus_file.parent)
    np.testing.assert_array_equal(segmented.layer("Vessels").data, painted)
    segmented.session.open_sample()  # leaving by any way brings the table up to date
    segmented.settle()
    (row,) = read_table(fundus_file.parent / "vesselcrf-results" / "results.csv", "file")
    assert row["edited"] == "yes"
    segmented.press("Done")
    assert "not from the folder" in segmented.message


def test_control_z_takes_paint_back_and_leaves_typed_notes(segmented):
    paint(segmented)
    segmented.session.commit(segmented.session.case.noting(note="keep"), undoable=False)
    segmented.key(Qt.Key.Key_Z, QTest.keyClick, Qt.KeyboardModifier.ControlModifier)
    assert not segmented.session.case.corrections
    assert (segmented.record.edited, segmented.record.note) == (False, "keep")
    np.testing.assert_array_equal(segmented.layer("Vessels").data, segmented.session.case.segmented)


def test_a_new_panel_takes_over_from_a_closed_one(segmented, viewer):
    painted = paint(segmented)
    viewer.window.remove_dock_widget(segmented.panel)
    segmented.panel.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    later = Driver(viewer)
    np.testing.assert_array_equal(later.layer("Vessels").data, painted)
    assert [layer.name for layer in viewer.layers].count("Vessels") == 1
