"""Whole vessels. Corners are x + iy in disc diameters, and the disc is at pixel (400, 400)."""

from dataclasses import replace

import numpy as np
import pytest
from phantoms import drawn_vessels

import napari_vesselcrf as vc
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.trees import segment_at


def pixel(place):
    return 400 + 200 * place.imag, 400 + 200 * place.real


def trunks(case):
    return {(t.kind, round(t.width)) for t in vc.measure(case).retina.trunks}, len(
        vc.measure(case).retina.trunks
    )


def classes_at(case, *places):
    measures = vc.measure(case)
    return [measures.classes[segment_at(measures.graph, pixel(place), 0.02)] for place in places]


@pytest.fixture(scope="module")
def crossing():
    """A vein whose own evidence turns to artery once it has passed under one."""
    return drawn_vessels(
        ([0.5 - 0.25j, 1.9 + 0.35j], 11, 5),
        ([0.5 + 0.25j, 1.08], 15, -5),
        ([1.08, 1.9 - 0.35j], 15, 0.6),
        ([1.55 - 0.2j, 1.7 - 0.6j], 6, 0.4),
    )


def test_a_vessel_keeps_its_class_through_a_crossing_and_into_its_branches(crossing):
    assert classes_at(crossing, 1.8 + 0.31j, 1.8 - 0.31j, 1.66 - 0.5j) == ["artery", "vein", "vein"]
    assert trunks(crossing) == ({("artery", 11), ("vein", 15)}, 2)


def test_an_edit_takes_the_whole_vessel_with_its_branches_or_one_segment(crossing):
    def after(**scope):
        edit = ClassEdit(point=pixel(0.7 + 0.16j), kind="excluded", **scope)
        return classes_at(
            crossing.edited(class_edits=[edit]), 0.7 + 0.16j, 1.8 - 0.31j, 1.66 - 0.5j, 1.8 + 0.31j
        )

    assert after() == ["excluded", "excluded", "excluded", "artery"]
    assert after(scope="segment") == ["excluded", "vein", "vein", "artery"]


def test_an_artery_and_a_vein_that_touch_across_the_zone_are_both_measured():
    case = drawn_vessels(
        ([0.5 - 0.15j, 0.8 - 0.027j, 1.7 - 0.027j, 1.9 - 0.15j], 11, 5),
        ([0.5 + 0.15j, 0.8 + 0.039j, 1.7 + 0.039j, 1.9 + 0.15j], 15, -5),
    )
    assert case.segmented[393:409, 650].all()
    found = {t.kind: t.width for t in vc.measure(case).retina.trunks}
    assert found == pytest.approx({"artery": 11, "vein": 15}, rel=0.05)


def test_two_vessels_from_one_stem_at_the_disc_both_count():
    case = drawn_vessels(
        ([0.1, 0.6], 8, -5), ([0.6, 0.75 - 1.7j], 12, -5), ([0.6, 0.75 + 1.7j], 14, -5)
    )
    assert trunks(case) == ({("vein", 12), ("vein", 14)}, 2)


def test_a_vessel_hidden_in_the_zone_is_measured_beside_it():
    case = drawn_vessels(([0.5, 1.9], 12, -5), ([-0.5, -1.9], 9, 5))
    pixels = case.photograph.pixels.copy()
    pixels[370:430, 580:725] = np.random.default_rng(0).integers(60, 180, (60, 1, 1))
    spoilt = replace(case, photograph=replace(case.photograph, pixels=pixels))
    assert trunks(spoilt) == ({("vein", 12), ("artery", 9)}, 2)


def test_a_branch_whose_fork_is_hidden_is_no_trunk():
    case = drawn_vessels(([0.5, 1.9], 14, -5), ([1.25 + 0.17j, 1.7 + 0.8j], 10, -5))
    assert trunks(case) == ({("vein", 14)}, 1)


@pytest.mark.parametrize(("start", "widths"), [(1.3, [14, 10]), (1.43, [14])])
def test_a_loose_vessel_counts_unless_it_barely_enters_the_zone(start, widths):
    case = drawn_vessels(([0.5, 1.9], 14, -5), ([start * 1j, 1.95j], 10, -5))
    assert [round(trunk.width) for trunk in vc.measure(case).retina.trunks] == widths


@pytest.mark.parametrize(("fork", "widths"), [(1.05, [12, 11]), (1.2, [16])])
def test_a_hidden_fork_ends_the_stretch_that_is_measured_as_a_seen_one_does(fork, widths):
    branch = fork + np.array([0.01 + 0.115j, 0.75 + 0.3j])
    case = drawn_vessels(([0.5, fork], 16, -5), ([fork, 1.95], 12, -5), (branch, 11, -5))
    found = vc.measure(case).retina.trunks
    assert [trunk.width for trunk in found] == pytest.approx(widths, rel=0.03)


def test_a_thin_stretch_that_runs_round_the_disc_does_not_set_the_width():
    bend = 1.55 * np.exp(1j * np.array([0.1, 0.35, 0.6, 0.85, 1.1]))
    case = drawn_vessels(([0.5, 1.45, bend[0]], 13, -5), (bend, 9, -5))
    assert trunks(case) == ({("vein", 13)}, 1)


def test_a_decision_is_evidence_upstream_unless_it_is_for_one_segment():
    case = drawn_vessels(([0.5, 1.9], 12, 0.2), ([1.2, 1.6 + 0.7j], 9, 0.2))

    def after(scope):
        edit = ClassEdit(point=pixel(1.45 + 0.44j), kind="vein", scope=scope)
        return classes_at(case.edited(class_edits=[edit]), 1.45 + 0.44j, 0.7, 1.8)

    assert after("vessel") == ["vein", "vein", "vein"]
    assert after("segment") == ["vein", "artery", "artery"]
