import cv2
import numpy as np
import pytest
from phantoms import across, band, photograph, streak
from scipy import ndimage

import napari_vesselcrf as vc
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.model.file import load_models
from napari_vesselcrf.model.roles import Unary
from napari_vesselcrf.model.view import View
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.review.reflex import failures_in
from napari_vesselcrf.review.streaks import find_streaks, guide_belief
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


def test_a_stroke_on_a_faint_vessel_stays_thin_and_runs_on_where_the_model_sees_a_trace():
    distance, rows = across(500, 0)[0], np.arange(500)[:, None]
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (500, 500)), (0, 0), 8)
    image = photograph(0.1 * band(distance, 4) + band(distance - 150, 20) + texture)
    mask, fov = np.abs(distance - 150) < 10, np.ones((500, 500), bool)
    view = View.of_field(image, fov, 0.5)
    score = view.frame.image((-6 + 4.5 * band(distance, 6) * (rows < 400)).astype(np.float32))
    stroke = rough_stroke(4)[:12]
    alone, followed = (
        stroke_corrections(image, fov, mask, DISC, stroke, is_vessel=True, belief=belief)
        .applied_to(mask)[:, 200:300]
        .sum(axis=1)
        for belief in (None, (view, Unary(score, score)))
    )
    assert alone[160:220].all()
    assert not alone[260:].any()
    assert followed[30:380].all()
    assert not followed[430:].any()
    assert np.median(followed[30:380]) <= 7


def test_an_artery_beside_a_vein_is_no_reflex():
    distance = across(500, 0)[0]
    image = photograph(band(distance, 20, 1.5) - 0.55 * streak(distance, 20))
    fov, hollow = np.ones((500, 500), bool), np.abs(np.abs(distance) - 6.5) < 3.5
    belief = guide_belief(image, fov, DISC, load_models().guide)
    one, two = (
        failures_in(find_streaks(*belief, fov, ArteryMap.of(Frame.around(fov, 1), odds)), hollow)
        for odds in (np.full((500, 500), 4.0), 4 * np.sign(distance))
    )
    assert one
    assert not two


def test_a_repair_leaves_no_specks():
    distance, along = across(500, 35)[0], across(500, 125)[0]
    image = photograph(band(distance, 20, 1.5) - 0.55 * streak(distance, 20))
    pitted = cv2.blur(np.random.default_rng(0).random((500, 500)), (3, 3)) < 0.42
    lost = (np.abs(along) < 60) & ((np.abs(distance) < 3) | (pitted & (np.abs(distance) < 9)))
    mask = (np.abs(distance) < 10) & ~lost
    repaired = vc.repair_reflex_failures(mask, vc.find_reflex_failures(image, mask, DISC))
    assert ndimage.label(repaired)[1] == 1
    assert ndimage.label(~repaired)[1] == 2
