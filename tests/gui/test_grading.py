"""A reading centre's day: names, keys, ungradable photographs, regrading and settling."""

import time

import napari
import pytest
from driver import NO_KEYS, Driver
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QDialog, QFileDialog
from sheets import read_table

from napari_vesselcrf.gui import tables, worklist
from napari_vesselcrf.gui.steps.worklist_bar import SHORTEST_LOOK

Key = Qt.Key


@pytest.fixture
def folder(crops, tmp_path):
    for index, name in enumerate("abc"):
        crops(tmp_path / "in" / f"{name}.png", index)
    return tmp_path / "in"


def table(folder, name="results"):
    return read_table(folder / "vesselcrf-results" / f"{name}.csv", "file")


def sign_in(user, name):
    box = user.panel.worklist_bar.grader
    box.selectAll()
    QTest.keyClicks(box, name)
    QTest.keyClick(box, Key.Key_Return)
    user.settle()


def reject(user, digit):
    user.key(Key.Key_U)
    QTest.keyClick(user.panel.worklist_bar.ungradable.reasons, digit)
    user.settle()


def choose(user, text):
    actions = user.panel.worklist_bar.second_reading.menu().actions()
    next(action for action in actions if action.text().startswith(text)).trigger()
    user.settle()


def test_the_name_stays_the_present_graders(user, folder):
    user.open(folder)
    reject(user, "1")
    sign_in(user, "Ann")  # after the work, which is still hers
    user.press("Done")
    user.press("Done")
    sign_in(user, "Bo")
    user.press("◀")
    assert user.panel.worklist_bar.grader.text() == "Bo"
    assert "Read by Ann" in user.panel.worklist_bar.state.text()
    user.press("Flag")
    assert [row["grader"] for row in table(folder)] == ["Ann", "Bo", ""]
    of_b = [row for row in table(folder, "readings") if row["file"] == "b.png"]
    assert [(row["grader"], row["mark"]) for row in of_b] == [
        ("", ""),
        ("Ann", "done"),
        ("Bo", "flagged"),
    ]
    later = Driver(napari.Viewer())
    assert later.panel.worklist_bar.grader.text() == "Bo"
    later.viewer.close()


def test_ungradable_without_a_folder_empties_the_measures_until_it_is_undone(segmented):
    def density():
        return segmented.session.findings.measures.summary.values["density_field"]

    reject(segmented, "2")
    assert density() is None
    assert "ungradable: too dark" in segmented.panel.warnings.text()
    segmented.press("4  Review")
    assert "nothing to check" in segmented.panel.steps[3].advice.text()
    segmented.press("Undo")
    assert density() > 0
    assert not segmented.record.holds_work


def test_a_failed_photograph_can_be_marked_ungradable(user, tmp_path):
    from skimage.data import coins

    Image.fromarray(coins()).save(tmp_path / "a.png")
    user.open(tmp_path)
    reject(user, "5")
    user.press("Done")
    assert [(r["status"], r["rejected"][:11]) for r in table(tmp_path)] == [
        ("ungradable", "an artefact")
    ]


def test_one_press_of_d_marks_one_photograph_that_was_seen(user, folder, monkeypatch):
    def marks():
        user.settle()
        return user.panel.worklist_bar.worklist.listing.marks

    user.open(folder)
    user.take_keyboard()
    QTest.qWait(round(1000 * SHORTEST_LOOK))
    try:
        user.x_input("keydown", "d")
        QTest.qWait(1500)
        user.x_input("keyup", "d", "keydown", "d")  # a busy machine's repeats are not marked
    finally:
        user.x_input("keyup", "d")
    assert marks() == ["done", "", ""]
    monkeypatch.setattr(worklist, "segmented", None)  # the last one is ready, and needs neither
    monkeypatch.setattr("napari_vesselcrf.case.measures.measure_stations", None)
    canvas = user.viewer.window._qt_viewer.canvas.native
    QTest.qWait(round(1000 * SHORTEST_LOOK))
    user.session.disk.submit(lambda _: time.sleep(1))
    QTest.keyClick(user.panel.worklist_bar.names, Key.Key_PageDown, NO_KEYS)
    QTest.keyClick(canvas, Key.Key_D, NO_KEYS)  # while the next is on its way
    user.session.opened.connect(lambda _: QTest.keyClick(canvas, Key.Key_D, NO_KEYS))
    assert marks() == ["done", "", ""]
    assert user.session.case.photograph.name == "c.png"
    assert user.session.findings.is_searched


def test_regrading_masked_and_settling(user, folder, monkeypatch):
    bar = user.panel.worklist_bar
    sign_in(user, "Ann")
    user.open(folder)
    reject(user, "1")
    for _ in range(3):
        user.press("Done")
    sign_in(user, "Bo")
    choose(user, "Regrade")
    bar.second_reading.findChild(QDialog).accept()
    user.settle()
    for _ in range(3):
        assert not user.record.holds_work
        assert "done" not in bar.names.currentText()
        assert "Masked" in bar.state.text()
        user.press("Done")
    assert {row["grader"] for row in table(folder)} == {"Ann"}
    choose(user, "Settle")
    assert bar.names.currentText() == "1/1 a.png"
    assert bar.readings.currentText() == "Ann, round 1: ungradable"
    QTest.keyClick(bar.readings, Key.Key_Down)
    user.settle()
    user.key(Key.Key_PageDown)  # only looking settles nothing
    assert table(folder)[0]["status"] == "ungradable"
    sign_in(user, "Ann")
    user.press("Done")
    assert [table(folder)[0][name] for name in ("status", "reading")] == ["ok", "settled"]
    of_a = [row for row in table(folder, "readings") if row["file"] == "a.png"]
    assert [(row["grader"], row["reading"], row["status"]) for row in of_a] == [
        ("", "automatic", "ok"),
        ("Ann", "first", "ungradable"),
        ("Bo", "masked", "ok"),
        ("Ann", "settled", "ok"),
    ]
    user.open(folder / "vesselcrf-results" / "readings" / "bo-1")
    assert "is for Bo" in user.message


def test_a_second_grader_starts_without_opening_the_first_reading(
    user, folder, command, in_one_process, monkeypatch
):
    command("segment", folder, "--out", folder / "vesselcrf-results")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    choose(user, "Regrade")
    assert "Type your name" in user.message
    sign_in(user, "Bo")
    command("regrade", folder, "--grader", "Bo", "--percent", 50)
    choose(user, "Regrade")
    assert user.panel.worklist_bar.names.count() == 2
    assert user.session.home.parent.name == "bo-1"


def test_a_large_folders_tables_wait_for_a_pause_or_the_end(user, folder, monkeypatch):
    monkeypatch.setattr(tables, "PROMPT_ROWS", 2)
    monkeypatch.setattr(tables, "PAUSE_PER_ROW", 10**6)
    user.open(folder)
    user.press("Done")
    assert not (folder / "vesselcrf-results" / "results.csv").exists()
    user.session.close()
    assert [row["mark"] for row in table(folder)] == ["done", "", ""]
