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
from napari_vesselcrf.core.arrays import Array, Mask, Window, dilate, disk, sample, window_around
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.pixels import as_mask, as_rgb
from napari_vesselcrf.model.file import load_models
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.review.streaks import POSSIBLE_VESSEL, Streaks, find_streaks, guide_belief

SHORTEST = 4  # working pixels of streak
SHORTEST_DOUBTFUL = 8
FILL_ABOVE = 1.5  # log-odds; a repair should add only what is nearly certain
FILL_REACH = 4  # working pixels past the streak and the vessel's half width
CONTEXT = 16

Kind = Literal["hollow", "split", "dropped"]


@dataclass(frozen=True, eq=False)
class ReflexFailure:
    """A stretch of reflex that the mask misses, with its repair."""

    centre: Point
    across: Line  # a cross-section through the centre, reaching the background on both sides
    kind: Kind  # both flanks are in the mask, one is, or neither
    length: float  # of the streak that the mask misses, in pixels
    course: Array  # the two ends of that streak
    width: float  # between the outer edges of its flanks
    repair: Corrections
    shape: tuple[int, ...]  # of the photograph


def find_reflex_failures(
    image: ArrayLike,
    vessels: ArrayLike,
    disc_diameter: float | None = None,
    *,
    fov: ArrayLike | None = None,
) -> list[ReflexFailure]:
    """Find bright streaks inside one vessel that a mask calls background.

    Parameters
    ----------
    image : (height, width) or (height, width, 3 or 4) array
    vessels : (height, width) array
        Any mask of the photograph.
    disc_diameter : in pixels; proposed when None
    fov : (height, width) bool array; detected when None

    Returns
    -------
    list of ReflexFailure
        The longest first.
    """
    image, models = as_rgb(image), load_models()
    mask = as_mask(vessels, image.shape, "vessel mask")
    fov = find_fov(image) if fov is None else checked_fov(fov, image.shape)
    if disc_diameter is None:
        disc_diameter = propose(image, fov, models).disc_diameter
    check_length(disc_diameter, "disc diameter")
    check_disc(min(disc_diameter, fov_width(fov)), fov_width(fov))  # a crop may be smaller
    arteries = ArteryMap.predicted(image, fov, disc_diameter, models.classes)
    belief = guide_belief(image, fov, disc_diameter, models.guide)
    return failures_in(find_streaks(*belief, fov, arteries), mask)


def repair_reflex_failures(vessels: ArrayLike, failures: Iterable[ReflexFailure]) -> Mask:
    """A copy of ``vessels`` with the failures filled in. Nothing is ever removed."""
    mask, failures = np.asarray(vessels) > 0, list(failures)
    if any(failure.shape != mask.shape for failure in failures):
        raise VesselError("These failures were found on a mask of another size.")
    return repairs(failures).applied_to(mask)


def repairs(failures: Iterable[ReflexFailure]) -> Corrections:
    """The repairs of all these, as one correction."""
    pixels = [Corrections().vessel, *(failure.repair.vessel for failure in failures)]
    return Corrections(vessel=np.unique(np.concatenate(pixels)))


def failures_in(streaks: Streaks, vessels: Mask) -> list[ReflexFailure]:
    """The runs of streak that ``vessels`` misses, the longest first."""
    if not len(streaks.points):
        return []
    frame, points = streaks.frame, streaks.points
    covered = frame.image(vessels * np.uint8(255))
    reach = streaks.normals * (streaks.flank[:, None] + 0.5)
    flanks_found = (sample(covered, points[:, None] + reach[:, None] * [[1], [-1]]) > 127).sum(1)
    missed = np.flatnonzero(
        (covered[tuple(points.T)] < 150) & (streaks.certain | (flanks_found == 2))
    )
    if not missed.size:
        return []
    seeds = np.zeros(frame.shape, bool)
    seeds[tuple(points[missed].T)] = True
    groups = cv2.connectedComponents(dilate(seeds, 5).view(np.uint8))[1][tuple(points[missed].T)]
    failures = [
        _failure(streaks, vessels, members, flanks_found)
        for members in (missed[groups == group] for group in np.unique(groups))
        if streaks.certain[members].sum() >= SHORTEST
        or (
            len(members) >= SHORTEST_DOUBTFUL
            and np.ptp(points[members], axis=0).max() >= SHORTEST_DOUBTFUL
        )
    ]
    return sorted((f for f in failures if f.repair), key=lambda failure: -failure.length)


def _failure(streaks: Streaks, vessels: Mask, members: Array, flanks_found: Array) -> ReflexFailure:
    frame, points = streaks.frame, streaks.points[members]
    flank = float(np.median(streaks.flank[members]))
    window, fill = _fill(streaks, vessels, points, flank)
    middle = members[np.linalg.norm(points - points.mean(0), axis=1).argmin()]
    span = np.outer([-1, 1], streaks.normals[middle]) * (2.5 * flank + 6)
    row, column = frame.to_photograph(streaks.points[middle]).tolist()
    along = points @ turned(streaks.normals[middle])
    kinds: tuple[Kind, ...] = ("dropped", "split", "hollow")
    return ReflexFailure(
        centre=(row, column),
        across=as_line(frame.to_photograph(streaks.points[middle] + span)),
        kind=kinds[int(np.median(flanks_found[members]))],
        length=float(np.hypot(*(np.ptp(points, axis=0) + 1) * frame.step)),
        course=frame.to_photograph(points[[along.argmin(), along.argmax()]]),
        width=float(4 * flank * frame.step.mean()),
        repair=Corrections.within(window, vessels.shape, fill, np.zeros_like(fill)),
        shape=vessels.shape,
    )


def _fill(streaks: Streaks, vessels: Mask, points: Array, flank: float) -> tuple[Window, Mask]:
    """The missing part of the vessel along a run of streak, with no holes and no loose specks."""
    frame, origin = streaks.frame, points.min(0) - CONTEXT
    low, high = frame.to_photograph(np.array([origin, points.max(0) + CONTEXT]))
    window = window_around(low, high, vessels.shape)
    grid = frame.to_working(np.moveaxis(np.mgrid[window], 0, -1))
    away = np.ones(np.ptp(points, axis=0) + 2 * CONTEXT + 1, np.uint8)
    away[tuple((points - origin).T)] = 0
    distance = sample(cv2.distanceTransform(away, cv2.DIST_L2, 5), grid - origin)
    score, found = sample(streaks.score, grid), vessels[window]
    streak = (distance < 1.5) & (score > POSSIBLE_VESSEL)
    whole = found | streak | ((distance < 2 * flank + FILL_REACH) & (score > FILL_ABOVE))
    slits = cv2.morphologyEx(whole.view(np.uint8), cv2.MORPH_CLOSE, disk(round(frame.step[0])))
    whole |= (slits.view(bool) | ndimage.binary_fill_holes(whole)) & (score > 0)
    missing = whole & ~found & streaks.fov[window]
    pieces = cv2.connectedComponents(missing.view(np.uint8))[1]
    return window, missing & np.isin(pieces, pieces[distance < flank + 1])
