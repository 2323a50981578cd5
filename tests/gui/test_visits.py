import numpy as np
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QComboBox, QLabel
from visits import retaken, with_calibre

from napari_vesselcrf.gui.overlays.visit import CHANGES, VISIT
from napari_vesselcrf.gui.steps.visits import FLICKER_PAUSE


def visit_tab(user):
    user.press("5  Results")
    return user.tab("Visits")


def words(tab):
    return "\n".join(label.text() for label in tab.findChildren(QLabel) if label.isVisible())


def choose(user, tab, text):
    (box,) = (box for box in tab.findChildren(QComboBox) if box.findText(text) >= 0)
    box.setCurrentText(text)
    user.settle()


def test_another_visit_is_compared_shown_and_put_away(segmented, fundus, answer, tmp_path):
    user, tab = segmented, visit_tab(segmented)
    wider = with_calibre(user.session.findings.measures, "artery", 1.15)
    Image.fromarray(retaken(wider)).save(answer(tmp_path / "last year.png"))
    user.press("Open another visit…")
    arteries, veins = (next(s for s in words(tab).splitlines() if s[0] == c) for c in "AV")
    assert arteries.endswith("narrower") and veins.endswith("within error")
    assert "Later: eye.png" in words(tab) and len(user.layer(CHANGES).data)

    user.key(Qt.Key.Key_F)
    other, inside = user.layer(VISIT).data, user.session.case.fov
    assert "Earlier: last year.png" in words(tab)
    assert 0 < np.abs(other - fundus.astype(float))[inside].mean() < 2  # aligned, and as bright

    choose(user, tab, "Flicker")
    seen = set()
    for _ in range(6):
        QTest.qWait(FLICKER_PAUSE // 2)
        seen.add(user.layer(VISIT).data is other)
    assert seen == {True, False}

    choose(user, tab, "Side by side")
    assert np.array_equal(user.layer(VISIT).data, np.hstack([fundus, other]))
    choose(user, tab, "It was later")
    assert next(s for s in words(tab).splitlines() if s[0] == "A").endswith("wider")

    user.tab("Summary")
    assert user.layer(VISIT) is None and not user.layer(CHANGES).visible
    user.tab("Visits")
    assert user.layer(VISIT).visible

    Image.fromarray(fundus[:, ::-1]).save(answer(tmp_path / "fellow.png"))
    user.press("Open another visit…")
    assert "fellow.png cannot be compared" in words(tab) and "different eyes" in words(tab)
    assert user.layer(VISIT) is None

    user.open(tmp_path / "fellow.png")
    user.press("Segment")
    assert "Open another photograph" in words(visit_tab(user))
