"""Where a photograph shows a central reflex: a bright ridge between two flanks of one vessel."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, disk, sample
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.model.roles import GuideModel, Unary
from napari_vesselcrf.model.view import View
from napari_vesselcrf.morphometry.artery_map import ArteryMap

# Lengths are in the guide's working pixels, and contrast in its units.
HEIGHT = 0.12
FLANK_DISTANCES = np.array([1.5, 2.5, 3.5, 4.5])
WIDEST = 6  # half the width of a large artery
RUNS_ON = 6  # how far a reflex must continue each way
SURE_VESSEL, POSSIBLE_VESSEL = 2.0, -1.0  # log-odds
PLAIN_CLASS = 0.5  # log-odds of artery or of vein


@dataclass(frozen=True, eq=False)
class Streaks:
    """Independent of any mask, so that it can be reused while one is edited."""

    frame: Frame
    fov: Mask
    score: Plane  # the network's log-odds of vessel
    points: Array
    normals: Array
    flank: Array  # distance from each point to its flanks
    certain: Array  # whether the network sees one vessel there; if not, only the profile does

    @cached_property
    def labels(self) -> Array:
        """1 on the central reflex and 0 elsewhere, at the photograph's size."""
        plane = np.zeros(self.frame.shape, np.uint8)
        plane[tuple(self.points[self.certain].T)] = 255
        return (self.frame.restore(plane) > 100).view(np.uint8)


def guide_belief(
    image: Rgb, fov: Mask, disc_diameter: float, guide: GuideModel
) -> tuple[View, Unary]:
    """What the guide sees of the whole field."""
    view = View.of_field(image, fov, guide.working_disc / disc_diameter)
    return view, guide.unary(view)


def find_streaks(view: View, unary: Unary, fov: Mask, arteries: ArteryMap) -> Streaks:
    """Every ridge that is, or may be, a central reflex, from a ``guide_belief``."""
    frame, field = view.frame, view.fov
    score, darkness = unary.score, cv2.GaussianBlur(unary.pairwise_feature, (0, 0), 0.7)
    height = cv2.morphologyEx(darkness, cv2.MORPH_BLACKHAT, disk(4))
    points = np.argwhere((height > HEIGHT) & (score > POSSIBLE_VESSEL) & field)
    if not len(points):
        return Streaks(frame, fov, score, points, points, points[:, 0], points[:, 0] > 0)

    here, normals = points[:, None], _normals(darkness, points)
    reach = normals[:, None] * FLANK_DISTANCES[:, None]
    flanks = np.minimum(sample(darkness, here + reach), sample(darkness, here - reach))
    flank, depth, centre = (
        FLANK_DISTANCES[flanks.argmax(1)],
        flanks.max(1),
        darkness[tuple(points.T)],
    )
    across = normals[:, None] * flank[:, None, None]

    def rise(plane: Plane, places: Array) -> Array:
        """How far the lower of the two flanks stands above the middle."""
        sides = np.minimum(sample(plane, places + across), sample(plane, places - across))
        return sides - sample(plane, places)

    # A gap between neighbours is as bright as the retina, and has a whole vessel on each side.
    beyond = sample(darkness, here + normals[:, None] * [[WIDEST], [-WIDEST]]).min(axis=1)
    crest = sample(darkness, here + normals[:, None] * [[1.5], [0.7], [0], [-0.7], [-1.5]])
    shallow = crest.min(axis=1) > 0.3 * depth
    narrow = (beyond < 0.5 * depth) & (flank < FLANK_DISTANCES[-1])
    single = (depth - centre > HEIGHT) & (shallow | narrow)
    # The gap at a fork opens out, whereas a reflex runs on both ways.
    ahead = here + turned(normals)[:, None] * [[RUNS_ON], [-RUNS_ON]]
    # Between two vessels the network's belief dips; along a reflex it peaks.
    dip = rise(score, here)[:, 0]
    certain = (score[tuple(points.T)] > SURE_VESSEL) & (dip < 0)
    certain &= (sample(score, ahead).min(axis=1) > 0) & (rise(score, ahead).max(axis=1) < 0.5)
    # The network's own failures are where it is unsure, and there only the profile can tell.
    plausible = shallow & (rise(darkness, ahead).min(axis=1) > 0.5 * (depth - centre)) & (dip < 1.5)
    # Vessels that run side by side are nearly always an artery and a vein.
    sides = frame.to_photograph(here + normals[:, None] * (flank[:, None, None] + 1) * [[1], [-1]])
    classes = np.sort(arteries.at(sides.reshape(-1, 2)).reshape(-1, 2))
    single &= (classes[:, 0] > -PLAIN_CLASS) | (classes[:, 1] < PLAIN_CLASS)
    kept = single & (certain | plausible)
    return Streaks(frame, fov, score, points[kept], normals[kept], flank[kept], certain[kept])


def _normals(darkness: Plane, points: Array) -> Array:
    """The direction in which the surroundings are darkest on both sides."""
    turns = np.arange(12) * np.pi / 6
    ring = sample(darkness, points[:, None] + 2.2 * np.column_stack([np.sin(turns), np.cos(turns)]))
    angle = np.angle(ring @ np.exp(2j * turns)) / 2
    return np.column_stack([np.sin(angle), np.cos(angle)])
