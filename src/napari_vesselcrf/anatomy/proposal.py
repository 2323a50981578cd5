"""Propose whichever structural measurements the user has not made."""

import math
from statistics import fmean

import cv2
import numpy as np
from skimage.morphology import skeletonize

from napari_vesselcrf.anatomy.calibre.optics import USUAL_BLUR, Optics, estimate_optics
from napari_vesselcrf.anatomy.calibre.profiles import MARGIN, Profiles
from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.anatomy.landmarks import SURE, find_landmarks
from napari_vesselcrf.anatomy.lines import Line, Point, as_line, length
from napari_vesselcrf.anatomy.measurements import (
    DISC_PER_CALIBRE,
    DISC_PER_FIELD,
    MAX_CALIBRE_LINES,
    Measurements,
    Source,
    check_disc,
    check_length,
    check_pair,
)
from napari_vesselcrf.core.arrays import Array, Mask, Rgb, window_around
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.io.pixels import green_plane
from napari_vesselcrf.model.roles import GuideModel, Models
from napari_vesselcrf.model.view import View

SEARCH_DISC = 144  # the widest vessels need less detail than the thinnest
CANDIDATES = 30
DOUBTFUL = 0.4  # confidence above which something like a disc was seen


def propose(
    image: Rgb,
    fov: Mask,
    models: Models,
    disc_diameter: float | None = None,
    calibre: float | None = None,
) -> Measurements:
    """Given lengths win. Without a disc in view, the scale comes from the vessels and the field."""
    return with_calibre(
        image, fov, models, propose_disc(image, fov, models, disc_diameter, calibre)
    )


def propose_disc(
    image: Rgb, fov: Mask, models: Models, disc_diameter: float | None, calibre: float | None
) -> Measurements:
    """The first half of ``propose``. ``with_calibre`` changes only an estimated diameter."""
    field = fov_width(fov)
    if calibre is not None:
        check_length(calibre, "calibre")
    if disc_diameter is not None:
        check_length(disc_diameter, "disc diameter")
        check_disc(disc_diameter, field)
    landmarks = find_landmarks(image, fov, models.anatomy)
    disc = landmarks.sure_disc
    disc_source: Source = "given" if disc_diameter else "proposed" if disc else "estimated"
    diameter = disc_diameter or (disc.diameter if disc else field * DISC_PER_FIELD)
    seen = (
        "The optic disc is doubtful"
        if landmarks.confidence > DOUBTFUL
        else "No optic disc is in view"
    )
    note = f"{seen}, so the scale comes from the vessels and the field."
    if calibre and disc_source != "estimated":
        check_pair(diameter, calibre)
    return Measurements(
        disc_diameter=diameter,
        disc_source=disc_source,
        disc_centre=disc.centre if disc else None,
        calibre=calibre or diameter / DISC_PER_CALIBRE,
        calibre_source="given" if calibre else "estimated",
        fovea=landmarks.fovea,
        side=landmarks.side,
        seen_disc=disc,
        doubtful_disc=landmarks.disc if DOUBTFUL < landmarks.confidence < SURE else None,
        disc_confidence=landmarks.confidence,
        two_discs=landmarks.has_twin,
        note=note if disc_source == "estimated" else "",
    )


def with_calibre(image: Rgb, fov: Mask, models: Models, measured: Measurements) -> Measurements:
    """The second half of ``propose``: the calibre, and with it the scale if no disc gives one."""
    diameter, is_given = measured.disc_diameter, measured.calibre_source == "given"
    if not is_given and (
        lines := _calibre_lines(image, fov, models.guide, measured.disc_centre, diameter)
    ):
        found = {"calibre": fmean(map(length, lines)), "calibre_lines": lines}
        measured = measured.model_copy(update=found | {"calibre_source": "proposed"})
    if measured.disc_source != "estimated":
        return measured
    # The vessels and the field each tell the scale only roughly, and err independently.
    diameter = math.sqrt(diameter * measured.calibre * DISC_PER_CALIBRE)
    diameter = max(diameter, fov_width(fov) / 14)
    if is_given:
        check_pair(diameter, measured.calibre)
    return measured.model_copy(update={"disc_diameter": diameter})


def _calibre_lines(
    image: Rgb, fov: Mask, guide: GuideModel, centre: Point | None, diameter: float
) -> tuple[Line, ...]:
    """Lines across the widest vessels: near the disc if there is one, else anywhere."""
    if centre is None:
        frame = Frame.around(fov, SEARCH_DISC / diameter)
    else:
        reach = np.full(2, 1.5 * diameter)
        window = window_around(centre - reach, centre + reach, fov.shape)
        frame = Frame.of(fov.shape, window, SEARCH_DISC / diameter)
    view = View.of(image, fov, frame)
    vessels = guide.unary(view).score > 0
    disc_centre = None if centre is None else frame.to_working(np.array(centre))
    points, normals, widths = _widest_stretches(vessels, view.fov, disc_centre)
    if not len(points):
        return ()
    origin = np.array([part.start for part in frame.window])
    points, widths = frame.to_photograph(points), widths * frame.step.mean()
    green = green_plane(image, frame.window)
    profiles = Profiles.straight(green, points - origin, normals, widths, MARGIN * diameter)
    fits = estimate_optics(profiles, Optics.usual(USUAL_BLUR * diameter)).fit(profiles)
    ends = points[:, None] + normals[:, None] * (
        fits.offset[:, None] + np.outer(fits.width, [-0.5, 0.5])
    )[..., None]  # fmt: skip
    sound = (fits.misfit < 0.12) & (np.abs(np.log(fits.width / widths)) < 0.3)
    sound &= (fits.width > diameter / 40) & (fits.width < diameter / 5)
    sound &= ((ends >= 0) & (ends <= np.subtract(fov.shape, 1))).all(axis=(1, 2))
    # The widest stretches of all are two vessels touching. They fit badly, and they are rare,
    # so take the widest run of clean profiles that agree with one another.
    cleanest = np.flatnonzero(sound)[np.argsort(fits.misfit[sound])][: CANDIDATES // 2]
    ranked = cleanest[np.argsort(-fits.width[cleanest])]
    runs = [ranked[i : i + MAX_CALIBRE_LINES] for i in range(len(ranked) - MAX_CALIBRE_LINES + 1)]
    agreeing = (run for run in runs if fits.width[run[0]] < 1.1 * fits.width[run[-1]])
    return tuple(as_line(ends[index]) for index in next(agreeing, ranked[:MAX_CALIBRE_LINES]))


def _widest_stretches(
    vessels: Mask, field: Mask, disc_centre: Array | None
) -> tuple[Array, Array, Array]:
    """Spread-out centreline points with their normals and widths, clear of forks and the disc."""
    radius = cv2.distanceTransform(vessels.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    radius = radius.round(2)  # its last bits vary from run to run, and would reorder the ties
    skeleton = skeletonize(radius > 1.5)
    forks = skeleton & (cv2.boxFilter(skeleton.view(np.uint8), -1, (3, 3), normalize=False) > 3)
    square = np.ones((21, 21), np.uint8)
    clear = cv2.erode((~forks & field).view(np.uint8), square, borderValue=(0,)).view(bool)
    centreline, candidates = np.argwhere(skeleton), np.argwhere(skeleton & clear)
    if disc_centre is not None:
        candidates = candidates[
            np.linalg.norm(candidates - disc_centre, axis=1) > 0.6 * SEARCH_DISC
        ]
    candidates = candidates[np.argsort(-radius[tuple(candidates.T)], kind="stable")]
    points: list[Array] = []
    normals, widths = [], []
    while len(candidates) and len(points) < CANDIDATES:
        near = centreline[np.linalg.norm(centreline - candidates[0], axis=1) < 8]
        if len(near) > 8:
            points.append(near.mean(axis=0))
            normals.append(np.linalg.eigh(np.cov(near.T))[1][:, 0])
            widths.append(2 * radius[tuple(near.T)].mean() - 0.5)
        candidates = candidates[
            np.linalg.norm(candidates - candidates[0], axis=1) > SEARCH_DISC / 9
        ]
    return np.array(points), np.array(normals), np.array(widths)
