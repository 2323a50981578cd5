from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from phantoms import Line, case_of, eye, photograph, ray

import napari_vesselcrf as vc
from napari_vesselcrf.morphometry.central_reflex import vessel_reflexes
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.regional import REGION_COLUMNS, grid_lines, regional_rows

QUADRANT = np.pi * (2.5**2 - 1) / 4
MM = 1 / 1.8  # DD


def table(case):
    rows = regional_rows(vc.measure(case).retina)
    assert all(tuple(row) == REGION_COLUMNS for row in rows)
    return {(row["region"], row["vessels"]): row for row in rows}


@pytest.mark.parametrize(("degrees", "side"), [(3, "left"), (17, "right"), (-40, "right")])
def test_quadrants_and_hemifields_turn_with_the_eye(degrees, side):
    widths = {"temporal": (35, 0.05), "superior": (55, 0.07), "nasal": (190, 0.09)}
    lines = [Line(ray(bearing, stop=4), width) for bearing, width in widths.values()]
    vein = Line(ray(-90), 0.1, "vein")
    rows = table(eye(*lines, vein, degrees=degrees, side=side, span=8))
    for name, (_, width) in widths.items():
        row = rows[f"{name} quadrant", "artery"]
        assert row["share_in_view"] == 1
        assert row["density"] == pytest.approx(1.5 * width / QUADRANT, rel=0.03)
        assert row["length_density_per_dd"] == pytest.approx(1.5 / QUADRANT, rel=0.02)
        assert row["mean_calibre_px"] == pytest.approx(150 * width, rel=0.02)
        assert row["mean_calibre_um"] == pytest.approx(1800 * width, rel=0.02)
        assert rows[f"{name} quadrant", "vein"]["density"] == 0
    assert rows["inferior quadrant", "all"]["mean_calibre_px"] == pytest.approx(15, rel=0.02)
    assert rows["superior hemifield", "vein"]["length_density_per_dd"] == 0
    assert rows["inferior hemifield", "vein"]["length_density_per_dd"] == pytest.approx(
        (np.sqrt(2.5**2 - 1.25**2) - 0.5) / (np.pi * 2.5**2 / 2), rel=0.03
    )


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_etdrs_grid_is_in_millimetres_and_square_to_the_picture(side):
    # With the fovea 20° low, bearings of the picture are 20° more in the phantom's own terms.
    upward, nasal = (ray(20 + bearing, 0.3 * MM, 3.3 * MM, 2.6) for bearing in (125, 215))
    case = eye(Line(upward, 0.04), Line(nasal, 0.04, "vein"), degrees=20, side=side)
    rows = table(case)
    for ring, inner, outer in (("inner", 0.5, 1.5), ("outer", 1.5, 3)):
        truth = (outer - inner) / (np.pi * (outer**2 - inner**2) / 4) / MM
        found = {
            (where, kind): rows[f"ETDRS {ring} {where}", kind]["length_density_per_dd"]
            for where in ("superior", "nasal", "inferior", "temporal")
            for kind in ("artery", "vein")
        }
        expected = dict.fromkeys(found, 0) | {
            ("superior", "artery"): truth,
            ("nasal", "vein"): truth,
        }
        assert found == pytest.approx(expected, rel=0.04)
    assert rows["ETDRS centre", "all"]["density"] == pytest.approx(
        2 * (0.2 * MM + 0.016) * 0.04 / (np.pi * (MM / 2) ** 2), rel=0.1
    )
    lines, fovea = (
        grid_lines(vc.measure(case.with_scale(10)).retina),
        case.record.measurements.fovea,
    )
    reach = [np.linalg.norm(line - fovea, axis=1) for line in lines]
    assert [own.mean() for own in reach[:3]] == pytest.approx([50, 150, 300])
    assert np.abs(np.array(lines[3:]) - fovea).ravel() == pytest.approx(
        np.tile([50, 50, 300, 300], 4) / 2**0.5
    )


def test_a_region_is_measured_over_its_visible_part_or_left_empty_with_the_reason():
    case = eye(Line(ray(-90), 0.08), Line(ray(-80, stop=2), 0.08, "vein"))
    column = case.record.measurements.disc_centre[1]
    cut = table(replace(case, fov=case.fov & (np.arange(930) > column - 150)))
    inferior, nasal = cut["inferior quadrant", "artery"], cut["nasal quadrant", "artery"]
    assert inferior["share_in_view"] == pytest.approx(0.874, abs=0.01)
    assert inferior["density"] == pytest.approx(1.5 * 0.08 / (0.874 * QUADRANT), rel=0.03)
    assert inferior["not_measured"] == ""
    assert nasal["share_in_view"] == pytest.approx(0.052, abs=0.01)
    assert nasal["density"] is nasal["arc_over_chord"] is None
    assert nasal["not_measured"].startswith("density, length_density_per_dd")
    assert nasal["not_measured"].endswith("% of nasal quadrant is in view")


def test_mean_calibre_is_weighted_by_area():
    rows = table(eye(Line(ray(20), 0.1), Line(ray(-20), 0.05, "vein"), degrees=7))
    truth = (15**2 + 7.5**2) / (15 + 7.5)
    assert rows["temporal quadrant", "all"]["mean_calibre_px"] == pytest.approx(truth, rel=0.02)


def test_tortuosity_is_of_the_stretch_inside_the_region():
    quarter = 1 + 1j + 0.5 * np.exp(1j * np.linspace(0, np.pi / 2, 50))
    rows = table(eye(Line([1.5 - 1.5j, *quarter]), degrees=15))
    assert rows["inferior hemifield", "artery"]["arc_over_chord"] == pytest.approx(1, abs=0.001)
    assert rows["superior hemifield", "artery"]["arc_over_chord"] == pytest.approx(
        (1 + np.pi / 4) / np.hypot(1.5, 0.5), rel=0.015
    )


def test_rows_agree_with_the_summary_and_follow_class_edits():
    case = eye(Line(ray(30)), Line(ray(-30), 0.09, "vein"))
    point = tuple(vc.measure(case).retina.trees.vessels[0].points[20].tolist())
    rows, values = table(case), vc.measure(case).summary.values
    assert rows["whole field", "all"]["density"] == values["density_field"]
    assert rows["posterior pole", "vein"]["density"] == values["vein_density"]
    after = table(case.edited(class_edits=[ClassEdit(point=point, kind="excluded")]))
    assert after["zone C", "all"]["density"] == rows["zone C", "all"]["density"]
    assert after["zone C", "artery"]["density"] * after["zone C", "vein"]["density"] == 0


@pytest.mark.parametrize(
    ("change", "region", "reason"),
    [
        (lambda m: m.with_disc_line(None), "zone B", "no optic disc"),
        (lambda m: m.with_fovea(None), "superior hemifield", "temporal side is not plain"),
        (lambda m: m.with_fovea(None)._with(side=(0, 1)), "ETDRS centre", "no fovea"),
        (lambda m: m.with_fovea((50, 280)), "superior quadrant", "on its side"),
    ],
)
def test_every_photograph_has_the_same_rows(change, region, reason):
    case = eye(diameter=150)
    rows = table(case.noting(measurements=change(case.record.measurements)))
    assert len(rows) == 3 * 19
    assert rows["whole field", "all"]["density"] == 0
    assert rows[region, "all"]["density"] is None
    assert reason in rows[region, "all"]["not_measured"]


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(0, 14), st.booleans())
def test_any_scribble_gives_finite_figures_or_reasons(seed, count, has_disc):
    rng, mask = np.random.default_rng(seed), np.zeros((240, 240), np.uint8)
    for start in rng.integers(0, 240, (count, 2)).tolist():
        width, size = int(rng.integers(1, 7)), int(rng.choice([2, 8, 40, 150]))
        cv2.line(mask, start, np.add(start, rng.integers(-size, size, 2)).tolist(), 1, width)
        cv2.circle(mask, start, int(rng.choice([0, 0, 0, 20])), 1, width)
    image = photograph(cv2.GaussianBlur(mask.astype(float), (0, 0), 0.7))
    arteries = np.broadcast_to(np.arange(240) < 130, mask.shape)
    case = case_of(image, mask > 0, arteries, 45, (120, 60) if has_disc else None)
    with np.errstate(divide="raise", invalid="raise"):
        measures = vc.measure(
            case.noting(measurements=case.record.measurements.with_fovea((125, 175)))
        )
        rows = regional_rows(measures.retina)
    for row in (measures.summary.values, *rows):
        assert all(np.isfinite(value) for value in row.values() if isinstance(value, float))
    assert all((None in row.values()) == bool(row["not_measured"]) for row in rows)
    assert len(vessel_reflexes(measures.retina)) == len(measures.retina.trees.vessels)
