"""Find and repair places where a mask has lost a vessel to its central reflex."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from napari_vesselcrf.anatomy.fov import checked_fov, find_fov, fov_width
from napari_vesselcrf.anatomy.lines import Line, Point, as_line
from napari_vesselcrf.anatomy.measurements import check_disc, check_length
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.arrays import Array, Mask, Plane, Rgb, dilate, disk, sample, window_around
from napari_vesselcrf.errors import VesselError
from napari_vesselcrf.frame import Frame
from napari_vesselcrf.io.pixels import as_mask, as_rgb
from napari_vesselcrf.model.file import shipped_network
from napari_vesselcrf.review.corrections import Corrections

# Lengths are in working pixels, and contrast in the network's units.
WORKING_DISC = 176
STREAK_HEIGHT = 0.12
SURE_VESSEL = 1.0  # log-odds
POSSIBLE_VESSEL = -1.0
SHORTEST = 3

Kind = Literal["hollow", "split", "dropped"]


@dataclass(frozen=True, eq=False)
class ReflexFailure:
    centre: Point
    across: Line  # a cross-section through the centre, reaching the background on both sides
    kind: Kind  # both flanks are in the mask, one is, or neither
    length: float  # of the streak that the mask misses, in pixels
    repair: Corrections
    shape: tuple[int, ...]  # of the photograph


@dataclass(frozen=True, eq=False)
class Streaks:
    """What the photograph alone says, so that it can be reused as a mask is edited."""

    frame: Frame
    fov: Mask
    score: Plane  # the network's log-odds of vessel
    points: Array  # on bright ridges between two dark flanks
    normals: Array
    flank: Array  # distance from each point to its flanks
    enclosed: Array  # whether the ridge stays darker than the retina beyond the flanks


def find_reflex_failures(
    image: ArrayLike,
    vessels: ArrayLike,
    disc_diameter: float | None = None,
    *,
    fov: ArrayLike | None = None,
) -> list[ReflexFailure]:
    """Bright streaks inside one vessel that ``vessels`` calls background, the longest first."""
    image = as_rgb(image)
    mask = as_mask(vessels, image.shape, "vessel mask")
    fov = find_fov(image) if fov is None else checked_fov(fov, image.shape)
    if disc_diameter is None:
        disc_diameter = propose(image, fov).disc_diameter
    check_length(disc_diameter, "disc diameter")
    check_disc(min(disc_diameter, fov_width(fov)), fov_width(fov))  # a crop may be smaller
    return failures_in(find_streaks(image, fov, disc_diameter), mask)


def repair_reflex_failures(vessels: ArrayLike, failures: Iterable[ReflexFailure]) -> Mask:
    """A copy of ``vessels`` with the failures filled in. Nothing is ever removed."""
    mask, failures = np.asarray(vessels) > 0, list(failures)
    if any(failure.shape != mask.shape for failure in failures):
        raise VesselError("These failures were found on a mask of another size.")
    return repairs(failures).applied_to(mask)


def repairs(failures: Iterable[ReflexFailure]) -> Corrections:
    pixels = [Corrections().vessel, *(failure.repair.vessel for failure in failures)]
    return Corrections(vessel=np.unique(np.concatenate(pixels)))


def find_streaks(image: Rgb, fov: Mask, disc_diameter: float) -> Streaks:
    frame = Frame.around(fov, WORKING_DISC / disc_diameter)
    field = frame.mask(fov)
    unary = shipped_network().unary(frame.image(image), field)
    darkness = cv2.GaussianBlur(unary.pairwise_feature, (0, 0), 0.7)
    height = cv2.morphologyEx(darkness, cv2.MORPH_BLACKHAT, disk(4))
    points = np.argwhere((height > STREAK_HEIGHT) & (unary.score > POSSIBLE_VESSEL) & field)
    if not len(points):
        return Streaks(frame, fov, unary.score, points, points, points[:, 0], points[:, 0] > 0)

    turns = np.arange(8) * np.pi / 8
    directions = np.column_stack([np.sin(turns), np.cos(turns)]).astype(np.float32)
    distances = np.array([1.5, 2.5, 3.5, 5], np.float32)
    offsets = (directions[:, None] * distances[:, None]).reshape(-1, 2)
    here, centre = points[:, None].astype(np.float32), darkness[tuple(points.T)]
    flanks = np.minimum(sample(darkness, here + offsets), sample(darkness, here - offsets))
    direction, distance = np.divmod(flanks.argmax(axis=1), len(distances))
    normals, flank, deepest = directions[direction], distances[distance], flanks.max(axis=1)
    # A streak runs on along the vessel; the gap at a fork or a crossing closes or opens.
    along = sample(darkness, here + normals[:, None, ::-1] * [[2, -2], [-2, 2]]).max(axis=1)
    ridge = (deepest - centre > STREAK_HEIGHT) & (deepest - along > 0.3 * STREAK_HEIGHT)
    enclosed = centre > 0.35 * deepest
    return Streaks(
        frame, fov, unary.score, points[ridge], normals[ridge], flank[ridge], enclosed[ridge]
    )


def failures_in(streaks: Streaks, vessels: Mask) -> list[ReflexFailure]:
    if not len(streaks.points):
        return []
    frame, points = streaks.frame, streaks.points
    covered = frame.image(vessels * np.uint8(255))
    reach = streaks.normals * (streaks.flank[:, None] + 0.5)
    flanks_found = (sample(covered, points[:, None] + reach[:, None] * [[1], [-1]]) > 127).sum(1)
    # The network tells one vessel from two side by side. Its own masks fail where it is unsure,
    # so there a ridge counts if both flanks are in the mask and it is darker than the retina.
    sure = streaks.score[tuple(points.T)] > SURE_VESSEL
    missed = (covered[tuple(points.T)] < 150) & (sure | (streaks.enclosed & (flanks_found == 2)))
    seeds = np.zeros(frame.shape, bool)
    seeds[tuple(points[missed].T)] = True
    groups = cv2.connectedComponents(dilate(seeds, 5).view(np.uint8))[1]
    indices = np.flatnonzero(missed)
    failures = (
        _failure(streaks, vessels, indices[members], flanks_found)
        for (members,) in ndimage.value_indices(groups[tuple(points[missed].T)]).values()
        if len(members) >= SHORTEST
    ) if missed.any() else ()  # fmt: skip
    found = [failure for failure in failures if failure.repair]
    return sorted(found, key=lambda failure: -failure.length)


def _failure(streaks: Streaks, vessels: Mask, members: Array, flanks_found: Array) -> ReflexFailure:
    frame, points = streaks.frame, streaks.points[members]
    corners = frame.to_photograph(np.array([points.min(0) - 9, points.max(0) + 9]))
    window = window_around(corners[0], corners[1], vessels.shape)
    grid = frame.to_working(np.moveaxis(np.mgrid[window], 0, -1))
    origin = points.min(0) - 12
    away = np.ones(np.ptp(points, axis=0) + 25, np.uint8)
    away[tuple((points - origin).T)] = 0
    distance = sample(cv2.distanceTransform(away, cv2.DIST_L2, 5), grid - origin)
    score, flank = sample(streaks.score, grid), float(np.median(streaks.flank[members]))
    between = (distance < 0.6 * flank) & (score > POSSIBLE_VESSEL)
    fill = (between | ((distance < flank + 3) & (score > SURE_VESSEL))) & streaks.fov[window]
    fill &= ~vessels[window]
    middle = members[np.linalg.norm(points - points.mean(0), axis=1).argmin()]
    span = np.outer([-1, 1], streaks.normals[middle]) * (2.5 * flank + 6)
    row, column = frame.to_photograph(streaks.points[middle]).tolist()
    kinds: tuple[Kind, ...] = ("dropped", "split", "hollow")
    return ReflexFailure(
        centre=(row, column),
        across=as_line(frame.to_photograph(streaks.points[middle] + span)),
        kind=kinds[int(np.median(flanks_found[members]))],
        length=float(np.hypot(*(np.ptp(points, axis=0) + 1) * frame.step)),
        repair=Corrections.within(window, vessels.shape, fill, np.zeros_like(fill)),
        shape=vessels.shape,
    )
