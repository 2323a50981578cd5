from dataclasses import replace

import numpy as np
import pytest
from clocks import clock

import napari_vesselcrf as vc
from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.case.decisions import decided, open_doubts
from napari_vesselcrf.export.headline import headline
from napari_vesselcrf.review.checklist import Checklist
from napari_vesselcrf.review.doubts import doubt_of
from napari_vesselcrf.review.prompts import prompt_for


def titles(measures):
    return [prompt_for(doubt, measures.retina).title for doubt in open_doubts(measures)]


@pytest.fixture(scope="module")
def sure():
    return vc.measure(clock())


@pytest.fixture(scope="module")
def unsure():
    """The widest vein and the narrowest are both just taken for arteries."""
    return vc.measure(clock(h2=0.6, h12=0.6))


def test_a_plain_photograph_has_no_doubt(sure):
    assert open_doubts(sure) == []
    assert doubt_of(sure.retina, sure.case.record.measurements) == 0


def test_doubtful_classes_come_in_the_order_of_their_effect(unsure):
    assert titles(unsure) == ["Artery at 2 o'clock", "Artery at 12 o'clock"]
    assert doubt_of(unsure.retina, unsure.case.record.measurements) == open_doubts(unsure)[0].stake


def test_each_flip_gives_the_promised_avr_and_the_rows_stay_put(unsure, sure):
    measures, checklist = unsure, Checklist().updated(open_doubts(unsure), 200)
    for row in range(2):
        assert checklist.next_open() == row
        doubt = checklist.items[row].doubt
        promise = prompt_for(doubt, measures.retina).effect
        measures = vc.measure(decided(measures.case, doubt, remedied=True), measures)
        avr = measures.summary.values["avr"]
        assert promise == (f"AVR {avr:.2f}" if avr else f"Withheld AVR moves {doubt.shift:.1%}")
        checklist = checklist.updated(open_doubts(measures), 200)
    assert [item.is_open for item in checklist.items] == [False, False]
    assert measures.summary.values["avr"] == pytest.approx(sure.summary.values["avr"], abs=0.005)
    undone = checklist.updated(open_doubts(unsure), 200)
    assert [item.is_open for item in undone.items] == [True, True]


def test_a_doubt_that_nobody_answered_is_not_ticked(unsure, sure):
    rows = Checklist().updated(open_doubts(unsure), 200).updated(open_doubts(sure), 200).items
    decisions = decided(unsure.case, rows[0].doubt, remedied=False).record.decisions
    assert [row.outcome(decisions, 200) for row in rows] == ["✓ kept", "No longer in doubt"]


def test_no_figure_is_promised_that_would_be_withheld():
    measures = vc.measure(clock(h1=0.3, h2=0.3, h3=0.3, h4=0.3, h9=0.3))
    doubt = open_doubts(measures)[0]
    after = vc.measure(decided(measures.case, doubt, remedied=True), measures)
    assert "uncertain" in after.summary.reasons["avr"]
    assert prompt_for(doubt, measures.retina).effect == f"Withheld AVR moves {doubt.shift:.1%}"


def test_standard_and_temporal_figures_are_told_apart():
    case = clock(h1=0.3, h2=-0.3, h3=0.3)  # all three are nasal
    measures = vc.measure(case.edited(measurements=case.record.measurements.with_fovea((400, 10))))
    assert [name for name, _ in headline(measures.summary)[0]] == ["Temporal AVR", "Standard CRVE"]
    effects = [prompt_for(doubt, measures.retina).effect for doubt in open_doubts(measures)]
    assert [effect.startswith("Withheld AVR") for effect in effects] == [True] * 3


def test_confirming_a_class_narrows_the_error_bar_and_is_saved(tmp_path):
    before = vc.measure(clock(h1=3))
    (doubt,) = open_doubts(before)
    vc.write_case(tmp_path / "case.vesselcrf", decided(before.case, doubt, remedied=False))
    after = vc.measure(vc.read_case(tmp_path / "case.vesselcrf"))
    assert open_doubts(after) == []
    assert after.summary.values["avr"] == pytest.approx(before.summary.values["avr"])
    assert after.summary.values["avr_sd"] < 0.7 * before.summary.values["avr_sd"]


def test_a_gap_in_a_wide_vessel_is_listed_and_joined_or_left(sure):
    mask = sure.case.segmented.copy()
    mask[380:420, 700:730] = False
    broken = vc.measure(replace(sure.case, segmented=mask))
    assert titles(broken) == ["Gap at 3 o'clock"]
    (doubt,) = open_doubts(broken)
    joined = vc.measure(decided(broken.case, doubt, remedied=True))
    assert joined.vessels[397:404, 700:730].all()
    assert not joined.vessels[380:390, 700:730].any()
    left = vc.measure(decided(broken.case, doubt, remedied=False))
    assert open_doubts(left) == []
    assert not left.vessels[400, 715]


def test_a_wide_vessel_that_went_unmeasured_is_listed(sure):
    pixels = sure.case.photograph.pixels.copy()
    pixels[378:422, 495:790] = np.random.default_rng(0).integers(60, 180, (44, 1, 1))
    spoilt = vc.measure(replace(sure.case, photograph=replace(sure.case.photograph, pixels=pixels)))
    assert titles(spoilt) == ["Unmeasured at 3 o'clock"]
    excluded = vc.measure(decided(spoilt.case, open_doubts(spoilt)[0], remedied=True), spoilt)
    assert open_doubts(excluded) == []
    assert excluded.summary.values["unmeasured_vessels"] == "none"


def test_a_disc_that_was_not_trusted_can_be_accepted(sure):
    disc, measured = Disc(centre=(400, 400), diameter=200), sure.case.record.measurements
    measured = measured.with_disc_line(None).model_copy(
        update={"doubtful_disc": disc, "disc_confidence": 0.7}
    )
    without = vc.measure(sure.case.noting(measurements=measured))
    assert without.summary.values["avr"] is None
    (doubt,) = open_doubts(without)
    accepted = vc.measure(decided(without.case, doubt, remedied=True))
    assert accepted.summary.values["avr"] == pytest.approx(sure.summary.values["avr"])
    assert open_doubts(accepted) == []
