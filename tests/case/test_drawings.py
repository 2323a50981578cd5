import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phantoms import case_of
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.case.drawings import drawn, handles_of
from napari_vesselcrf.case.file import read_case, write_case
from napari_vesselcrf.case.record import Caliper
from napari_vesselcrf.export.by_hand import hand_rows, write_by_hand

SHAPE = (400, 400)


def oval(height, width, centre=(200, 200), start=0.0, turns=1.0):
    angles = start + np.linspace(0, 2 * np.pi * turns, 90)
    return centre + np.column_stack([height * np.sin(angles), width * np.cos(angles)]) / 2


def traced(kind, path):
    return drawn(kind, kind, handles_of(kind, np.array(path, float), 0.5), SHAPE)


def case_with(*drawings, centre=(200, 200)):
    nothing = np.zeros(SHAPE, bool)
    case = case_of(np.full((*SHAPE, 3), 90, np.uint8), nothing, nothing, 100, centre)
    return case.noting(drawings=drawings)


@given(st.floats(100, 200), st.floats(0.7, 1.3), st.floats(0, 7), st.floats(0.95, 1.15))
def test_a_traced_oval_has_its_area_wherever_the_hand_starts_and_stops(height, ratio, start, turns):
    path = oval(height, ratio * height, start=start, turns=turns)
    for kind in ("disc", "area"):
        outline = traced(kind, path)
        assert outline.area == pytest.approx(np.pi / 4 * ratio * height**2, rel=0.015)
        assert outline.height == pytest.approx(height, rel=0.015)


def test_an_area_keeps_its_corners_and_a_drag_across_a_disc_is_a_circle():
    corners = [(50, 50), (50, 150), (100, 150), (100, 100), (150, 100), (150, 50), (52, 50)]
    assert traced("area", corners).area == pytest.approx(7500, rel=0.003)
    assert traced("disc", [(170, 160), (230, 240)]).area == pytest.approx(np.pi * 2500, rel=0.002)


@pytest.mark.parametrize(
    ("path", "sentence"),
    [
        ([(50, 50), (150, 150), (50, 150), (150, 50), (52, 50)], "crosses itself"),
        ([(50, 50), (150, 150)], "encloses nothing"),
        (oval(100, 100, (20, 20)), "off the photograph"),
    ],
)
def test_an_outline_that_has_no_area_is_refused(path, sentence):
    with pytest.raises(vc.VesselError, match=sentence):
        traced("area", path)


def test_everything_is_kept_in_the_case_and_exported_in_three_units(tmp_path):
    case = case_with(
        drawn("=Ruler", "ruler", np.array([(10, 10), (40, 50)]), SHAPE),
        drawn("Fork", "angle", np.array([(10, 50), (10, 10), (40, -0.0)]), SHAPE),
        traced("disc", oval(120, 100)),
        traced("cup", oval(60, 40)),
    )
    assert case.record.holds_work
    vein = Caliper(name="Vein", line=((0, 0), (6, 8)), drawn_length=14)
    write_case(tmp_path / "eye.vesselcrf", case.noting(calipers=[vein]).with_scale(20))
    write_by_hand(tmp_path / "hand.csv", read_case(tmp_path / "eye.vesselcrf"))
    rows = {row["name"]: row for row in read_table(tmp_path / "hand.csv", "name")}
    expected = {
        "Vein": {"length_px": 10, "length_dd": 0.1, "length_um": 200},
        "=Ruler": {"length_px": 50, "length_dd": 0.5, "length_um": 1000},
        "Fork": {"angle_deg": 108.43},
        "disc": {"area_px2": 9425, "area_dd2": 0.9425, "area_um2": 3.77e6, "height_um": 2400},
        "cup": {"cup_to_disc_vertical": 0.5, "cup_to_disc_area": 0.2},
    }
    for name, figures in expected.items():
        assert {c: float(rows[name][c]) for c in figures} == pytest.approx(figures, rel=0.01)
    assert rows["=Ruler"]["points_xy"] == "(10.0 10.0) (50.0 40.0)"


def test_what_cannot_be_known_is_empty_with_its_reason():
    disc, cup = traced("disc", oval(120, 100)), traced("cup", oval(60, 40, (200, 250)))
    for drawings, reason in (([cup], "not outlined"), ([disc, cup], "not inside the disc")):
        row = hand_rows(case_with(*drawings))[-1]
        assert row["cup_to_disc_vertical"] is row["cup_to_disc_area"] is None
        assert reason in row["not_measured"]
    (row,) = hand_rows(case_with(disc, centre=None))
    assert (row["area_dd2"], row["area_um2"]) == (None, None)
    assert row["not_measured"] == "no optic disc is marked"
