import cv2
import numpy as np
import pytest
from clocks import clock
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QComboBox, QLabel, QLineEdit, QTabWidget
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.case.sites import sites_of
from napari_vesselcrf.gui.widgets import Table


def longest_segment(user):
    segments = user.session.findings.measures.graph.segments
    index = max(range(len(segments)), key=lambda i: segments[i].length * segments[i].mask_width)
    return index, segments[index].points


def test_a_doubtful_class_is_shown_and_flipped_with_two_keys(user, tmp_path):
    vc.write_case(tmp_path / "eye.vesselcrf", clock(h2=0.6, h12=0.6))
    user.open(tmp_path / "eye.vesselcrf")
    step, findings = user.panel.steps[3], user.session.findings
    table = step.findChild(Table)
    user.key(Qt.Key.Key_X)
    assert not user.record.class_edits
    assert user.message.startswith("Press N first")

    user.key(Qt.Key.Key_N)
    assert [row[0] for row in table.rows] == ["Artery at 2 o'clock", "Artery at 12 o'clock"]
    assert user.viewer.scene.camera.center[-2:] == pytest.approx((275, 617), abs=15)
    assert "If it is a vein, AVR becomes" in step.advice.text()
    user.key(Qt.Key.Key_X, lambda canvas, *_: QTest.keyClicks(canvas, "xx"))
    assert [edit.kind for edit in user.record.class_edits] == ["vein"]
    assert table.rows[0] == ("Artery at 2 o'clock", "✓ changed")
    assert table.selected == 1
    user.key(Qt.Key.Key_Y)
    assert [edit.kind for edit in user.record.class_edits] == ["vein", "artery"]
    assert findings.measures.summary.values["veins_used"] == 5
    assert step.done
    assert table.rows[1][1] == "✓ kept"
    (figure,) = step.findChildren(QLabel, "headline")
    assert figure.text() == f"AVR {findings.measures.summary.text('avr')}"
    user.press("Undo")
    assert not step.done


def test_reflex_failures_are_reviewed_with_keys_and_buttons(user, tmp_path, answer):
    user.press("Sample")
    user.press("Segment")
    whole, step = user.session.case.vessels, user.panel.steps[3]
    hollow = whole & (cv2.distanceTransform(whole.view(np.uint8), cv2.DIST_L2, 5) < 2.5)
    vc.write_mask(answer(tmp_path / "hollow.png"), hollow)
    user.press("Import mask…")
    doubts = user.session.findings.checklist.open
    first = next(row for row, doubt in enumerate(doubts) if doubt.topic == "reflex")
    assert sum(doubt.topic == "reflex" for doubt in doubts) >= 4

    user.press("4  Review")
    user.press("Reflex")
    assert step.advice.text().startswith("The central reflex is in yellow")
    for _ in range(first + 2):
        user.key(Qt.Key.Key_N)
    user.key(Qt.Key.Key_N, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert user.viewer.scene.camera.center[-2:] == pytest.approx(doubts[first].point)
    assert user.layer("Vessels").visible
    assert "Magenta" in step.advice.text()
    user.press("Repair (X)")
    np.testing.assert_array_equal(
        user.layer("Vessels").data, vc.repair_reflex_failures(hollow, [doubts[first].remedy])
    )
    assert step.findChild(Table).rows[first][1] == "✓ changed"
    expected = user.layer("Vessels").data | user.layer("Repair preview").data
    user.press("Repair all reflex failures")
    np.testing.assert_array_equal(user.layer("Vessels").data, expected)
    for _ in range(2):
        user.press("Undo")
    np.testing.assert_array_equal(user.layer("Vessels").data, hollow)


@pytest.mark.parametrize("model", ["network", "paper"])
def test_the_central_reflex_is_a_layer_with_either_model(user, model):
    user.press("Sample")
    user.press("3  Segment")
    user.choose_model(model)
    user.press("Segment")
    user.press("4  Review")
    user.press("Reflex")
    layer = user.layer("Central reflex")
    assert layer.visible
    assert layer.data.sum() > 100
    assert user.session.case.vessels[layer.data > 0].mean() > 0.8
    user.press("Reflex")
    assert user.layer("Central reflex") is None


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
    curve = segmented.panel.steps[3]._tools.section.chart().panes[1].lines[0].get_ydata()
    assert curve.mean() == pytest.approx(fundus[200, 120:220, 1].mean(), abs=2)
    segmented.press("Compare with another result")
    assert segmented.panel.steps[3].findChild(QComboBox).currentText() == "paper"
    segmented.press("Compare")
    paper = vc.segment(fundus, model="paper").vessels
    np.testing.assert_array_equal(segmented.layer("Agreement").data, result.vessels + 2 * paper)


def test_segments_are_selected_and_reclassed_by_clicking(segmented):
    user, (index, points) = segmented, longest_segment(segmented)
    measures = user.session.findings.measures
    user.press("5  Results")
    sites = np.concatenate([site.stretch(site.ends) for site in sites_of(measures)])
    clear_of_sites = points[np.linalg.norm(points[:, None] - sites, axis=2).min(axis=1).argmax()]
    user.drag(clear_of_sites)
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
    points = user.session.findings.measures.graph.segments[2].points
    starts = user.layer("Selected segment").data[1 - len(points) :, 0]
    np.testing.assert_allclose(starts, points[:-1], atol=0.01)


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
