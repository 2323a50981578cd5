"""What is typed or chosen is kept, and nothing else changes it."""

import pytest
from driver import NO_KEYS
from qtpy.QtCore import QPoint, QPointF, Qt
from qtpy.QtGui import QWheelEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QComboBox
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.gui.steps.scale_box import ScaleBox


def type_scale(user, text):
    box = user.panel.findChild(ScaleBox)
    QApplication.setActiveWindow(box.window())
    box.setFocus()
    box.selectAll()
    QTest.keyClick(box, Qt.Key.Key_Delete)
    QTest.keyClicks(box, text)
    return box


def test_a_scale_is_read_as_people_type_it(segmented):
    segmented.press("5  Results")
    for text, scale, shown in (
        ("12,5", 12.5, "12.5 µm/px"),
        ("twelve", 12.5, "12.5 µm/px"),
        ("0.0125", 12.5, "12.5 µm/px"),
        ("", None, ""),
    ):
        box = type_scale(segmented, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        segmented.settle()
        assert (segmented.record.microns_per_pixel, box.text()) == (scale, shown)
        assert bool(segmented.message) == (text in ("twelve", "0.0125"))
        assert not box.hasFocus()


def test_a_scale_typed_without_enter_stays_with_its_photograph(user, crops, tmp_path):
    for index, name in enumerate("ab"):
        crops(tmp_path / "in" / f"{name}.png", index)
    user.open(tmp_path / "in")
    user.press("5  Results")
    box = type_scale(user, "17")
    user.panel.worklist_bar.shortcuts()["PageDown"]()
    user.settle()
    assert (user.record.microns_per_pixel, box.text()) == (None, "")
    user.session.close()
    first = read_table(tmp_path / "in" / "vesselcrf-results" / "results.csv", "file")[0]
    assert (float(first["um_per_px"]), first["scale_source"]) == (17, "given")


def test_the_wheel_does_not_change_the_model(segmented):
    box, middle = segmented.panel.steps[2].findChildren(QComboBox)[0], QPointF(5, 5)
    turn = (QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, NO_KEYS)
    QApplication.sendEvent(
        box, QWheelEvent(middle, middle, *turn, Qt.ScrollPhase.NoScrollPhase, False)
    )
    assert box.currentData() == "network"


@pytest.mark.parametrize(("made", "chosen"), [("paper", "network"), ("network", "paper")])
def test_a_reopened_case_keeps_its_model(user, fundus_file, crops, tmp_path, made, chosen):
    vc.write_case(tmp_path / "old.vesselcrf", vc.analyse(fundus_file, model=made))
    user.choose_model(chosen)
    user.open(tmp_path / "old.vesselcrf")
    user.press("3  Segment")
    step = user.panel.steps[2]
    assert step.findChildren(QComboBox)[0].currentData() == made
    assert step.advice.text().startswith("The vessels are in cyan")
    user.press("Segment")
    assert user.record.model.startswith(made)

    crops(tmp_path / "new.png", 1)
    user.open(tmp_path / "new.png")
    user.press("Segment")
    assert user.record.model.startswith(chosen)
    user.choose_model(made)
    assert not step.done
    user.press("Segment")
    assert user.record.model.startswith(made)
