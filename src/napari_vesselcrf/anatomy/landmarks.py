"""Find the optic disc and the fovea: once in the whole field, then the disc again close up."""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_vesselcrf.anatomy.disc import Disc, Oval, outline_disc
from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, erode, sigmoid, window_around
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.model.roles import AnatomyModel
from napari_vesselcrf.model.view import View

SURE = 0.8  # confidence below which a disc may be a lesion
PLAIN_DISC = 0.9  # and above which it is beyond doubt
TWIN_APART, TWIN_RATIO = 2.5, 1.35  # DD, and of the diameters
LINE_PER_OUTLINE = 1.03  # people draw a diameter a little past where they trace the outline
CLOSE_UP_REACH = 1.75  # DD
FOVEA_DISTANCES = (1.4, 4.6)  # DD from the disc's centre; small myopic discs reach the upper end
USUAL_FOVEA = (2.7, 0.9)  # the mean and a generous spread; shadows at the rim look like a macula
FOVEA_PEAK, LONE_FOVEA_PEAK = 0.15, 0.5  # with a disc to vouch for it, and without
FOVEA_LEAN = 0.5  # least cosine from the disc's temporal side
PLAIN_SIDE = 0.25  # least contrast between the temporal and the nasal side, from 0 to 1


@dataclass(frozen=True)
class Landmarks:
    """In pixels of the photograph. ``disc`` is the likeliest one, however doubtful."""

    disc: Disc | None = None
    confidence: float = 0.0
    fovea: Point | None = None
    side: Point | None = None  # unit vector towards the fovea, told from the disc alone
    has_twin: bool = False  # whether the picture shows a second disc, and so a second eye

    @property
    def sure_disc(self) -> Disc | None:
        """The disc, unless it may be a lesion."""
        return self.disc if self.confidence >= SURE else None


def find_landmarks(image: Rgb, fov: Mask, model: AnatomyModel) -> Landmarks:
    """Find the disc, the fovea and the temporal side; each is None if it is not plain."""
    field = fov_width(fov)
    overview = View.of_field(image, fov, model.overview_field / field)
    maps = model.landmarks(overview, flips=2)
    oval, confidence = _looked_into(
        image, fov, field, model, _disc_in(overview, maps.disc, level=0.25)[0]
    )
    if oval is None or not _is_plausible(oval.round, fov, field):
        return Landmarks(fovea=_fovea_in(overview, maps.fovea, None))
    if confidence < SURE:
        return Landmarks(oval.round, confidence, _fovea_in(overview, maps.fovea, None))
    side = _side_in(overview, maps.temporal, oval.round)
    fovea = _fovea_in(overview, maps.fovea, oval.round, side)
    towards = fovea - oval.centre if fovea else np.array(side or (0, 1))
    disc = oval._replace(axes=oval.axes * LINE_PER_OUTLINE).along(towards)
    elsewhere = np.linalg.norm(_offsets(overview, disc), axis=-1) > TWIN_APART
    rival = _disc_in(overview, np.where(elsewhere, maps.disc, -9), level=0.5)[0]
    twin, sureness = _looked_into(image, fov, field, model, rival)
    has_twin = (
        twin is not None
        and min(confidence, sureness) > PLAIN_DISC
        and abs(np.log(twin.round.diameter / oval.round.diameter)) < np.log(TWIN_RATIO)
    )
    return Landmarks(disc, confidence, fovea, side, bool(has_twin))


def _looked_into(
    image: Rgb, fov: Mask, field: int, model: AnatomyModel, oval: Oval | None
) -> tuple[Oval | None, float]:
    """The second close-up no longer depends on how rough the first look was."""
    confidence = 0.0
    for _ in range(2):
        if oval is not None:
            size = float(np.clip(oval.round.diameter, field / 14, field / 1.2))
            oval, confidence = _close_up(image, fov, model, oval.round.centre, size)
    return oval, confidence


def _close_up(
    image: Rgb, fov: Mask, model: AnatomyModel, centre: Point, size: float
) -> tuple[Oval | None, float]:
    reach = np.full(2, CLOSE_UP_REACH * size)
    window = window_around(centre - reach, centre + reach, fov.shape)
    if min(fov[window].shape) < size / 2:  # a nearly straight outline puts its centre far away
        return None, 0.0
    view = View.of(image, fov, Frame.of(fov.shape, window, model.working_disc / size))
    return _disc_in(view, model.landmarks(view, flips=2).disc, level=0.5)


def _disc_in(view: View, logits: Plane, level: float) -> tuple[Oval | None, float]:
    oval, confidence = outline_disc(sigmoid(logits), view.fov, level)
    if oval is None:
        return None, 0.0
    centre, axes = view.frame.to_photograph(oval.centre), oval.axes * view.frame.step.mean()
    return Oval(centre, axes, oval.turn), confidence


def _is_plausible(disc: Disc, fov: Mask, field: int) -> bool:
    outside = np.abs(np.clip(disc.centre, 0, fov.shape) - disc.centre).max()
    return 1 / 18 < disc.diameter / field < 0.9 and outside <= disc.diameter / 3


def _offsets(view: View, disc: Disc) -> Array:
    """Each pixel's (row, column) from the disc's centre, in disc diameters."""
    grid = view.frame.to_photograph(np.moveaxis(np.indices(view.fov.shape), 0, -1))
    return (grid - disc.centre) / disc.diameter


def _fovea_in(
    view: View, logits: Plane, disc: Disc | None, side: Point | None = None
) -> Point | None:
    belief = cv2.GaussianBlur(sigmoid(logits), (0, 0), 1) * view.fov
    if disc is not None:
        offsets = _offsets(view, disc)
        distance = np.linalg.norm(offsets, axis=-1)
        if side is not None:
            belief *= offsets @ side > FOVEA_LEAN * distance
        belief *= (distance > FOVEA_DISTANCES[0]) & (distance < FOVEA_DISTANCES[1])
        belief *= np.exp(-0.5 * ((distance - USUAL_FOVEA[0]) / USUAL_FOVEA[1]) ** 2)
    peak = np.unravel_index(belief.argmax(), belief.shape)
    if (
        belief[peak] < (FOVEA_PEAK if disc else LONE_FOVEA_PEAK) or not erode(view.fov, 3)[peak]
    ):  # or it may lie past the edge
        return None
    excess = belief - 0.5 * belief[peak]
    regions = cv2.connectedComponents((excess > 0).view(np.uint8))[1]
    summit = regions == regions[peak]
    centre = np.average(np.argwhere(summit), axis=0, weights=excess[summit])
    row, column = view.frame.to_photograph(centre).tolist()
    return row, column


def _side_in(view: View, logits: Plane, disc: Disc) -> Point | None:
    offsets = _offsets(view, disc)
    near = (np.linalg.norm(offsets, axis=-1) < 1.2) & view.fov
    plane = np.column_stack([offsets[near], np.ones(near.sum())])
    slope = np.linalg.lstsq(plane, sigmoid(logits[near]))[0][:2]
    if (steepness := np.linalg.norm(slope)) < PLAIN_SIDE:
        return None
    row, column = (slope / steepness).tolist()
    return row, column
