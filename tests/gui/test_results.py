import numpy as np
import pytest
from phantoms import spokes
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QLineEdit
from sheets import read_table

from napari_vesselcrf.case.file import write_case
from napari_vesselcrf.case.sites import sites_of
from napari_vesselcrf.gui.widgets import Table

CENTRE, DIAMETER = np.array([407, 407]), 220


@pytest.fixture
def results(user, tmp_path):
    write_case(tmp_path / "spokes.vesselcrf", spokes((12, 14, 11, 13), (18, 16, 20, 17)))
    user.open(tmp_path / "spokes.vesselcrf")
    user.press("5  Results")
    return user


def right(distance, down=0):
    return CENTRE + np.array([down, distance * DIAMETER])


def test_a_site_is_trimmed_slid_undone_and_reset(results, answer, tmp_path):
    user, table = results, results.tab("Vessels").findChild(Table)

    def site():
        return sites_of(user.session.findings.measures)[table.selected]

    user.drag(right(1.2))
    number, _, width, _, source = table.rows[table.selected]
    assert (float(width.split()[0]), source) == (pytest.approx(12, rel=0.04), "automatic")
    assert number in user.layer("Zones and measured edges: labels").text.values
    inner, outer = site().ends
    user.press("Move sites")
    user.drag(outer, right(1.2, down=9), moves=1)
    assert site().ends == pytest.approx(np.array([inner, right(1.2)]), abs=10)
    user.drag(right(1), right(1.4), moves=2)
    assert site().ends[1] == pytest.approx(right(1.6), abs=15)
    assert table.rows[table.selected][::4] == (number, "moved")
    user.press("Undo")
    assert site().ends[1] == pytest.approx(right(1.2), abs=10)
    user.press("Reset site")
    assert user.record.site_edits == ()

    for modifier, scope in ((Qt.KeyboardModifier.ShiftModifier, "segment"), (None, "vessel")):
        user.press("Exclude")
        user.drag(right(1.2), **{"modifier": modifier} if modifier else {})
        assert user.record.class_edits[-1].scope == scope
        user.press("Exclude")

    user.tab("Summary")
    user.press("Show the ETDRS grid")
    assert "ETDRS grid cannot be placed" in user.message
    user.session.commit(
        user.session.case.edited(measurements=user.record.measurements.with_fovea((400, 700)))
    )
    user.settle()
    assert user.layer("ETDRS grid").visible
    path = answer(tmp_path / "regions.csv")
    user.choose_action("Regions…")
    assert "ETDRS" in {row["scheme"] for row in read_table(path, "region")}


def test_measurements_by_hand_are_drawn_adjusted_named_and_exported(results, answer, tmp_path):
    user, tab = results, results.tab("By hand")
    assert not user.layer("Arteries and veins").visible
    user.press("Measure a vessel")
    user.drag(right(-0.5), right(0.5), moves=1)
    assert "too long to be across one vessel" in user.message
    user.drag(right(1.2, -14), right(1.2, 14), moves=1)
    user.press("Ruler")
    user.drag((100, 100), (100, 300), moves=1)
    QTest.keyClicks(tab.findChild(QLineEdit), "Lesion\r")
    user.press("Adjust")
    user.drag((100, 300), (100, 320), moves=1)
    user.press("Angle")
    user.drag((700, 100), (700, 300), moves=1)
    user.drag((550, 250))
    user.press("Area")
    user.drag((600, 600), (600, 700), (700, 700), (700, 600), (600, 600), moves=1)
    user.press("Delete")
    user.press("Undo")
    for tool, radius in (("Disc", 0.3), ("Disc", 0.5), ("Cup", 0.2)):
        user.panel._bench.put_tools_down()
        user.press(tool)
        user.drag(right(-radius), right(radius), moves=1)
    assert "cup-to-disc 0.40 vertical, 0.16 by area" in tab.findChild(Table).rows[-1][1]

    answer(tmp_path / "hand.csv")
    user.choose_action("Everything by hand…")
    rows = {row["name"]: row for row in read_table(tmp_path / "hand.csv", "name")}
    assert list(rows) == ["Vessel 1", "Lesion", "Angle 1", "Area 1", "Disc", "Cup"]
    columns = ("length_px", "length_dd", "angle_deg", "area_px2", "height_um", "cup_to_disc_area")
    figures = [float(row[column]) for row, column in zip(rows.values(), columns, strict=True)]
    assert figures == pytest.approx([12, 1, 45, 10_000, 1800, 0.16], rel=0.04)
