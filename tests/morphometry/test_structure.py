from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from phantoms import Line, eye, ray

import napari_vesselcrf as vc
from napari_vesselcrf.export.rows import segment_rows
from napari_vesselcrf.morphometry.catalogue import MEASURES
from napari_vesselcrf.morphometry.central_reflex import vessel_reflexes
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.equivalents import knudtson
from napari_vesselcrf.morphometry.trunks import SiteEdit

POLE = np.pi * 2.5**2
TURNS = [(3, "left"), (23, "right"), (-42, "left")]
turned = pytest.mark.parametrize(("degrees", "side"), TURNS)


def values_of(*lines, **options):
    return vc.measure(eye(*lines, **options)).summary.values


def fork(place, heading, between, widths, kind):
    """A trunk along ``heading``, whose wider branch takes a third of the angle."""
    ends = [ray(heading + between * share, 0, 0.8, place) for share in (1 / 3, -2 / 3)]
    corners = [ray(heading, -0.7, 0, place), *ends]
    return [Line(points, width, kind) for points, width in zip(corners, widths, strict=True)]


def forked_eye(**options):
    places = {"artery": (1 + 1.5j, 2.4 + 1j, 2.8 - 0.3j), "vein": (1.2, 0.9 - 1.4j, 2.4 - 1.6j)}
    shapes = {"artery": (70, (0.07, 0.06, 0.05)), "vein": (100, (0.09, 0.07, 0.045))}
    forks = [
        fork(place, np.angle(place, deg=True), *shapes[kind], kind)
        for kind in places
        for place in places[kind]
    ]
    outside_the_pole = fork(3.3 + 2j, 30, 70, shapes["artery"][1], "artery")
    twig = Line(ray(90, 0, 0.15, 0.85), 0.04, "vein")
    return eye(*chain(*forks), *outside_the_pole, twig, **options)


@turned
def test_forks_are_counted_with_their_angles_and_coefficients(degrees, side):
    values = vc.measure(forked_eye(degrees=degrees, side=side)).summary.values
    assert (values["artery_branch_count"], values["vein_branch_count"]) == (3, 3)
    assert values["artery_branch_angle_deg"] == pytest.approx(70, abs=2)
    assert values["vein_branch_angle_deg"] == pytest.approx(100, abs=2.5)
    assert values["artery_branch_coefficient"] == pytest.approx((36 + 25) / 49, rel=0.04)
    assert values["vein_branch_coefficient"] == pytest.approx((49 + 20.25) / 81, rel=0.04)


def test_neither_a_crossing_nor_a_short_branch_is_counted():
    short = Line(ray(-60, 0, 0.45, 1.6 * np.exp(1j * np.radians(15))), 0.04)
    lines = [
        short,
        Line(ray(15)),
        Line([2.3 - 1j, 2.5 + 1.8j]),
        Line([1.2 - 1j, 1 + 1.8j], kind="vein"),
    ]
    measures = vc.measure(eye(*lines))
    summary = measures.summary
    assert measures.retina.forks.angles == pytest.approx([75], abs=3)
    assert summary.values["artery_branch_count"] == summary.values["vein_branch_count"] == 0
    assert "fewer than 3 artery forks" in summary.reasons["artery_branch_angle_deg"]


def test_forks_are_not_counted_in_part_of_the_pole():
    case = forked_eye()
    summary = vc.measure(replace(case, fov=case.fov & (np.arange(930) < 650))).summary
    assert summary.reasons["vein_branch_count"].endswith("of posterior pole is in view")
    assert summary.values["vein_density"] > 0


@turned
def test_each_class_has_its_own_density_tortuosity_and_dimension(degrees, side):
    along = np.linspace(-1.6, 1.6, 400)
    wave = 1.25 + along + 1j * (1.2 + 0.12 * np.cos(2 * np.pi * along / 0.8))
    length = np.abs(np.diff(wave)).sum()
    slope, bend = (f(2 * np.pi * along / 0.8) for f in (np.sin, np.cos))
    stretch = 1 + (0.12 * 2 * np.pi / 0.8 * slope) ** 2
    curvature = 0.12 * (2 * np.pi / 0.8) ** 2 * bend / stretch**1.5
    chords = [Line([-2 - y * 1j, 4.5 - y * 1j], 0.08, "vein") for y in (0.9, 1.5)]
    values = values_of(Line(wave, 0.05), *chords, degrees=degrees, side=side)
    straight = 2 * (np.sqrt(2.5**2 - 0.9**2) + 2)
    assert values["artery_density"] == pytest.approx(length * 0.05 / POLE, rel=0.03)
    assert values["vein_density"] == pytest.approx(straight * 0.08 / POLE, rel=0.03)
    assert values["artery_length_density_per_dd"] == pytest.approx(length / POLE, rel=0.02)
    assert values["vein_length_density_per_dd"] == pytest.approx(straight / POLE, rel=0.02)
    assert values["artery_arc_over_chord"] == pytest.approx(length / 3.2, rel=0.005)
    assert values["vein_arc_over_chord"] == pytest.approx(1, abs=0.001)
    assert values["artery_squared_curvature_per_dd2"] == pytest.approx(
        np.average(curvature**2, weights=stretch**0.5), rel=0.1
    )
    assert values["vein_squared_curvature_per_dd2"] < 1
    # Seven whole bends, and a half at each end whose excess is small.
    assert values["artery_tortuosity_density_per_dd"] == pytest.approx(
        8 / 9 * 7.3 * (length / 3.2 - 1) / length, rel=0.06
    )
    assert values["vein_tortuosity_density_per_dd"] < 0.005
    assert values["vein_fractal_dimension"] == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("degrees", [0, 30])
def test_the_class_that_fills_the_plane_has_the_higher_dimension(degrees):
    comb = [Line([0.8 + y * 1j, 3 + y * 1j], 0.03) for y in np.arange(0, 1.5, 2 / 11)]
    values = values_of(*comb, Line([-1 - 1j, 3.4 - 1j], kind="vein"), degrees=degrees)
    # A line below 2/11 DD and a plane above: a least-squares slope of 1.35 over the six sizes.
    assert values["artery_fractal_dimension"] == pytest.approx(1.3, abs=0.1)
    assert values["vein_fractal_dimension"] == pytest.approx(1, abs=0.06)


@turned
def test_taper_and_zone_c_equivalents(degrees, side):
    widths = {"artery": np.linspace(0.06, 0.085, 6), "vein": np.linspace(0.08, 0.11, 6)}
    tapers = {"artery": 0.2, "vein": 0.08}
    lines = [
        Line(ray(60 * index + 30 * (kind == "vein") + 10), width, kind, tapers[kind])
        for kind in widths
        for index, width in enumerate(widths[kind])
    ]
    values = values_of(*lines, degrees=degrees, side=side, span=8)
    truth = {}
    for kind, column in (("artery", "crae_zone_c_px"), ("vein", "crve_zone_c_px")):
        assert values[f"{kind}_taper_percent_per_dd"] == pytest.approx(100 * tapers[kind], abs=1)
        truth[kind] = knudtson(150 * widths[kind] * np.exp(-1.25 * tapers[kind]), kind)
        assert values[column] == pytest.approx(truth[kind], rel=0.015)
    assert values["avr_zone_c"] == pytest.approx(truth["artery"] / truth["vein"], rel=0.015)
    assert 0.005 < values["avr_zone_c_sd"] / values["avr_zone_c"] < 0.04


@turned
def test_the_fovea_and_the_arcades(degrees, side):
    lines = [
        *(Line(ray(bearing), 0.07) for bearing in (50, -40, 130)),
        *(Line(ray(bearing), 0.09, "vein") for bearing in (70, -65, -140)),
        Line(ray(15), 0.025),
    ]
    values = values_of(*lines, degrees=degrees, side=side, fovea=2.4)
    assert values["artery_arcade_angle_deg"] == pytest.approx(90, abs=1.5)
    assert values["vein_arcade_angle_deg"] == pytest.approx(135, abs=0.5)
    assert values["disc_fovea_angle_deg"] == pytest.approx(degrees)
    assert values["disc_fovea_distance_dd"] == pytest.approx(2.4)
    assert values["disc_fovea_distance_um"] == pytest.approx(2.4 * 1800)


def test_an_arcade_needs_both_its_vessels_and_an_upright_angle_needs_an_upright_picture():
    reasons = vc.measure(eye(Line(ray(50)), Line(ray(-20), 0.02), degrees=90)).summary.reasons
    assert reasons["artery_arcade_angle_deg"] == "a main temporal artery was not found"
    assert "on its side" in reasons["disc_fovea_angle_deg"]


def shiny_eye(artery, vein=(0, 0.3), **options):
    lines = [Line(ray(bearing), 0.1, "artery", reflex=artery) for bearing in (20, -50)]
    lines += [Line(ray(bearing), 0.12, "vein", reflex=vein) for bearing in (55, -15)]
    return vc.measure(eye(*lines, **options))


@pytest.mark.parametrize(
    ("reflex", "degrees", "blur"),
    [((0.25, 0.3), 0, 1), ((0.6, 0.28), 23, 1), ((0.5, 0.42), 45, 1.5)],
)
def test_the_strength_and_width_of_the_reflex(reflex, degrees, blur):
    measures = shiny_eye(reflex, degrees=degrees, blur=blur)
    values = measures.summary.values
    found = values["artery_reflex_strength"], values["artery_reflex_width"]
    assert found == pytest.approx(reflex, rel=0.12)
    assert values["vein_reflex_strength"] < 0.05
    assert "too faint" in measures.summary.reasons["vein_reflex_width"]
    for vessel, own in zip(
        measures.retina.trees.vessels, vessel_reflexes(measures.retina), strict=True
    ):
        truth = reflex[0] * (vessel.kind == "artery")
        assert own.strength == pytest.approx(truth, abs=0.07)
    arteries = [row for row in segment_rows(measures) if row["class"] == "artery"]
    cells = [(row["reflex_strength"], row["reflex_width"]) for row in arteries]
    assert cells == [pytest.approx(reflex, rel=0.2)] * max(2, len(cells))


def test_a_soft_photograph_has_no_reflex():
    measures = shiny_eye((0.5, 0.3), blur=3.2)
    assert "too soft" in measures.summary.reasons["artery_reflex_strength"]
    assert set(vessel_reflexes(measures.retina)) == {(None, None)}


def test_edits_give_the_same_figures_whatever_is_reused():
    case = forked_eye()
    first = vc.measure(case)
    vein = next(vessel for vessel in first.retina.trees.vessels if vessel.kind == "vein")
    start, end = map(tuple, vein.points[[5, -5]].tolist())
    edited = case.edited(
        class_edits=[ClassEdit(point=start, kind="artery")],
        site_edits=[SiteEdit(start=start, end=end)],
    )
    after = vc.measure(edited, first)
    assert after.graph is first.graph
    assert after.summary == vc.measure(edited).summary
    assert after.summary.values["vein_density"] < first.summary.values["vein_density"]
    assert vc.measure(case, after).summary == first.summary


def test_every_figure_is_under_one_short_heading():
    groups = vc.measure(eye()).summary.groups()
    assert all(0 < len(title) < 20 and len(lines) <= 10 for title, lines in groups.items())
    assert sum(map(len, groups.values())) == len({m.title for m in MEASURES if not m.sd_of})
