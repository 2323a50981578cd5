"""What the vessel network learns from: augmented scenes, and the loss on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from skimage.morphology import skeletonize
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from napari_vesselcrf.core.arrays import Array, Rgb, resize, scaled_shape
from napari_vesselcrf.model.contrast import local_contrast
from napari_vesselcrf.training.augment import other_camera, other_eye, random_view
from napari_vesselcrf.training.descent import Batch, Scene, batches
from napari_vesselcrf.training.examples import Example

SCENE_SIDE = 704
CENTRELINE_WEIGHT = 2.5  # thin vessels hold few pixels but most of the tree's length
CLASS_WEIGHT = 0.08


@dataclass(frozen=True)
class Source:
    image: Rgb
    labels: Array  # (height, width, 4) uint8: vessels, centrelines, artery minus vein, field
    weight: float
    enlargement: float  # working pixels for each pixel of the sensor, at least 1


def load_source(example: Example, scale: float) -> Source:
    """The photograph and its labels, resampled by ``scale`` to the working size."""
    image, fov, vessels = example.read()
    shape = scaled_shape(image.shape, scale)
    classes = np.full(vessels.shape, 128, np.uint8)
    if example.artery_vein:
        arteries, veins = example.read_classes()
        classes[arteries], classes[veins] = 255, 1
    soft, classes, field = (
        resize(plane, shape) for plane in (vessels * np.uint8(255), classes, fov * np.uint8(255))
    )
    centrelines = skeletonize(soft > 100) * np.uint8(255)
    labels = cv2.merge([soft, centrelines, classes, field])
    return Source(resize(image, shape), labels, example.weight, max(1.0, scale))


def vessel_batches(rng: Generator, sources: Sequence[Source]) -> Iterator[Batch]:
    weights = np.array([source.weight for source in sources])
    chances = weights / weights.sum()
    return batches(rng, lambda: _scene(rng, sources[rng.choice(len(sources), p=chances)]), reuse=18)


def _scene(rng: Generator, source: Source) -> Scene:
    centre = rng.uniform(0.18, 0.82, 2) * source.image.shape[1::-1]
    zoom = float(np.exp(np.clip(rng.normal(0, 0.16), -0.4, 0.4)))
    view, size = random_view(rng, centre, zoom, SCENE_SIDE, 180), (SCENE_SIDE, SCENE_SIDE)
    image = cv2.warpAffine(source.image, view, size, flags=cv2.INTER_CUBIC)
    vessels, centrelines, classes, field = cv2.split(cv2.warpAffine(source.labels, view, size))
    fov = field > 127
    targets = np.stack([vessels, centrelines, classes, field], dtype=np.float32) / 255
    targets[2] = (classes - np.float32(128)) / 127 * (field == 255)
    if rng.random() < 0.65:
        # Noise and compression arise on the sensor's own grid, before any enlargement.
        sensor = scaled_shape(size, min(1.0, 1 / (source.enlargement * zoom)))
        pixels = other_eye(rng, image, targets[0])
        pixels = cv2.resize(pixels, sensor, interpolation=cv2.INTER_CUBIC)
        image = resize(other_camera(rng, pixels), size)
    return local_contrast(image, fov), targets


def vessel_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy and Dice on the vessels; cross-entropy on artery against vein."""
    vessels, centrelines, classes, field = targets.unbind(1)
    vessel_logits, artery_logits = logits.unbind(1)
    weight = field * (1 + CENTRELINE_WEIGHT * centrelines)
    entropy = binary_cross_entropy_with_logits(vessel_logits, vessels, weight)
    found = torch.sigmoid(vessel_logits) * field
    dice = (2 * (found * vessels).sum() + 1) / ((found**2).sum() + (vessels**2 * field).sum() + 1)
    labelled = classes.abs()
    class_entropy = binary_cross_entropy_with_logits(
        artery_logits, (classes > 0).float(), labelled, reduction="sum"
    )
    return entropy + 0.5 * (1 - dice) + CLASS_WEIGHT * class_entropy / (labelled.sum() + 2000)
