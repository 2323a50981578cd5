"""Input from the X server, which arrives in bursts and repeats keys as a keyboard does."""

import numpy as np
import pytest
from qtpy.QtTest import QTest


def test_a_quick_drag_ends_where_the_button_was_released(segmented):
    user = segmented
    user.press("4  Review")
    user.press("Brush")
    user.layer("Vessels").brush_size = 6
    user.flick((350, 330), (350, 450))
    assert user.session.case.vessels[350, 331:449].all()

    paths = []
    user.panel._bench.pen.pick_up("add_path", "white", 1, paths.append)
    user.flick((200, 200), (300, 400))
    assert paths[0][[0, -1]] == pytest.approx(np.array([(200, 200), (300, 400)]), abs=1.5)

    user.press("2  Measure")
    user.press("Draw disc diameter")
    user.flick((320, 62), (320, 164))
    assert user.record.measurements.disc_diameter == pytest.approx(102, abs=1)
    user.press("Move lines")
    user.flick((320, 164), (320, 184))
    assert user.record.measurements.disc_diameter == pytest.approx(122, abs=1.5)

    before = user.record
    user.press("Draw disc diameter")
    centre = user.viewer.scene.camera.center
    user.x_input("keydown", "space")
    user.drag((320, 62), (320, 164))
    user.x_input("keyup", "space")
    assert user.record == before
    assert user.viewer.scene.camera.center != centre


def test_keys_come_before_naparis_and_a_held_one_does_not_flicker(opened):
    user, changes = opened, []
    user.take_keyboard()
    user.x_input("key", "y")  # on a photograph's layer, napari has its own use for Y
    assert user.message == "Press Segment first."
    user.press("Draw disc diameter")
    user.x_input("key", "v")
    assert user.layer("View").visible
    assert user.layer("Drawing").visible  # napari's own V hides the active layer

    lines = user.layer("Measurements")
    lines.events.visible.connect(lambda _: changes.append(lines.visible))
    user.x_input("keydown", "h")
    try:
        QTest.qWait(1200)
        # A busy machine gets repeats that are not marked as such.
        user.x_input(*["keyup", "h", "keydown", "h"] * 3)
        assert user.layer("View").visible
    finally:
        user.x_input("keyup", "h")
    assert changes == [False, True]
