import numpy as np
import pytest
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QScrollArea, QSlider

from napari_vesselcrf.case.file import write_case
from napari_vesselcrf.gui.widgets import Table


def progress(user):
    ticked = [step.heading.accessibleDescription() == "done" for step in user.panel.steps]
    return ticked[:3], [step.TITLE for step in user.panel.steps if step.main.objectName()]


def test_steps_show_progress_and_fit_the_window(user, fundus_file):
    assert progress(user) == ([False] * 3, ["1  Open"])
    user.open(fundus_file)
    assert progress(user) == ([True, False, False], ["2  Measure"])
    user.press("Accept lines")
    assert progress(user) == ([True, True, False], ["3  Segment"])
    user.press("Segment")
    user.press("5  Results")
    assert progress(user) == ([True] * 3, ["5  Results"])
    user.session.commit(user.session.case.noting(quality="hazy"))
    assert user.panel.warnings.isVisible()
    assert user.panel.warnings.text() == "Image quality: hazy."
    for title in ("Summary", "By hand", "Segments", "Vessels"):
        table = user.tab(title).findChild(Table)
        assert not user.panel.findChild(QScrollArea).verticalScrollBar().isVisible()
    height = table.height()
    user.viewer.window.resize(1366, 990)
    user.settle()
    assert table.height() >= height + 240
    assert "use <" not in user.viewer.help
    assert "hold H" in user.viewer.help


def test_the_view_and_the_step_carry_over_to_the_next_photograph(user, case, fundus, tmp_path):
    write_case(tmp_path / "eye.vesselcrf", case)
    Image.fromarray(fundus[170:470, :300]).save(tmp_path / "small.png")
    user.open(tmp_path / "eye.vesselcrf")
    user.press("5  Results")
    assert len(user.layer("Arteries and veins").data) > 1000
    user.key(Qt.Key.Key_V)
    user.panel.findChild(QSlider).setValue(5)

    user.viewer.status = "eye"
    user.open(tmp_path / "small.png")
    assert "eye" not in str(user.viewer.status)
    assert user.panel.steps[1].active
    view, camera = user.layer("View"), user.viewer.scene.camera
    assert (view.data.shape, view.gamma) == ((300, 300, 3), 0.5)
    np.testing.assert_array_equal(view.data[..., 0], view.data[..., 1])
    assert camera.center[-2:] == pytest.approx((149.5, 149.5), abs=1)
    assert 300 * camera.zoom > 600

    user.open(tmp_path / "eye.vesselcrf")
    assert user.panel.steps[4].active
    user.press("Whole view")
    assert camera.center[-2:] == pytest.approx((352.5, 352.5), abs=1)  # the zones reach further
    user.key(Qt.Key.Key_V)
    user.key(Qt.Key.Key_V)
    assert user.layer("View") is None
    np.testing.assert_array_equal(user.panel.canvas.image.data, fundus)
