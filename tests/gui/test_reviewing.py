import cv2
import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QComboBox, QLineEdit, QTabWidget

import napari_vesselcrf as vc
from napari_vesselcrf.gui.widgets import Table
from napari_vesselcrf.io.tables import read_table


def longest_segment(user):
    segments = user.session.findings.measures.graph.segments
    index = max(range(len(segments)), key=lambda i: segments[i].length * segments[i].mask_width)
    return index, segments[index].points


def test_reflex_failures_are_reviewed_with_keys_and_buttons(user, tmp_path, answer):
    user.press("Sample")
    user.press("Segment")
    whole = user.session.case.vessels
    hollow = whole & (cv2.distanceTransform(whole.view(np.uint8), cv2.DIST_L2, 5) < 2.5)
    vc.write_mask(answer(tmp_path / "hollow.png"), hollow)
    user.press("Import mask…")
    failures = user.session.findings.open_failures
    assert len(failures) >= 4
    assert [f.length for f in failures] == sorted((f.length for f in failures), reverse=True)

    user.key(Qt.Key.Key_N)
    user.key(Qt.Key.Key_N)
    assert user.viewer.camera.center[-2:] == pytest.approx(failures[1].centre)
    user.key(Qt.Key.Key_N, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert user.viewer.camera.center[-2:] == pytest.approx(failures[0].centre)
    user.key(Qt.Key.Key_H, QTest.keyPress)
    assert not user.layer("Vessels").visible
    user.key(Qt.Key.Key_H, QTest.keyRelease)
    assert user.layer("Vessels").visible

    user.press("Repair")
    np.testing.assert_array_equal(
        user.layer("Vessels").data, vc.repair_reflex_failures(hollow, failures[:1])
    )
    user.press("Dismiss")
    assert user.panel.steps[3].advice.text().startswith("2 of ")
    expected = user.layer("Vessels").data | user.layer("Repair preview").data
    user.press("Repair all")
    np.testing.assert_array_equal(user.layer("Vessels").data, expected)
    for _ in range(3):
        user.press("Undo")
    np.testing.assert_array_equal(user.layer("Vessels").data, hollow)
    assert len(user.session.findings.open_failures) == len(failures)


def test_strokes_and_paint_survive_another_model_and_other_measurements(segmented):
    user, points = segmented, longest_segment(segmented)[1][5:50]
    on_vessel = tuple(points[5:-5].round().astype(int).T)
    user.press("4  Review")
    user.panel.canvas.zoom_to(points[20], 200)
    user.press("Not vessel")
    user.drag(*points[::11] + 1.5)
    assert not user.layer("Vessels").data[on_vessel].any()
    user.press("Vessel")
    user.drag(*points[::11] - 1.5)
    assert user.layer("Vessels").data[on_vessel].all()
    user.press("Eraser")
    user.layer("Vessels").brush_size = 6
    user.drag(points[20])
    user.press("Whole view")
    user.press("Brush")
    user.layer("Vessels").brush_size = 6
    user.drag((350, 340), (350, 370))

    user.press("2  Measure")
    user.press("Draw disc diameter")
    user.drag((320, 55), (320, 170))
    user.choose_model("paper")
    user.press("Segment")
    assert user.record.model.startswith("paper")
    assert user.layer("Vessels").data[350, 342:368].all()
    assert not user.layer("Vessels").data[tuple(points[20].round().astype(int))]


def test_profiles_and_comparisons(segmented, fundus, result):
    segmented.press("4  Review")
    segmented.press("Profile")
    segmented.drag((200, 120), (200, 220))
    curve = segmented.panel.steps[3]._section.chart().panes[1].lines[0].get_ydata()
    assert curve.mean() == pytest.approx(fundus[200, 120:220, 1].mean(), abs=2)
    segmented.press("Compare with another result")
    assert segmented.panel.steps[3].findChild(QComboBox).currentText() == "paper"
    segmented.press("Compare")
    paper = vc.segment(fundus, model="paper").vessels
    np.testing.assert_array_equal(segmented.layer("Agreement").data, result.vessels + 2 * paper)


def test_segments_are_selected_and_reclassed_by_clicking(segmented):
    user, (index, points) = segmented, longest_segment(segmented)
    user.press("5  Results")
    user.drag(points[len(points) // 2])
    table = user.panel.findChild(QTabWidget).currentWidget()
    assert isinstance(table, Table)
    assert table.selected == index
    for tool, kind in [("Make artery", "artery"), ("Make vein", "vein"), ("Exclude", "excluded")]:
        user.press(tool)
        user.drag(points[len(points) // 2])
        assert table.rows[index][1] == kind
    table.scrollToTop()
    QTest.mouseClick(
        table.viewport(),
        Qt.MouseButton.LeftButton,
        pos=table.visualRect(table.model().index(2, 0)).center(),
    )
    shown = user.layer("Selected segment").data[0]
    np.testing.assert_allclose(
        shown, user.session.findings.measures.graph.segments[2].points, atol=0.01
    )


def test_named_calipers_reach_the_report_and_their_table(segmented, answer, tmp_path):
    user, line = segmented, np.array(segmented.record.measurements.calibre_lines[0])
    user.press("5  Results")
    tabs = user.panel.findChild(QTabWidget)
    tabs.setCurrentIndex(2)
    user.press("Measure a vessel")
    user.panel.canvas.zoom_to(line[0], 120)
    user.drag(2 * line[0] - line.mean(0), 2 * line[1] - line.mean(0))
    QTest.keyClicks(tabs.currentWidget().findChild(QLineEdit), "Upper vein")
    QTest.keyClick(tabs.currentWidget().findChild(QLineEdit), Qt.Key.Key_Return)
    report = answer(tmp_path / "report.html")
    user.press("Export report…")
    assert "Upper vein" in report.read_text(encoding="utf-8")
    answer(tmp_path / "calipers.csv")
    user.panel.steps[4]._export_calipers()
    user.settle()
    (row,) = read_table(tmp_path / "calipers.csv", "name")
    assert float(row["width_px"]) == pytest.approx(np.linalg.norm(line[1] - line[0]), rel=0.1)
