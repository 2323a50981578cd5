from dataclasses import replace

import cv2
import numpy as np
import pytest
from phantoms import case_of, drawn_vessels, photograph, sine_vessel, spokes
from skimage.data import retina

import napari_vesselcrf as vc
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.equivalents import knudtson
from napari_vesselcrf.morphometry.network import box_dimension
from napari_vesselcrf.morphometry.tortuosity import tortuosity
from napari_vesselcrf.review.corrections import Corrections

ARTERIES, VEINS = [14, 9, 12, 8, 11, 10, 6], [18, 11, 15, 10, 13, 12, 7]


@pytest.fixture(scope="module")
def tree():
    return spokes(ARTERIES, VEINS)


def test_knudtsons_formula():
    assert knudtson([1] * 6, "artery") == pytest.approx(1.7484, abs=1e-4)
    assert knudtson([1] * 6, "vein") == pytest.approx(2.1376, abs=1e-4)
    assert knudtson([3, 9, 4], "vein") == pytest.approx(0.95 * np.hypot(4, 0.95 * np.hypot(3, 9)))


@pytest.mark.parametrize(("degrees", "fork_at"), [(0, None), (17, None), (45, None), (71, 1.3)])
def test_equivalents_use_the_six_widest_vessels_once_each(degrees, fork_at):
    values = vc.measure(spokes(ARTERIES, VEINS, degrees, fork_at=fork_at)).summary.values
    crae, crve = knudtson(ARTERIES[:6], "artery"), knudtson(VEINS[:6], "vein")
    assert (values["crae_px"], values["crve_px"]) == pytest.approx((crae, crve), rel=0.015)
    assert values["avr"] == pytest.approx(crae / crve, rel=0.015)
    assert values["arteries_used"] == values["veins_used"] == 6


def test_an_equivalent_does_not_jump_as_a_fork_crosses_the_limit():
    before, near, after = (
        vc.measure(spokes([14, 6, 6, 6, 6, 6], VEINS[:6], fork_at=at)).summary.values["crae_px"]
        for at in (0.85, 1.04, 1.35)
    )
    assert 0.2 < (near - after) / (before - after) < 0.8


def test_a_broken_vessel_still_counts_once(tree):
    broken = tree.segmented.copy()
    broken[390:425, 675:687] = False
    values = vc.measure(replace(tree, segmented=broken)).summary.values
    assert values["crae_px"] == pytest.approx(knudtson(ARTERIES[:6], "artery"), rel=0.015)


@pytest.mark.parametrize("degrees", [0, 22, 45, 100])
@pytest.mark.parametrize(("amplitude", "period"), [(0, 200), (20, 200), (25, 120)])
def test_arc_over_chord_at_any_rotation(amplitude, period, degrees):
    case, truth = sine_vessel(amplitude, period, degrees)
    assert vc.measure(case).summary.values["arc_over_chord"] == pytest.approx(truth, rel=0.005)


def test_curvature_and_tortuosity_density_of_circular_arcs():
    half_circle = 50 * np.exp(1j * np.linspace(np.pi, 0, 200))
    s_curve = np.append(half_circle, 100 + half_circle[1:].conj())
    one, two = (tortuosity(np.column_stack([z.real, z.imag]), 100) for z in (half_circle, s_curve))
    assert (one.squared_curvature, one.density) == pytest.approx((4, 0), abs=0.01)
    assert two.density == pytest.approx(0.5 * 2 * (np.pi / 2 - 1) / np.pi, rel=0.03)


def test_fractal_dimension_of_a_line_and_a_plane():
    assert box_dimension(np.argwhere(np.eye(1024))) == pytest.approx(1)
    assert box_dimension(np.argwhere(np.ones((512, 512)))) == pytest.approx(2)


def test_microns_always_name_their_source(tree):
    def scale(case):
        values = vc.measure(case).summary.values
        assert values["crae_um"] == pytest.approx(values["crae_px"] * values["um_per_px"])
        return values["um_per_px"], values["scale_source"]

    def with_spacing(microns):
        return replace(tree, photograph=replace(tree.photograph, microns_per_pixel=microns))

    assert scale(tree) == (1800 / 220, "assumed 1800 µm disc")
    assert scale(with_spacing(7.5)) == (7.5, "DICOM pixel spacing")
    assert scale(with_spacing(7.5).noting(microns_per_pixel=9)) == (9, "given")
    assert "implausible" in scale(with_spacing(1000))[1]


def test_class_edits_change_the_equivalents(tree):
    excluded = tree.edited(class_edits=[ClassEdit(point=(407, 690), kind="excluded")])
    crae = vc.measure(excluded).summary.values["crae_px"]
    assert crae == pytest.approx(knudtson(ARTERIES[1:], "artery"), rel=0.015)


def test_reusing_earlier_measures_changes_nothing(tree):
    edited = tree.corrected(Corrections(background=np.arange(380 * 814, 400 * 814)))
    assert vc.measure(edited, vc.measure(tree)).summary == vc.measure(edited).summary


def test_what_cannot_be_measured_is_empty_with_the_reason(tree):
    no_disc = tree.edited(measurements=tree.record.measurements.with_disc_line(None))
    half_in_view = replace(tree, fov=tree.fov & (np.arange(814) < 400))
    nothing = np.zeros((300, 300), bool)
    for case, reason in [
        (no_disc, "no optic disc"),
        (half_in_view, "zone B is out of view"),
        (spokes([12] * 3, [15] * 3), "needs 4"),
        (case_of(photograph(nothing * 0), nothing, nothing, 60, (150, 150)), "has 0"),
    ]:
        summary = vc.measure(case).summary
        assert summary.values["avr"] is summary.values["crae_px"] is None
        assert reason in summary.reasons["avr"]
        assert {name for name, value in summary.values.items() if value is None} == set(
            summary.reasons
        )


@pytest.mark.parametrize("blur", [1.0, 2.0, 2.6])
def test_blur_is_reported_and_taken_out(blur):
    values = vc.measure(spokes(ARTERIES, VEINS, 10, blur=blur)).summary.values
    assert values["blur_px"] == pytest.approx(blur, rel=0.15)
    assert values["crae_px"] == pytest.approx(knudtson(ARTERIES[:6], "artery"), rel=0.04)
    assert values["crve_px"] == pytest.approx(knudtson(VEINS[:6], "vein"), rel=0.04)


def test_much_blur_widens_the_error_bar_and_then_empties_the_cell():
    veins = np.multiply(VEINS, 1.5)
    sharp, soft, blurred = (
        vc.measure(spokes(np.multiply(ARTERIES, 1.5), veins, 10, blur=blur)).summary
        for blur in (1, 3.9, 5)
    )
    assert soft.values["crve_sd_px"] > 2 * sharp.values["crve_sd_px"]
    assert blurred.values["crve_px"] is None
    assert "too blurred" in blurred.reasons["crve_px"]


def test_arteries_five_percent_wider_measure_so():
    narrow, wide = (
        vc.measure(spokes(np.multiply(ARTERIES, gain), VEINS, 10, blur=2)).summary.values["avr"]
        for gain in (1, 1.05)
    )
    assert wide / narrow == pytest.approx(1.05, abs=0.008)


def test_the_temporal_figures_outlive_a_cut_that_ends_the_standard_ones():
    tree = spokes(ARTERIES, VEINS, 192)
    facing_left = tree.record.measurements.with_fovea((407, 0))
    cut = replace(
        tree.noting(measurements=facing_left), fov=tree.fov & (np.arange(814) < 407 + 0.89 * 220)
    )
    summary = vc.measure(cut).summary
    assert summary.values["avr"] is None
    assert "out of view" in summary.reasons["avr"]
    crae, crve = knudtson([14, 10], "artery"), knudtson([18, 12], "vein")
    assert summary.values["crae_temporal_px"] == pytest.approx(crae, rel=0.02)
    assert summary.values["avr_temporal"] == pytest.approx(crae / crve, rel=0.02)


def test_a_doubtful_class_widens_the_error_bar_and_then_empties_the_figure(tree):
    def with_widest_vein_at(log_odds):
        z = np.arange(814) - 407 + 1j * (np.arange(814) - 407)[:, None]
        scores = tree.arteries.within(tree.arteries.frame)
        scores[np.abs(np.angle(z) - 2 * np.pi / 14) < 0.2] = log_odds
        return replace(tree, arteries=ArteryMap.of(tree.arteries.frame, scores))

    sure, unsure, toss_up = (vc.measure(with_widest_vein_at(x)).summary for x in (-5, -2.8, -0.2))
    assert unsure.values["avr"] == pytest.approx(sure.values["avr"], rel=0.005)
    assert 0.01 < sure.values["avr_sd"] / sure.values["avr"] < 0.035
    assert unsure.values["avr_sd"] > 1.3 * sure.values["avr_sd"]
    assert toss_up.values["avr"] is None
    assert "uncertain" in toss_up.reasons["avr"]
    assert toss_up.reasons["avr"].endswith("check the vessels' classes")
    decided = with_widest_vein_at(-0.2).edited(
        class_edits=[ClassEdit(point=(526, 655), kind="vein")]
    )
    assert vc.measure(decided).summary.values["avr_sd"] == pytest.approx(
        sure.values["avr_sd"], rel=0.2
    )


def test_a_wide_vessel_with_no_clean_profile_is_named(tree):
    pixels = tree.photograph.pixels.copy()
    pixels[385:430, 520:] = np.random.default_rng(0).integers(60, 180, (45, 1, 1))
    summary = vc.measure(replace(tree, photograph=replace(tree.photograph, pixels=pixels))).summary
    assert summary.values["unmeasured_vessels"] == "artery at 3 o'clock"


def test_densities_of_known_lines():
    case = drawn_vessels(([-1.5 - 1j, 1.5 - 1j], 9, 5), ([-1.5 + 0.6j, 0.9 + 1.3j], 9, -5))
    values = vc.measure(case).summary.values
    assert values["length_density_per_dd"] == pytest.approx(5.5 / 16, rel=0.03)
    assert values["density_field"] == pytest.approx(case.vessels.mean())


def test_density_does_not_follow_focus_or_size(fundus):
    blurred, large = cv2.GaussianBlur(fundus, (0, 0), 0.8), retina()
    first, *others = (
        vc.measure(vc.analyse(i)).summary.values["density_field"] for i in (fundus, blurred, large)
    )
    assert others == pytest.approx([first, first], rel=0.05)
