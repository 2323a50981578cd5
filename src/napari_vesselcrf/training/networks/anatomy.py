"""Train the network that finds the optic disc, the fovea and the temporal side."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.anatomy.landmarks import Landmarks, find_landmarks
from napari_vesselcrf.anatomy.measurements import DISC_PER_FIELD
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.io.images import read_mask
from napari_vesselcrf.model.networks import AnatomyNetwork
from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.networks.batches import Batch, Lesson, batches
from napari_vesselcrf.training.networks.course import Course, Log, chooser
from napari_vesselcrf.training.networks.eyes import with_atrophy
from napari_vesselcrf.training.networks.scenes import Scene
from napari_vesselcrf.training.networks.unet import UNet

WIDTHS = (16, 24, 32, 48, 64, 80)
SIDE = 256
CLOSE_UP_DISC, STORED_DISC = 72, 80
FOVEA_SIGMA = 0.2  # DD
SIDE_REACH = 1.3  # DD from the disc's centre, within which the temporal side is taught
TEACHER_SURE = 0.9
UNLABELLED_SHARE = 0.3
TILTED_SHARE = ATROPHY_SHARE = 0.25


class AnatomyCourse(Course[AnatomyNetwork]):
    """Few photographs have both a disc and a fovea, so the teacher supplies the other."""

    outputs = 3
    is_quantised = False  # it is quick as it is, and the disc sets every zone

    def __init__(self, name: str) -> None:
        self._name, self._photograph = name, cache(_photograph)

    def is_labelled(self, example: Example) -> bool:
        """A diameter of 0 says that no disc is in view."""
        return example.disc_x is not None or example.disc_diameter == 0 or bool(example.fovea_x)

    def new_network(self) -> UNet:
        """Six levels, to see from the disc to the fovea."""
        return UNet(3, WIDTHS, self.outputs)

    def draft(self, graph: bytes, stride: int) -> AnatomyNetwork:
        """It has no settings to choose."""
        return AnatomyNetwork(
            name=self._name,
            working_disc=CLOSE_UP_DISC,
            overview_field=SIDE,
            stride=stride,
            graph=graph,
        )

    def batches(
        self,
        rng: Generator,
        labelled: Sequence[Example],
        unlabelled: Sequence[Example],
        teacher: AnatomyNetwork | None,
    ) -> Iterator[Batch]:
        """Whole fields, crops and close-ups."""
        draws = [chooser(rng, group) for group in (labelled, unlabelled or labelled)]

        @cache
        def source(example: Example) -> tuple[Scene, Array | None]:
            return _labelled(example, *self._photograph(example), teacher)

        def new_lesson() -> Lesson:
            return _lesson(rng, *source(draws[rng.random() < UNLABELLED_SHARE]()))

        return batches(rng, new_lesson, size=4, side=SIDE, reuse=2)

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy on each output where it is known, and Dice on the disc."""
        field, truth, known = targets[:, :1], targets[:, 1::2], targets[:, 2::2]
        weight = field * known
        emphasis = torch.tensor([1, 3, 0.15])[:, None, None]
        entropy = binary_cross_entropy_with_logits(logits, truth, weight * emphasis)
        found, disc = torch.sigmoid(logits[:, 0]) * weight[:, 0], truth[:, 0] * weight[:, 0]
        # For each patch, or the large discs of close-ups would outweigh the rest.
        dice = (2 * (found * disc).sum((1, 2)) + 100) / ((found + disc).sum((1, 2)) + 100)
        return 3 * entropy + 0.2 * (1 - dice.mean())

    def validated(
        self, draft: AnatomyNetwork, validation: Sequence[Example], log: Log
    ) -> AnatomyNetwork:
        """Only report."""
        discs, foveas = [], []
        for example in validation:
            scene, listed = self._photograph(example)
            found = find_landmarks(scene.image, scene.fov > 127, draft)
            if listed.disc:
                disc = found.sure_disc
                discs.append(math.dist(disc.centre, listed.disc.centre) if disc else math.inf)
            if listed.fovea:
                foveas.append(math.dist(found.fovea, listed.fovea) if found.fovea else math.inf)
        for name, errors in (("discs", discs), ("foveas", foveas)):
            if errors:
                log(
                    f"validation: {sum(e < STORED_DISC / 4 for e in errors)} of {len(errors)} "
                    f"{name} within 0.25 DD, median {np.median(errors) / STORED_DISC:.3f} DD"
                )
        return draft


def _photograph(example: Example) -> tuple[Scene, Landmarks]:
    """At the stored size, with any outline of the disc, and the listed landmarks."""
    image, fov, _ = example.read()
    outline = [read_mask(example.disc, image.shape)] if example.disc else []
    diameter = example.disc_diameter or fov_width(fov) * DISC_PER_FIELD
    scene = Scene.of(image, fov, outline, diameter).resized(STORED_DISC)

    def stored(row: float | None, column: float | None) -> tuple[float, float] | None:
        if row is None or column is None:
            return None
        scale = np.divide(scene.fov.shape, fov.shape)
        return tuple(((np.array([row, column]) + 0.5) * scale - 0.5).tolist())

    centre = stored(example.disc_y, example.disc_x)
    disc = Disc(centre=centre, diameter=STORED_DISC) if centre else None
    return scene, Landmarks(disc, 1.0, stored(example.fovea_y, example.fovea_x))


def _labelled(
    example: Example, scene: Scene, listed: Landmarks, teacher: AnatomyNetwork | None
) -> tuple[Scene, Array | None]:
    """With each target and where it is known; and the disc's place, if that is known."""
    taught = find_landmarks(scene.image, scene.fov > 127, teacher) if teacher else Landmarks()
    disc = listed.disc or (taught.disc if taught.confidence > TEACHER_SURE else None)
    fovea = listed.fovea or (taught.fovea if _is_likely(taught.fovea, disc, example.eye) else None)
    towards = {"left": 1, "right": -1}.get(example.eye, 0) + 0j
    if disc and fovea:
        towards = np.exp(1j * np.angle(complex(*np.subtract(fovea, disc.centre)[::-1])))
    grid = np.add.outer(1j * np.arange(scene.fov.shape[0]), np.arange(scene.fov.shape[1]))
    planes = np.zeros((6, *grid.shape))
    planes[1] = disc is not None or example.disc_diameter == 0
    diameter = disc.diameter if disc else scene.disc
    if disc:
        offset = (grid - complex(*disc.centre[::-1])) / diameter
        circle = np.clip((0.5 - np.abs(offset)) * diameter + 0.5, 0, 1)
        planes[0] = scene.labels[0] / 255 if scene.labels else circle
        if not listed.disc:  # a circle of the teacher's says where a disc is, but not its outline
            planes[1] = np.abs(np.abs(offset) - 0.52) > 0.1
        planes[4] = np.clip(0.5 + (offset * np.conj(towards)).real, 0, 1)
        planes[5] = (np.abs(offset) < SIDE_REACH) * bool(towards)
        planes[3] = np.abs(offset) < SIDE_REACH  # wherever the fovea is, it is not here
    if fovea:
        distance = np.abs(grid - complex(*fovea[::-1])) / diameter
        planes[2], planes[3] = np.exp(-0.5 * (distance / FOVEA_SIGMA) ** 2), 1
    labels = tuple((255 * planes).round().astype(np.uint8))
    place = np.divide(disc.centre, grid.shape)[::-1] if disc else None
    return replace(scene, labels=labels, disc=diameter), place


def _is_likely(fovea: tuple[float, float] | None, disc: Disc | None, eye: str) -> bool:
    """Whether a fovea lies beside the disc of an upright photograph, on the eye's own side."""
    if fovea is None or disc is None:
        return False
    down, across = np.subtract(fovea, disc.centre) / disc.diameter
    side = "left" if across > 0 else "right"
    return 1.9 < abs(across) < 4.2 and abs(down) < 0.4 * abs(across) and eye in ("", side)


def _lesson(rng: Generator, source: Scene, disc_place: Array | None) -> Lesson:
    sides, kind = np.array(source.fov.shape[::-1]) / source.disc, rng.random()
    squeeze = 1.0
    if disc_place is None or kind < 0.55:
        enlargement = rng.uniform(0.85, 1.1) if kind < 0.3 else rng.uniform(1.1, 1.8)
        disc = enlargement * SIDE * source.disc / fov_width(source.fov > 127)
        place = 0.5 + rng.normal(0, 0.03 + 0.2 * max(0, enlargement - 1), 2)
    else:
        # A first look may take the cup for the disc, or take in the atrophy around it.
        misjudgement = rng.uniform(*((0.45, 0.8) if kind < 0.94 else (1.3, 2.6)))
        disc = CLOSE_UP_DISC * (np.exp(rng.normal(0, 0.17)) if kind < 0.84 else misjudgement)
        place = disc_place + rng.normal(0, 0.2, 2) * max(1, CLOSE_UP_DISC / disc) / sides
        squeeze = rng.uniform(0.6, 0.9) if rng.random() < TILTED_SHARE else 1
    scene = source.square(rng, place, disc, SIDE, 180 if rng.random() < 0.25 else 20, squeeze)
    if rng.random() < ATROPHY_SHARE and (scene.labels[1][scene.fov > 250] > 127).all():
        scene = replace(scene, image=with_atrophy(rng, scene.image, scene.labels[0] > 127, disc))
    if rng.random() < 0.2:  # an aperture that cuts through the scene, perhaps through the disc
        angle, reach = rng.uniform(0, 2 * np.pi), rng.uniform(60, 240)
        x, y = SIDE / 2 + reach * np.array([np.cos(angle), np.sin(angle)])
        radius = int(reach + rng.uniform(10, 90))
        scene = replace(
            scene, fov=scene.fov & cv2.circle(scene.fov * 0, (int(x), int(y)), radius, 255, -1)
        )
    view = scene.degraded_view(rng) if rng.random() < 0.7 else scene.view()
    return Lesson(AnatomyNetwork.inputs(view), scene.targets)
