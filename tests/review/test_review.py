import cv2
import numpy as np
import pytest
from phantoms import across, band, photograph, streak

import napari_vesselcrf as vc
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.review.strokes import stroke_corrections

DISC = 380


@pytest.mark.parametrize("degrees", [0, 35, 110])
@pytest.mark.parametrize("kind", ["hollow", "split", "dropped"])
def test_a_vessel_lost_to_its_reflex_is_found_and_repaired(kind, degrees):
    distance, along = across(500, degrees)[0], across(500, degrees + 90)[0]
    image = photograph(band(distance, 20, 1.5) - 0.55 * streak(distance, 20))
    truth = np.abs(distance) < 10
    lost = {"hollow": np.abs(distance) < 3, "split": distance > -3, "dropped": truth}[kind]
    lost = lost & truth & (np.abs(along) < 60)
    (failure,) = vc.find_reflex_failures(image, truth & ~lost, disc_diameter=DISC)
    assert failure.kind == kind
    assert failure.centre == pytest.approx((250, 250), abs=15)
    repaired = vc.repair_reflex_failures(truth & ~lost, [failure])
    assert repaired[truth & ~lost].all()
    assert repaired[lost].mean() > 0.8
    assert truth[repaired].mean() > 0.97
    assert vc.find_reflex_failures(image, repaired, disc_diameter=DISC) == []


@pytest.mark.parametrize("layout", ["side by side", "fork", "crossing"])
def test_gaps_between_vessels_are_left_alone(layout):
    first = across(500, 20)[0]
    second = first - 19 if layout == "side by side" else across(500, 45)[0]
    if layout == "fork":
        second = np.where(across(500, 135)[0] > 0, second, first)
    image = photograph(np.maximum(band(first, 13, 1.2), band(second, 13, 1.2)))
    mask = (np.abs(first) < 6.5) | (np.abs(second) < 6.5)
    assert vc.find_reflex_failures(image, mask, disc_diameter=DISC) == []


def test_a_mask_of_another_size_is_refused(fundus):
    with pytest.raises(vc.VesselError, match="vessel mask has shape"):
        vc.find_reflex_failures(fundus, np.zeros((5, 5)))


def rough_stroke(offset):
    rows = np.linspace(150, 350, 30)
    return np.column_stack([rows, 250 + offset + 4 * np.sin(rows / 17)])


@pytest.mark.parametrize("width", [6, 16])
def test_a_rough_stroke_snaps_to_a_missed_vessel(width):
    distance = across(500, 0)[0]
    image, empty = photograph(0.4 * band(distance, width)), np.zeros((500, 500), bool)
    corrections = stroke_corrections(image, ~empty, empty, DISC, rough_stroke(8), is_vessel=True)
    found = corrections.applied_to(empty)
    assert f1_score(found[160:340], np.abs(distance[160:340]) < width / 2) > 0.87
    assert not found[:130].any()


def test_a_rough_stroke_removes_a_false_vessel_and_spares_its_neighbour():
    distance = across(500, 0)[0]
    false, true = np.abs(distance) < 5, np.abs(distance + 30) < 8
    image = photograph(cv2.GaussianBlur(true + 0.2 * false, (0, 0), 1))
    fov, mask = np.ones_like(true), false | true
    corrections = stroke_corrections(image, fov, mask, DISC, rough_stroke(6), is_vessel=False)
    np.testing.assert_array_equal(corrections.applied_to(mask)[155:345], true[155:345])
    wider = np.abs(distance) < 7  # as another model might draw it
    assert not corrections.applied_to(wider)[155:345].any()
